"""Fitted, published and loaded models."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Callable, Mapping
from ctypes import byref, c_double
from functools import cached_property

import pandas as pd

from ._library import DataError, FilePath, Handle, call, call_for_text, create, encode, label, lib


class Model:
    """A finished model. `fit`, `publish`, `update` and `Model.load` make one."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @staticmethod
    def load(path: FilePath) -> Model:
        return Model(create("model", lib.calibval_model_load, os.fsencode(path)))

    @staticmethod
    def from_json(text: str) -> Model:
        encoded = text.encode()
        return Model(create("model", lib.calibval_model_parse, encoded, len(encoded)))

    def save(self, path: FilePath) -> None:
        """Writes versioned JSON with exact doubles, atomically."""
        call(lib.calibval_model_save, self._handle, os.fsencode(path))

    def to_json(self) -> str:
        return call_for_text(lib.calibval_model_format, self._handle)

    @property
    def type(self) -> str:
        """The type of outcome."""
        return str(lib.calibval_model_type(self._handle).decode())

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The columns that the model reads."""
        count = lib.calibval_model_predictor_count(self._handle)
        return tuple(
            lib.calibval_model_predictor_name(self._handle, i).decode() for i in range(count)
        )

    def predict_one(
        self, patient: Mapping[str, float | str | None], horizon: float | None = None
    ) -> float:
        """One patient's prediction. None is a missing value."""
        values = (c_double * len(self.predictors))()
        for i, name in enumerate(self.predictors):
            if name not in patient:
                raise DataError(f'the patient has no value for "{name}"')
            values[i] = self._number(i, name, patient[name])
        prediction = c_double()
        when = math.nan if horizon is None else horizon
        call(lib.calibval_model_predict, self._handle, values, len(values), when, byref(prediction))
        return prediction.value

    def _number(self, predictor: int, name: str, value: float | str | None) -> float:
        if value is None or pd.isna(value):
            return math.nan
        if not isinstance(value, str) and not lib.calibval_model_level_count(
            self._handle, predictor
        ):
            return value
        level = c_double()
        text = encode(label(value if isinstance(value, str | numbers.Integral) else float(value)))
        call(lib.calibval_model_find_level, self._handle, encode(name), text, byref(level))
        return level.value

    def __reduce__(self) -> tuple[Callable[[str], Model], tuple[str]]:
        return Model.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"<calibval.Model: {self.type}, on {', '.join(self.predictors)}>"
