"""One measure from plain arrays."""

from __future__ import annotations

import math
from ctypes import c_double
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from ._catalogue import MEASURES, TYPES
from ._library import DataError, OptionError, call, encode, lib


class Estimate(NamedTuple):
    """A value with its 95% interval. What does not apply is NaN."""

    estimate: float
    se: float
    lower: float
    upper: float
    p_value: float


def _doubles(values: npt.ArrayLike) -> npt.NDArray[np.float64]:
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    return np.require(values, np.float64, ["C", "A", "E"])


def measure(
    name: str,
    observed: npt.ArrayLike,
    predicted: npt.ArrayLike,
    *,
    type: str = "binary",
    time: npt.ArrayLike | None = None,
    horizon: float | None = None,
    weights: npt.ArrayLike | None = None,
) -> Estimate:
    """One measure, such as "c_statistic". A measure that is withheld raises its reason.

    For time to event, `observed` is 0 if censored, 1 for the event and 2 for a competing one.
    """
    timed = type in ("survival", "competing")
    if type not in TYPES or timed != (time is not None) or (horizon is not None and not timed):
        raise OptionError(
            f"type is one of {', '.join(TYPES)}; only the last two take time and horizon"
        )
    given = (time, observed, predicted, weights) if timed else (observed, predicted, weights)
    arrays = [None if one is None else _doubles(one) for one in given]
    shapes = {array.shape for array in arrays if array is not None}
    if len(shapes) != 1 or len(shape := next(iter(shapes))) != 1:
        raise DataError(
            f"the arrays need one dimension and one length, not the shapes {sorted(shapes)}"
        )
    pointers = [None if array is None else array.ctypes.data for array in arrays]
    when = [math.nan if horizon is None else horizon] if timed else []
    module = MEASURES[name].module if name in MEASURES else "overall"
    estimate = (c_double * 5)()
    call(
        getattr(lib, f"calibval_{module}_{type}"),
        encode(name),
        *pointers,
        shape[0],
        *when,
        estimate,
    )
    return Estimate(*estimate)
