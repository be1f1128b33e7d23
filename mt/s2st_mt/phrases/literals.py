"""Numbers, paired marks and negation, which a translation must neither lose nor invent."""

import re
from typing import NamedTuple
from zlib import crc32

import numpy as np

from s2st_models.arrays import IntArray
from s2st_models.languages import Language
from s2st_models.vocabulary import Sentences, Vocabulary

_MARKS = frozenset("“”()[]¿?¡!")
_NOT_DIGITS = re.compile(r"\D+")


class Literals(NamedTuple):
    """Running sums, (tokens + 1,), that wrap round: a phrase's is the difference at its ends."""

    marks: IntArray  # of hashes
    numbers: IntArray  # of hashes; 1,500 and 1.500 have the same
    nots: IntArray  # of counts
    negatives: IntArray


def find_literals(text: Sentences, vocabulary: Vocabulary, language: Language) -> Literals:
    words = vocabulary.words
    values = (
        [crc32(word.encode()) if word in _MARKS else 0 for word in words],
        [0 if word.isalpha() else crc32(_NOT_DIGITS.sub("", word).encode()) for word in words],
        [word in language.nots for word in words],
        [word.lower() in language.negatives or not language.negatives for word in words],
    )
    return Literals._make(
        np.cumulative_sum(np.array(by_word, kind)[text.words], dtype=kind, include_initial=True)
        for by_word, kind in zip(values, (np.uint32, np.uint32, np.uint8, np.uint8), strict=True)
    )
