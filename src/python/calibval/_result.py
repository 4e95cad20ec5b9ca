"""Results as data frames, text, plots and reports."""

from __future__ import annotations

import ctypes
import html
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._library import FilePath, Handle, call_for_text, create, encode, handle_array, lib, save_text
from ._model import Model
from ._validator import Validator

_INTEGER, _TEXT = 1, 2


def _column(table: int, column: int, rows: int) -> object:
    kind = lib.calibval_table_column_kind(table, column)
    if kind == _TEXT:
        texts = (ctypes.c_char_p * rows).from_address(lib.calibval_table_texts(table, column))
        return [None if text is None else text.decode() for text in texts[:]]
    numbers = np.empty(rows)
    ctypes.memmove(numbers.ctypes.data, lib.calibval_table_numbers(table, column), numbers.nbytes)
    return numbers.astype(np.int64) if kind == _INTEGER and not np.isnan(numbers).any() else numbers


def _texts(count: Callable[..., int], item: Callable[..., bytes], handle: Handle) -> list[str]:
    return [item(handle, i).decode() for i in range(count(handle))]


class _Tables(Mapping[str, pd.DataFrame]):
    """Makes each data frame when it is first read."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        tables = [
            lib.calibval_result_table(handle, i)
            for i in range(lib.calibval_result_table_count(handle))
        ]
        self._tables = {lib.calibval_table_name(table).decode(): table for table in tables}
        self._frames: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._frames:
            table = self._tables[name]
            rows = lib.calibval_table_row_count(table)
            columns = {
                lib.calibval_table_column_name(table, j).decode(): _column(table, j, rows)
                for j in range(lib.calibval_table_column_count(table))
            }
            self._frames[name] = pd.DataFrame(columns, copy=False)
        return self._frames[name]

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)


class Figure:
    """A plot as SVG, which a notebook shows."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    def save(self, path: FilePath) -> None:
        save_text(self.svg, path)

    def _repr_svg_(self) -> str:
        return self.svg


class Result:
    """Named tables, each also an attribute: `result.measures` is `result.tables["measures"]`.

    After `fit` and `update`, `model` is the model that they made.
    """

    def __init__(self, handle: Handle, model: Model | None = None) -> None:
        self._handle = handle
        self._model = model
        self.tables: Mapping[str, pd.DataFrame] = _Tables(handle)

    @staticmethod
    def from_json(text: str, model: Model | None = None) -> Result:
        encoded = text.encode()
        return Result(create("result", lib.calibval_result_parse, encoded, len(encoded)), model)

    @staticmethod
    def load(path: FilePath) -> Result:
        return Result.from_json(Path(path).read_text(encoding="utf-8"))

    @property
    def model(self) -> Model:
        if self._model is None:
            raise LookupError("only the results of fit and update have a model")
        return self._model

    @property
    def notes(self) -> list[str]:
        return _texts(lib.calibval_result_note_count, lib.calibval_result_note, self._handle)

    @property
    def options(self) -> dict[str, str]:
        """The options used, as text."""
        count = lib.calibval_result_option_count
        names = _texts(count, lib.calibval_result_option_name, self._handle)
        return dict(
            zip(names, _texts(count, lib.calibval_result_option_value, self._handle), strict=True)
        )

    @property
    def plots(self) -> list[str]:
        """The names that `plot` takes."""
        return _texts(lib.calibval_result_plot_count, lib.calibval_result_plot_name, self._handle)

    def plot(self, name: str | None = None) -> Figure:
        """One of `plots`, by default the main one."""
        if name is None and not self.plots:
            raise LookupError("this result has no plot; for a bootstrap, set curves=True")
        return Figure(
            call_for_text(lib.calibval_result_plot, self._handle, encode(name or self.plots[0]))
        )

    def _format(self, kind: bytes, table: str | None = None) -> str:
        return call_for_text(
            lib.calibval_result_format, self._handle, kind, table and encode(table)
        )

    def to_json(self) -> str:
        return self._format(b"json")

    def to_csv(self, table: str | None = None) -> str:
        """One table, in which no text can become a spreadsheet's formula."""
        return self._format(b"csv", table)

    def save(self, path: FilePath) -> None:
        save_text(self.to_json(), path)

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables: Mapping[str, pd.DataFrame] = self.__dict__.get("tables", {})
        if name not in tables:
            raise AttributeError(f"the result has no table {name!r}; it has {', '.join(tables)}")
        return tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __reduce__(self) -> tuple[Callable[..., Result], tuple[str, Model | None]]:
        return Result.from_json, (self.to_json(), self._model)

    def __repr__(self) -> str:
        return self._format(b"text")

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>{self.plot().svg if self.plots else ''}"


def report(*results: Result, path: FilePath | None = None, **options: Any) -> str:
    """One self-contained HTML page on a model's results, which is also saved if `path` is given."""
    handles = handle_array(result._handle for result in results)
    page = call_for_text(
        lib.calibval_validator_report, Validator("report", options).handle, handles, len(handles)
    )
    if path is not None:
        save_text(page, path)
    return page
