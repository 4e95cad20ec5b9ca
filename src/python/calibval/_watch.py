"""Progress, Ctrl-C and exceptions while the library runs.

An exception cannot cross C frames, so a callback stores it and asks the job to stop.
"""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ._library import Handle, ProgressCallback, call, lib

Progress = bool | Callable[[int, int], object] | None


class _Bar:
    """A line on standard error, once the job has taken a second."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._shown = False

    def __call__(self, done: int, total: int) -> None:
        if total > 1 and time.monotonic() - self._start > 1:
            self._shown = True
            bar = "#" * (30 * done // total)
            print(f"\r[{bar:<30}] {done / total:4.0%}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._shown:
            print("\r" + " " * 37 + "\r", end="", file=sys.stderr, flush=True)


def _is_interactive() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Watch:
    """Watches one job. `raised` is what stops it, if anything does."""

    def __init__(self, progress: Progress) -> None:
        shows_bar = progress is True or (progress is None and _is_interactive())
        self._report = progress if callable(progress) else _Bar() if shows_bar else None
        self._interruptible = False
        self.raised: BaseException | None = None

    def attempt(self, action: Callable[[], object], *, stops: bool = True) -> int:
        """Runs the user's code, and gives a callback's status. Ctrl-C always stops the job."""
        if self.raised is not None:
            return 1
        try:
            self._interruptible = True
            action()
            self._interruptible = False
        except BaseException as raised:
            self._interruptible = False
            if stops or not isinstance(raised, Exception):
                self.raised = raised
            return 1
        return 0

    def show(self, done: int, total: int) -> None:
        if self._report is not None:
            self._report(done, total)

    def clear(self) -> None:
        if isinstance(self._report, _Bar):
            self._report.clear()

    def _on_progress(self, context: object, done: int, total: int) -> int:
        return self.attempt(lambda: self.show(done, total))

    def _on_interrupt(self, number: int, frame: object) -> None:
        if self._interruptible:
            raise KeyboardInterrupt
        self.raised = KeyboardInterrupt()

    @contextmanager
    def running(self, validator: Handle) -> Iterator[None]:
        callback = ProgressCallback(self._on_progress)
        call(lib.calibval_validator_set_progress, validator, callback, None)
        takes_interrupts = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if takes_interrupts:
            signal.signal(signal.SIGINT, self._on_interrupt)
        try:
            yield
        except Exception:
            if self.raised is None:
                raise
        finally:
            if takes_interrupts:
                signal.signal(signal.SIGINT, signal.default_int_handler)
            self.clear()
        if self.raised is not None:
            raise self.raised
