"""The lexicon as a prefix tree.

Entries are sorted, so those below a prefix are a range. A *span* numbers the words that a path
may still turn into: a span below the vocabulary's size is that very word, and the rest are ranges.
After those come the user's terms, if there are any (see terms.py).
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np


class Entry(NamedTuple):
    units: tuple[int, ...]  # phones or letters
    word: int
    weight: float = 0.0  # of this way to say it, in the units of a path's score


class Prefix(NamedTuple):
    unit: int  # its last
    span: int
    ending: list[Entry]
    longer: list["Prefix"]


class Lexicon:
    def __init__(self, entries: Iterable[Entry], vocabulary_size: int) -> None:
        self._entries = sorted(set(entries))
        self._ranges: dict[tuple[int, int], int] = {}
        self.vocabulary_size = vocabulary_size
        self.roots = list(self._prefixes(range(len(self._entries)), depth=0))
        self.words = np.array([entry.word for entry in self._entries], np.int32)  # (entries,)
        self.ranges = np.array(list(self._ranges), np.int32).reshape(-1, 2)  # first, stop

    def _prefixes(self, rows: Iterable[int], depth: int) -> Iterator[Prefix]:
        entries = self._entries
        for unit, group in groupby(rows, lambda row: entries[row].units[depth]):
            below = list(group)
            ending = [entries[row] for row in below if len(entries[row].units) == depth + 1]
            longer = list(self._prefixes(below[len(ending) :], depth + 1))
            yield Prefix(unit, self._span(below), ending, longer)

    def _span(self, rows: list[int]) -> int:
        word = self._entries[rows[0]].word
        if all(self._entries[row].word == word for row in rows):
            return word
        known = self._ranges
        return self.vocabulary_size + known.setdefault((rows[0], rows[-1] + 1), len(known))
