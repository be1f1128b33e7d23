"""What every recogniser takes and gives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

if TYPE_CHECKING:
    from s2st_asr.estimation.transforms import Evidence
    from s2st_models.arrays import FloatArray
    from s2st_models.lattice.graph import Lattice

SAMPLE_RATE = 16000
HOP = 512  # samples in a frame of the speech detector
FRAME_SECONDS = HOP / SAMPLE_RATE


class Span(NamedTuple):
    start: float  # seconds into the recording
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, eq=False)
class Speech:
    """A stretch of a recording, cut at pauses."""

    samples: FloatArray  # (samples,) float32, mono, at SAMPLE_RATE
    start: float = 0.0  # seconds into the recording
    onset: float = 0.0  # likewise; before it there seemed to be no speech
    speaker: Evidence | None = None  # what the recording so far has shown of the voice
    teaches: bool = False  # whether later speech will want to know what this shows
    probabilities: FloatArray | None = None  # (frames,) of speech, from the detector
    parent_language: str | None = None  # recognised in the segment that this was split from

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / SAMPLE_RATE


@dataclass(frozen=True)
class Word:
    text: str
    start: float  # seconds into the recording
    end: float
    confidence: float  # the probability that the word is right
    # In a script without spaces `text` is a whole clause, and these are its timed words.
    parts: tuple[Word, ...] = field(default=(), repr=False)


def count_spoken_letters(text: str) -> int:
    """Return the length of `text`, in which a digit or a Chinese character is several letters."""
    return len(text.encode()) + 6 * sum(map(str.isdigit, text))


@dataclass(frozen=True)
class Utterance:
    """What was heard in one stretch of speech; times are seconds into the recording."""

    start: float
    end: float
    words: tuple[Word, ...]
    lattice: Lattice  # its best path spells `words`
    language: str | None = None  # unless it is the recogniser's only expected language
    speaker: Evidence | None = None  # from one that adapts, for speech that `teaches`
    split_times: tuple[float, ...] = ()  # where the recogniser proposes to split and retry
    unrecognized: tuple[Span, ...] = ()  # detected speech that gave no words

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


class Effort(NamedTuple):
    """How hard to listen. Live speech cannot wait for the widest search."""

    width: Literal["wide", "narrow", "hurried"] = "wide"
    is_wanted: Callable[[], bool] = lambda: True  # once it is not, any result will do
    is_draft: bool = False  # a later result replaces this one, so it is not verified
    may_split: bool = False  # whether the caller acts on `Utterance.split_times`


FULL_EFFORT = Effort()


class Recognizer(Protocol):
    def recognize(
        self, segments: Iterable[Speech], effort: Effort = FULL_EFFORT
    ) -> Iterator[Utterance]:
        """One utterance for each segment, in order. May read ahead; safe from several threads."""
        ...
