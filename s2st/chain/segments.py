"""What the chain gives back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from s2st_asr.recognizer import Word
    from s2st_models.lattice.graph import Lattice
    from s2st_mt.translation import Translation

UNRECOGNIZED_MARKER = "[unrecognised speech]"


class Cue(NamedTuple):
    start: float  # seconds
    end: float
    text: str


@dataclass(frozen=True)
class SegmentWarning:
    """A reason not to rely on a segment. `message` names the cause and the time, for the user."""

    kind: Literal["unrecognized_speech", "other_language"]
    message: str
    start: float | None = None  # seconds into the recording
    end: float | None = None


@dataclass(frozen=True)
class Segment:
    """A sentence of speech or subtitles, a line of text or a lattice, and what became of it.

    Speech that gave no words is a segment too, with empty text and a warning.
    """

    source: str  # what was heard or read
    translation: Translation | None = None  # None in a transcript
    start: float | None = None  # seconds into the recording; None for text and lattices
    end: float | None = None
    words: tuple[Word, ...] = ()  # what was heard, with times and confidences
    lattice: Lattice | None = None  # all that may have been said; None for text
    language: str | None = None  # of the source, for speech
    speaker: int | None = None  # the channel, from 1, if channels are heard separately
    cues: tuple[Cue, ...] = ()  # of subtitles, the source's part in each cue that it is in
    final: bool = True  # False for live speech that is still under way
    settled: str = ""  # of such speech, the start of `source` that is unlikely to change
    warnings: tuple[SegmentWarning, ...] = ()

    @property
    def is_unrecognized(self) -> bool:
        return any(warning.kind == "unrecognized_speech" for warning in self.warnings)

    @property
    def text(self) -> str:
        """The translation, or in a transcript what was heard."""
        return self.translation.text if self.translation else self.source

    @property
    def labelled(self) -> str:
        """The text, or `UNRECOGNIZED_MARKER`, after the speaker's number if there is one."""
        text = UNRECOGNIZED_MARKER if self.is_unrecognized else self.text
        return f"[{self.speaker}] {text}" if self.speaker else text
