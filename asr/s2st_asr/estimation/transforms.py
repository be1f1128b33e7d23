"""Linear maps of the features: LDA, and MLLT and fMLLR, which share their estimate (Gales 1998)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from s2st_asr.alignment.aligner import Aligned
from s2st_asr.estimation.counts import expected_polynomials
from s2st_asr.gmm.mixtures import terms_of
from s2st_models.arrays import FloatArray

DOUBT = 1500.0  # frames of a speaker after which half of what they suggest is believed
_ROUNDS = 10


def discriminants(
    sums: FloatArray, frames: FloatArray, scatter: FloatArray, dimensions: int
) -> FloatArray:
    """LDA, from each class's sum and number of frames, and the sum of all their outer products."""
    from scipy.linalg import eigh

    frames = np.maximum(frames[:, None], 1e-9)
    total, of_means = sums.sum(axis=0), (sums / frames).T @ sums
    between, within = of_means - np.outer(total, total) / frames.sum(), scatter - of_means
    within += 1e-6 * np.diag(within.diagonal())
    _, vectors = eigh(between, within / frames.sum())
    return vectors[:, ::-1][:, :dimensions].astype(np.float32)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What some frames say of the map W [x, 1] under which they would fit their states best.

    Row w of W scores w·k - w·G·w / 2, and the whole adds frames * log det.
    """

    quadratic: FloatArray  # (streams, dimensions, dimensions + 1, dimensions + 1) each row's G
    linear: FloatArray  # (streams, dimensions, dimensions + 1) each row's k
    frames: float

    def __add__(self, other: "Evidence") -> "Evidence":
        quadratic, linear = self.quadratic + other.quadratic, self.linear + other.linear
        return Evidence(quadratic, linear, self.frames + other.frames)

    @classmethod
    def of_speaker(cls, aligned: Aligned, features: FloatArray) -> "Evidence":
        """For fMLLR. `features` are those that were aligned, before any map."""
        squares, pulls, _ = terms_of(expected_polynomials(aligned))
        return cls._of(features.reshape(pulls.shape), -2 * squares, pulls)

    @classmethod
    def of_correlation(cls, aligned: Aligned) -> "Evidence":
        """For MLLT, which maps the means too, and so sees only a frame's distance from its own."""
        squares, pulls, _ = terms_of(expected_polynomials(aligned))
        deviations = aligned.features.reshape(pulls.shape) + pulls / (2 * squares)
        return cls._of(deviations, -2 * squares, 0 * pulls)

    @classmethod
    def _of(cls, x: FloatArray, precisions: FloatArray, pulls: FloatArray) -> "Evidence":
        """All three are (frames, streams, dimensions)."""
        x = np.concatenate([x, np.ones_like(x[..., :1])], axis=2).transpose(1, 2, 0).copy()
        rows = precisions.transpose(2, 1, 0)[:, :, None].copy()
        quadratic = np.stack([x * row @ x.mT for row in rows], axis=1, dtype=np.float64)
        return cls(quadratic, (pulls.transpose(1, 2, 0) @ x.mT).astype(np.float64), len(pulls))

    def best_map(self) -> FloatArray:
        """(streams, dimensions, dimensions + 1), found row by row from the identity."""
        identity = np.broadcast_to(np.eye(*self.linear.shape[1:]), self.linear.shape)
        ridge = 1e-4 * self.frames * np.eye(self.linear.shape[2])  # for frames that say too little
        inverses, linear = np.linalg.inv(self.quadratic + ridge), self.linear + identity @ ridge
        maps = identity.copy()
        for rows, own_inverses, own_linear in zip(maps, inverses, linear, strict=True):
            for row in list(range(len(rows))) * _ROUNDS:
                cofactors = np.append(np.linalg.solve(rows[:, :-1], identity[0, row, :-1]), 0)
                direction = own_inverses[row] @ cofactors
                a, b = direction @ cofactors, direction @ own_linear[row]
                step = (np.sqrt(b * b + 4 * a * self.frames) - b) / (2 * a)
                rows[row] = step * direction + own_inverses[row] @ own_linear[row]
        return maps

    @cached_property
    def speaker_map(self) -> FloatArray:
        """The best map, drawn towards the identity while the frames are few."""
        trust = self.frames / (self.frames + DOUBT)
        return trust * self.best_map() + (1 - trust) * np.eye(*self.linear.shape[1:])


def mapped(features: FloatArray, maps: FloatArray) -> FloatArray:
    maps = maps.astype(np.float32)
    x = features.reshape(len(features), len(maps), -1).swapaxes(0, 1)
    return (x @ maps[..., :-1].mT + maps[:, None, :, -1]).swapaxes(0, 1).reshape(features.shape)


def log_jacobian(maps: FloatArray) -> float:
    return float(np.linalg.slogdet(maps[..., :-1]).logabsdet.sum())
