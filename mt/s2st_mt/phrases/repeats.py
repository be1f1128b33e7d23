"""Which phrases of a text are the same, and how often each occurs."""

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_mt.phrases.bitext import Side


class Repeats:
    """A phrase is named by the position of its first occurrence."""

    def __init__(self, text: Side, longest: int) -> None:
        # By length and position: the phrase's name or, at its first occurrence, minus its count.
        self._entries = np.full((longest, len(text.words)), -1, np.int32)
        positions = np.arange(len(text.words), dtype=np.int32)
        room = np.repeat(text.starts[1:].astype(np.int32), np.diff(text.starts)) - positions
        prefixes = np.zeros(len(positions), np.int32)
        for extra, entries in enumerate(self._entries):
            keys = prefixes.astype(np.int64) << 32 | text.words[positions + extra]
            order, starts = group(keys)
            positions, counts = positions[order], np.diff(starts)
            names = np.minimum.reduceat(positions, starts[:-1])
            entries[positions] = prefixes = np.repeat(names, counts)
            entries[names] = -counts
            may_repeat = np.repeat(counts > 1, counts) & (room[positions] > extra + 1)
            positions, prefixes = positions[may_repeat], prefixes[may_repeat]

    def name(self, position: IntArray, length: IntArray | int) -> IntArray:
        entries = self._entries[length - 1, position]
        return np.where(entries < 0, position, entries)

    def count(self, name: IntArray, length: IntArray | int) -> IntArray:
        return -self._entries[length - 1, name]

    def mean_weights(self, weights: FloatArray) -> FloatArray:
        """By length and name, from the weight of each token."""
        means, positions = np.ones(self._entries.shape, np.float32), np.arange(len(weights))
        for length, own in enumerate(means, 1):
            totals = np.bincount(self.name(positions, length), weights, len(weights))
            own[:] = totals / np.maximum(self.count(positions, length), 1)
        return means


def group(keys: IntArray) -> tuple[IntArray, IntArray]:
    """The order that sorts non-negative keys, and where each run of equal ones starts or ends."""
    order = np.argsort(keys)
    return order, np.flatnonzero(np.diff(keys[order], prepend=-1, append=-2))[: len(keys) + 1]
