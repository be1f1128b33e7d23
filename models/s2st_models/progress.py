"""How stages tell of long work without knowing about terminals.

Stages call `task` and `notice`; an application that wants to show them installs a `Reporter`.
Without one, they go to the `logging` logger "s2st".
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol, TypeAlias

Advance: TypeAlias = Callable[[float], None]

_LEVELS = {"warning": logging.WARNING, "error": logging.ERROR}
_logger = logging.getLogger("s2st")
_logger.addHandler(logging.NullHandler())  # print nothing unless the application configures it


class Reporter(Protocol):
    def notice(self, message: str) -> None: ...

    def task(self, title: str, total: float | None) -> AbstractContextManager[Advance]: ...


class LoggingReporter:
    """Logs notices at the level that their prefix names, or else INFO, and tasks at DEBUG."""

    def notice(self, message: str) -> None:
        prefix, _, text = message.partition(": ")
        if prefix in _LEVELS:
            _logger.log(_LEVELS[prefix], "%s", text)
        else:
            _logger.info("%s", message)

    @contextmanager
    def task(self, title: str, total: float | None) -> Iterator[Advance]:
        _logger.debug("%s: started", title)
        yield lambda amount: None
        _logger.debug("%s: finished", title)


_reporter: Reporter = LoggingReporter()


def report_to(reporter: Reporter) -> None:
    global _reporter
    _reporter = reporter


def notice(message: str) -> None:
    _reporter.notice(message)


def task(title: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Track a piece of work: `with task("Aligning", 10) as advance: advance(1)`."""
    return _reporter.task(title, total)
