"""Phrases as places in the corpus."""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import IntArray, offsets_of
from s2st_models.vocabulary import Sentences
from s2st_mt.phrases.bitext import Side


class Stretches(NamedTuple):
    """One side of some pairs."""

    first: IntArray
    length: IntArray | int
    gaps: IntArray | None = None  # (pairs, 2, 2) the offset and length of what is cut out

    def over(self, totals: np.ndarray) -> np.ndarray:
        """Each one's part of some running totals."""
        own = totals.take(self.first + self.length) - totals.take(self.first)
        for offset, length in () if self.gaps is None else self.gaps.transpose(1, 2, 0):
            own -= Stretches(self.first + offset * (length > 0), length).over(totals)
        return own

    def whole(self) -> Sentences:
        """The positions in each, gaps and all."""
        lengths = np.broadcast_to(self.length, len(self.first))
        starts = offsets_of(lengths)
        return Sentences(
            np.repeat(self.first - starts[:-1], lengths) + np.arange(starts[-1]), starts
        )

    def gap_numbers(self) -> IntArray:
        """For each of those positions, the gap that it lies in, from 1, or 0."""
        assert self.gaps is not None
        offsets = (self.whole().words - self.first.repeat(self.length)).astype(np.int8)
        start, length = self.gaps.repeat(self.length, axis=0).transpose(2, 1, 0)
        is_inside = (start <= offsets) & (offsets < start + length)
        return is_inside[0] + np.int8(2) * is_inside[1]

    def words(self, side: Side) -> Sentences:
        places, starts = self.whole()
        if self.gaps is not None:
            is_word = self.gap_numbers() == 0
            places, starts = places[is_word], offsets_of(is_word.astype(np.int8))[starts]
        return Sentences(side.words[places], starts)
