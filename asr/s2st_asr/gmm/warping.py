"""Vocal tract length normalisation by maximum likelihood (Lee and Rose 1998).

Each warp is judged by the context-independent states, as one big mixture, so no words are needed.
"""

from math import ceil

import numpy as np

from s2st_asr.gmm.features import CEPSTRA
from s2st_asr.gmm.mixtures import Mixtures, Scorer
from s2st_models.arrays import FloatArray
from s2st_models.neural import log_sum_exp

SAMPLED_FRAMES = 256  # at most; enough to choose one number
CLOSEST = 4  # frames nearer than this say much the same


def best_warp(candidates: FloatArray, monophones: Scorer) -> int:
    """Which of a segment's cepstra, under each warp, suit the model best."""
    return int(np.argmax([_fit(cepstra, monophones) for cepstra in candidates]))


def _fit(cepstra: FloatArray, monophones: Scorer) -> float:
    # A warp that merely shrinks the features would win, but for its Jacobian. The cepstra's
    # covariance stands in for that, once for each time that the features hold them.
    covariance = cepstra.T @ cepstra / len(cepstra)
    floor = np.eye(CEPSTRA) * (covariance.trace() / 3000 + 1e-9)
    times = monophones.projection.any(axis=0).sum() / CEPSTRA
    jacobian = times / 2 * np.linalg.slogdet(covariance + floor).logabsdet
    return wordless_fit(monophones.features(cepstra), monophones.mixtures) + float(jacobian)


def wordless_fit(features: FloatArray, mixtures: Mixtures, frames: int = SAMPLED_FRAMES) -> float:
    """The log likelihood of a frame under all the senones together, up to a constant."""
    stride = max(ceil(len(features) / frames), CLOSEST)
    scores = np.concatenate(list(mixtures.score(features[::stride])))
    return float(log_sum_exp(scores).mean())
