"""Small feed-forward networks of rectified units, trained by Adam (Kingma and Ba 2015)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, float32, moderate
from s2st_models.bundles import Arrays, require
from s2st_models.kernels import vector_kernel

_MOMENTUM, _MEMORY, _TINY = 0.9, 0.995, 1e-8
_WARM_UP = 0.05  # of the steps


class Perceptron(NamedTuple):
    layers: Sequence[FloatArray]  # each (inputs + 1, outputs) float32; the last row is the bias

    @classmethod
    def random(cls, sizes: Sequence[int], seed: int) -> "Perceptron":
        normal = np.random.default_rng(seed).normal
        layers = [normal(0, (1 / a) ** 0.5, (a + 1, b)) for a, b in pairwise(sizes)]
        return cls([layer.astype(np.float32) for layer in layers])

    def activations(self, inputs: FloatArray) -> list[FloatArray]:
        """The inputs of each layer, and then the outputs of the last, which are not rectified."""
        values = [inputs]
        for number, layer in enumerate(self.layers, 1):
            values.append(values[-1] @ layer[:-1])
            values[-1] += layer[-1]
            if number < len(self.layers):
                np.maximum(values[-1], 0, out=values[-1])
        return values

    def gradients(self, values: list[FloatArray], errors: FloatArray) -> list[FloatArray]:
        """From the outputs' `errors`, those of the first layer's sums; then each gradient."""
        found = []
        for number, layer in reversed(list(enumerate(self.layers))):
            found.append(np.empty_like(layer))
            np.matmul(values[number].T, errors, out=found[-1][:-1])
            errors.sum(axis=0, out=found[-1][-1])
            if number:
                errors = errors @ layer[:-1].T
                errors *= values[number] > 0
        return [errors, *reversed(found)]

    def to_arrays(self) -> Arrays:
        return {str(number): layer for number, layer in enumerate(self.layers)}

    @classmethod
    def from_arrays(cls, arrays: Arrays, inputs: int, outputs: int) -> "Perceptron":
        layers = [arrays[str(number)].astype(np.float32) for number in range(len(arrays))]
        taken, given = zip(*(layer.shape for layer in layers), strict=True)
        fits = [rows - 1 for rows in taken] == [inputs, *given[:-1]] and given[-1] == outputs
        require(fits and all(map(moderate, layers)), "its network does not fit")
        return cls(layers)


def log_sum_exp(scores: FloatArray) -> FloatArray:
    """Of each row, as a column. The floor keeps slow denormals out."""
    peak = scores.max(axis=1, keepdims=True)
    return peak + np.log(np.exp(np.maximum(scores - peak, -60)).sum(axis=1, keepdims=True))


def log_softmax(scores: FloatArray) -> FloatArray:
    return scores - log_sum_exp(scores)


def softmax_errors(scores: FloatArray, wanted: IntArray) -> tuple[FloatArray, float]:
    """The gradient of the cross-entropy, in place of the scores, and its mean."""
    scores -= scores.max(axis=1, keepdims=True)
    np.exp(np.maximum(scores, -30, out=scores), out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    rows = np.arange(len(wanted))
    loss = -np.log(scores[rows, wanted]).mean()
    scores[rows, wanted] -= 1
    return scores, float(loss)


class Adam:
    """Its rate rises to `rate`, and then falls evenly to nothing at the last of its `steps`."""

    def __init__(
        self, parameters: Sequence[FloatArray], rate: float, steps: int, decay: float = 0.0
    ) -> None:
        self._parameters, self._rate, self._steps, self._decay = parameters, rate, steps, decay
        self._moments = [np.zeros((2, *array.shape), np.float32) for array in parameters]
        self._taken = 0

    def step(self, gradients: Sequence[FloatArray], rows: Sequence[IntArray | None] = ()) -> None:
        """The first gradients may be of only some `rows` of their parameters."""
        self._taken += 1
        done = self._taken / (self._steps + 1)
        rate = self._rate * min(done / _WARM_UP, max(1 - done, 0))
        unbiased = rate * (1 - _MEMORY**self._taken) ** 0.5 / (1 - _MOMENTUM**self._taken)
        for number, (array, gradient) in enumerate(zip(self._parameters, gradients, strict=True)):
            own = rows[number] if number < len(rows) else None
            own = np.arange(len(array)) if own is None else own
            _descend(array, own, gradient, self._moments[number], unbiased, rate * self._decay)


@vector_kernel
def _descend(
    array: FloatArray,
    rows: IntArray,
    gradient: FloatArray,
    moments: FloatArray,
    rate: float,
    decay: float,
) -> None:
    for number, row in enumerate(rows):
        values = array[row]
        mean = moments[0, row]
        square = moments[1, row]
        slopes = gradient[number]
        for n in range(len(values)):
            slope = slopes[n] + float32(_TINY)  # or a dead unit's moments would sink to denormals
            mean[n] += float32(1 - _MOMENTUM) * (slope - mean[n])
            square[n] += float32(1 - _MEMORY) * (slope * slope - square[n])
            change = float32(rate) * mean[n] / (np.sqrt(square[n]) + float32(1e-5))
            values[n] -= change + float32(decay) * values[n]
