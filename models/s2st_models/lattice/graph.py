"""The lattice type, and the ways to make one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray, IntArray

EPSILON = -1  # the word of an arc that says nothing: silence, noise, a sentence end


class Scales(NamedTuple):
    """Weights that make a path's score its log posterior, up to a constant."""

    acoustic: float = 1.0
    language: float = 1.0
    word: float = 0.0  # added for each word


class Provenance(NamedTuple):
    """What translating a lattice from one of s2st's recognisers depends on besides its arcs."""

    recognizer_family: str  # selects the translator's weights for the two scores
    sentence_json: str  # the best path, punctuated using pauses and the neighbouring sentences


class Arc(NamedTuple):
    source: int
    target: int
    word: str | None
    acoustic: float = 0.0
    language: float = 0.0


@dataclass(frozen=True, eq=False)
class Lattice:
    """A word graph whose arcs are sorted by source node; node 0 starts it, the last ends it."""

    source: IntArray  # (arcs,) int32
    target: IntArray  # (arcs,) int32, always greater than source
    word: IntArray  # (arcs,) int32 indices into words, or EPSILON
    acoustic: FloatArray  # (arcs,) float32 natural-log likelihoods
    language: FloatArray  # (arcs,) float32 natural-log probabilities
    time: FloatArray  # (nodes,) float64 seconds; zeros where unknown
    words: Sequence[str]
    scales: Scales = Scales()  # noqa: RUF009 (immutable)
    provenance: Provenance | None = None

    @property
    def nodes(self) -> int:
        return len(self.time)

    @property
    def scores(self) -> FloatArray:
        """Each arc's scaled score, as float64."""
        acoustic, language, word = self.scales
        scores = acoustic * self.acoustic.astype(np.float64) + language * self.language
        return scores + word * (self.word != EPSILON)

    def spell(self, arcs: IntArray) -> list[str]:
        return [self.words[word] for word in self.word[arcs].tolist() if word != EPSILON]

    def keep(self, arcs: BoolArray | IntArray) -> "Lattice":
        """The lattice of these arcs alone, each of which must lie on a whole path of them."""
        used = np.zeros(self.nodes, bool)
        used[[0, -1]] = used[self.source[arcs]] = used[self.target[arcs]] = True
        number = (np.cumsum(used) - 1).astype(np.int32)
        return replace(
            self,
            source=number[self.source[arcs]],
            target=number[self.target[arcs]],
            word=self.word[arcs],
            acoustic=self.acoustic[arcs],
            language=self.language[arcs],
            time=self.time[used],
        )

    @classmethod
    def from_arcs(
        cls, arcs: Iterable[Arc], time: Sequence[float] | None = None, scales: Scales | None = None
    ) -> "Lattice":
        """Build from arcs, in any order, between nodes that are numbered topologically."""
        arcs = sorted(arcs, key=lambda arc: arc.source)
        words = list(dict.fromkeys(arc.word for arc in arcs if arc.word is not None))
        ids = {None: EPSILON} | {word: number for number, word in enumerate(words)}
        nodes = max((arc.target for arc in arcs), default=0) + 1
        if any(not 0 <= arc.source < arc.target for arc in arcs):
            raise ValueError("every arc must lead to a later node")
        if time is not None and len(time) != nodes:
            raise ValueError("every node needs a time")
        return cls(
            source=np.array([arc.source for arc in arcs], np.int32),
            target=np.array([arc.target for arc in arcs], np.int32),
            word=np.array([ids[arc.word] for arc in arcs], np.int32),
            acoustic=np.array([arc.acoustic for arc in arcs], np.float32),
            language=np.array([arc.language for arc in arcs], np.float32),
            time=np.zeros(nodes) if time is None else np.array(time, np.float64),
            words=words,
            scales=scales or Scales(),
        )

    @classmethod
    def from_words(cls, words: Sequence[str]) -> "Lattice":
        return cls.from_arcs(Arc(node, node + 1, word) for node, word in enumerate(words))
