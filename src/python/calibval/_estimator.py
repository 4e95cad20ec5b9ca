"""A scikit-learn estimator, or anything like one, behind the library's callbacks."""

from __future__ import annotations

import copy
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from ._data import Data, named_columns
from ._library import (
    DataError,
    FitCallback,
    Handle,
    OptionError,
    PredictCallback,
    ReleaseCallback,
    create,
    label,
    lib,
)
from ._watch import Watch

Doubles = npt.NDArray[np.float64]


def features_of(data: Data | None, predictors: Any) -> Any:
    """What the estimator is given: the named columns of `data`, or a matrix as it is."""
    if predictors is None:
        raise OptionError("an estimator needs predictors: column names, or a matrix of them")
    names = predictors.split(",") if isinstance(predictors, str) else predictors
    if not isinstance(names, Sequence | pd.Index) or not all(isinstance(n, str) for n in names):
        return np.asarray(predictors) if isinstance(predictors, Sequence) else predictors
    columns = named_columns({} if data is None else data)
    if columns is None:
        getters = {name: lambda name=name: data[name].to_numpy() for name in names}  # type: ignore[index]
    else:
        getters = dict(columns)  # type: ignore[arg-type]
    if absent := [name for name in names if name not in getters]:
        raise DataError(f'the data have no column "{absent[0]}"')
    return pd.DataFrame({name: getters[name]() for name in names})


def predictions_of(estimator: Any, features: Any, kind: str, horizon: float = math.nan) -> Doubles:
    """A fitted estimator's risks or values."""
    if kind == "binary":
        if not hasattr(estimator, "predict_proba"):
            raise OptionError("the estimator gives no risks: it needs the method predict_proba")
        risks = np.asarray(estimator.predict_proba(features), np.float64)
        if risks.ndim != 2 or risks.shape[1] != 2:
            raise DataError("the estimator was not fitted to two classes")
        return risks[:, 1]
    if kind == "continuous":
        return np.asarray(estimator.predict(features), np.float64).ravel()
    if hasattr(estimator, "predict_risk"):
        return np.asarray(estimator.predict_risk(features, horizon), np.float64).ravel()
    if math.isnan(horizon) and hasattr(estimator, "predict_survival_function"):
        # In scikit-survival's convention this is a score that rises with risk.
        return np.asarray(estimator.predict(features), np.float64).ravel()
    if kind == "survival" and hasattr(estimator, "predict_survival_function"):
        curves = estimator.predict_survival_function(features)
        return np.array([1 - curve(horizon) for curve in curves], np.float64)
    raise OptionError("the estimator needs the method predict_risk(X, horizon)")


def with_predictions(estimator: Any, data: Data | None, options: dict[str, Any]) -> dict[str, Any]:
    """The options that validate a fitted classifier or regressor as it stands."""
    options = dict(options)
    kind = "binary" if hasattr(estimator, "classes_") else "continuous"
    implied = {"type": kind, "prediction_scale": "risk"}
    if kind == "binary":
        # The risks are those of the second class, whatever its name suggests.
        implied["event"] = label(np.asarray(estimator.classes_).tolist()[-1])
    for name, value in implied.items():
        if label(options.get(name, value)) != value:
            raise OptionError(
                f"{name} is {value} for this estimator; or give its predictions instead"
            )
    if "prediction" in options:
        raise OptionError("give either an estimator or the option prediction")
    names = getattr(estimator, "feature_names_in_", None)
    features = features_of(data, options.pop("predictors", None if names is None else list(names)))
    predictions: Any = predictions_of(estimator, features, kind)
    if isinstance(features, pd.DataFrame) and isinstance(data, pd.DataFrame):
        predictions = pd.Series(predictions, features.index)
    if kind == "binary" and set(estimator.classes_) == {0, 1}:
        del implied["event"]
    return {**options, **implied, "prediction": predictions}


def _fresh(estimator: Any) -> Any:
    """A copy that has learned nothing, since a warm start would leak the rows held out."""
    clone = getattr(estimator, "__sklearn_clone__", None)
    return clone() if clone else copy.deepcopy(estimator)


def _view(pointer: Any, count: int) -> npt.NDArray[Any]:
    return np.ctypeslib.as_array(pointer, (count,))


class Estimator:
    """Refits a copy of the estimator on each sample's rows."""

    def __init__(
        self, estimator: Any, features: Any, options: dict[str, Any], watch: Watch
    ) -> None:
        self._estimator = estimator
        self._features = features.tocsr() if hasattr(features, "tocsr") else features
        self._kind = str(options.get("type")).lower()
        self._stops = options.get("callback_failure") != "count"
        self._repeats_rows = options.get("weight_type") != "sampling"
        self._watch = watch
        self._fits: dict[int, Any] = {}
        self._keys = itertools.count(1)

    def handle(self) -> Handle:
        callbacks = (
            FitCallback(self._on_fit),
            PredictCallback(self._on_predict),
            ReleaseCallback(self._on_release),
        )
        model = create("model", lib.calibval_model_create_host, *callbacks, None)
        model.borrowed.extend(callbacks)
        return model

    def _rows(self, rows: npt.NDArray[np.int64]) -> Any:
        return getattr(self._features, "iloc", self._features)[rows]

    def _target(self, observed: Doubles, time: Doubles | None) -> npt.NDArray[Any]:
        if time is None:
            return observed.astype(np.int64 if self._kind == "binary" else np.float64)
        status = ("event", np.bool_) if self._kind == "survival" else ("status", np.int64)
        return np.asarray(np.rec.fromarrays([observed, time], dtype=[status, ("time", np.float64)]))

    def _train(
        self, rows: npt.NDArray[np.int64], weights: Doubles, target: npt.NDArray[Any]
    ) -> Any:
        estimator = _fresh(self._estimator)
        if self._repeats_rows:
            # Copies mean the same to every estimator, and to each step of a pipeline.
            copies = weights.astype(np.int64)
            estimator.fit(self._rows(np.repeat(rows, copies)), np.repeat(target, copies))
        else:
            step = f"{estimator.steps[-1][0]}__" if hasattr(estimator, "steps") else ""
            estimator.fit(self._rows(rows), target, **{f"{step}sample_weight": weights.copy()})
        return estimator

    def _on_fit(
        self,
        context: object,
        rows: Any,
        weights: Any,
        observed: Any,
        time: Any,
        count: int,
        fitted: Any,
    ) -> int:
        key = fitted[0] = next(self._keys)

        def fit() -> None:
            target = self._target(_view(observed, count), _view(time, count) if time else None)
            self._fits[key] = self._train(_view(rows, count), _view(weights, count), target)

        # If the first fit, to all the data, fails, then the reason is what the user needs.
        return self._watch.attempt(fit, stops=self._stops or key == 1)

    def _on_predict(
        self, context: object, key: int, rows: Any, count: int, horizon: float, out: Any
    ) -> int:
        def predict() -> None:
            features = self._rows(_view(rows, count))
            values = predictions_of(self._fits[key], features, self._kind, horizon)
            _view(out, count)[:] = values.reshape(count)

        return self._watch.attempt(predict, stops=self._stops or key == 1)

    def _on_release(self, context: object, key: int) -> None:
        self._fits.pop(key, None)
