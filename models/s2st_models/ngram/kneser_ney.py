"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998).

p(w | h) = (a(hw) - D(a(hw))) / a(h.) + gamma(h) p(w | h'), where a counts distinct words
to the left for all but the longest n-grams, and gamma is the mass that the discounts D free.
"""

from collections.abc import Sequence

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.ngram.counts import Counts

FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)  # for text too small or too regular to estimate them


def discounts(counts: IntArray) -> FloatArray:
    """What to take from a count of 0, 1, 2, and 3 or more."""
    n = np.bincount(np.minimum(counts, 5), minlength=6)
    if n[1:4].all():
        k = np.arange(1, 4)
        estimate = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
        if (estimate > 0).all():
            return np.concatenate([[0.0], estimate])
    return np.array(FALLBACK_DISCOUNTS)


def kneser_ney(orders: Sequence[Counts]) -> list[FloatArray]:
    """The probability of each counted n-gram's last word, order by order."""
    lower = np.array([1 / (len(orders[0].word) - 1)])  # uniform over all but the beginning
    probabilities = []
    for n, ngrams in enumerate(orders):
        adjusted = ngrams.count
        if n + 1 < len(orders):
            left_words = np.bincount(orders[n + 1].suffix, minlength=len(adjusted))
            adjusted = np.where(ngrams.opens, adjusted, left_words)
        discount = discounts(adjusted)[np.minimum(adjusted, 3)]
        total = np.bincount(ngrams.history, adjusted)[ngrams.history]
        freed = np.bincount(ngrams.history, discount)[ngrams.history]
        lower = (adjusted - discount + freed * lower[ngrams.suffix]) / total
        probabilities.append(lower)
    return probabilities
