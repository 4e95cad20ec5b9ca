"""The library's splitters and measures as scikit-learn's `cv=` and `scoring=`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from ._catalogue import MEASURES
from ._estimator import predictions_of
from ._jobs import split
from ._library import OptionError
from ._measure import measure

Rows = npt.NDArray[np.int64]


class Splitter:
    """A design of cross-validation, by the options of `calibval.split`.

    `groups` are the clusters. `date` and `fold` take a value per row.
    """

    def __init__(self, **options: Any) -> None:
        self.options = options

    def _folds(self, X: Any, y: Any, groups: Any) -> Iterator[tuple[Rows, Rows, int]]:
        options = {
            name: np.asarray(value) if np.ndim(value) else value
            for name, value in self.options.items()
        }
        if groups is not None:
            options["cluster"] = np.asarray(groups)
        if options.get("stratify"):
            options = {"type": "binary", "outcome": np.asarray(y), **options}
        rows = X.shape[0] if hasattr(X, "shape") else len(X)
        for _, table in split({"row": np.zeros(rows)}, **options).splits.groupby("repeat"):
            folds = table["fold"].to_numpy()
            for fold in np.unique(folds[folds > 0]):
                yield table["row"].to_numpy() - 1, folds, fold

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Rows, Rows]]:
        temporal = self.options.get("method") == "temporal"
        for rows, folds, fold in self._folds(X, y, groups):
            yield rows[folds < fold if temporal else folds != fold], rows[folds == fold]

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if X is None:
            raise OptionError("the number of splits depends on the data; pass X")
        return sum(1 for _ in self._folds(X, y, groups))

    def __repr__(self) -> str:
        return f"Splitter({', '.join(f'{name}={value!r}' for name, value in self.options.items())})"


@dataclass(frozen=True)
class Scorer:
    """A measure for a binary or continuous outcome, turned so that greater is better.

    A loss is negated. A measure with an ideal value, such as the calibration slope, scores minus
    its distance from that value.
    """

    name: str

    def __post_init__(self) -> None:
        if self.name not in MEASURES:
            measure(self.name, [0], [0])  # raises, with the nearest name

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        kind = "binary" if hasattr(estimator, "classes_") else "continuous"
        predicted = predictions_of(estimator, X, kind)
        observed = np.asarray(y) == estimator.classes_[1] if kind == "binary" else y
        value = measure(self.name, observed, predicted, type=kind, weights=sample_weight).estimate
        known = MEASURES[self.name]
        if not math.isnan(known.ideal):
            return -abs(value - known.ideal)
        return -value if known.is_loss else value
