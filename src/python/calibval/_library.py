"""The C ABI through ctypes, which releases the interpreter lock during each call."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterable
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_double, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any

FilePath = str | os.PathLike[str]


class Error(Exception):
    """A failure that the library reports."""


class OptionError(Error, ValueError):
    """An option is unknown, absent, out of range or in conflict with another."""


class DataError(Error, ValueError):
    """The data or a saved file are ambiguous, or cannot support the request."""


_EXCEPTIONS: dict[bytes, type[Exception]] = {
    b"bad_option": OptionError,
    b"bad_argument": DataError,
    b"bad_data": DataError,
    b"bad_file": DataError,
    b"over_limit": DataError,
    b"not_estimable": DataError,
    b"not_found": LookupError,
    b"io_error": OSError,
    b"out_of_memory": MemoryError,
}


class _Failure(ctypes.Structure):
    _fields_ = (("status", c_int32), ("message", ctypes.c_char * 1020))


_Rows = POINTER(c_int64)
_Doubles = POINTER(c_double)
ProgressCallback = CFUNCTYPE(c_int32, c_void_p, c_int64, c_int64)
FilterCallback = CFUNCTYPE(c_int32, c_void_p, c_char_p)
FitCallback = CFUNCTYPE(
    c_int32, c_void_p, _Rows, _Doubles, _Doubles, _Doubles, c_int64, POINTER(c_void_p)
)
PredictCallback = CFUNCTYPE(c_int32, c_void_p, c_void_p, _Rows, c_int64, c_double, _Doubles)
ReleaseCallback = CFUNCTYPE(None, c_void_p, c_void_p)

# Each function as "result:arguments". p is a pointer, s text, i and l are integers of 32 and 64
# bits, d is a double and v nothing. A function with no result given returns a status.
_TYPES: dict[str, Any] = {
    "p": c_void_p,
    "s": c_char_p,
    "i": c_int32,
    "l": c_int64,
    "d": c_double,
    "v": None,
}
_SIGNATURES = {
    "version": "s:",
    "status_name": "s:i",
    "text_free": "v:p",
    "text_save": "sls",
    "option_count": "i:",
    "option_find": "sp",
    "option_applies": "i:is",
    **{f"option_{name}": "s:i" for name in ("name", "default", "choices", "help")},
    **{f"option_{name}": "i:i" for name in ("kind", "names_columns")},
    **{f"option_{name}": "d:i" for name in ("minimum", "maximum")},
    "measure_count": "i:",
    "measure_applies": "i:is",
    "measure_ideal": "d:i",
    "measure_is_loss": "i:i",
    **{f"measure_{name}": "s:i" for name in ("name", "module", "help")},
    **{f"{name}_free": "v:p" for name in ("dataset", "model", "validator", "result", "monitor")},
    "dataset_create": "p",
    "dataset_row_count": "l:p",
    "dataset_read_arrow": "pppp",
    "dataset_add_numbers": "pspli",
    "dataset_add_dates": "pspli",
    "dataset_add_categories": "psplipi",
    "dataset_add_unused": "ps",
    "model_type": "s:p",
    "model_save": "ps",
    "model_load": "sp",
    "model_format": "pp",
    "model_parse": "slp",
    "model_predictor_count": "i:p",
    "model_predictor_name": "s:pi",
    "model_level_count": "i:pi",
    "model_find_level": "pssp",
    "model_predict": "ppidp",
    "model_create_host": "ppppp",
    "validator_create": "p",
    "validator_set_text": "pss",
    "validator_set_number": "psd",
    "validator_set_texts": "pspi",
    "validator_set_dataset": "psp",
    "validator_set_progress": "ppp",
    "validator_add_part": "pp",
    "validator_uses_column": "i:pps",
    **{
        f"validator_{name}": "pppp"
        for name in ("external", "internal", "fit", "predict", "monitor")
    },
    **{f"validator_{name}": "ppp" for name in ("publish", "split", "pool")},
    "validator_update": "ppppp",
    "validator_pool_results": "pppip",
    "validator_sample_size": "pp",
    "validator_report": "ppip",
    **{f"result_{name}_count": "i:p" for name in ("table", "note", "plot")},
    "result_table": "p:pi",
    "result_note": "s:pi",
    "result_option_count": "i:p",
    **{f"result_{name}": "s:pi" for name in ("option_name", "option_value", "plot_name")},
    "result_format": "pssp",
    "result_parse": "slp",
    "result_plot": "psp",
    "table_name": "s:p",
    "table_row_count": "l:p",
    "table_column_count": "i:p",
    "table_column_name": "s:pi",
    "table_column_kind": "i:pi",
    "table_numbers": "p:pi",
    "table_texts": "p:pi",
    "monitor_create": "pp",
    "monitor_add_prediction": "psd",
    "monitor_add_outcome": "psdp",
    "monitor_discard": "ps",
    "monitor_summarise": "pp",
    "monitor_save": "ps",
    "monitor_load": "sp",
    **{
        f"{module}_{kind}": "sppppldp" if kind in ("survival", "competing") else "sppplp"
        for module in ("overall", "calibration", "discrimination")
        for kind in ("binary", "continuous", "survival", "competing")
    },
}


def _open() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).with_name("libcalibval.so")))
    for name, signature in _SIGNATURES.items():
        result, _, arguments = (signature if ":" in signature else f"i:{signature}p").partition(":")
        function = getattr(library, f"calibval_{name}")
        function.restype = _TYPES[result]
        function.argtypes = [_TYPES[letter] for letter in arguments]
    return library


lib = _open()


def call(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function that returns a status, and raises its message."""
    failure = _Failure()
    if status := function(*arguments, byref(failure)):
        kind = _EXCEPTIONS.get(lib.calibval_status_name(status), Error)
        raise kind(failure.message.decode(errors="replace"))


