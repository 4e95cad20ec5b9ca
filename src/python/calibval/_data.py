"""From pandas, NumPy, mappings and Arrow streams to the library's datasets."""

from __future__ import annotations

import ctypes
import importlib.util
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

import numpy as np
import numpy.typing as npt
import pandas as pd

from ._library import (
    DataError,
    FilterCallback,
    Handle,
    call,
    create,
    encode,
    label,
    lib,
    text_array,
)


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Data = pd.DataFrame | Mapping[str, Any] | npt.NDArray[Any] | ArrowStream

_BORROW = 1
_DAY = np.timedelta64(1, "D")
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _add_numbers(dataset: Handle, name: bytes, values: object, *, dates: bool = False) -> None:
    array = np.require(values, np.float64, ["C", "A"])
    add = lib.calibval_dataset_add_dates if dates else lib.calibval_dataset_add_numbers
    call(add, dataset, name, array.ctypes.data, len(array), _BORROW)
    dataset.borrowed.append(array)


def _add_categories(dataset: Handle, name: bytes, values: Any) -> None:
    if isinstance(values, pd.Categorical):
        codes, levels = values.codes, values.categories
    else:
        codes, levels = pd.factorize(values)
    array = np.ascontiguousarray(codes, np.int32)
    labels = text_array(map(label, levels.tolist()))
    add = lib.calibval_dataset_add_categories
    call(add, dataset, name, array.ctypes.data, len(array), _BORROW, labels, len(labels))
    dataset.borrowed.append(array)


def _as_array(name: str, values: Any) -> Any:
    """A NumPy or pandas array with a type of its own, where the values allow one."""
    if isinstance(values, pd.Series | pd.Index):
        values = values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    elif isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.array(None), values.data.astype(object))
    elif isinstance(values, list | tuple):
        values = np.array(values, dtype=object)
    elif not isinstance(values, pd.api.extensions.ExtensionArray):
        values = np.asarray(values)
    if values.ndim != 1:
        raise DataError(f'column "{name}" has {values.ndim} dimensions; give one value per row')
    if values.dtype != object:
        return values
    kind = pd.api.types.infer_dtype(values, skipna=True)
    if kind in ("floating", "mixed-integer-float", "decimal", "boolean", "empty"):
        return np.where(pd.isna(values), np.nan, values).astype(np.float64)
    if kind in ("date", "datetime", "datetime64"):
        return pd.to_datetime(values).array
    if kind in ("integer", "timedelta"):
        return pd.array(values.tolist())
    if kind != "string":
        raise DataError(f'column "{name}" holds {kind} values; make them all numbers or all text')
    return values


def _add_column(dataset: Handle, name: str, column: object) -> None:
    values = _as_array(name, column)
    kind = values.dtype.kind
    key = encode(name)
    if kind == "M":
        # A zone's own clock says which day it is.
        moments = pd.DatetimeIndex(values).tz_localize(None).to_numpy()
        _add_numbers(dataset, key, (moments - np.datetime64(0, "D")) / _DAY, dates=True)
    elif kind == "m":
        _add_numbers(dataset, key, pd.TimedeltaIndex(values).to_numpy() / _DAY)
    elif kind in "biuf":
        plain = isinstance(values, np.ndarray)
        numbers = values if plain else values.to_numpy(np.float64, na_value=np.nan)
        # Doubles would run longer identifiers together.
        if (
            kind in "iu"
            and len(values)
            and max(np.fmax.reduce(numbers), -float(np.fmin.reduce(numbers))) >= 2**53
        ):
            _add_categories(dataset, key, values)
        else:
            _add_numbers(dataset, key, numbers)
    elif kind in "OUT":
        _add_categories(dataset, key, values)
    else:
        raise DataError(
            f'column "{name}" has the type {values.dtype}; convert it to numbers or text'
        )


def named_columns(data: Data) -> Iterable[tuple[str, Callable[[], object]]] | None:
    """Each column's name and a way to get it, or None for an Arrow stream."""
    if isinstance(data, pd.DataFrame):
        names = list(data.columns)
        return [(str(name), lambda name=name: data[name]) for name in names]  # type: ignore[misc]
    if isinstance(data, Mapping):
        return [(str(name), lambda name=name: data[name]) for name in data]  # type: ignore[misc]
    if isinstance(data, np.ndarray) and data.dtype.names:
        return named_columns({name: data[name] for name in data.dtype.names})
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return named_columns({f"x{j}": column for j, column in enumerate(data.T)})
    if hasattr(data, "__arrow_c_stream__"):
        return None
    raise TypeError(f"data must be a table, a mapping or a 2-D array, not {type(data).__name__}")


def rereadable(data: Data | None) -> Data | None:
    """An Arrow stream may be read only once, and has no columns to pick; pyarrow's table does."""
    if data is None or named_columns(data) is not None or not importlib.util.find_spec("pyarrow"):
        return data
    table: Data = importlib.import_module("pyarrow").table(data)
    return table


def make_dataset(
    data: Data | None,
    wanted: Callable[[bytes], int] = lambda name: 1,
    extra: Mapping[str, object] | None = None,
) -> Handle:
    """Converts the columns of `data` that are wanted, and all of `extra`."""
    columns = named_columns({} if data is None else data)
    if columns is None:
        capsule = data.__arrow_c_stream__()  # type: ignore[union-attr]
        stream = _capsule_pointer(capsule, b"arrow_array_stream")
        choose = FilterCallback(lambda context, name: wanted(name))
        dataset = create("dataset", lib.calibval_dataset_read_arrow, stream, choose, None)
    else:
        dataset = create("dataset", lib.calibval_dataset_create)
    for name, get in columns or ():
        if wanted(encode(name)):
            _add_column(dataset, name, get())
        else:
            call(lib.calibval_dataset_add_unused, dataset, encode(name))
    for name, values in (extra or {}).items():
        _add_column(dataset, name, values)
    return dataset
