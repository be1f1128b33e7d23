"""What every voice takes and gives."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_tts.phones import Notation

LONGEST_PASSAGE = 400  # characters; a synthesiser's time and memory outgrow longer ones

# eSpeak, Piper and macOS read [[...]] as phonemes or commands, Windows reads <...> as markup,
# and eSpeak takes control characters as commands.
_BRACKETS = str.maketrans("[]<>", "()  ")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？])")


@dataclass(frozen=True, eq=False)
class Audio:
    samples: FloatArray  # (samples,) float32, mono, within [-1, 1]
    rate: int  # samples a second

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @classmethod
    def joined(cls, pieces: list[FloatArray], rate: int) -> "Audio":
        return cls(np.concatenate([np.zeros(0, np.float32), *pieces]), rate)


class Voice(Protocol):
    language: str  # ISO 639
    rate: int  # of all that it speaks

    def speak(self, text: str, speed: float = 1.0) -> Audio: ...


class Synthesiser(Voice, Protocol):
    """A voice that may take phones too: `markup` maps characters of the text to them."""

    notation: Notation | None

    def speak(
        self, text: str, speed: float = 1.0, markup: Mapping[int, str] | None = None
    ) -> Audio: ...


def passages(text: str, markup: Mapping[int, str] | None = None) -> list[str]:
    """The text in pieces that any synthesiser reads as plain words, cut between sentences.

    Our own `markup` goes in last, when the text can no longer hold any.
    """
    pieces: list[str] = []
    for sentence in _SENTENCE_END.split(_CONTROLS.sub(" ", text.translate(_BRACKETS))):
        for piece in textwrap.wrap(sentence, LONGEST_PASSAGE):
            if pieces and len(pieces[-1]) + len(piece) < LONGEST_PASSAGE:
                pieces[-1] += f" {piece}"
            else:
                pieces.append(piece)
    return [piece.translate(markup or {}) for piece in pieces]
