"""N-best lists as the scorers of the second pass see them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, offsets_of
from s2st_models.kernels import kernel
from s2st_models.vocabulary import Sentences
from s2st_mt.phrases.bitext import UNLINKED
from s2st_mt.search.coverage import mix
from s2st_mt.search.decoded import Decoded
from s2st_mt.search.derivations import NO_ARC

ORDER = 4
SHARPNESS = 2.0  # turns scores in the weights' unit into log probabilities


class Agreement(NamedTuple):
    """Both are (ORDER, hypotheses): sums over a hypothesis's n-grams of each order."""

    posteriors: FloatArray  # of the log probability that a translation has the n-gram
    matches: FloatArray  # of that probability itself


@dataclass(frozen=True, eq=False)
class Hypotheses:
    source: Sentences  # each one's own path through the graph; a word that is copied has a marker
    target: Sentences
    linked: IntArray  # (target words,) the first that each is linked to in `source`, or UNLINKED
    first: IntArray  # (sentences + 1,)
    posterior: FloatArray  # (hypotheses,) by the first pass

    @classmethod
    def of(cls, decoded: Decoded, unit: float) -> "Hypotheses":
        found, graph = decoded.derivations, decoded.graph_of
        first_arc = decoded.first_arc[found.first_step]
        owner = np.repeat(np.arange(len(graph)), np.diff(first_arc)) << 32
        keys = owner | found.arcs[: first_arc[-1]].astype(np.uint32)
        path = np.sort(keys[found.arcs[: first_arc[-1]] != NO_ARC])
        starts = offsets_of(np.bincount(path >> 32, minlength=len(graph)))

        (tokens, token_starts), origin = decoded.target_tokens()
        links = decoded.table.links[decoded.spelled.place[origin]].astype(np.int64)
        symbol = np.bitwise_count((links & -links) - 1) * (links > 0)
        step = decoded.spelled.step[origin]
        place = np.minimum(decoded.first_arc[step] + symbol, decoded.first_arc[step + 1] - 1)
        linked = np.searchsorted(path, keys[place])
        weights = np.exp(SHARPNESS / unit * (found.score - found.score[found.first[graph]]))
        return cls(
            Sentences(decoded.graphs.word[path & 0xFFFFFFFF], starts),
            Sentences(tokens[:, 0].copy(), token_starts),
            np.where(links > 0, linked, UNLINKED),
            found.first,
            weights / np.bincount(graph, weights)[graph],
        )

    @property
    def lengths(self) -> IntArray:
        return np.diff(self.target.starts)

    @property
    def sentence(self) -> IntArray:
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))

    @cached_property
    def agreement(self) -> Agreement:
        return Agreement(*_agreement(self.target, self.first, self.posterior))


@kernel
def _agreement(
    text: Sentences, first: IntArray, posterior: FloatArray
) -> tuple[FloatArray, FloatArray]:
    logs, matches = np.zeros((ORDER, len(posterior))), np.zeros((ORDER, len(posterior)))
    most = ORDER * np.diff(text.starts[first]).max()
    keys, last_user = np.empty(2 * most + 1, np.int64), np.empty(2 * most + 1, np.int64)
    mass, slots = np.empty(2 * most + 1), np.empty(most, np.int64)
    for sentence in range(len(first) - 1):
        low, high = first[sentence], first[sentence + 1]
        size = 2 * ORDER * (text.starts[high] - text.starts[low]) + 1
        last_user[:size] = -1
        for is_counting in (True, False):
            seen = 0
            for one in range(low, high):
                for start in range(text.starts[one], text.starts[one + 1]):
                    key = 0
                    for order in range(min(ORDER, text.starts[one + 1] - start)):
                        if is_counting:
                            key = mix(key, text.words[start + order])
                            slot = (key & 0xFFFFFFFF) * size >> 32
                            while last_user[slot] >= 0 and keys[slot] != key:
                                slot = slot + 1 if slot + 1 < size else 0
                            mass[slot] = mass[slot] if last_user[slot] >= 0 else 0.0
                            mass[slot] += posterior[one] * (last_user[slot] != one)
                            keys[slot], last_user[slot], slots[seen] = key, one, slot
                        else:
                            share = mass[slots[seen]]
                            logs[order, one] += np.log(share + 1e-4) if share < 0.999 else 0.0
                            matches[order, one] += share
                        seen += 1
    return logs, matches
