"""Deferring the failure of an audio source until the audio before it has been processed."""

import warnings
from collections.abc import Iterable, Iterator
from typing import TypeVar

from s2st_models.errors import CutShort

Item = TypeVar("Item")


class DeferredError:
    """Turns an iterator's exception into a normal end, so that later stages flush their buffers."""

    def __init__(self) -> None:
        self._error: BaseException | None = None

    def capture(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield `items`, and store the first exception that any captured iterator raises."""
        try:
            for item in items:  # noqa: UP028 (`yield from` would close the caller's generator)
                yield item
        except (Exception, KeyboardInterrupt) as error:
            self._error = self._error or error

    def raise_after(self, results: Iterable[Item]) -> Iterator[Item]:
        """Yield `results`, then raise the stored exception, in place of any that it caused."""
        try:
            yield from results
        except Exception:
            if self._error is None:
                raise
        if self._error is not None:
            raise self._error


def warn_if_cut_short(results: Iterable[Item]) -> Iterator[Item]:
    """Yield `results`; a `CutShort` after them becomes a `UserWarning`."""
    try:
        yield from results
    except CutShort as error:
        warnings.warn(str(error), stacklevel=3)
