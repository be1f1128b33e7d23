"""Word translation probabilities, trained so that both directions agree (Liang et al. 2006).

A link's expected count is the product of its posteriors in the two directions, so one table of
counts gives both p(target | source) and p(source | target).
"""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, offsets_of
from s2st_models.kernels import kernel, view
from s2st_models.vocabulary import Sentences

LONGEST_SENTENCE = 250  # tokens
ONE = 1 << 24  # counts are fixed-point, so their sum does not depend on the order of threads
_LAST_RANK = 65535  # a word's rarest partners beyond this many share one parameter
_NEGLIGIBLE = 1e-6  # smaller expected counts are not worth a cache miss
_FLOOR = 1e-9
_UNSEEN = 0.01  # added to each word's total, lest a rare word explain its whole sentence


class Pairs(NamedTuple):
    """The pairs of words that meet in some sentence, grouped by source word."""

    first: IntArray  # (source words + 1,)
    target: IntArray  # (pairs,)
    rank: IntArray  # (cells,) uint16 each cell's pair, counted from its source word's first
    first_cell: IntArray  # (sentences + 1,) a sentence has source by target cells


class Parameters(NamedTuple):
    """Probabilities as float32, or their expected counts as int64."""

    pair: np.ndarray  # (pairs, 2) forward and backward; (pairs, 1) for counts
    null_target: np.ndarray  # (target words,) given the empty word
    null_source: np.ndarray  # (source words,)


class Batch(NamedTuple):
    """A few sentences in one direction: each observed word comes from a hidden word or none."""

    hidden: Sentences
    observed: Sentences
    cells: FloatArray  # one (observed, hidden + 1) matrix a sentence; the empty word is last
    first_cell: IntArray  # (sentences + 1,)


@view
def words_of(text: Sentences, sentence: int) -> IntArray:
    return text.words[text.starts[sentence] : text.starts[sentence + 1]]


@view
def matrix_of(batch: Batch, sentence: int) -> FloatArray:
    cells = batch.cells[batch.first_cell[sentence] : batch.first_cell[sentence + 1]]
    rows = len(words_of(batch.observed, sentence))
    return cells.reshape(rows, len(words_of(batch.hidden, sentence)) + 1)


def new_batch(hidden: Sentences, observed: Sentences, low: int, high: int) -> Batch:
    hidden = Sentences(hidden.words, hidden.starts[low : high + 1])
    observed = Sentences(observed.words, observed.starts[low : high + 1])
    first_cell = offsets_of(np.diff(observed.starts) * (np.diff(hidden.starts) + 1))
    return Batch(hidden, observed, np.empty(first_cell[-1], np.float32), first_cell)


def find_pairs(source: Sentences, target: Sentences, words: tuple[int, int]) -> Pairs:
    lengths = np.diff(source.starts)
    first_cell = offsets_of(lengths * np.diff(target.starts))
    pairs = Pairs(
        np.zeros(words[0] + 1, np.int64),
        np.empty(first_cell[-1], np.int32),  # only the pages that get used cost memory
        np.empty(first_cell[-1], np.uint16),
        first_cell,
    )
    sentence_at = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    by_word = np.sort(source.words.astype(np.int64) << 32 | np.arange(len(source.words)))
    _number_pairs(source, target, by_word, sentence_at, np.full(words[1], -1), pairs)
    np.maximum.accumulate(pairs.first, out=pairs.first)
    return pairs._replace(target=pairs.target[: pairs.first[-1]])


@kernel
def _number_pairs(
    source: Sentences,
    target: Sentences,
    by_word: IntArray,
    sentence_at: IntArray,
    latest_pair: IntArray,
    pairs: Pairs,
) -> None:
    """Visit each source word's occurrences together, so that no hash table is needed."""
    count, word, first = 0, -1, 0
    for key in by_word:
        position = key & 0xFFFFFFFF
        if key >> 32 != word:
            word, first = key >> 32, count
        sentence = sentence_at[position]
        partners = words_of(target, sentence)
        row = pairs.first_cell[sentence] + (position - source.starts[sentence]) * len(partners)
        for j, partner in enumerate(partners):
            if latest_pair[partner] < first and count - first <= _LAST_RANK:
                latest_pair[partner], pairs.target[count] = count, partner
                count += 1
            known = latest_pair[partner] >= first
            pairs.rank[row + j] = latest_pair[partner] - first if known else _LAST_RANK
        pairs.first[word + 1] = count


