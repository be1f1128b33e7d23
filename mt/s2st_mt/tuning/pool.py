"""The translations that tuning has seen so far, as features and metric statistics."""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, offsets_of
from s2st_models.kernels import vector_kernel
from s2st_mt.tuning.metrics import Metric


class Pool(NamedTuple):
    features: FloatArray  # (candidates, features) float32
    statistics: FloatArray  # (candidates, statistics) float32
    first: IntArray  # (sentences + 1,) each has at least one candidate

    @property
    def sentence(self) -> IntArray:
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))

    def metric_of_best(self, metric: Metric, weights: FloatArray | None = None) -> float:
        """Of each sentence's best candidate by these weights, or with none of its first."""
        best = self.first[:-1]
        if weights is not None:
            best = np.lexsort((-scores_of(self.features, weights), self.sentence))[best]
        return float(metric.score(self.statistics[best].sum(axis=0, dtype=np.float64)))


def merge(old: Pool, new: Pool) -> Pool:
    """Both pools, without the candidates that come twice."""
    sentence = np.concatenate([old.sentence, new.sentence])
    features = np.concatenate([old.features, new.features])
    direction = np.random.default_rng(0).random(size=(features.shape[1],))
    fingerprint = scores_of(features, direction).astype(np.float32).view(np.uint32)
    _, kept = np.unique(sentence << 32 | fingerprint, return_index=True)
    statistics = np.concatenate([old.statistics, new.statistics])
    first = offsets_of(np.bincount(sentence[kept]))
    return Pool(features.take(kept, axis=0), statistics.take(kept, axis=0), first)


def spreads(pool: Pool) -> FloatArray:
    """How much each feature typically differs between two candidates for one sentence."""
    firsts = pool.features.take(np.repeat(pool.first[:-1], np.diff(pool.first)), axis=0)
    return np.sqrt(np.square(pool.features - firsts).mean(axis=0, dtype=np.float64))


def scores_of(rows: FloatArray, weights: FloatArray) -> FloatArray:
    """rows @ weights, summed in an order that does not depend on the number of cores."""
    scores = np.empty(len(rows))
    _products(rows, weights, scores)
    return scores


def weighted_sum(rows: FloatArray, weights: FloatArray) -> FloatArray:
    """weights @ rows, likewise."""
    total = np.zeros(rows.shape[1])
    _accumulate(rows, weights, total)
    return total


@vector_kernel
def _products(rows: FloatArray, weights: FloatArray, scores: FloatArray) -> None:
    for row in range(len(rows)):
        total = 0.0
        for column in range(len(weights)):
            total += rows[row, column] * weights[column]
        scores[row] = total


@vector_kernel
def _accumulate(rows: FloatArray, weights: FloatArray, total: FloatArray) -> None:
    for row, weight in enumerate(weights):
        if abs(weight) > 1e-12:
            for column in range(len(total)):
                total[column] += weight * rows[row, column]
