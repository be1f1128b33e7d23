"""Local reorderings, such as of noun and adjective, learned by logistic regression.

Two neighbours that are likely to change places are offered to the search in both orders.
"""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.lattice.graph import Arc, Lattice
from s2st_models.vocabulary import Vocabulary
from s2st_mt.phrases.bitext import UNLINKED, Side

SLOTS = 1 << 16
LEAST_ODDS = -1.5  # natural log
_RESTRAINT = 1.0


@lru_cache(1 << 16)
def _views(word: str) -> tuple[int, ...]:
    """A word as itself, by its endings, which tell its part of speech, and by its shape."""
    shape = f"{word.isalpha()}{word.islower()}{min(len(word), 5)}"
    return tuple(crc32(view.encode()) for view in (word, f"-{word[-4:]}", f"+{word[-2:]}", shape))


def _slots(views: IntArray) -> IntArray:
    """For each token but the last, from (tokens, views): it, both neighbours, and the pair."""
    before, first, second = np.roll(views, 1, axis=0)[:-1, :1], views[:-1], views[1:]
    before[:1] = 0
    return np.hstack([first, 3 * second, 5 * before, 7 * first[:, 2:] + second[:, 2:]]) % SLOTS


def learn_swaps(side: Side, vocabulary: Vocabulary, tokens: int) -> FloatArray:
    """(SLOTS,) weights, from the links of the first so many tokens."""
    from scipy.optimize import minimize
    from scipy.special import expit

    low, high = side.low[:tokens], side.high[:tokens]
    usable = (low[:-1] != UNLINKED) & (low[1:] != UNLINKED)
    usable[side.starts[(side.starts > 0) & (side.starts < tokens)] - 1] = False
    swapped = (low[:-1] == high[1:] + 1)[usable]
    slots = _slots(np.array(list(map(_views, vocabulary.words)))[side.words[:tokens]])[usable]
    used, columns = np.unique(slots, return_inverse=True)
    columns, weights = columns.reshape(slots.shape), np.zeros(SLOTS, np.float32)

    def loss(own: FloatArray) -> tuple[float, FloatArray]:
        odds = own[columns].sum(axis=1)
        errors = np.repeat(expit(odds) - swapped, slots.shape[1])
        total = (np.logaddexp(0, odds) - swapped * odds).sum() + _RESTRAINT * (own**2).sum() / 2
        return total, np.bincount(columns.ravel(), errors) + _RESTRAINT * own

    if len(used):
        options = {"maxiter": 60}
        weights[used] = minimize(loss, 0.0 * used, jac=True, method="L-BFGS-B", options=options).x
    return weights


def with_swaps(words: Sequence[str], weights: FloatArray) -> Lattice | None:
    """Its `acoustic` scores mark the swaps, and its `language` scores are their log odds."""
    odds = weights[_slots(np.array(list(map(_views, words))))].sum(axis=1).tolist()
    is_likely = [
        one.isalpha() and other.isalpha() and own > LEAST_ODDS
        for one, other, own in zip(words, words[1:], odds, strict=False)
    ] + [False]
    arcs, node = [], 0
    for position, word in enumerate(words):
        swaps = is_likely[position]
        arcs.append(Arc(node, node + 1 + swaps, word))
        if swaps:
            arcs.append(Arc(node, node + 1, words[position + 1], 1.0, odds[position]))
            arcs.append(Arc(node + 1, node + 3 + is_likely[position + 1], word))
        node += 1 + swaps
    return Lattice.from_arcs(arcs) if len(arcs) > len(words) else None
