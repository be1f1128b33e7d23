"""64-bit hashes of phrases, which are trusted not to collide."""

import numpy as np

from s2st_models.arrays import IntArray
from s2st_models.vocabulary import Sentences


def fingerprints(phrases: Sentences) -> IntArray:
    positions = np.arange(len(phrases.words)) - np.repeat(
        phrases.starts[:-1], np.diff(phrases.starts)
    )
    sums = np.cumsum(scrambled(positions << 32 | phrases.words))
    return np.diff(np.append(0, sums)[phrases.starts])


def pair_fingerprints(source: Sentences, target: Sentences) -> IntArray:
    return scrambled(fingerprints(source)) + fingerprints(target)


def scrambled(values: IntArray) -> IntArray:
    for _ in range(3):
        values = (values + 1) * 0x2545F4914F6CDD1D
        values ^= values >> 29 & (2**35 - 1)
    return values


class Keys:
    def __init__(self, keys: IntArray) -> None:
        self._order = np.argsort(keys, kind="stable")
        self._sorted = keys[self._order]

    def find(self, wanted: IntArray) -> IntArray:
        """Where each first is among the keys, or -1."""
        found, asking = np.full(len(wanted), -1), np.argsort(wanted)  # kinder to the cache
        if len(self._order):
            place = np.minimum(np.searchsorted(self._sorted, wanted[asking]), len(self._order) - 1)
            found[asking] = np.where(self._sorted[place] == wanted[asking], self._order[place], -1)
        return found
