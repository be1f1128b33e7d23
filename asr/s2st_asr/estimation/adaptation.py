"""Moving a model towards a little speech: MLLR (Leggetter and Woodland 1995), then MAP."""

import numpy as np

from s2st_asr.alignment.aligner import Hmms
from s2st_asr.estimation.counts import Counts
from s2st_asr.gmm.mixtures import Mixtures, terms_of
from s2st_models.arrays import FloatArray

# What the prior is worth, in frames.
PHONE_PRIOR = 300.0  # the map of all phones, to that of one
MEAN_PRIOR, VARIANCE_PRIOR, WEIGHT_PRIOR = 10.0, 50.0, 20.0
_STATE_PRIOR = 5.0  # a senone's weights, to those of its state in all contexts


def regressed(hmms: Hmms, counts: Counts) -> Mixtures:
    """MLLR: each phone's means go through an affine map, which is drawn towards that of all."""
    mixtures, (means, variances) = hmms.mixtures, hmms.mixtures.gaussians()
    owner = hmms.triphones.owners(mixtures.senones)[mixtures.first_senone[:-1]]
    phone = owner // hmms.triphones.stay.shape[1]
    books = [np.flatnonzero(phone == one) for one in np.unique(phone)]
    for stream in range(mixtures.streams):
        _, sums, frames = terms_of(counts.moments[:, stream].astype(np.float64))
        x = np.concatenate([means[:, stream], np.ones_like(frames)], axis=2)
        weighted = frames / variances[:, stream], sums / variances[:, stream]
        equations = [_normal_equations(x[own], *(one[own] for one in weighted)) for own in books]
        quadratic, linear = (np.sum(terms, axis=0) for terms in zip(*equations, strict=True))
        identity, ridge = np.eye(*linear.shape), np.eye(linear.shape[1])
        shared = _solved(quadratic + ridge, linear + identity)
        prior = (quadratic + ridge) * PHONE_PRIOR / frames.sum()
        for own, (own_quadratic, own_linear) in zip(books, equations, strict=True):
            rows = _solved(own_quadratic + prior, own_linear + (prior @ shared[..., None])[..., 0])
            means[own, stream] = x[own] @ rows.T
    return Mixtures.of(means, variances, *mixtures[1:])


def _normal_equations(
    x: FloatArray, precisions: FloatArray, pulls: FloatArray
) -> tuple[FloatArray, FloatArray]:
    x, precisions, pulls = (array.reshape(-1, array.shape[2]) for array in (x, precisions, pulls))
    return (x.T * precisions.T[:, None]) @ x, pulls.T @ x


def _solved(quadratic: FloatArray, linear: FloatArray) -> FloatArray:
    return np.linalg.solve(quadratic, linear[..., None])[..., 0]


def most_probable(hmms: Hmms, counts: Counts, pooling: float) -> Mixtures:
    """MAP (Gauvain and Lee 1994): each Gaussian moves as far as its own frames justify.

    Most senones are hardly heard. So where they share Gaussians, the `pooling` share of their
    prior weights is what was heard of their phone's state in any context.
    """
    prior = hmms.mixtures
    old_means, old_variances = prior.gaussians()
    squares, sums, frames = terms_of(counts.moments.astype(np.float64))
    means = (sums + MEAN_PRIOR * old_means) / (frames + MEAN_PRIOR)
    scatter = squares - 2 * means * sums + frames * means**2 + MEAN_PRIOR * (means - old_means) ** 2
    variances = (scatter + VARIANCE_PRIOR * old_variances) / (frames + VARIANCE_PRIOR)
    kin = hmms.triphones.owners(prior.senones) * len(means) + prior.codebooks
    _, kin = np.unique(kin, return_inverse=True)
    pooled = np.zeros_like(counts.weights)
    np.add.at(pooled.swapaxes(0, 1), kin, counts.weights.swapaxes(0, 1))
    pooled = pooled[:, kin] + _STATE_PRIOR * prior.weights
    pooled /= pooled.sum(axis=2, keepdims=True)
    weights = counts.weights + WEIGHT_PRIOR * (pooling * pooled + (1 - pooling) * prior.weights)
    return Mixtures.of(means, variances, weights, prior.first_senone)
