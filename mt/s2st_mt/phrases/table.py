"""The phrase table: a trie of source phrases, each with its rows of translations."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from s2st_models.arrays import IntArray, float32, int32, int64, offsets_of, read_only, within
from s2st_models.bundles import Arrays, require
from s2st_models.kernels import inline, kernel
from s2st_models.ngram.automaton import ROOT, Automaton, advance
from s2st_models.threads import in_parallel
from s2st_models.vocabulary import (
    BEGIN,
    END,
    UNKNOWN,
    Sentences,
    join_sentences,
    run_positions,
    select_sentences,
)
from s2st_mt.features import DISTANCE, FEATURES, FIRST_NGRAM, FIRST_ORIENTATION, STREAMS

ONE = 128  # values are fixed-point
ABSENT = -1
# No source text has the markers' ids, so they stand for the kinds of word that are copied.
COPIED_WORD, COPIED_NAME, COPIED_NUMBER = COPIED = range(3)
GAP = "[ ]"  # the source word that stands for a rule's gap; no token has a space
_ROWS_AT_A_TIME = 100_000
_COPIED_ORIENTATION = np.log([0.7, 0.1, 0.2] * 2)

Streams: TypeAlias = tuple[Automaton, ...]  # the n-gram models, in the order of their features


class Phrases(NamedTuple):
    """Phrase pairs in any order."""

    source: Sentences
    target: Sentences  # its words are (tokens, STREAMS): each word as each n-gram model sees it
    links: IntArray  # (tokens,) uint16; bit i is set if the word is linked to source word i
    values: IntArray  # (pairs, FIRST_NGRAM + any of the model's own) int16 features, times ONE

    @property
    def target_words(self) -> Sentences:
        return Sentences(self.target.words[:, 0], self.target.starts)

    def only(self, rows: IntArray) -> "Phrases":
        positions, starts = run_positions(self.target.starts, rows)
        target = Sentences(self.target.words.take(positions, axis=0), starts)
        source, values = select_sentences(self.source, rows), self.values.take(rows, axis=0)
        return Phrases(source, target, self.links[positions], values)


class PhraseTable(NamedTuple):
    """Node i is source word i; longer phrases follow, sorted by parent and word."""

    first_child: IntArray  # (nodes + 1,) int32
    word: IntArray  # (nodes,) int32
    first_row: IntArray  # (nodes + 1,) int32
    first_token: IntArray  # (rows + 1,) int32
    tokens: IntArray  # (tokens, STREAMS) int32; the word UNKNOWN copies the source word
    links: IntArray  # (tokens,) uint16
    values: IntArray  # (rows, DISTANCE + its own) int16; the n-gram columns are estimates


def fixed_point(values: np.ndarray) -> IntArray:
    return np.rint(np.clip(values * ONE, -32767, 32767)).astype(np.int16)


@inline
def is_gap(word: int) -> bool:
    """In a rule's target, 1 and 2 stand for its source's gaps: no text has those markers."""
    return word in (BEGIN, END)


@inline
def find_in_run(first: IntArray, values: IntArray, run: int, value: int) -> int:
    """Where a value is in one of the sorted runs that `first` marks out, or ABSENT."""
    low, high = int64(first[run]), int64(first[run + 1])
    while low < high:
        middle = (low + high) >> 1
        if values[middle] == value:
            return middle
        low, high = (middle + 1, high) if values[middle] < value else (low, middle)
    return ABSENT


def join_phrases(parts: Sequence[Phrases]) -> Phrases:
    source, target, links, values = map(list, zip(*parts, strict=True))
    width = max(own.shape[1] for own in values)  # a part that lacks a feature has zeros for it
    values = [
        v if v.shape[1] == width else np.pad(v, [(0, 0), (0, width - v.shape[1])]) for v in values
    ]
    return Phrases(
        join_sentences(source),
        join_sentences(target),
        np.concatenate(links),
        np.concatenate(values),
    )


def copying_phrases(classes: Sequence[int] = (UNKNOWN,) * 3, has_gaps: bool = False) -> Phrases:
    """The rows that every table needs: they copy a word, a name and a number of these classes."""
    values = np.zeros((len(COPIED), FIRST_NGRAM))
    values[:, [FEATURES.index("words"), FEATURES.index("phrases")]] = 1
    values[COPIED, [FEATURES.index(name) for name in ("unknown", "names", "names")]] = 1
    values[:, FIRST_ORIENTATION:] = 0 if has_gaps else _COPIED_ORIENTATION
    tokens = np.array([[UNKNOWN, kind, UNKNOWN] for kind in classes], np.int32)
    starts = np.arange(len(COPIED) + 1)
    source = Sentences(np.array(COPIED, np.int32), starts)
    return Phrases(source, Sentences(tokens, starts), np.ones(3, np.uint16), fixed_point(values))


def index_phrases(parts: list[Phrases], source_words: int) -> PhraseTable:
    """A table that still needs `with_estimates`, of pairs that include the `copying_phrases`.

    The list is emptied, to free its memory early.
    """
    phrases = join_phrases(parts)
    parts.clear()
    first_child, word, node = _build_trie(phrases.source, source_words)
    order = np.argsort(node, kind="stable")
    token, first_token = run_positions(phrases.target.starts, order)
    values = np.zeros((len(order), phrases.values.shape[1] + STREAMS), np.int16)
    values[:, :FIRST_NGRAM] = phrases.values[order, :FIRST_NGRAM]
    values[:, DISTANCE:] = phrases.values[order, FIRST_NGRAM:]
    first_row = offsets_of(np.bincount(node, minlength=len(word)))
    indices = (array.astype(np.int32) for array in (first_child, word, first_row, first_token))
    tokens = phrases.target.words.take(token, axis=0)
    return PhraseTable._make([*indices, tokens, phrases.links[token], values])


def list_phrases(table: PhraseTable) -> Phrases:
    """Undo `index_phrases`, leaving out the copying rows and the model's own features."""
    nodes, first = np.arange(len(table.word), dtype=np.int32), len(COPIED)
    parent = np.append(nodes[: table.first_child[0]], np.repeat(nodes, np.diff(table.first_child)))
    trail = [np.repeat(nodes, np.diff(table.first_row))[first:]]  # from each phrase's end back
    lengths = np.ones(len(trail[0]), np.int64)
    while (is_longer := parent[trail[-1]] != trail[-1]).any():
        lengths += is_longer
        trail.append(parent[trail[-1]])
    words = table.word[np.column_stack(trail[::-1])]
    source = Sentences(words[np.arange(len(trail), 0, -1) <= lengths[:, None]], offsets_of(lengths))
    start = table.first_token[first]
    target = Sentences(table.tokens[start:], table.first_token[first:].astype(np.int64) - start)
    return Phrases(source, target, table.links[start:], table.values[first:, :FIRST_NGRAM])


