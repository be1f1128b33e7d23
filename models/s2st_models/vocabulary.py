"""Words as integers, and text as one integer array."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import IntArray, offsets_of

UNKNOWN, BEGIN, END = 0, 1, 2
MARKERS = ("<unk>", "<s>", "</s>")


class Vocabulary:
    """A numbered list of words that starts with the three markers.

    Markers are known by number alone, so "<s>" in a user's text is an ordinary word.
    """

    def __init__(self, words: Iterable[str]) -> None:
        self.words = [*MARKERS, *words]

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words[len(MARKERS) :], range(len(MARKERS), len(self)), strict=True))

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.ids

    def encode(self, words: Iterable[str]) -> IntArray:
        return np.fromiter(map(self.ids.get, words, repeat(UNKNOWN)), np.int32)

    def renumbering(self, other: "Vocabulary") -> IntArray:
        """The number here of each of the other's words."""
        numbers = self.encode(other.words)
        numbers[: len(MARKERS)] = range(len(MARKERS))
        return numbers

    def decode(self, ids: IntArray) -> list[str]:
        return [self.words[word] for word in ids.tolist()]

    def to_array(self) -> IntArray:
        return np.frombuffer("\n".join(self.words[len(MARKERS) :]).encode(), np.uint8)

    @classmethod
    def from_array(cls, array: IntArray) -> "Vocabulary":
        return cls(array.tobytes().decode().split("\n") if array.size else [])


class Sentences(NamedTuple):
    """Sentences laid end to end, without markers."""

    words: IntArray  # (tokens,) int32 vocabulary ids
    starts: IntArray  # (sentences + 1,) int64 offsets into words


def encode_sentences(
    sentences: Sequence[Sequence[str]], vocabulary: Vocabulary | None = None
) -> tuple[Sentences, Vocabulary]:
    """Number the words of tokenised sentences, by `vocabulary` or else by a new one."""
    if vocabulary is None:
        vocabulary = Vocabulary(sorted(set(chain.from_iterable(sentences))))
    words = vocabulary.encode(chain.from_iterable(sentences))
    return Sentences(words, offsets_of([len(sentence) for sentence in sentences])), vocabulary


def select_sentences(text: Sentences, chosen: IntArray) -> Sentences:
    positions, starts = run_positions(text.starts, chosen)
    return Sentences(text.words[positions], starts)


def join_sentences(texts: Sequence[Sentences]) -> Sentences:
    lengths = np.concatenate([np.diff(text.starts) for text in texts])
    return Sentences(np.concatenate([text.words for text in texts]), offsets_of(lengths))


def run_positions(first: IntArray, chosen: IntArray) -> Sentences:
    """The positions in the chosen ones of the runs that `first` marks out."""
    lengths = first[1:][chosen] - first[chosen]
    starts = offsets_of(lengths)
    return Sentences(
        np.repeat(first[chosen] - starts[:-1], lengths) + np.arange(starts[-1]), starts
    )
