"""Interpolated Witten-Bell smoothing (Witten and Bell 1991, method C).

p(w | h) = (c(hw) + T(h) p(w | h')) / (c(h.) + T(h)), where T(h) counts distinct words after h.
"""

from collections.abc import Sequence

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_models.ngram.counts import Counts


def witten_bell(orders: Sequence[Counts]) -> list[FloatArray]:
    lower = np.array([1 / (len(orders[0].word) - 1)])  # uniform over all but the beginning
    probabilities = []
    for ngrams in orders:
        total = np.bincount(ngrams.history, ngrams.count)[ngrams.history]
        distinct = np.bincount(ngrams.history, ngrams.count > 0)[ngrams.history]
        lower = (ngrams.count + distinct * lower[ngrams.suffix]) / (total + distinct)
        probabilities.append(lower)
    return probabilities
