"""The library's own lists of options and measures."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from ._library import lib

TYPES = ("binary", "continuous", "survival", "competing")
_KINDS = ("text", "choice", "integer", "number", "flag", "texts", "numbers", "dataset")
_Function = TypeVar("_Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Option:
    index: int
    kind: str
    names_columns: bool
    help: str

    def applies(self, command: str) -> bool:
        return bool(lib.calibval_option_applies(self.index, command.encode()))


@dataclass(frozen=True)
class Measure:
    index: int
    module: str
    is_loss: bool
    ideal: float


OPTIONS = {
    lib.calibval_option_name(i).decode(): Option(
        i,
        _KINDS[lib.calibval_option_kind(i)],
        bool(lib.calibval_option_names_columns(i)),
        lib.calibval_option_help(i).decode(),
    )
    for i in range(lib.calibval_option_count())
}

MEASURES = {
    lib.calibval_measure_name(i).decode(): Measure(
        i,
        lib.calibval_measure_module(i).decode(),
        bool(lib.calibval_measure_is_loss(i)),
        lib.calibval_measure_ideal(i),
    )
    for i in range(lib.calibval_measure_count())
}


def _allowed(option: Option) -> str | None:
    if choices := lib.calibval_option_choices(option.index):
        return str(choices.decode())
    least = lib.calibval_option_minimum(option.index)
    greatest = lib.calibval_option_maximum(option.index)
    return None if math.isnan(least) else f"{least:g} to {greatest:g}"


def options(command: str | None = None) -> pd.DataFrame:
    """The options of one command, such as "external", or of all."""
    rows = [
        (
            name,
            option.kind,
            (lib.calibval_option_default(option.index) or b"").decode() or None,
            _allowed(option),
            option.help,
        )
        for name, option in OPTIONS.items()
        if command is None or option.applies(command.replace("_", "-"))
    ]
    return pd.DataFrame(rows, columns=["option", "kind", "default", "allowed", "help"])


def measures() -> pd.DataFrame:
    """Each measure, with the types of outcome that have it."""
    rows = [
        (
            name,
            measure.module,
            [kind for kind in TYPES if lib.calibval_measure_applies(measure.index, kind.encode())],
            lib.calibval_measure_help(measure.index).decode(),
        )
        for name, measure in MEASURES.items()
    ]
    return pd.DataFrame(rows, columns=["measure", "module", "types", "help"])


def documented(function: _Function) -> _Function:
    """Adds to a job's docstring the options of the command that it is named after."""
    command = function.__name__.replace("_", "-")
    lines = [f"    {name}: {one.help}" for name, one in OPTIONS.items() if one.applies(command)]
    function.__doc__ = "\n".join([function.__doc__ or "", "", "    Options:", *lines])
    return function
