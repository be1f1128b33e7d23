"""Senone scores on demand. A known text needs so few that scoring all would be a waste."""

from typing import NamedTuple

import numpy as np

from s2st_asr.gmm.mixtures import Mixtures, powers_of
from s2st_models.arrays import FloatArray, IntArray, float32
from s2st_models.kernels import vector_step

_NEGLIGIBLE = 18.0  # nats below a codebook's best Gaussian, which the least weight cannot make up


class Densities(NamedTuple):
    """Some frames, and what is known of the latest that each codebook was asked about."""

    mixtures: Mixtures
    powers: FloatArray  # (frames, streams, 2 * dimensions + 1)
    codebook: IntArray  # (senones,)
    frame: IntArray  # (codebooks,)
    relative: FloatArray  # (codebooks, streams, gaussians) each density over the stream's highest
    peak: FloatArray  # (codebooks,) the log of the product of those highest

    @classmethod
    def of(cls, mixtures: Mixtures, features: FloatArray) -> "Densities":
        shape, powers = mixtures.polynomials.shape[:3], powers_of(features, mixtures.streams)
        relative, peak = np.empty(shape, np.float32), np.empty(shape[0])
        return cls(mixtures, powers, mixtures.codebooks, np.full(shape[0], -1), relative, peak)


@vector_step
def _evaluate(densities: Densities, frame: int, book: int) -> None:
    densities.frame[book], densities.peak[book] = frame, 0.0
    for stream, powers in enumerate(densities.powers[frame]):
        relative, highest = densities.relative[book, stream], float32(-np.inf)
        for gaussian, polynomial in enumerate(densities.mixtures.polynomials[book, stream]):
            total = float32(0.0)
            for term in range(len(powers)):
                total += polynomial[term] * powers[term]
            relative[gaussian], highest = total, max(highest, total)
        for gaussian, own in enumerate(relative):
            relative[gaussian] = np.exp(own - highest) if own > highest - _NEGLIGIBLE else 0.0
        densities.peak[book] += highest


@vector_step
def mixed(densities: Densities, frame: int, senone: int, stream: int) -> float:
    """A senone's density in one stream, on the scale of `relative`."""
    book = densities.codebook[senone]
    if densities.frame[book] != frame:
        _evaluate(densities, frame, book)
    relative, weights = densities.relative[book, stream], densities.mixtures.weights[stream, senone]
    total = float32(0.0)
    for gaussian in range(len(weights)):
        total += weights[gaussian] * relative[gaussian]
    return total


@vector_step
def log_likelihood(densities: Densities, frame: int, senone: int) -> float:
    product = 1.0
    for stream in range(densities.powers.shape[1]):
        product *= mixed(densities, frame, senone, stream)
    return np.log(product) + densities.peak[densities.codebook[senone]]
