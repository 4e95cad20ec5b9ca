"""Internal and external validation of clinical prediction models.

Each job takes the library's options as keyword arguments; `options()` lists them.
"""

from . import _library
from ._catalogue import measures, options
from ._jobs import (
    external,
    fit,
    internal,
    monitor,
    pool,
    predict,
    publish,
    sample_size,
    split,
    update,
)
from ._library import DataError, Error, OptionError
from ._measure import Estimate, measure
from ._model import Model
from ._monitor import Monitor
from ._result import Figure, Result, report

__version__: str = _library.lib.calibval_version().decode()

__all__ = [
    "DataError",
    "Error",
    "Estimate",
    "Figure",
    "Model",
    "Monitor",
    "OptionError",
    "Result",
    "external",
    "fit",
    "internal",
    "measure",
    "measures",
    "monitor",
    "options",
    "pool",
    "predict",
    "publish",
    "report",
    "sample_size",
    "split",
    "update",
]
