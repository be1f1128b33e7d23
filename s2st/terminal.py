"""Notices and progress bars on standard error."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING

from s2st_models.progress import Advance

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

PATIENCE = 0.7  # seconds; work that ends sooner is never shown, and never pays for importing rich
LOG_INTERVAL = 60.0  # seconds between lines of progress in a log


@dataclass
class _Task:
    title: str
    total: float | None
    done: float = 0.0
    bar: "TaskID | None" = None
    ended: bool = False
    began: float = field(default_factory=time.monotonic)
    logged: float = field(default_factory=time.monotonic)


class TerminalReporter:
    """Draws a bar for each long task on a terminal; in a log, writes a line now and then."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bars: Progress | None = None

    def notice(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)

    @contextmanager
    def task(self, title: str, total: float | None) -> Iterator[Advance]:
        task = _Task(title, total)
        timer = threading.Timer(PATIENCE, self._show, [task])
        timer.daemon = True
        timer.start()
        try:
            yield lambda amount: self._advance(task, amount)
        finally:
            timer.cancel()
            self._end(task)

    def _show(self, task: _Task) -> None:
        with self._lock:
            if task.ended:
                return
            if not sys.stderr.isatty():
                self.notice(f"{task.title}...")
                return
            self._bars = self._bars or _start_bars()
            task.bar = self._bars.add_task(task.title, total=task.total, completed=int(task.done))

    def _advance(self, task: _Task, amount: float) -> None:
        with self._lock:
            task.done += amount
            if self._bars and task.bar is not None:
                self._bars.update(task.bar, completed=task.done)
            elif (
                task.total and task.done and (now := time.monotonic()) > task.logged + LOG_INTERVAL
            ):
                task.logged, share = now, min(task.done / task.total, 1)
                left = timedelta(seconds=round((now - task.began) * (1 / share - 1)))
                self.notice(f"{task.title}: {share:.0%}, {left} left")

    def _end(self, task: _Task) -> None:
        with self._lock:
            task.ended = True
            if self._bars and task.bar is not None:
                self._bars.remove_task(task.bar)
                task.bar = None
                if not self._bars.tasks:
                    self._bars.stop()
                    self._bars = None


def _start_bars() -> "Progress":
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        speed_estimate_period=600,
        redirect_stdout=sys.stdout.isatty(),  # results appear above the bars, or stay in their pipe
    )
    bars.start()
    return bars
