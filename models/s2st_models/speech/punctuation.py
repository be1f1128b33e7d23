"""The odds of the commas, full stops and question marks that speech does not have.

Two log-linear classifiers over hashed patterns of words, endings and word classes share one table.
One labels each gap between words; the other tells questions from statements.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, read_only
from s2st_models.bundles import Arrays, require
from s2st_models.kernels import inline, kernel

NOTHING, COMMA, STOP = range(3)
ROWS = 1 << 20
STEP = 1 / 16  # of a stored weight
CLASS_SLOTS = 1 << 19
MARGIN = 5  # blank words that must lie around a text, so that every pattern fits
_VIEWS = "wec"  # the word, its ending, its class


def _patterns(first_salt: int, text: str) -> IntArray:
    """(patterns, 1 + 3 * 3) a salt, then the view, anchor and offset of each part.

    `w-1c0` is the word before an anchor with the class of the word at it. `$` is the second anchor.
    """
    table = np.full((len(text.split()), 10), -1, np.int64)
    for row, pattern in zip(table, text.split(), strict=True):
        parts = re.findall(r"([wec])(\$?)(-?\d)", pattern)
        flat = [
            n for view, end, offset in parts for n in (_VIEWS.index(view), len(end), int(offset))
        ]
        row[1 : 1 + len(flat)] = flat
    table[:, 0] = first_salt + np.arange(len(table))
    return table


GAP = _patterns(
    1,
    "always w-2 w-1 w0 w1 w-2w-1 w-1w0 w0w1 w-1w0w1 w-2w-1w0 e-1 e0 e1 e-1e0 e-2 "
    "c-5 c-4 c-3 c-2 c-1 c0 c1 c2 c3 c-3c-2 c-2c-1 c-1c0 c0c1 c1c2 c-2c0 c-1c1 c-3c0 c0c2 c-4c-3 "
    "c-3c-2c-1 c-2c-1c0 c-1c0c1 c0c1c2 w-1c0 c-1w0 w0c1 c-2w-1",
)
SENTENCE = _patterns(  # anchored at its first word and at its end
    100,
    "always w0 w1 w2 w3 w4 w0w1 w1w2 w0w1w2 e0 e1 e2 w0e1 c0 c1 c2 c3 c4 c0c1 c1c2 c2c3 c0c1c2 "
    "w0c1 c0w1 w$-1 w$-2 w$-3 w$-2w$-1 c$-1 c$-2 c$-2c$-1 c0c$-1",
)


class Gaps(NamedTuple):
    """Log odds for the gap before each word."""

    stop: FloatArray  # against no stop
    comma: FloatArray  # of any mark, against none


class Punctuator(NamedTuple):
    weights: IntArray  # (ROWS, 2) int8 log odds of labels 1 and 2 against label 0
    classes: IntArray  # (CLASS_SLOTS,) uint8 by a word's hash

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Punctuator":
        model = cls(arrays["weights"], arrays["classes"])
        layout = [(array.shape, array.dtype) for array in model]
        expected = [((ROWS, 2), np.int8), ((CLASS_SLOTS,), np.uint8)]
        require(layout == expected, "its punctuator has a foreign layout")
        return model

    def gaps(self, words: Sequence[str]) -> Gaps:
        at = MARGIN + np.arange(len(words))
        comma, stop = self._log_odds(words, GAP, np.column_stack([at, at])).T
        return Gaps(stop - np.logaddexp(0, comma), np.logaddexp(comma, stop))

    def asks(self, words: Sequence[str]) -> bool:
        ends = np.array([[MARGIN, MARGIN + len(words)]])
        return bool(self._log_odds(words, SENTENCE, ends)[0, 0] > 0)

    def _log_odds(self, words: Sequence[str], patterns: IntArray, anchors: IntArray) -> FloatArray:
        views = np.zeros((len(words) + 2 * MARGIN, len(_VIEWS)), np.int64)
        views[MARGIN:-MARGIN] = word_views(words, self.classes)
        totals = np.zeros((len(anchors), 2))
        _vote(read_only(self.weights), views, patterns, anchors, totals)
        return totals * STEP


def word_hashes(words: Sequence[str]) -> IntArray:
    return np.array([crc32(word.lower().encode()) for word in words], np.int64)


def word_views(words: Sequence[str], classes: IntArray) -> IntArray:
    """(words, views) never zero, which is the margin."""
    hashes = word_hashes(words)
    endings = word_hashes([word[-3:] for word in words])
    return 1 + np.column_stack([hashes, endings, classes[hashes % CLASS_SLOTS]])


@inline
def row_of(views: IntArray, pattern: IntArray, anchors: IntArray) -> int:
    mixed = pattern[0] * 0x1E3779B97F4A7C15
    for part in range(1, len(pattern), 3):
        if pattern[part] < 0:
            break
        word = anchors[pattern[part + 1]] + pattern[part + 2]
        mixed = (mixed + views[word, pattern[part]]) * 0x2545F4914F6CDD1D
    return mixed >> 40 & ROWS - 1


@kernel
def _vote(
    weights: IntArray, views: IntArray, patterns: IntArray, anchors: IntArray, totals: FloatArray
) -> None:
    for example in range(len(anchors)):
        for pattern in patterns:
            row = row_of(views, pattern, anchors[example])
            totals[example, 0] += weights[row, 0]
            totals[example, 1] += weights[row, 1]
