"""A Sphinx binary trigram model (`.lm.bin`): a bit-packed trie, keyed from the last word back."""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from s2st_asr.sphinx.binary import LOG_UNIT, Cursor
from s2st_models.arrays import FloatArray, IntArray
from s2st_models.ngram.model import NgramModel, sort_into_levels
from s2st_models.vocabulary import BEGIN, END, MARKERS, UNKNOWN, Vocabulary

_UNIGRAM = np.dtype([("score", "<f4"), ("backoff", "<f4"), ("first_child", "<u4")])
_CODE_BITS = 16  # longer n-grams' scores and back-off weights are indices into tables


def read_trigrams(path: Path, unknown: float) -> NgramModel:
    """The file has no unknown word; `unknown` is the natural-log probability to give it."""
    vocabulary, ngrams, scores, backoffs = _list_ngrams(path, unknown)
    return NgramModel.from_levels(vocabulary, sort_into_levels(ngrams, scores, backoffs))


def _list_ngrams(
    path: Path, unknown: float
) -> tuple[Vocabulary, list[IntArray], list[FloatArray], list[FloatArray]]:
    """The vocabulary and, for each order, the n-grams, their scores and their back-off weights."""
    file = Cursor(path)
    file.skip_past(b"Trie Language Model\x03")
    words, bigrams, trigrams, _quantiser = file.integers(4)
    unit = np.float32(LOG_UNIT)
    bigram_scores, bigram_backoffs, trigram_scores = file.array("<f4", 3, 1 << _CODE_BITS) * unit
    unigrams = file.array(_UNIGRAM, words + 1)
    word_bits, child_bits = words.bit_length(), trigrams.bit_length()
    second, backoff, score, first_child = _unpack(
        file, bigrams + 1, [word_bits, _CODE_BITS, _CODE_BITS, child_bits]
    )
    third, trigram_score = _unpack(file, trigrams + 1, [word_bits, _CODE_BITS])
    spellings = file.array("u1", *file.integers(1)).tobytes().decode().split("\0")[:words]

    vocabulary = Vocabulary(word for word in spellings if word not in MARKERS)
    ids = vocabulary.encode(spellings)
    ids[spellings.index("<s>")], ids[spellings.index("</s>")] = BEGIN, END
    # The header may overstate the counts; the child pointers do not.
    last = _parents(unigrams["first_child"])
    pairs = np.column_stack([ids[second[: len(last)]], ids[last]])
    pair = _parents(first_child[: len(pairs) + 1])
    triples = np.column_stack([ids[third[: len(pair)]], pairs[pair]])

    word_scores, word_backoffs = (unigrams[field][:-1] * unit for field in ("score", "backoff"))
    return (
        vocabulary,
        [np.append(ids, UNKNOWN)[:, None], pairs, triples],
        [
            np.append(word_scores, unknown),
            bigram_scores[score[: len(pairs)]],
            trigram_scores[trigram_score[: len(triples)]],
        ],
        [
            np.append(word_backoffs, 0),
            bigram_backoffs[backoff[: len(pairs)]],
            np.zeros(len(triples), np.float32),
        ],
    )


def _parents(first_child: IntArray) -> IntArray:
    return np.repeat(np.arange(len(first_child) - 1, dtype=np.int32), np.diff(first_child))


def _unpack(file: Cursor, rows: int, widths: list[int]) -> list[IntArray]:
    """The columns of a table whose fields are these many bits wide, at most 25."""
    packed = file.array("u1", (rows * sum(widths) + 7) // 8 + 8)
    from_each_byte = sliding_window_view(packed, 4).view("<u4")[:, 0]
    bit = np.arange(rows) * sum(widths)
    columns = []
    for width in widths:
        columns.append((from_each_byte[bit >> 3] >> (bit & 7) & (1 << width) - 1).astype(np.int32))
        bit += width
    return columns
