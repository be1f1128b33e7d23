"""Gaussian mixtures, and their exact scores as two matrix products for each codebook.

A diagonal Gaussian's log density is linear in [x², x, 1], and a senone's density in one stream is
linear in its codebook's densities. The streams are independent. A codebook may serve one senone,
all those of a phone, or all there are.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from s2st_asr.gmm.features import CEPSTRA, REACH, spliced
from s2st_models.arrays import FloatArray, IntArray, moderate, offsets_of, read_only
from s2st_models.bundles import Arrays, require

VARIANCE_FLOOR, WEIGHT_FLOOR = 1e-4, 1e-8
BLOCK, GAUSSIANS_AT_ONCE = 128, 512  # frames by Gaussians; their densities then stay in the cache
_FAULT = "its mixtures do not fit together"
_NEGLIGIBLE = np.float32(-60)  # below the codebook's best; further down lie slow denormals


def powers_of(features: FloatArray, streams: int = 1) -> FloatArray:
    """From (frames, streams * dimensions) to (frames, streams, 2 * dimensions + 1) float32."""
    x = features.reshape(len(features), streams, -1)
    return np.concatenate([x * x, x, np.ones_like(x[..., :1])], axis=2, dtype=np.float32)


def terms_of(powers: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """What goes with x², with x and with 1, along the last axis."""
    dimensions = powers.shape[-1] // 2
    return powers[..., :dimensions], powers[..., dimensions:-1], powers[..., -1:]


class Mixtures(NamedTuple):
    polynomials: FloatArray  # (codebooks, streams, gaussians, 2 * dimensions + 1) float32
    weights: FloatArray  # (streams, senones, gaussians) float32, senones sorted by codebook
    first_senone: IntArray  # (codebooks + 1,) int64

    @classmethod
    def of(
        cls, means: FloatArray, variances: FloatArray, weights: FloatArray, first_senone: IntArray
    ) -> "Mixtures":
        """Means and variances are (codebooks, streams, gaussians, dimensions)."""
        precisions = 1 / np.maximum(variances, VARIANCE_FLOOR).astype(np.float64)
        constant = np.log(precisions / (2 * np.pi)) - means * precisions * means
        terms = [-precisions / 2, means * precisions, constant.sum(axis=-1, keepdims=True) / 2]
        weights = np.maximum(weights / weights.sum(axis=2, keepdims=True), WEIGHT_FLOOR)
        return cls(
            read_only(np.ascontiguousarray(np.concatenate(terms, axis=-1), np.float32)),
            read_only(np.ascontiguousarray(weights, np.float32)),
            read_only(first_senone.astype(np.int64)),
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays, features: float) -> "Mixtures":
        """After checking all that the kernels take on trust."""
        polynomials, weights, first = mixtures = cls(*(arrays[name] for name in cls._fields))
        codebooks, streams, gaussians, terms = polynomials.shape
        require(
            [array.dtype for array in mixtures] == [np.float32, np.float32, np.int64]
            and features == streams * (terms - 1) / 2
            and weights.shape == (streams, first[-1], gaussians)
            and first.shape == (codebooks + 1,)
            and first[0] == 0
            and (np.diff(first) > 0).all()
            and weights.min() > 0
            and moderate(weights)
            and moderate(polynomials * 1e-4),
            _FAULT,
        )
        return mixtures

    @property
    def streams(self) -> int:
        return self.weights.shape[0]

    @property
    def senones(self) -> int:
        return self.weights.shape[1]

    @property
    def codebooks(self) -> IntArray:
        """(senones,) that of each."""
        return np.repeat(np.arange(len(self.polynomials)), np.diff(self.first_senone))

    def gaussians(self) -> tuple[FloatArray, FloatArray]:
        """Their means and variances."""
        squares, linear, _ = terms_of(self.polynomials.astype(np.float64))
        return -linear / (2 * squares), -1 / (2 * squares)

    def selected(self, groups: Sequence[IntArray]) -> "Mixtures":
        """These senones, in rising order in each group. Every group has its own codebooks."""
        books = [np.unique(self.codebooks[senones], return_counts=True) for senones in groups]
        kept, sizes = map(np.concatenate, zip(*books, strict=True))
        weights = np.ascontiguousarray(self.weights[:, np.concatenate(groups)])
        return Mixtures(*map(read_only, (self.polynomials[kept], weights, offsets_of(sizes))))

    def score(self, features: FloatArray) -> Iterator[FloatArray]:
        """From (frames, streams * dimensions) to blocks of (frames, senones) log likelihoods."""
        for start in range(0, len(features), BLOCK):
            yield self._score_block(features[start : start + BLOCK])

    def _score_block(self, features: FloatArray) -> FloatArray:
        codebooks, streams, gaussians, _ = self.polynomials.shape
        powers = np.ascontiguousarray(powers_of(features, streams).transpose(1, 2, 0))
        scores = np.empty((self.senones, len(features)), np.float32)
        are_alike = np.ptp(np.diff(self.first_senone)) == 0
        at_once = max(GAUSSIANS_AT_ONCE // (streams * gaussians), 1) if are_alike else 1
        for first in range(0, codebooks, at_once):
            densities = self.polynomials[first : first + at_once] @ powers
            peak = densities.max(axis=2, keepdims=True)
            densities -= peak
            np.exp(np.maximum(densities, _NEGLIGIBLE, out=densities), out=densities)
            low, high = self.first_senone[first], self.first_senone[first + len(densities)]
            weights = self.weights[:, low:high].reshape(streams, len(densities), -1, gaussians)
            mixed = (weights.swapaxes(0, 1) @ densities).prod(axis=1)
            np.add(np.log(mixed), peak.sum(axis=1), out=scores[low:high].reshape(mixed.shape))
        return np.ascontiguousarray(scores.T)


class Scorer(NamedTuple):
    """Mixtures, and the way from cepstra to their features."""

    projection: FloatArray  # (spliced cepstra, streams * dimensions) float32
    mixtures: Mixtures

    def features(self, cepstra: FloatArray) -> FloatArray:
        return spliced(cepstra) @ self.projection

    def to_arrays(self) -> Arrays:
        return {"projection": self.projection, **self.mixtures._asdict()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Scorer":
        projection = arrays["projection"]
        is_sound = projection.dtype == np.float32 and moderate(projection)
        require(is_sound and len(projection) == (2 * REACH + 1) * CEPSTRA, _FAULT)
        return cls(projection, Mixtures.from_arrays(arrays, projection.shape[1]))
