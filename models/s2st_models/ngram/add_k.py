"""Additive smoothing (Laplace, Lidstone): p(w | h) = (c(hw) + k) / (c(h.) + k V)."""

from collections.abc import Sequence

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_models.ngram.counts import Counts


def add_k(orders: Sequence[Counts], k: float) -> list[FloatArray]:
    """It never shortens a history, which a back-off model imitates with uniform lower orders."""
    words = len(orders[0].word) - 1  # all but the beginning
    probabilities = []
    for ngrams in orders:
        total = np.bincount(ngrams.history, ngrams.count)[ngrams.history]
        whole_history = ngrams.opens | (ngrams is orders[-1])
        smoothed = (ngrams.count + k) / (total + k * words)
        probabilities.append(np.where(whole_history, smoothed, 1 / words))
    return probabilities