@kernel
def look_up(pairs: Pairs, model: Parameters, low: int, forward: Batch, backward: Batch) -> None:
    """Fill both batches, which start at sentence `low`, with translation probabilities."""
    for sentence in range(len(forward.first_cell) - 1):
        source, target = words_of(forward.hidden, sentence), words_of(forward.observed, sentence)
        to_target, to_source = matrix_of(forward, sentence), matrix_of(backward, sentence)
        rank = pairs.rank[pairs.first_cell[low + sentence] :]
        for i, word in enumerate(source):
            row, ranks = model.pair[pairs.first[word] :], rank[i * len(target) :]
            for j in range(len(target)):
                to_target[j, i], to_source[i, j] = row[ranks[j], 0], row[ranks[j], 1]
            to_source[i, len(target)] = model.null_source[word]
        for j, word in enumerate(target):
            to_target[j, len(source)] = model.null_target[word]


@kernel
def add_counts(pairs: Pairs, counts: Parameters, low: int, forward: Batch, backward: Batch) -> None:
    """Count each link by the product of the posteriors that the batches now hold."""
    for sentence in range(len(forward.first_cell) - 1):
        source, target = words_of(forward.hidden, sentence), words_of(forward.observed, sentence)
        to_target, to_source = matrix_of(forward, sentence), matrix_of(backward, sentence)
        rank = pairs.rank[pairs.first_cell[low + sentence] :]
        for i, word in enumerate(source):
            row, ranks = counts.pair[pairs.first[word] :], rank[i * len(target) :]
            for j in range(len(target)):
                agreed = to_target[j, i] * to_source[i, j]
                if agreed > _NEGLIGIBLE:
                    row[ranks[j], 0] += int(agreed * ONE)
            counts.null_source[word] += int(to_source[i, len(target)] * ONE)
        for j, word in enumerate(target):
            counts.null_target[word] += int(to_target[j, len(source)] * ONE)


def filled(pairs: Pairs, words: tuple[int, int], value: np.generic, columns: int) -> Parameters:
    shapes = (len(pairs.target), columns), words[1], words[0]
    return Parameters(*(np.full(shape, value) for shape in shapes))


def maximize(pairs: Pairs, counts: Parameters, twin: IntArray, model: Parameters) -> None:
    """Re-estimate the model in place. `twin` is each source word's look-alike target, or -1."""
    _normalize_pairs(pairs, counts.pair, twin, np.zeros(len(model.null_target)), model.pair)
    for probability, count in zip(model[1:], counts[1:], strict=True):
        probability[:] = count / max(count.sum(), 1) + _FLOOR


@kernel
def _normalize_pairs(
    pairs: Pairs, counts: IntArray, twin: IntArray, target_total: FloatArray, model: FloatArray
) -> None:
    for word in range(len(twin)):
        total = _UNSEEN * ONE
        for pair in range(pairs.first[word], pairs.first[word + 1]):
            if pairs.target[pair] == twin[word]:  # names, numbers and cognates
                counts[pair, 0] += ONE
            if counts[pair, 0]:
                total += counts[pair, 0]
                target_total[pairs.target[pair]] += counts[pair, 0]
        for pair in range(pairs.first[word], pairs.first[word + 1]):
            model[pair, 0] = counts[pair, 0] / total + _FLOOR
    for pair in range(len(pairs.target)):
        total = target_total[pairs.target[pair]] + _UNSEEN * ONE
        model[pair, 1] = counts[pair, 0] / total + _FLOOR
