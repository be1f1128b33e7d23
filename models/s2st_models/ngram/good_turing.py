"""Good-Turing discounting with back-off (Katz 1987).

A count r becomes r* = (r + 1) n(r + 1) / n(r), where n(r) n-grams were seen r times. Large counts
stay whole, so the discounts of the small ones are rescaled to free the same mass, n(1) / N.
"""

from collections.abc import Sequence

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.ngram.counts import Counts

LARGEST_DISCOUNTED = 5  # Katz's choice
FALLBACK_DISCOUNT = 0.5  # taken from each count of a text too small or too regular for estimates


def discounted(counts: IntArray) -> FloatArray:
    n = np.bincount(np.minimum(counts, LARGEST_DISCOUNTED + 2), minlength=LARGEST_DISCOUNTED + 2)
    for largest in range(LARGEST_DISCOUNTED, 1, -1):
        r = np.arange(1, largest + 1)
        if n[r].all() and (spared := (largest + 1) * n[largest + 1] / n[1]) < 1:
            ratio = ((r + 1) * n[r + 1] / (r * n[r]) - spared) / (1 - spared)
            if ((ratio > 0) & (ratio < 1)).all():
                return counts * np.concatenate([[1], ratio, [1]])[np.minimum(counts, largest + 1)]
    return np.maximum(counts - FALLBACK_DISCOUNT, 0)


def good_turing(orders: Sequence[Counts]) -> list[FloatArray]:
    probabilities = []
    for ngrams in orders:
        kept = discounted(ngrams.count)
        total = np.bincount(ngrams.history, ngrams.count)
        # A history with large counts alone frees nothing; one more event saves other words from 0.
        total = total + (np.bincount(ngrams.history, kept) == total)
        probabilities.append(kept / total[ngrams.history])
    unigrams, unseen = probabilities[0], orders[0].count == 0
    unigrams[unseen] = (1 - unigrams.sum()) / max(unseen.sum() - 1, 1)  # none for the beginning
    return probabilities
