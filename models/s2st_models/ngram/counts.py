"""Counting n-grams by sorting integer keys, one order at a time."""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import BoolArray, IntArray
from s2st_models.vocabulary import BEGIN, END, Sentences


class Counts(NamedTuple):
    """The n-grams of one order, sorted by history and then word. Unigram i is word i."""

    history: IntArray  # (ngrams,) row, in the order below, of all words but the last
    suffix: IntArray  # (ngrams,) row, in the order below, of all words but the first
    word: IntArray  # (ngrams,)
    count: IntArray  # type: ignore[assignment]  # (ngrams,)
    opens: BoolArray  # (ngrams,) whether it starts with the sentence's beginning


def with_markers(text: Sentences) -> IntArray:
    sentences = len(text.starts) - 1
    marked = np.full(len(text.words) + 2 * sentences, END, np.int32)
    marked[text.starts[:-1] + 2 * np.arange(sentences)] = BEGIN
    shift = np.repeat(2 * np.arange(sentences) + 1, np.diff(text.starts))
    marked[np.arange(len(text.words)) + shift] = text.words
    return marked


def count_ngrams(text: Sentences, vocabulary_size: int, order: int) -> list[Counts]:
    tokens = with_markers(text)
    words, nothing = np.arange(vocabulary_size, dtype=np.int32), np.zeros(vocabulary_size, np.int32)
    count = np.bincount(tokens, minlength=vocabulary_size)
    count[BEGIN] = 0  # it is never predicted
    orders = [Counts(nothing, nothing, words, count, words == BEGIN)]
    starts, row_at = np.arange(len(tokens)), tokens.copy()
    for n in range(1, order):
        starts = starts[tokens[starts + n - 1] != END]
        keys = row_at[starts].astype(np.int64) * vocabulary_size + tokens[starts + n]
        ranking = np.argsort(keys)
        is_new = np.diff(keys[ranking], prepend=-1) != 0
        example = starts[ranking[is_new]]
        count = np.diff(np.flatnonzero(is_new), append=len(keys))
        history, suffix = row_at[example], row_at[example + 1]
        orders.append(Counts(history, suffix, tokens[example + n], count, tokens[example] == BEGIN))
        row_at[starts[ranking]] = np.cumsum(is_new) - 1
    return orders