def call_for_text(function: Callable[..., int], *arguments: object) -> str:
    """The same for a function whose last argument receives text."""
    text = c_void_p()
    try:
        call(function, *arguments, byref(text))
        return ctypes.string_at(text).decode()
    finally:
        lib.calibval_text_free(text)


def encode(text: object) -> bytes:
    """Text for C, which would end at a NUL."""
    encoded = str(text).encode()
    if b"\0" in encoded:
        raise DataError(f"{text!r} holds a NUL character; remove it")
    return encoded


def label(value: object) -> str:
    """A level or an identifier as text, in which 2.0 is 2."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def text_array(texts: Iterable[object]) -> ctypes.Array[c_char_p]:
    encoded = [encode(text) for text in texts]
    return (c_char_p * len(encoded))(*encoded)


def save_text(text: str, path: FilePath) -> None:
    encoded = text.encode()
    call(lib.calibval_text_save, encoded, len(encoded), os.fsencode(path))


class Handle:
    """Owns one of the library's objects. Pass it for the object, and `out` to receive one."""

    def __init__(self, kind: str) -> None:
        self._free = getattr(lib, f"calibval_{kind}_free")
        self._as_parameter_ = c_void_p()
        self.out = byref(self._as_parameter_)
        self.borrowed: list[object] = []

    @property
    def address(self) -> int | None:
        return self._as_parameter_.value

    def __del__(self) -> None:
        self._free(self._as_parameter_)

    def __reduce__(self) -> str:
        raise TypeError("a handle cannot be copied")


def create(kind: str, function: Callable[..., int], *arguments: object) -> Handle:
    """The object that a function returns through its last argument."""
    handle = Handle(kind)
    call(function, *arguments, handle.out)
    return handle


def handle_array(handles: Iterable[Handle]) -> ctypes.Array[c_void_p]:
    addresses = [handle.address for handle in handles]
    return (c_void_p * len(addresses))(*addresses)
