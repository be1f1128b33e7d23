"""Where speech is recognised: on this computer's cores or, behind the same interface, on many."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple, Protocol

from s2st.chain.resources import create_fork_safely
from s2st_asr.catalogue import load_recognizer
from s2st_asr.coverage import CoverageRecognizer
from s2st_asr.recognizer import Speech, Utterance
from s2st_models.errors import S2stError
from s2st_models.wordlist import WordList


class Choice(NamedTuple):
    name: str
    language: str
    words: WordList | None

    def load(self, streams: int) -> CoverageRecognizer:
        recognizer = load_recognizer(self.name, self.language, streams=streams, words=self.words)
        return CoverageRecognizer(recognizer)


class Workers(Protocol):
    @property
    def capacity(self) -> int:
        """How many batches to keep in hand."""

    def submit(self, batch: list[Speech]) -> Future[list[list[Utterance]]]: ...

    def result(self, work: Future[list[list[Utterance]]]) -> list[list[Utterance]]:
        return work.result()

    def close(self) -> None:
        """Stop the threads or connections, and release the recogniser."""
        return


class LocalWorkers(Workers):
    """Threads that share one recogniser, which is loaded once there is speech."""

    def __init__(self, choice: Choice, jobs: int) -> None:
        self._choice, self._jobs, self._pool = choice, jobs, ThreadPoolExecutor(jobs)
        self._is_closed = False

    @property
    def capacity(self) -> int:
        """None with one job, so that reading and translating do not take a second core."""
        return self._jobs + 1 if self._jobs > 1 else 0

    @cached_property
    def recognizer(self) -> CoverageRecognizer:
        return create_fork_safely(lambda: self._choice.load(self._jobs))

    def submit(self, batch: list[Speech]) -> Future[list[list[Utterance]]]:
        if self._is_closed:
            raise S2stError("the Chain was closed before its stream ended; close it afterwards")
        return self._pool.submit(list, self.recognizer.recognize(batch) if batch else ())

    def close(self) -> None:
        self._is_closed = True
        self._pool.shutdown()
        vars(self).pop("recognizer", None)
