"""Aligning frames with a graph of phones, and reading phones and words off the best path."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from s2st_asr.alignment.densities import Densities
from s2st_asr.alignment.graph import BETWEEN, PhoneGraph
from s2st_asr.alignment.trellis import Occupation, occupy
from s2st_asr.gmm.mixtures import Mixtures, Scorer
from s2st_asr.gmm.phones import Triphones
from s2st_models.arrays import FloatArray, IntArray
from s2st_models.bundles import Arrays, part, prefixed

BEAMS = (100.0, 400.0)  # nats; each is tried if the one before loses every path


class Hmms(NamedTuple):
    scorer: Scorer
    triphones: Triphones

    @property
    def mixtures(self) -> Mixtures:
        return self.scorer.mixtures

    def having(self, mixtures: Mixtures) -> "Hmms":
        return self._replace(scorer=self.scorer._replace(mixtures=mixtures))

    def to_arrays(self) -> Arrays:
        return {**self.scorer.to_arrays(), **prefixed("triphones", self.triphones.to_arrays())}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Hmms":
        scorer = Scorer.from_arrays(arrays)
        return cls(
            scorer, Triphones.from_arrays(part("triphones", arrays), scorer.mixtures.senones)
        )


class Spans(NamedTuple):
    """The phones of a best path, pauses included."""

    start: IntArray  # (phones + 1,) frames
    phone: IntArray  # (phones,)
    word: IntArray  # (phones,) its place in the text, or BETWEEN
    variant: IntArray  # (phones,)

    def variants(self) -> IntArray:
        """(words,) the way in which each was said."""
        words, first = np.unique(self.word, return_index=True)
        return self.variant[first[words != BETWEEN]]


class Aligned(NamedTuple):
    graph: PhoneGraph
    features: FloatArray
    densities: Densities
    occupation: Occupation
    width: int  # states of a phone

    @property
    def context(self) -> IntArray:
        """(5, entries) the position, phone, left phone, right phone and state of each entry."""
        node, state = np.divmod(self.occupation.state, self.width)
        return np.vstack([self.graph.context[node].T, state])

    def spans(self) -> Spans:
        node = self.occupation.state // self.width
        start = np.flatnonzero(np.diff(node, prepend=-1, append=-1))
        node, graph = node[start[:-1]], self.graph
        return Spans(start, graph.context[node, 1], graph.word[node], graph.variant[node])


def align(
    hmms: Hmms,
    graph: PhoneGraph,
    features: FloatArray,
    summed: bool = False,
    beams: Sequence[float] = BEAMS,
) -> Aligned | None:
    """None if the frames are too few for the text, or nothing like it."""
    states, densities = graph.states(hmms.triphones), Densities.of(hmms.mixtures, features)
    for beam in beams:
        if occupation := occupy(states, densities, beam, summed):
            return Aligned(graph, features, densities, occupation, hmms.triphones.stay.shape[1])
    return None
