"""The HMM alignment model (Vogel et al. 1996), by the forward-backward algorithm.

Each frequent word has its own distribution of jumps (He 2007). The empty word remembers the
position before it (Och and Ney 2003), so a state is "at position k", emitting or not.
"""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, float32
from s2st_models.kernels import inline, step, vector_kernel, view
from s2st_mt.alignment.lexicon import LONGEST_SENTENCE, Batch, matrix_of, words_of
from s2st_mt.alignment.positional import OFFSETS, dot, seen_from, total_of

FREQUENT_WORDS = 256  # words are numbered by frequency; the rest share the last row
NULL_PRIOR = 0.2
_START = 0  # the row for the jump into the sentence
_PRIOR_WEIGHT = 50.0  # how many jumps a word needs before its own outweigh everyone's
_FLOOR = 2e-4  # no jump is ruled out
_UNLIKELY = 1e-7  # positions with less forward probability are not followed


class Trellis(NamedTuple):
    """Position k + 1 is hidden word k; position 0 lies before the sentence."""

    forward: FloatArray  # (observed + 1, positions) before each word, scaled to sum to one
    arriving: FloatArray  # (observed, hidden) forward probability of each link, equally scaled
    scale: FloatArray  # (observed,)
    leaving: FloatArray  # (positions,) (1 - NULL_PRIOR) / the total weight of possible jumps
    backward: FloatArray  # (positions,)
    onward: FloatArray  # (hidden + 1,) emission times backward probability


class Hmm:
    def __init__(self) -> None:
        offsets = np.arange(OFFSETS) - LONGEST_SENTENCE - 1
        self.maximize(np.tile(1000 / (1 + abs(offsets - 1)) ** 2, (FREQUENT_WORDS, 1)))

    def expect(self, batch: Batch, seed: int) -> FloatArray:
        counts, size = np.zeros_like(self.jumps), LONGEST_SENTENCE + 1
        shapes = (size, size), (size, size), size, size, size, size
        trellis = Trellis(*(np.empty(shape, np.float32) for shape in shapes))
        _posteriors(batch, self.jumps, trellis, counts)
        return counts

    def maximize(self, counts: FloatArray) -> None:
        self.jumps = smooth_rows(counts)


def smooth_rows(counts: FloatArray) -> FloatArray:
    """Each word's distribution, drawn towards that of all words."""
    pooled = (counts.sum(axis=0) + 1e-3) / (counts.sum() + 1e-3 * counts.shape[1])
    own = (counts + _PRIOR_WEIGHT * pooled) / (counts.sum(axis=1, keepdims=True) + _PRIOR_WEIGHT)
    return (own + _FLOOR).astype(np.float32)


@inline
def row_of(word: int) -> int:
    return min(word, FREQUENT_WORDS - 1)


@view
def _jumps_from(table: FloatArray, hidden: IntArray, position: int) -> FloatArray:
    """The entries for each hidden word, and last for the end of the sentence."""
    row = row_of(hidden[position - 1]) if position else _START
    return seen_from(table[row], position - 1, len(hidden) + 1)


@step
def _run_forward(hidden: IntArray, emission: FloatArray, jumps: FloatArray, at: Trellis) -> None:
    size = len(hidden)
    for k in range(size + 1):
        at.leaving[k] = (1 - NULL_PRIOR) / total_of(_jumps_from(jumps, hidden, k))
        at.forward[0, k] = k == 0
    for j in range(len(emission)):
        before, after, arriving = at.forward[j], at.forward[j + 1], at.arriving[j, :size]
        emitted = emission[j]
        for i in range(size):
            arriving[i] = 0.0
        for k in range(size + 1):
            if before[k] > _UNLIKELY:
                weight, jump = before[k] * at.leaving[k], _jumps_from(jumps, hidden, k)
                for i in range(size):
                    arriving[i] += weight * jump[i]
        staying = float32(NULL_PRIOR) * emitted[size]
        scale = float32(1.0) / (dot(arriving, emitted) + staying)
        at.scale[j], after[0] = scale, before[0] * staying * scale
        for i in range(size):
            arriving[i] *= emitted[i] * scale
            after[i + 1] = arriving[i] + before[i + 1] * staying * scale


@step
def _step_back(
    hidden: IntArray, j: int, staying: float, jumps: FloatArray, at: Trellis, counts: FloatArray
) -> float:
    """Take `backward` to before word j, count the jumps, and return the empty word's posterior."""
    onward, empty = at.onward[: len(hidden) + 1], float32(0.0)
    for k in range(len(hidden) + 1):
        here, stayed = at.forward[j, k], staying * at.backward[k]
        at.backward[k] = 0.0
        if here > _UNLIKELY:
            jump = _jumps_from(jumps, hidden, k)
            at.backward[k] = stayed + at.leaving[k] * dot(onward, jump)
            empty += here * stayed
            if here * at.backward[k] > 1e-3:
                seen, weight = _jumps_from(counts, hidden, k), here * at.leaving[k]
                for i in range(len(onward)):
                    seen[i] += weight * jump[i] * onward[i]
    return empty


@step
def _run_backward(
    hidden: IntArray, matrix: FloatArray, jumps: FloatArray, at: Trellis, counts: FloatArray
) -> None:
    size, ending = len(hidden), float32(0.0)
    for k in range(size + 1):
        ending += at.forward[len(matrix), k] * at.leaving[k] * _jumps_from(jumps, hidden, k)[size]
        at.onward[k] = at.backward[k] = 0.0
    at.onward[size] = 1 / ending
    _step_back(hidden, len(matrix), float32(0.0), jumps, at, counts)
    at.onward[size] = 0.0
    for j in range(len(matrix) - 1, -1, -1):
        row, arriving, backward, scale = matrix[j], at.arriving[j], at.backward[1:], at.scale[j]
        for i in range(size):
            at.onward[i] = row[i] * scale * backward[i]
            row[i] = arriving[i] * backward[i]
        staying = float32(NULL_PRIOR) * row[size] * scale
        row[size] = _step_back(hidden, j, staying, jumps, at, counts)


@vector_kernel
def _posteriors(batch: Batch, jumps: FloatArray, trellis: Trellis, counts: FloatArray) -> None:
    for sentence in range(len(batch.first_cell) - 1):
        hidden, matrix = words_of(batch.hidden, sentence), matrix_of(batch, sentence)
        _run_forward(hidden, matrix, jumps, trellis)
        _run_backward(hidden, matrix, jumps, trellis, counts)
