"""The streaming monitor of a deployed model."""

from __future__ import annotations

import os
from ctypes import byref, c_int32
from typing import Any

from ._library import FilePath, call, create, encode, label, lib
from ._result import Result
from ._validator import Validator


class Monitor:
    """Takes a prediction now and its outcome later, and raises an alarm when calibration drifts.

    The options are those of the monitor command. Many threads may feed one monitor.
    """

    def __init__(self, **options: Any) -> None:
        self._handle = create(
            "monitor", lib.calibval_monitor_create, Validator("monitor", options).handle
        )

    @classmethod
    def load(cls, path: FilePath) -> Monitor:
        monitor = cls.__new__(cls)
        monitor._handle = create("monitor", lib.calibval_monitor_load, os.fsencode(path))
        return monitor

    def save(self, path: FilePath) -> None:
        call(lib.calibval_monitor_save, self._handle, os.fsencode(path))

    def add_prediction(self, id: str | int, prediction: float) -> None:
        call(lib.calibval_monitor_add_prediction, self._handle, encode(label(id)), prediction)

    def add_outcome(self, id: str | int, observed: float) -> bool:
        """Returns whether this outcome raised an alarm."""
        alarm = c_int32()
        call(
            lib.calibval_monitor_add_outcome,
            self._handle,
            encode(label(id)),
            float(observed),
            byref(alarm),
        )
        return bool(alarm.value)

    def discard(self, id: str | int) -> None:
        """Forgets a prediction whose outcome will never come."""
        call(lib.calibval_monitor_discard, self._handle, encode(label(id)))

    def summary(self) -> Result:
        return Result(create("result", lib.calibval_monitor_summarise, self._handle))
