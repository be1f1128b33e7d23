"""Cutting a text into its references' segments with the fewest edits (Matusov et al. 2005)."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein

from s2st.metrics.scripts import join_tokens, split_tokens
from s2st.metrics.words import spoken_words

_STOP = "."  # counts as a word, so that a cut prefers the end of a sentence


def realigned(text: str, references: Sequence[str]) -> list[str]:
    words = split_tokens(text)
    return [join_tokens(words[start:stop]) for start, stop in pairwise(cuts(words, references))]


def cuts(words: Sequence[str], references: Sequence[str]) -> list[int]:
    """The word at which each reference begins, and then the number of words."""
    own = list(map(_keys, words))
    wanted = [[key for word in split_tokens(line) for key in _keys(word)] for line in references]
    numbers: dict[str, int] = {}
    source, target = (
        [numbers.setdefault(key, len(numbers)) for keys in side for key in keys]
        for side in (wanted, own)
    )
    reached = [0] * (len(source) + 1)  # our keys that are used up with so many of theirs
    for tag, start, stop, first, _ in Levenshtein.opcodes(source, target).as_list():
        for n in range(1, stop - start + 1):
            reached[start + n] = first + n * (tag != "delete")
    starts = list(accumulate(map(len, own), initial=0))
    ends = list(accumulate(map(len, wanted)))[:-1]
    return [0, *(bisect_left(starts, reached[end]) for end in ends), len(words)]


def _keys(word: str) -> list[str]:
    return spoken_words(word) + [_STOP] * word.rstrip("\"')”» ").endswith(tuple(".?!。？！"))
