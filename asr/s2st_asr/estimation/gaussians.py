"""The maximisation step of Baum-Welch, and growing mixtures by splitting."""

import numpy as np

from s2st_asr.alignment.aligner import Hmms
from s2st_asr.estimation.counts import Counts
from s2st_asr.gmm.mixtures import Mixtures, terms_of
from s2st_models.arrays import FloatArray

SMOOTHING = 20.0  # frames' worth of its codebook's variance that each Gaussian is credited with
_INERTIA = 1e-3  # frames' worth of its old values, which keeps what was never seen
_FLOOR = 0.01  # of the average variance; digital silence has next to none
_APART = 0.2  # standard deviations by which the halves of a split Gaussian move
_MOST_STAYING = 0.995


def maximize(hmms: Hmms, counts: Counts, smoothing: float = SMOOTHING) -> Hmms:
    mixtures, (old_means, old_variances) = hmms.mixtures, hmms.mixtures.gaussians()
    squares, sums, frames = terms_of(counts.moments.astype(np.float64))
    means = (sums + _INERTIA * old_means) / (frames + _INERTIA)
    scatter = squares - 2 * means * sums + frames * means**2 + _INERTIA * old_variances
    frames = frames + _INERTIA
    pooled = scatter.sum(axis=2, keepdims=True) / frames.sum(axis=2, keepdims=True)
    floor = (
        _FLOOR * scatter.sum(axis=(0, 2), keepdims=True) / frames.sum(axis=(0, 2), keepdims=True)
    )
    variances = np.maximum((scatter + smoothing * pooled) / (frames + smoothing), floor)
    weights = counts.weights + _INERTIA * mixtures.weights + smoothing / 100

    visits, stays = counts.visits.astype(np.float64)
    prior = _INERTIA + smoothing
    staying = (stays + prior * np.exp(hmms.triphones.stay)) / (visits + prior)
    triphones = hmms.triphones._replace(stay=np.log(np.minimum(staying, _MOST_STAYING)))
    mixtures = Mixtures.of(means, variances, weights, mixtures.first_senone)
    return hmms.having(mixtures)._replace(triphones=triphones)


def single_gaussians(moments: FloatArray) -> Mixtures:
    """A senone for each row of sums of [x², x, 1], drawn a little towards all the rows together."""
    overall = moments.sum(axis=0, dtype=np.float64)
    squares, sums, frames = terms_of((moments + overall / overall[-1])[:, None, None])
    means, senones = sums / frames, len(moments)
    weights = np.ones((1, senones, 1))
    return Mixtures.of(means, squares / frames - means**2, weights, np.arange(senones + 1))


def split(mixtures: Mixtures, gaussians: int) -> Mixtures:
    """Halve each senone's heaviest Gaussians, until it has so many: at most twice what it has."""
    means, variances = (array[:, 0] for array in mixtures.gaussians())
    weights = mixtures.weights[0].copy()
    heaviest = np.argsort(-weights, kind="stable")[:, : gaussians - weights.shape[1]]
    chosen = np.arange(len(weights))[:, None], heaviest
    signs = np.random.default_rng(gaussians).choice([-1, 1], variances[chosen].shape)
    offsets = _APART * signs * np.sqrt(variances[chosen])
    means[chosen] -= offsets
    weights[chosen] /= 2
    return Mixtures.of(
        np.hstack([means, means[chosen] + 2 * offsets])[:, None],
        np.hstack([variances, variances[chosen]])[:, None],
        np.hstack([weights, weights[chosen]])[None],
        mixtures.first_senone,
    )