def _build_trie(source: Sentences, words: int) -> tuple[IntArray, IntArray, IntArray]:
    """The trie's `first_child` and `word`, and the node of each phrase."""
    lengths, node = np.diff(source.starts), source.words[source.starts[:-1]].astype(np.int64)
    levels, nodes, longer = [np.zeros(0, np.int64)], words, np.arange(len(lengths))
    for depth in range(1, lengths.max()):
        longer = longer[lengths[longer] > depth]
        keys = node[longer] << 32 | source.words[source.starts[longer] + depth]
        level, rank = np.unique(keys, return_inverse=True)
        node[longer] = nodes + rank
        nodes += len(level)
        levels.append(level)
    keys = np.concatenate(levels)
    first_child = words + offsets_of(np.bincount(keys >> 32, minlength=nodes))
    return first_child, np.concatenate([np.arange(words), keys & 0xFFFFFFFF]), node


def with_estimates(table: PhraseTable, streams: Streams, jobs: int = 1) -> PhraseTable:
    """Fill the n-gram columns of a table that is still writable, and seal it."""
    sealed = PhraseTable(*map(read_only, table))

    def estimate(first: int) -> None:
        values = table.values[first : first + _ROWS_AT_A_TIME]
        for stream, model in enumerate(streams):
            _estimate(sealed.first_token[first:], sealed.tokens, model, stream, values)

    list(in_parallel(estimate, range(0, len(table.values), _ROWS_AT_A_TIME), jobs))
    return sealed


@kernel
def _estimate(
    first_token: IntArray, tokens: IntArray, model: Automaton, stream: int, values: IntArray
) -> None:
    for row in range(len(values)):
        total, state = float32(0.0), int32(ROOT)
        for token in range(first_token[row], first_token[row + 1]):
            score, state = advance(model, state, tokens[token, stream])
            total, state = (
                (total, int32(ROOT)) if is_gap(tokens[token, 0]) else (total + score, state)
            )
        values[row, FIRST_NGRAM + stream] = max(total * ONE, -32767.0)


@inline
def score_tokens(model: Automaton, state: int, tokens: IntArray, stream: int) -> tuple[float, int]:
    """What one n-gram model makes of some target tokens, and its state after them."""
    total = float32(0.0)
    for token in range(len(tokens)):
        score, state = advance(model, state, tokens[token, stream])
        total += score
    return total, state


def table_from_arrays(
    arrays: Arrays, source_words: int, streams: Streams, own: int = 0
) -> PhraseTable:
    """The stored table, after checking all that the kernels take on trust."""
    table = PhraseTable(*(arrays[name] for name in PhraseTable._fields))
    nodes, rows, tokens = len(table.word), len(table.values), len(table.links)
    layout = [
        *(("int32", (size,)) for size in (nodes + 1, nodes, nodes + 1, rows + 1)),
        ("int32", (tokens, STREAMS)),
        ("uint16", (tokens,)),
        ("int16", (rows, DISTANCE + own)),
    ]
    fault = "its phrase table does not fit together"
    require([(array.dtype, array.shape) for array in table] == layout, fault)
    require(all(array.flags.c_contiguous for array in table), fault)
    require(nodes >= source_words and list(table.first_row[:4]) == [0, 1, 2, 3], fault)
    for first, stop in (table.first_child, nodes), (table.first_row, rows), (table[3], tokens):
        require(first[0] >= 0 and first[-1] == stop and (first[1:] >= first[:-1]).all(), fault)
    require((table.first_token[1:] != table.first_token[:-1]).all(), fault)
    sizes = [int(model.states["first"][1]) for model in streams]
    require(all(within(table.tokens[:, n], 0, size) for n, size in enumerate(sizes)), fault)
    return table
