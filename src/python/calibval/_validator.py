"""Keyword arguments as the options of a validator."""

from __future__ import annotations

import datetime
import numbers
from collections.abc import Iterable, Mapping
from ctypes import byref, c_int32
from typing import Any

import numpy as np
import pandas as pd

from ._catalogue import OPTIONS, Option
from ._data import Data, make_dataset
from ._library import DataError, Handle, OptionError, call, create, encode, label, lib, text_array

_PAIRED_WITH_ROWS = (pd.Series, pd.DataFrame)


def _is_column(option: Option, value: Any) -> bool:
    """Whether the value is a column's values, where the option would take its name."""
    if not option.names_columns or isinstance(value, str | numbers.Number):
        return False
    if option.kind == "text" or isinstance(value, pd.Series):
        return True
    # Names are text, and never repeat.
    return not all(isinstance(item, str) for item in value) or len(set(value)) < len(value)


def _plain(value: Any) -> Any:
    """A flag as 0 or 1, and a length of time in days, as its column would be."""
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return pd.Timedelta(value) / pd.Timedelta(days=1)
    return int(value) if isinstance(value, bool | np.bool_) else value


class Validator:
    """A validator with the options of one command. Arrays given for columns are set aside."""

    def __init__(self, command: str, options: Mapping[str, Any]) -> None:
        self.handle = create("validator", lib.calibval_validator_create)
        self.command = command
        self.columns: dict[str, object] = {}
        for name, value in {"threads": 0, "progress_interval": 0.1}.items():
            self._set_number(name, value)
        for name, value in options.items():
            if value is not None:
                self.set(name.removesuffix("_"), value)

    def _set_number(self, name: str, value: float) -> None:
        call(lib.calibval_validator_set_number, self.handle, name.encode(), value)

    def _set_texts(self, key: bytes, values: Iterable[object]) -> None:
        texts = text_array(values)
        call(lib.calibval_validator_set_texts, self.handle, key, texts, len(texts))

    def set(self, name: str, value: Any) -> None:
        key = encode(name)
        value = _plain(value)
        if name not in OPTIONS:
            call(lib.calibval_option_find, key, byref(c_int32()))
        option = OPTIONS[name]
        if not option.applies(self.command):
            raise OptionError(f"option {name} does not apply to {self.command}")
        if option.kind == "dataset":
            self.handle.borrowed.append(dataset := make_dataset(value))
            call(lib.calibval_validator_set_dataset, self.handle, key, dataset)
        elif isinstance(value, str):
            call(lib.calibval_validator_set_text, self.handle, key, encode(value))
        elif isinstance(value, numbers.Integral):
            call(lib.calibval_validator_set_text, self.handle, key, encode(int(value)))
        elif isinstance(value, numbers.Real):
            self._set_number(name, float(value))
        elif isinstance(value, Mapping) and not option.names_columns:
            self.set(name, [f"{left}={label(_plain(right))}" for left, right in value.items()])
        elif isinstance(value, Mapping | pd.DataFrame):
            self.columns.update({str(column): values for column, values in value.items()})
            self._set_texts(key, value)
        elif _is_column(option, value):
            self.set(name, {f"<{name}>": value})
        else:
            self._set_texts(key, map(_plain, value))

    def dataset(self, data: Data | None, model: Handle | None, beside: object = None) -> Handle:
        """The columns that the job reads, and those that came as options.

        Rows pair by position, here and with `beside`, so pandas indexes must agree.
        """
        tables = data.values() if isinstance(data, Mapping) else [data]
        indexes = [
            one.index
            for one in (*tables, beside, *self.columns.values())
            if isinstance(one, _PAIRED_WITH_ROWS)
        ]
        if any(
            len(index) == len(indexes[0]) and not index.equals(indexes[0]) for index in indexes[1:]
        ):
            raise DataError("the columns have different indexes; align them, or pass their values")
        uses = lib.calibval_validator_uses_column
        return make_dataset(data, lambda name: int(uses(self.handle, model, name)), self.columns)
