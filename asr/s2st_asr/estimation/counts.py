"""The expectation step of Baum-Welch: sharing out each frame among the Gaussians."""

from typing import NamedTuple

import numpy as np

from s2st_asr.alignment.aligner import Aligned, Hmms
from s2st_asr.alignment.densities import Densities, mixed
from s2st_asr.alignment.trellis import Occupation
from s2st_models.arrays import FloatArray, float32
from s2st_models.kernels import vector_kernel

_NEGLIGIBLE = 1e-4  # of a frame


class Counts(NamedTuple):
    moments: FloatArray  # shaped as the polynomials: sums of [x², x, 1]
    weights: FloatArray  # shaped as the weights
    visits: FloatArray  # (2, phones, states) frames in each state, and those that stayed in it

    @classmethod
    def empty(cls, hmms: Hmms) -> "Counts":
        polynomials, weights, _ = hmms.mixtures
        shapes = polynomials.shape, weights.shape, (2, *hmms.triphones.stay.shape)
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))

    def add(self, aligned: Aligned) -> None:
        occupation = aligned.occupation
        _count(aligned.densities, occupation, self)
        _, phone, _, _, state = aligned.context
        for visits, shares in zip(
            self.visits, (occupation.posterior, occupation.staying), strict=True
        ):
            np.add.at(visits, (phone, state), shares)


def expected_polynomials(aligned: Aligned) -> FloatArray:
    """(frames, streams, 2 * dimensions + 1) the log density that each frame is expected to have."""
    expected = np.zeros_like(aligned.densities.powers)
    _expect(aligned.densities, aligned.occupation, expected)
    return expected


@vector_kernel
def _count(densities: Densities, occupation: Occupation, counts: Counts) -> None:
    for entry, senone in enumerate(occupation.senone):
        frame, book = occupation.frame[entry], densities.codebook[senone]
        for stream, observed in enumerate(densities.powers[frame]):
            scale = occupation.posterior[entry] / mixed(densities, frame, senone, stream)
            for gaussian, weight in enumerate(densities.mixtures.weights[stream, senone]):
                share = float32(scale * weight * densities.relative[book, stream, gaussian])
                if share > _NEGLIGIBLE:
                    counts.weights[stream, senone, gaussian] += share
                    for term in range(len(observed)):
                        counts.moments[book, stream, gaussian, term] += share * observed[term]


@vector_kernel
def _expect(densities: Densities, occupation: Occupation, expected: FloatArray) -> None:
    polynomials = densities.mixtures.polynomials
    for entry, senone in enumerate(occupation.senone):
        frame, book = occupation.frame[entry], densities.codebook[senone]
        for stream, total in enumerate(expected[frame]):
            scale = occupation.posterior[entry] / mixed(densities, frame, senone, stream)
            for gaussian, weight in enumerate(densities.mixtures.weights[stream, senone]):
                share = float32(scale * weight * densities.relative[book, stream, gaussian])
                if share > _NEGLIGIBLE:
                    for term in range(len(total)):
                        total[term] += share * polynomials[book, stream, gaussian, term]
