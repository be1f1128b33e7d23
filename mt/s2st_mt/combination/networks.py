"""Aligning hypotheses into a confusion network, in the word order of one of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.kernels import inline, kernel
from s2st_models.lattice.graph import EPSILON

FARTHEST_MOVE = 12  # words
_GAP, _OTHER_FORM, _OTHER_WORD, _OTHER_KIND = 1.0, 0.5, 1.3, 2.2  # costs; the same word has none


class Likeness(NamedTuple):
    """What the aligner knows of each word."""

    stem: IntArray  # (words,) the same for a word in any case, and for most of its forms
    is_mark: IntArray  # (words,)


def in_order_of(skeleton: IntArray, words: IntArray, stem: IntArray) -> IntArray:
    """Move each word that the skeleton has elsewhere, and not far off, to its place there."""
    own, wanted = stem[words].tolist(), stem[skeleton].tolist()
    place: list[float | None] = [None] * len(own)
    for block in Indel.opcodes(own, wanted).as_matching_blocks():
        place[block.a : block.a + block.size] = range(block.b, block.b + block.size)
    free, keys, last = sorted(set(range(len(wanted))).difference(place)), [], -1.0
    for word, found in zip(own, place, strict=True):
        last = last if found is None else found
        if found is None:
            near = (n for n in free if wanted[n] == word and abs(n - last) <= FARTHEST_MOVE)
            if (found := min(near, key=lambda n: abs(n - last), default=None)) is not None:
                free.remove(int(found))
        keys.append(last + 0.5 if found is None else found)
    return words[np.argsort(keys, kind="stable")]


def confusion_network(
    hypotheses: Sequence[IntArray], skeleton: int, likeness: Likeness, reorders: bool
) -> IntArray:
    """(columns, systems) each one's word or EPSILON. The likest are added first."""
    first = hypotheses[skeleton]
    network: IntArray = np.full((len(first), len(hypotheses)), EPSILON, np.int32)
    network[:, skeleton] = first
    others = [
        system for system, words in enumerate(hypotheses) if system != skeleton and len(words)
    ]
    for system in sorted(
        others, key=lambda n: Indel.distance(hypotheses[n].tolist(), first.tolist())
    ):
        words = hypotheses[system]
        words = in_order_of(first, words, likeness.stem) if reorders else words
        network = _added(network, words, system, likeness)
    return network


@inline
def _cost(column: IntArray, word: int, likeness: Likeness) -> float:
    least = _OTHER_KIND
    for other in column:
        if other == word:
            return 0.0
        if other != EPSILON and likeness.is_mark[other] == likeness.is_mark[word]:
            is_form = likeness.stem[other] == likeness.stem[word]
            least = min(least, _OTHER_FORM if is_form else _OTHER_WORD)
    return least


@kernel
def _added(network: IntArray, words: IntArray, system: int, likeness: Likeness) -> IntArray:
    """By the cheapest edits; a word that fits no column gets a new one."""
    cost: FloatArray = np.empty((len(network) + 1, len(words) + 1))
    for column in range(len(network) + 1):
        for word in range(len(words) + 1):
            cost[column, word] = _GAP * (column + word)
            if column and word:
                placed = cost[column - 1, word - 1] + _cost(
                    network[column - 1], words[word - 1], likeness
                )
                cost[column, word] = min(
                    placed, min(cost[column - 1, word], cost[column, word - 1]) + _GAP
                )
    longer = np.full((len(network) + len(words), network.shape[1]), EPSILON, np.int32)
    column, word, place = len(network), len(words), len(longer)
    while column or word:
        place -= 1
        skips = column > 0 and cost[column, word] >= cost[column - 1, word] + _GAP - 1e-6
        inserts = (
            not skips and word > 0 and cost[column, word] >= cost[column, word - 1] + _GAP - 1e-6
        )
        if not inserts:
            column -= 1
            for other in range(network.shape[1]):
                longer[place, other] = network[column, other]
        if not skips:
            word -= 1
            longer[place, system] = words[word]
    return longer[place:].copy()
