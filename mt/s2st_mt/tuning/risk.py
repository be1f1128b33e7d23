"""Minimum risk training (Smith and Eisner 2006; Rosti et al. 2010).

Each sentence's candidates get probabilities from their scores, and L-BFGS raises the metric of
their expected statistics. The objective is smooth and nothing is random, so results are stable.
"""

import numpy as np
from scipy.optimize import minimize

from s2st_models.arrays import BoolArray, FloatArray
from s2st_mt.tuning.metrics import Metric
from s2st_mt.tuning.pool import Pool, scores_of, spreads, weighted_sum

SHARPNESS = 4.0  # turns scores into log probabilities
RESTRAINT = 0.02  # points of the metric that it costs to move the log probabilities by one, squared
_ITERATIONS = 25


def minimize_risk(
    pool: Pool, metric: Metric, weights: FloatArray, free: BoolArray, seed: int, jobs: int
) -> FloatArray:
    spread = spreads(pool)
    scale = np.divide(1, spread, where=free & (spread > 0), out=np.zeros(len(spread)))

    def loss(change: FloatArray) -> tuple[float, FloatArray]:
        value, gradient = expected_score(pool, metric, SHARPNESS * weights + scale * change)
        return RESTRAINT * float(change @ change) - value, 2 * RESTRAINT * change - scale * gradient

    options = {"maxiter": _ITERATIONS, "ftol": 1e-5}
    best = minimize(loss, np.zeros(len(weights)), jac=True, method="L-BFGS-B", options=options)
    return weights + scale * best.x / SHARPNESS


def expected_score(pool: Pool, metric: Metric, weights: FloatArray) -> tuple[float, FloatArray]:
    """The metric of the expected statistics, and its gradient."""
    starts, sizes = pool.first[:-1], np.diff(pool.first)
    scores = scores_of(pool.features, weights)
    probability = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    probability /= np.repeat(np.add.reduceat(probability, starts), sizes)
    totals = weighted_sum(pool.statistics, probability)

    nudges = np.diag(0.003 * totals + 1e-6)  # wide enough to round off the brevity penalty's corner
    rise = metric.score(totals + nudges) - metric.score(np.maximum(totals - nudges, 0))
    gain = scores_of(pool.statistics, rise / (2 * nudges.diagonal()))
    gain -= np.repeat(np.add.reduceat(probability * gain, starts), sizes)
    return float(metric.score(totals)), weighted_sum(pool.features, probability * gain)
