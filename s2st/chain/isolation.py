"""Confining a crash to the input that caused it.

The speech of many recordings shares one queue, so an exception there ends the streams of all of
them and does not identify the cause. The recordings are then processed one at a time until one
fails alone.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from s2st.chain.inputs import Input
from s2st.chain.segments import Segment
from s2st_models.errors import BadInput, S2stError
from s2st_models.memory import is_out_of_memory

# After a crash that does not recur, inputs share the queue again once this many have passed alone.
MAX_ISOLATED_INPUTS = 100

Streams: TypeAlias = Generator[Iterator[Segment], None, None]


class WorkerCrash(S2stError):
    """The workers that were given a batch of speech died, but others remain usable."""


def _is_crash(error: Exception) -> bool:
    """Return whether `error` is unexpected, rather than a diagnosed or system-wide failure."""
    if isinstance(error, WorkerCrash):
        return True
    return not isinstance(error, S2stError | OSError) and not is_out_of_memory(error)


@contextmanager
def convert_unexpected_errors(given: Input) -> Iterator[None]:
    """Turn a crash in the block into a BadInput that names `given`."""
    try:
        yield
    except Exception as error:
        if not _is_crash(error):
            raise
        cause = error if isinstance(error, WorkerCrash) else f"unexpected {error!r}"
        raise BadInput(f"cannot process {given.path or 'standard input'}: {cause}") from error


class IsolatingRunner:
    """Gives each input's segments as `run_inputs` does, and restarts it after a crash."""

    def __init__(
        self, run_inputs: Callable[[Sequence[Input]], Streams], inputs: Sequence[Input]
    ) -> None:
        self._run_inputs, self._inputs = run_inputs, inputs
        self._streams: Streams | None = None
        self._start_index = self._next_index = self._stop_index = 0  # of the inputs of `_streams`
        self._isolate_until = 0  # inputs before this index run alone

    def stream_segments(self, index: int) -> Iterator[Segment]:
        """Yield the segments of input `index`, which must be greater than in the previous call.

        Raise BadInput if that input crashes when it is processed alone.
        """
        given = self._inputs[index]
        delivered_count, last_source = 0, ""
        with convert_unexpected_errors(given):
            while True:
                try:
                    for count, segment in enumerate(self._open_stream(index), 1):
                        if count > delivered_count:
                            delivered_count, last_source = count, segment.source
                            yield segment
                        elif count == delivered_count and segment.source != last_source:
                            raise WorkerCrash("the retry after a crash gave other text; run again")
                    return
                except Exception as error:
                    if not _is_crash(error):
                        raise
                    self.close()
                    if self._stop_index - self._start_index == 1 or given.kind != "audio":
                        self._isolate_until = 0
                        raise
                    self._isolate_until = index + MAX_ISOLATED_INPUTS

    def close(self) -> None:
        if self._streams:
            self._streams.close()
        self._streams = None

    def _open_stream(self, index: int) -> Iterator[Segment]:
        if not self._streams or index != self._next_index or index >= self._stop_index:
            self.close()
            self._start_index = index
            self._stop_index = index + 1 if index < self._isolate_until else len(self._inputs)
            self._streams = self._run_inputs(self._inputs[index : self._stop_index])
        self._next_index = index + 1
        return next(self._streams)
