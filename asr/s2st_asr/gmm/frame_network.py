"""A second opinion on each frame: a small network's senone posteriors over their priors.

With a few hours from a few voices it errs about as often as the mixtures do, but elsewhere.
"""

from typing import NamedTuple

import numpy as np

from s2st_asr.gmm.features import CEPSTRA
from s2st_models.arrays import FloatArray
from s2st_models.bundles import Arrays, part, prefixed, require
from s2st_models.neural import Perceptron, log_softmax

OFFSETS = np.array([-14, -10, -7, -5, -3, -2, -1, 0, 1, 2, 3, 5, 7, 10, 14])  # frames that it hears
INPUTS = len(OFFSETS) * CEPSTRA
MIXTURE_WEIGHT, NETWORK_WEIGHT = 0.45, 1.0  # together, they call for the mixtures' language weight


class FrameNetwork(NamedTuple):
    perceptron: Perceptron
    deviations: FloatArray  # (CEPSTRA,)
    priors: FloatArray  # (senones,) natural logs

    def inputs(self, cepstra: FloatArray, tempo: float = 1.0) -> FloatArray:
        frames = np.arange(len(cepstra))[:, None] + np.rint(tempo * OFFSETS).astype(int)
        return (cepstra / self.deviations).take(frames, axis=0, mode="clip").reshape(-1, INPUTS)

    def joined(self, inputs: FloatArray, scores: FloatArray) -> FloatArray:
        """Its scores together with the mixtures'."""
        own = log_softmax(self.perceptron.activations(inputs)[-1]) - self.priors
        return NETWORK_WEIGHT * own + MIXTURE_WEIGHT * scores

    def to_arrays(self) -> Arrays:
        layers = prefixed("layers", self.perceptron.to_arrays())
        return {"deviations": self.deviations, "priors": self.priors, **layers}

    @classmethod
    def from_arrays(cls, arrays: Arrays, senones: int) -> "FrameNetwork":
        deviations, priors = arrays["deviations"], arrays["priors"]
        require(
            (deviations.shape, priors.shape) == ((CEPSTRA,), (senones,)), "its network is foreign"
        )
        return cls(
            Perceptron.from_arrays(part("layers", arrays), INPUTS, senones), deviations, priors
        )
