"""Linear interpolation of orders (Jelinek and Mercer 1980), weighted by EM on held-out text.

p(w | h) = weight(n) c(hw) / c(h.) + (1 - weight(n)) p(w | h'), down to the uniform distribution.
A history that was never seen passes all its weight down.
"""

from collections.abc import Sequence

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_models.ngram.counts import Counts, with_markers
from s2st_models.vocabulary import BEGIN, Sentences

MOST_ROUNDS = 200
SETTLED = 1e-4  # the largest change of a weight that ends EM
PRIOR = 0.5  # words credited to each side of a weight, which keeps it off 0 and 1


def jelinek_mercer(orders: Sequence[Counts], weights: Sequence[float]) -> list[FloatArray]:
    lower = np.array([1 / (len(orders[0].word) - 1)])  # uniform over all but the beginning
    probabilities = []
    for ngrams, weight in zip(orders, weights, strict=True):
        lower = weight * _relative_frequencies(ngrams) + (1 - weight) * lower[ngrams.suffix]
        probabilities.append(lower)
    return probabilities


def learn_weights(orders: Sequence[Counts], held_out: Sentences) -> list[float]:
    """The weights, from unigrams up, that make the held-out text most likely."""
    frequencies = _frequencies_in(orders, held_out)
    seen, frequencies = ~np.isnan(frequencies), np.nan_to_num(frequencies)
    weights, uniform = np.full(len(orders), 0.5), 1 / (len(orders[0].word) - 1)
    for _ in range(MOST_ROUNDS):
        own = weights[:, None] * seen
        passed = np.cumprod(1 - own[::-1], axis=0)[::-1]  # what gets below each order
        reaching = np.vstack([passed[1:], np.ones(own.shape[1])])
        joint = np.vstack([passed[0] * uniform, reaching * own * frequencies])
        posterior = joint / joint.sum(axis=0)  # that each order made each word
        at_or_below = (np.cumsum(posterior, axis=0)[1:] * seen).sum(axis=1)
        previous, weights = weights, (posterior[1:].sum(axis=1) + PRIOR) / (at_or_below + 2 * PRIOR)
        if np.abs(weights - previous).max() < SETTLED:
            break
    return weights.tolist()


def _relative_frequencies(ngrams: Counts) -> FloatArray:
    return ngrams.count / np.bincount(ngrams.history, ngrams.count)[ngrams.history]


def _frequencies_in(orders: Sequence[Counts], text: Sentences) -> FloatArray:
    """(orders, words) c(hw) / c(h.) of each predicted word; NaN where h was never seen."""
    tokens = with_markers(text)
    history, frequencies = np.zeros(len(tokens), np.int64), []  # rows in the order below, or -1
    for ngrams in orders:
        keys = np.append(ngrams.history.astype(np.int64) << 32 | ngrams.word, np.iinfo(int).max)
        wanted = history << 32 | tokens
        row = np.searchsorted(keys, wanted)
        found = keys[row] == wanted
        frequency = np.append(_relative_frequencies(ngrams), 0)[row] * found
        frequencies.append(np.where(np.isin(history, ngrams.history), frequency, np.nan))
        history = np.roll(np.where(found, row, -1), 1)
    return np.array(frequencies)[:, tokens != BEGIN]
