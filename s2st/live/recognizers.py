"""The recognisers of a live session, and how they share the cores."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from s2st.live.following import WORKERS
from s2st_asr.catalogue import (
    DRAFTERS,
    choose_recognizer,
    load_bilingual,
    load_recognizer,
)
from s2st_asr.recognizer import FULL_EFFORT, Effort, Recognizer, Speech, Utterance
from s2st_models.wordlist import WordList

_MOST_THREADS = 4  # more do not make one sentence faster


class _Pair(NamedTuple):
    careful: Recognizer
    quick: Recognizer

    def recognize(
        self, segments: Iterable[Speech], effort: Effort = FULL_EFFORT
    ) -> Iterator[Utterance]:
        return (self.quick if effort.width == "hurried" else self.careful).recognize(
            segments, effort
        )


def load_live(
    name: str | None, languages: tuple[str, ...], words: WordList | None, cores: int
) -> Recognizer:
    """For one language, or for either of two."""
    threads = min(max(cores // WORKERS, 1), _MOST_THREADS)

    def load(name: str) -> Recognizer:
        if len(languages) == 1:
            return load_recognizer(name, languages[0], threads, WORKERS, words)
        return load_bilingual(name, (languages[0], languages[1]), threads, WORKERS, words)

    name = choose_recognizer(name, max(languages, key=lambda language: language != "en"))
    return _Pair(load(name), load(DRAFTERS[name])) if name in DRAFTERS else load(name)
