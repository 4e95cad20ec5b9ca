"""The jobs: one function per command."""

from __future__ import annotations

import itertools
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

import pandas as pd

from ._catalogue import documented
from ._data import Data, make_dataset, named_columns, rereadable
from ._estimator import Estimator, features_of, with_predictions
from ._library import (
    DataError,
    Handle,
    OptionError,
    call,
    create,
    encode,
    handle_array,
    lib,
    text_array,
)
from ._model import Model
from ._result import Result
from ._validator import Validator
from ._watch import Progress, Watch

ModelSource = Model | Result | str | os.PathLike[str]

_USUAL_PARTS = 8


def _as_model(source: ModelSource) -> Model:
    if isinstance(source, Model | Result):
        return source if isinstance(source, Model) else source.model
    if isinstance(source, str | os.PathLike):
        return Model.load(source)
    raise TypeError(
        "model must be a calibval model or its file; for any other, give its predictions"
    )


def _handle(source: ModelSource | None) -> Handle | None:
    return None if source is None else _as_model(source)._handle


def _run(
    validator: Validator, watch: Watch, *arguments: Handle | None, makes_model: bool = False
) -> Result:
    result, model = Handle("result"), Handle("model")
    outputs = (model.out, result.out) if makes_model else (result.out,)
    job = getattr(lib, f"calibval_validator_{validator.command.replace('-', '_')}")
    with watch.running(validator.handle):
        call(job, validator.handle, *arguments, *outputs)
    return Result(result, Model(model) if makes_model else None)


def _validate(
    command: str,
    data: Data | None,
    model: Any,
    options: dict[str, Any],
    progress: Progress = False,
    parts: Sequence[Result] = (),
) -> Result:
    """`model` is a finished one or, for internal validation, an estimator."""
    watch = Watch(progress)
    features = None
    if command == "internal" and model is not None:
        data, options = rereadable(data), dict(options)
        features = features_of(data, options.pop("predictors", None))
        handle: Handle | None = Estimator(model, features, options, watch).handle()
    else:
        handle = _handle(model)
    validator = Validator(command, options)
    dataset = validator.dataset(data, handle, beside=features)
    if (
        features is not None
        and features.shape[0] != (rows := lib.calibval_dataset_row_count(dataset))
        and rows
    ):
        raise DataError(f"the predictors have {features.shape[0]} rows, but the outcome has {rows}")
    for part in parts:
        call(lib.calibval_validator_add_part, validator.handle, part._handle)
    return _run(validator, watch, dataset, handle)


def _spread(
    executor: Executor,
    command: str,
    data: Data | None,
    model: Any,
    options: dict[str, Any],
    progress: Progress,
) -> Result:
    """Runs ranges of resamples on the executor, and merges them in the library."""
    data = rereadable(data)
    count = options.pop("parts", None) or _USUAL_PARTS
    validator = Validator(command, {} if command == "internal" and model is not None else options)
    if command == "external" and model is not None:
        model = _as_model(model)
    if (
        data is not None
        and (command == "external" or model is None)
        and (columns := named_columns(data))
    ):
        # Only what the job reads leaves this machine.
        uses = lib.calibval_validator_uses_column
        data = {
            name: get() if uses(validator.handle, _handle(model), encode(name)) else None
            for name, get in columns
        }
    futures = [
        executor.submit(
            _validate, command, data, model, {"threads": 1, **options, "part": part, "parts": count}
        )
        for part in range(1, count + 1)
    ]
    watch = Watch(progress)
    parts = []
    try:
        for future in futures:
            parts.append(future.result())
            watch.show(len(parts), count)
    finally:
        watch.clear()
        for future in futures:
            future.cancel()
    return _validate(command, data, model, options, False, parts)


@documented
def external(
    data: Data | None = None,
    model: Any = None,
    *,
    executor: Executor | None = None,
    progress: Progress = None,
    **options: Any,
) -> Result:
    """Validates a model, or the columns in `prediction`, as it stands.

    `model` is one of the library's, its file, or a fitted scikit-learn classifier or regressor.
    An option that names a column also takes the column's values. `executor` spreads the
    bootstrap's resamples over its workers. `progress` is a flag or a function of (done, total).
    """
    if hasattr(model, "fit"):
        data = rereadable(data)
        model, options = None, with_predictions(model, data, options)
    if executor is not None:
        return _spread(executor, "external", data, model, options, progress)
    return _validate("external", data, model, options, progress)


