"""Language-model look-ahead: the best n-gram score among the words that a path may still become.

It uses the whole history, and is sparse (Nolden, Ney and Schlüter 2011): each state of the
automaton lists only the words seen after it, in the lexicon's order, and backs off for the rest.
"""

from typing import NamedTuple

import numpy as np

from s2st_asr.search.lexicon import Lexicon
from s2st_models.arrays import (
    FloatArray,
    IntArray,
    Records,
    float32,
    int32,
    moderate,
    offsets_of,
    read_only,
    within,
)
from s2st_models.bundles import require
from s2st_models.kernels import inline, step
from s2st_models.ngram.automaton import FREE, ROOT, Automaton, advance
from s2st_models.vocabulary import UNKNOWN

_MEMO = np.dtype([("history", "<i4"), ("range", "<i4"), ("score", "<f4")], align=True)
_MEMO_BITS = 15  # small enough to stay in the processor's cache


_TYPES = ["int32", "float32", "int64", "int32", "float32"]


class LookAhead(NamedTuple):
    ranges: IntArray  # (ranges, 2) int32 first and stop entry of the lexicon
    unigram: FloatArray  # (ranges,) float32 best score in each without a history
    first: IntArray  # (histories + 1,) int64 where each history's successors start
    entry: IntArray  # (successors,) int32 entries of the lexicon, rising within a history
    score: FloatArray  # (successors,) float32

    def check(self, model: Automaton) -> None:
        require(
            [array.dtype.name for array in self] == _TYPES
            and [array.ndim for array in self] == [2, 1, 1, 1, 1]
            and moderate(self.unigram)
            and moderate(self.score)
            and self.ranges.shape == (len(self.unigram), 2)
            and len(self.first) == len(model.states)
            and len(self.entry) == len(self.score)
            and within(self.first, 0, len(self.entry) + 1),
            "its look-ahead does not fit its language model",
        )


def build_lookahead(model: Automaton, lexicon: Lexicon) -> LookAhead:
    entries_by_word = np.argsort(lexicon.words).astype(np.int32)
    variants = np.bincount(lexicon.words, minlength=lexicon.vocabulary_size).astype(np.int32)
    first_variant = offsets_of(variants).astype(np.int32)

    word = model.slots["word"]
    copies = np.where(word == FREE, 0, variants[word])  # a slot counts once for each pronunciation
    first_copy = offsets_of(copies)
    first = first_copy[model.states["first"]]
    shift = np.repeat((first_variant[word] - first_copy[:-1]).astype(np.int32), copies)
    entry = entries_by_word[np.arange(len(shift), dtype=np.int32) + shift]
    order = np.argsort(np.repeat(np.arange(len(first) - 1) << 32, np.diff(first)) | entry)
    score = np.repeat(model.slots["score"], copies)[order]

    unigram = np.array([score[low:high].max() for low, high in lexicon.ranges], np.float32)
    return LookAhead(*map(read_only, (lexicon.ranges, unigram, first, entry[order], score)))


def new_memo() -> Records:
    """Room for one search to remember its recent questions. None is ever asked of ROOT, state 0."""
    return np.zeros(1 << _MEMO_BITS, _MEMO)


@step
def _best_successor(table: LookAhead, history: int, words: int) -> float:
    """The best score in a range of words among those seen after this very history."""
    low, high, stop = table.first[history], table.first[history + 1], table.first[history + 1]
    while low < high:
        middle = (low + high) >> 1
        if table.entry[middle] < table.ranges[words, 0]:
            low = middle + 1
        else:
            high = middle
    best = float32(-np.inf)
    while low < stop and table.entry[low] < table.ranges[words, 1]:
        best = max(best, table.score[low])
        low += 1
    return best


@inline
def word_of(model: Automaton, span: int) -> int:
    """What the language model sees of a single word: a user's term is its unknown word."""
    return span if span < model.states[ROOT + 1].first else int32(UNKNOWN)


@inline
def anticipate(model: Automaton, table: LookAhead, memo: Records, history: int, span: int) -> float:
    """No word of the span scores higher than this; for a single word it is exact."""
    words = span - model.states[ROOT + 1].first
    if words < 0 or words >= len(table.ranges):
        return advance(model, history, word_of(model, span))[0]
    best, penalty = float32(-np.inf), float32(0.0)
    while history != ROOT:
        known = memo[(history * 0x9E3779B1 >> 12) + words & (1 << _MEMO_BITS) - 1]
        if known.history != history or known.range != words:
            known.history, known.range = history, words
            known.score = _best_successor(table, history, words)
        best = max(best, penalty + known.score)
        penalty += model.states[history].backoff
        history = model.states[history].shorter
    return max(best, penalty + table.unigram[words])
