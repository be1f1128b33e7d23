"""Finding rules: phrase pairs from which one or two smaller pairs have been cut out."""

import numpy as np

from s2st_models.arrays import IntArray, Record, Records, int64
from s2st_models.kernels import inline, kernel, step
from s2st_mt.phrases.bitext import UNLINKED, Bitext, Side
from s2st_mt.phrases.extraction import reach, stays_within
from s2st_mt.search.coverage import mix

LONGEST_SPAN = 12  # words of the pair that a rule is made from, on either side
MOST_SOURCE_SYMBOLS, MOST_TARGET_SYMBOLS = 5, 8  # words and gaps

RULE = np.dtype(
    [
        ("source_key", "i8"),  # hashes of its two sides
        ("target_key", "i8"),
        ("source", "i4"),  # where the whole pair starts
        ("target", "i4"),
        ("lengths", "i1", 2),  # of its source and target
        ("gaps", "i1", (2, 2, 2)),  # by side, then in the source's order: offset and length
        ("rivals", "i2"),  # rules from the same pair, which share its sighting
    ]
)


def extract_rules(bitext: Bitext, symbols: int) -> Records:
    """The occurrences of those with so many source symbols."""
    found = np.empty(4 * len(bitext.source.words), RULE)
    while (count := _extract(bitext, symbols, found)) > len(found):
        found = np.empty(count, RULE)
    return found[:count]


@kernel
def _extract(bitext: Bitext, symbols: int, found: Records) -> int:
    """Return how many there are, even if they do not fit."""
    starts, count = bitext.source.starts, int64(0)
    spans = np.empty((np.diff(starts).max() + 1, LONGEST_SPAN + 1, 3), np.int64)
    gaps = np.zeros((2, 2, 2), np.int64)
    for sentence in range(len(starts) - 1):
        first, words = starts[sentence], starts[sentence + 1] - starts[sentence]
        _find_pairs(bitext, first, words, spans)
        for start in range(words):
            for length in range(symbols, min(LONGEST_SPAN, words - start) + 1):
                if spans[start, length, 1]:
                    count = _cut(
                        bitext, spans[start:], first + start, length, symbols, gaps, found, count
                    )
    return count


@step
def _find_pairs(bitext: Bitext, first: int, words: int, spans: IntArray) -> None:
    """By start and length: where it starts in the target, its length there, and that as a gap.

    A length is 0 if there is no such pair. Only a gap must have both its ends linked: "turn X off"
    often has a link from one of its two words alone.
    """
    source, target = bitext
    for start in range(first, first + words):
        for length in range(1, min(LONGEST_SPAN, first + words - start) + 1):
            end, span = start + length, spans[start - first, length]
            low, high = reach(source, start, end)
            is_pair = reach(source, start, min(start + 2, end))[0] != UNLINKED
            is_pair &= reach(source, max(end - 2, start), end)[0] != UNLINKED
            is_pair = (
                is_pair
                and high - low < LONGEST_SPAN
                and stays_within(target, low, high + 1, start, end)
            )
            span[0], span[1] = low, (high + 1 - low) * is_pair
            span[2] = span[1] * (source.low[start] != UNLINKED and source.low[end - 1] != UNLINKED)


@step
def _cut(
    bitext: Bitext,
    spans: IntArray,
    source: int,
    length: int,
    symbols: int,
    gaps: IntArray,
    found: Records,
    count: int,
) -> int:
    """Add the rules of the pair at the start of `spans`. Gaps never touch in the source."""
    (target, target_length, _), before, rivals = spans[0, length], count, 1
    for one in range(length):
        for size in range(1, min(length - one, length - 1) + 1):
            if not spans[one, size, 2]:
                continue
            _set_gap(gaps, int64(0), one, size, spans[one, size, 0] - target, spans[one, size, 1])
            for other in range(one + size + 1, length + 2):  # the last of these is no gap
                for more in range(other <= length, max(length - other, 0) + 1):
                    own = length - size - more + 1 + (more > 0)
                    if own > MOST_SOURCE_SYMBOLS or (more and not spans[other, more, 2]):
                        continue
                    shift, width = (
                        (spans[other, more, 0], spans[other, more, 1]) if more else (target, 0)
                    )
                    _set_gap(gaps, int64(1), other, more, shift - target, width)
                    if _is_anchored(bitext.source, source, length, gaps) and (
                        target_length - gaps[1, 0, 1] - width + 1 + (more > 0)
                        <= MOST_TARGET_SYMBOLS
                    ):
                        rivals += 1
                        if own == symbols and count < len(found):
                            _record(
                                bitext, found[count], source, target, length, target_length, gaps
                            )
                        count += own == symbols
    for rule in found[before:count]:
        rule.rivals = rivals
    return count


@inline
def _set_gap(gaps: IntArray, gap: int, offset: int, length: int, shift: int, width: int) -> None:
    gaps[0, gap, 0], gaps[0, gap, 1] = offset, length
    gaps[1, gap, 0], gaps[1, gap, 1] = shift, width


@inline
def gap_at(gaps: IntArray, offset: int) -> int:
    """Which of one side's gaps a word lies in, from 1, or 0."""
    for gap in range(2):
        if gaps[gap, 0] <= offset < gaps[gap, 0] + gaps[gap, 1]:
            return gap + 1
    return 0


@inline
def _is_anchored(source: Side, first: int, length: int, gaps: IntArray) -> bool:
    """Whether a linked word is left."""
    for offset in range(length):
        if source.low[first + offset] != UNLINKED and not gap_at(gaps[0], offset):
            return True
    return False


@inline
def _record(
    bitext: Bitext, rule: Record, source: int, target: int, length: int, width: int, gaps: IntArray
) -> None:
    rule.source, rule.target, rule.lengths[0], rule.lengths[1] = source, target, length, width
    for side in range(2):
        for gap in range(2):
            for end in range(2):
                rule.gaps[side, gap, end] = gaps[side, gap, end]
    rule.source_key = _key(bitext.source.words[source : source + length], gaps[0])
    rule.target_key = _key(bitext.target.words[target : target + width], gaps[1])


@inline
def _key(words: IntArray, gaps: IntArray) -> int:
    key = 0
    for offset, word in enumerate(words):
        gap = gap_at(gaps, offset)
        if not gap or offset == gaps[gap - 1, 0]:
            key = mix(key, -1 - gap if gap else word)
    return key
