"""IBM models 1 and 2 (Brown et al. 1993): each word picks its origin independently.

In model 1 all positions are alike. Model 2 learns a weight for each offset from the diagonal.
"""

import numpy as np

from s2st_models.arrays import FloatArray, float32
from s2st_models.kernels import inline, vector_kernel, view
from s2st_mt.alignment.lexicon import LONGEST_SENTENCE, Batch, matrix_of

OFFSETS = 2 * LONGEST_SENTENCE + 3
NULL_PRIOR = 0.1


class Ibm1:
    def __init__(self) -> None:
        self.weights = np.ones(OFFSETS, np.float32)

    def expect(self, batch: Batch, seed: int) -> FloatArray:
        counts = np.zeros(OFFSETS, np.float32)
        _posteriors(batch, self.weights, counts)
        return counts

    def maximize(self, counts: FloatArray) -> None:
        pass


class Ibm2(Ibm1):
    def maximize(self, counts: FloatArray) -> None:
        self.weights = ((counts + 1) / (counts + 1).sum()).astype(np.float32)


@view
def seen_from(table: FloatArray, origin: int, length: int) -> FloatArray:
    """From a table by offset, the entries for positions 0 to length - 1."""
    first = LONGEST_SENTENCE + 1 - origin
    return table[first : first + length]


@inline
def diagonal(position: int, length: int, other_length: int) -> int:
    return (2 * position + 1) * other_length // (2 * length)


@inline
def dot(left: FloatArray, right: FloatArray) -> float:
    total = float32(0.0)
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@inline
def total_of(values: FloatArray) -> float:
    total = float32(0.0)
    for i in range(len(values)):
        total += values[i]
    return total


@vector_kernel
def _posteriors(batch: Batch, weights: FloatArray, counts: FloatArray) -> None:
    for sentence in range(len(batch.first_cell) - 1):
        matrix = matrix_of(batch, sentence)
        observed, hidden = len(matrix), matrix.shape[1] - 1
        for j in range(observed):
            row, centre = matrix[j], diagonal(j, observed, hidden)
            prior, seen = seen_from(weights, centre, hidden), seen_from(counts, centre, hidden)
            null = row[hidden] * total_of(prior) * float32(NULL_PRIOR / (1 - NULL_PRIOR))
            scale = float32(1.0) / (dot(prior, row) + null)
            for i in range(hidden):
                row[i] *= prior[i] * scale
                seen[i] += row[i]
            row[hidden] = null * scale
