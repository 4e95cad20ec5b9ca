"""Every kind of table and column gives the numbers of plain doubles."""

import datetime
import decimal

import calibval
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LinearRegression

GIVEN = {"type": "binary", "outcome": "y", "prediction": "risk"}


def numbers(data, **options):
    return calibval.external(data, **{**GIVEN, **options}).to_json()


def chunked(table):
    return pa.concat_tables(
        [table.slice(0, 3), table.slice(3, 0), table.slice(3, 190), table.slice(193)]
    )


TABLES = {
    "dict": lambda data: {name: list(column) for name, column in data.items()},
    "records": lambda data: data.to_records(),
    "nullable": lambda data: data.convert_dtypes(),
    "arrow-backed": lambda data: data.convert_dtypes(dtype_backend="pyarrow"),
    "categories": lambda data: data.astype({"arm": "category", "y": "category"}),
    "pyarrow": pa.table,
    "chunks": lambda data: chunked(pa.table(data)),
    "offset": lambda data: pa.table(pd.concat([data[:5], data])).slice(5),
    "reader": lambda data: pa.table(data).to_reader(7),
    "dictionary": lambda data: chunked(pa.table(data.astype({"arm": "category"}))),
    "polars": pl.from_pandas,
    "polars categories": lambda data: pl.from_pandas(data).cast({"arm": pl.Categorical}),
    "duckdb": lambda data: duckdb.from_arrow(pa.table(data)),
}


@pytest.mark.parametrize("kind", TABLES)
def test_tables(data, kind):
    assert numbers(TABLES[kind](data), by="arm") == numbers(data, by="arm")
    holed = data.assign(risk=data.risk.where(data.age < 70), arm=data.arm.where(data.age > 45))
    assert numbers(TABLES[kind](holed), by="arm", missing="drop") == numbers(
        holed, by="arm", missing="drop"
    )
    with pytest.raises(calibval.DataError, match=f"{holed.risk.isna().sum()} "):
        numbers(TABLES[kind](holed))


@pytest.mark.parametrize("kind", ["dict", "chunks", "reader", "polars", "duckdb"])
def test_tables_for_estimators_and_splits(data, kind):
    options = {"type": "continuous", "outcome": "value", "predictors": ["age"], "method": "kfold"}
    got = calibval.internal(TABLES[kind](data), LinearRegression(), **options)
    assert got.to_json() == calibval.internal(data, LinearRegression(), **options).to_json()
    assert len(calibval.split(TABLES[kind](data), method="kfold").splits) == 400


def test_values_in_place_of_a_name(data):
    def subgroups(by):
        return calibval.external(data, **GIVEN, by=by).subgroups.drop(columns="by")

    for by in (data.arm, data.arm.to_numpy(), list(data.arm)):
        assert subgroups(by).equals(subgroups("arm"))


@pytest.mark.parametrize("dtype", [bool, np.uint8, ">i4", np.float32, object])
def test_outcomes(data, dtype):
    strided = np.repeat(data.risk.to_numpy(), 2)[::2]
    assert numbers({"y": data.y.to_numpy().astype(dtype), "risk": strided}) == numbers(data)


def test_a_mask_is_a_missing_value(data):
    masked = np.ma.masked_greater(data.risk.to_numpy(), 0.6)
    with pytest.raises(calibval.DataError, match="missing"):
        numbers({"y": data.y, "risk": masked})
    with pytest.raises(calibval.DataError):
        calibval.measure("brier", data.y, masked)
    assert calibval.measure("brier", data.y, data.risk).estimate == pytest.approx(
        np.mean((data.y - data.risk) ** 2)
    )


def test_indexes_must_agree(data):
    with pytest.raises(calibval.DataError, match="indexes"):
        numbers(data, prediction=data.risk.sort_values())
    with pytest.raises(calibval.DataError, match="indexes"):
        numbers({"y": data.y, "risk": data.risk.sort_values()})


def test_odd_columns_are_refused_only_if_used(data):
    odd = data.assign(odd=[[1]] * 400)
    for table in (odd, pa.table(odd)):
        assert numbers(table) == numbers(data)
        with pytest.raises(calibval.DataError, match="odd"):
            numbers(table, cluster="odd")


@pytest.mark.parametrize("table", [pd.DataFrame, pa.table])
def test_long_identifiers_stay_apart(data, table):
    def error(first):
        result = calibval.external(
            table(data.assign(id=first + np.arange(400) // 2)), **GIVEN, cluster="id"
        )
        return result.measures.set_index("measure").se["brier"]

    assert error(2**60) == pytest.approx(error(0))


@pytest.mark.parametrize("table", [pd.DataFrame, pa.table])
def test_dates_and_durations(data, table):
    days = pd.Timestamp("2020-01-01 23:30") + pd.to_timedelta(np.arange(400) % 91, "D")
    for day in (
        days,
        days.as_unit("s"),
        days.date,
        days.tz_localize("-08:00"),
        days.tz_localize("UTC"),
    ):
        windows = calibval.monitor(
            table(data.assign(day=day)), **GIVEN, date="day", measures="n"
        ).windows
        assert list(windows.estimate) == list(np.bincount(days.month)[1:])
    whole = data.assign(time=np.ceil(data.time))
    timed = {"type": "survival", "time": "time"}
    spans = table(whole.assign(time=pd.to_timedelta(whole.time, "D")))
    for horizon in (3, datetime.timedelta(3), np.timedelta64(72, "h"), [pd.Timedelta("3D")]):
        assert numbers(spans, **timed, horizon=horizon) == numbers(whole, **timed, horizon=3)


def test_arrow_decimals(data):
    rounded = data.assign(risk=data.risk.round(3))
    decimals = [decimal.Decimal(f"{risk:.3f}") for risk in rounded.risk]
    assert numbers(pa.table({"y": data.y, "risk": decimals})) == numbers(rounded)


def test_a_failing_stream_gives_its_reason(data):
    table = pa.table(data)

    def batches():
        yield from table.to_batches()
        raise RuntimeError("the disk is gone")

    with pytest.raises(OSError, match="the disk is gone"):
        numbers(pa.RecordBatchReader.from_batches(table.schema, batches()))
