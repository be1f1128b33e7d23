"""Finding the phrase pairs that agree with the word links (Och, Tillmann and Ney 1999)."""

import numpy as np

from s2st_models.arrays import Records, int64
from s2st_models.kernels import inline, kernel, step
from s2st_mt.features import JUMP, MONOTONE, SWAP
from s2st_mt.phrases.bitext import UNLINKED, Bitext, Side

LOOSE_WORDS = 2  # unlinked words that a phrase may take in at either end
_NEIGHBOUR_WORDS = 7  # how far a neighbouring phrase is followed to find its orientation

OCCURRENCE = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("length", "i1"),  # of the target phrase
        ("turn", "i1"),
        ("next_turn", "i1"),
        ("consistent", "?"),
    ]
)


def extract(bitext: Bitext, length: int, longest: int) -> Records:
    """The occurrences of pairs with `length` source words.

    A word that is only ever part of a larger pair gets the first word it is linked to.
    """
    found = np.empty(2 * len(bitext.source.words), OCCURRENCE)
    while (count := _extract(bitext, length, longest, found)) > len(found):
        found = np.empty(count, OCCURRENCE)
    found = found[:count]
    if length > 1:
        return found
    words = bitext.source.words[found["source"]]
    return found[found["consistent"] | (np.bincount(words, found["consistent"])[words] == 0)]


@kernel
def _extract(bitext: Bitext, length: int, longest: int, found: Records) -> int:
    """Return how many there are, even if they do not fit."""
    source, target, count = bitext.source, bitext.target, 0
    for sentence in range(len(source.starts) - 1):
        for start in range(source.starts[sentence], source.starts[sentence + 1] - length + 1):
            end = start + length
            low, high = reach(source, start, end)
            if low == UNLINKED or _is_too_loose(source, start, end):
                continue
            consistent = high - low < longest and stays_within(target, low, high + 1, start, end)
            if not consistent and length > 1:
                continue
            high = high if consistent else low
            turn = _orientation(bitext, sentence, start, end, low, -1)
            next_turn = _orientation(bitext, sentence, start, end, high, 1)
            for first in range(low - _loose(target, sentence, low, -1) * consistent, low + 1):
                last = high + _loose(target, sentence, high, 1) * consistent
                for stop in range(high + 1, min(last + 1, first + longest) + 1):
                    if count < len(found):
                        new = found[count]
                        new.source, new.target, new.length = start, first, stop - first
                        new.turn, new.next_turn, new.consistent = turn, next_turn, consistent
                    count += 1
    return count


@inline
def reach(side: Side, start: int, end: int) -> tuple[int, int]:
    """The first and last tokens of the other side that these are linked to."""
    low, high = int64(UNLINKED), int64(UNLINKED)
    for token in range(start, end):
        if side.low[token] != UNLINKED:
            low = side.low[token] if low == UNLINKED else min(low, side.low[token])
            high = max(high, side.high[token])
    return low, high


@inline
def stays_within(side: Side, start: int, end: int, other_start: int, other_end: int) -> bool:
    low, high = reach(side, start, end)
    return other_start <= low and high < other_end


@inline
def _is_too_loose(side: Side, start: int, end: int) -> bool:
    edge = min(LOOSE_WORDS + 1, end - start)
    return UNLINKED in (reach(side, start, start + edge)[0], reach(side, end - edge, end)[0])


@inline
def _next_linked(side: Side, sentence: int, token: int, direction: int) -> int:
    """The nearest linked token beyond this one, or the first position outside the sentence."""
    token += direction
    while _is_inside(side, sentence, token) and side.low[token] == UNLINKED:
        token += direction
    return token


@inline
def _is_inside(side: Side, sentence: int, token: int) -> bool:
    return side.starts[sentence] <= token < side.starts[sentence + 1]


@inline
def _loose(side: Side, sentence: int, token: int, direction: int) -> int:
    return min(abs(_next_linked(side, sentence, token, direction) - token) - 1, LOOSE_WORDS)


@step
def _orientation(
    bitext: Bitext, sentence: int, start: int, end: int, edge: int, direction: int
) -> int:
    """Whether some target phrase next to `edge` comes from next to the source phrase, and where."""
    source, target = bitext.source, bitext.target
    before = _next_linked(source, sentence, start, -1)
    after = _next_linked(source, sentence, end - 1, 1)
    token = _next_linked(target, sentence, edge, direction)
    if not _is_inside(target, sentence, token):
        return (
            JUMP if _is_inside(source, sentence, after if direction > 0 else before) else MONOTONE
        )
    lies_after = target.low[token] >= end
    for _ in range(_NEIGHBOUR_WORDS):
        low, high = target.low[token], target.high[token]
        if (low < end) if lies_after else (high >= start):
            break
        if low == after or high == before:
            return MONOTONE if lies_after == (direction > 0) else SWAP
        token = _next_linked(target, sentence, token, direction)
        if not _is_inside(target, sentence, token):
            break
    return JUMP
