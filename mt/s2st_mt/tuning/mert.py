"""Minimum error rate training (Och 2003), with random restarts and random directions.

Along any line through weight space each candidate's score is linear, so the best candidates
change only at the corners of an upper envelope, and the metric can be maximised exactly.
"""

from functools import partial

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray, IntArray, Records
from s2st_models.kernels import kernel
from s2st_models.threads import in_parallel
from s2st_mt.tuning.metrics import Metric
from s2st_mt.tuning.pool import Pool, scores_of, spreads

STARTS = 4  # the given weights, and others around them
_MOST_SWEEPS = 3
_RANDOM_DIRECTIONS = 8  # in each sweep, besides the features' own
_WORTHWHILE = 0.01  # points
_REACH = 1.0  # how far one step may move the scores; beyond that the pool is no guide
_SCATTER = 0.1  # how far a restart moves the scores along each feature

CORNER = np.dtype([("at", "f8"), ("old", "i8"), ("new", "i8")], align=True)


def minimize_errors(
    pool: Pool, metric: Metric, weights: FloatArray, free: BoolArray, seed: int, jobs: int
) -> FloatArray:
    spread = spreads(pool)
    axes = np.diag(1 / np.maximum(spread, 1e-9))[free & (spread > 0)]
    climb = partial(_climb, pool, metric, weights, axes, seed)
    return max(in_parallel(climb, range(STARTS), jobs), key=lambda result: result[0])[1]


def _climb(
    pool: Pool, metric: Metric, weights: FloatArray, axes: FloatArray, seed: int, start: int
) -> tuple[float, FloatArray]:
    random, best = np.random.default_rng([seed, start]), -np.inf
    if start:
        weights = weights + _SCATTER * random.standard_normal(len(axes)) @ axes
    scores = scores_of(pool.features, weights)
    for _ in range(_MOST_SWEEPS):
        mixtures = (
            random.standard_normal((_RANDOM_DIRECTIONS, len(axes))) / max(len(axes), 1) ** 0.5
        )
        before = best
        for direction in random.permutation(np.vstack([axes, mixtures @ axes])):
            slopes = scores_of(pool.features, direction)
            value, distance = best_on_line(pool, metric, scores, slopes)
            if value > best + _WORTHWHILE:
                best = value
                weights = weights + distance * direction
                scores = scores + distance * slopes
        if best == before:
            break
    return best, weights


def best_on_line(
    pool: Pool, metric: Metric, scores: FloatArray, slopes: FloatArray
) -> tuple[float, float]:
    """The metric's maximum when scores are `scores + distance * slopes`, and that distance."""
    leftmost, corners = np.empty(len(pool.first) - 1, np.int64), np.empty(len(scores), CORNER)
    corners = corners[: _envelopes(pool.first, scores, slopes, leftmost, corners)]
    corners = corners[np.argsort(corners["at"], kind="stable")]
    changes = pool.statistics[corners["new"]] - pool.statistics[corners["old"]]
    totals = np.vstack([pool.statistics[leftmost].sum(axis=0, dtype=np.float64), changes]).cumsum(
        axis=0
    )
    bounds = np.concatenate([[-_REACH], corners["at"], [_REACH]])
    values = np.where(np.diff(bounds) > 1e-7, metric.score(np.maximum(totals, 0)), -np.inf)
    best = int(values.argmax())
    return float(values[best]), float(bounds[best] + bounds[best + 1]) / 2


@kernel
def _envelopes(
    first: IntArray, scores: FloatArray, slopes: FloatArray, leftmost: IntArray, corners: Records
) -> int:
    """Follow each sentence's envelope from left to right; return the number of corners."""
    count = 0
    for sentence in range(len(leftmost)):
        top, lines = first[sentence], range(first[sentence], first[sentence + 1])
        for line in lines:
            if scores[line] - _REACH * slopes[line] > scores[top] - _REACH * slopes[top]:
                top = line
        leftmost[sentence] = top
        while True:
            nearest, overtaker = _REACH, top
            for line in lines:
                lead, gain = scores[top] - scores[line], slopes[line] - slopes[top]
                if gain > 0 and lead < nearest * gain:
                    nearest, overtaker = lead / gain, line
            if overtaker == top:
                break
            corners[count].at, corners[count].old, corners[count].new = nearest, top, overtaker
            count, top = count + 1, overtaker
    return count