@documented
def internal(
    data: Data | None = None,
    estimator: Any = None,
    *,
    executor: Executor | None = None,
    progress: Progress = None,
    **options: Any,
) -> Result:
    """Validates a way of modelling by resampling.

    That is the recipe in `predictors` or, if it is given, `estimator`: a scikit-learn estimator or
    pipeline, for which `predictors` are plain column names or a matrix.
    """
    if executor is not None:
        return _spread(executor, "internal", data, estimator, options, progress)
    return _validate("internal", data, estimator, options, progress)


@documented
def fit(data: Data | None = None, *, progress: Progress = None, **options: Any) -> Result:
    """Fits the recipe in `predictors`. The result has `model`, `coefficients` and `measures`."""
    validator = Validator("fit", options)
    return _run(validator, Watch(progress), validator.dataset(data, None), makes_model=True)


@documented
def predict(
    data: Data, model: ModelSource, *, progress: Progress = None, **options: Any
) -> pd.DataFrame:
    """Each row's prediction, under the index of `data` if it has one, or else its position."""
    predictions = _validate("predict", data, model, options, progress).predictions
    positions = predictions.pop("row").to_numpy() - 1
    labels = data.index.take(positions) if isinstance(data, pd.DataFrame) else pd.Index(positions)
    return predictions.set_axis(labels)


@documented
def update(data: Data, model: ModelSource, *, progress: Progress = None, **options: Any) -> Result:
    """Makes a new model that suits these data, as the result's `model`."""
    validator = Validator("update", options)
    handle = _handle(model)
    return _run(
        validator, Watch(progress), validator.dataset(data, handle), handle, makes_model=True
    )


@documented
def monitor(
    data: Data | None = None,
    model: ModelSource | None = None,
    *,
    progress: Progress = None,
    **options: Any,
) -> Result:
    """Drift: the measures in each window of time, and the calibration CUSUM."""
    return _validate("monitor", data, model, options, progress)


@documented
def split(data: Data | None = None, **options: Any) -> Result:
    """The folds of a cross-validation design alone, in `splits`. Its rows count from 1."""
    validator = Validator("split", options)
    data = rereadable(data)
    dataset = validator.dataset(data, None)
    if data is not None and lib.calibval_dataset_row_count(dataset) == 0:
        # No option names a column, so the first one gives the number of rows.
        first = itertools.count()
        dataset = make_dataset(data, lambda name: next(first) == 0)
    return _run(validator, Watch(False), dataset)


@documented
def publish(coefficients: Mapping[str, float] | Data, **options: Any) -> Model:
    """A model from a paper's coefficients: {term: estimate}, or a table with those two columns."""
    table: Any = coefficients
    if isinstance(table, pd.Series) or (isinstance(table, Mapping) and "term" not in table):
        terms, estimates = zip(*table.items(), strict=True)
        table = {"term": terms, "estimate": estimates}
    validator = Validator("publish", options)
    return Model(
        create("model", lib.calibval_validator_publish, validator.handle, make_dataset(table))
    )


@documented
def pool(studies: Data | Sequence[Result] | Mapping[str, Result], **options: Any) -> Result:
    """Random-effects meta-analysis of a table of studies, or of the results of separate runs."""
    validator = Validator("pool", options)
    results = list(studies.values()) if isinstance(studies, Mapping) else studies
    if not isinstance(results, Sequence) or not all(isinstance(one, Result) for one in results):
        if isinstance(studies, Sequence):
            raise OptionError("pool takes a table of studies, or results")
        return _run(validator, Watch(False), make_dataset(studies))
    handles = handle_array(result._handle for result in results)
    names = text_array(studies) if isinstance(studies, Mapping) else None
    return Result(
        create(
            "result",
            lib.calibval_validator_pool_results,
            validator.handle,
            handles,
            names,
            len(handles),
        )
    )


@documented
def sample_size(**options: Any) -> Result:
    """The patients that a validation or development study needs, by each criterion."""
    return _run(Validator("sample-size", options), Watch(False))
