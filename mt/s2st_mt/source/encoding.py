"""Numbering sentences and their lattices as the graphs that the search reads."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import IntArray, offsets_of, read_only
from s2st_models.languages import language_of
from s2st_models.vocabulary import UNKNOWN
from s2st_mt.features import INPUT
from s2st_mt.model import Model
from s2st_mt.search.graphs import Graphs
from s2st_mt.source.reading import Piece
from s2st_mt.source.swaps import with_swaps
from s2st_mt.source.unknown import Guesser, Reading, kind_of_copy

COLUMN = {name: column for column, name in enumerate(INPUT)}
_OPENING = ("¿", "¡", "“")


class Encoded(NamedTuple):
    graphs: Graphs
    spellings: list[str]  # each arc's word as it was given
    copies: dict[int, Sequence[str]]  # the target tokens of each arc that bypasses the table
    lost_capital: IntArray  # arcs that read a word from inside a sentence without its capital


class Encoder:
    def __init__(self, model: Model) -> None:
        self._model, self.guesser = model, Guesser(model)
        self._copied = language_of(model.source_language).copied
        self.translations = self.guesser.translations  # how many each word has

    def encode(self, pieces: Sequence[Piece]) -> Encoded:
        """Beside each word with no translation of its own, arcs copy it and guess at it."""
        pieces = list(map(self._with_swaps, pieces)) if self._model.swaps is not None else pieces
        spellings = list(chain.from_iterable(piece.words for piece in pieces))
        first_arc = offsets_of([len(piece.words) for piece in pieces])
        source, target, values = _arcs(pieces, first_arc)
        word = self._model.source_words.encode(spellings)
        given = {
            first + position: tokens
            for piece, first in zip(pieces, first_arc.tolist(), strict=False)
            for position, tokens in piece.forced.items()
        }
        readings: list[tuple[int, Reading]] = []
        for arc in np.flatnonzero(self.translations[word] == 0).tolist():
            if arc not in given:
                given[arc] = [self._copied(spellings[arc])]
                own = [Reading(word[arc])] * int(
                    word[arc] != UNKNOWN
                )  # it may be in longer phrases
                guesses = self.guesser.readings(spellings[arc], _opens(source, spellings, arc))
                readings += [(arc, reading) for reading in own + guesses]
        own_word, word[list(given)] = word.copy(), [kind_of_copy(t[0]) for t in given.values()]

        before = np.array([arc for arc, _ in readings], np.int64)
        original = np.insert(np.arange(len(spellings)), before, before)
        word, values, lost_capital = word[original], values[original], []
        moved = np.searchsorted(original, list(given), side="right") - 1
        copies = dict(zip(moved.tolist(), given.values(), strict=True))
        for earlier, (arc, reading) in enumerate(readings):
            new = arc + earlier
            word[new] = reading.word
            if reading.tokens:
                copies[new], values[new, COLUMN["inflected"]] = reading.tokens, 1
                values[new, COLUMN["lemma_phrase"]] = reading.likelihood
            elif reading.word != own_word[arc]:
                values[new, COLUMN["guessed"]] = 1
                is_lowered = self._model.source_words.words[reading.word].islower()
                if is_lowered and spellings[arc].istitle() and not _opens(source, spellings, arc):
                    lost_capital.append(new)
        copies = dict(sorted(copies.items()))
        graphs = Graphs(
            source[original],
            target[original],
            word,
            values,
            *self._copied_tokens(copies, len(word)),
            np.searchsorted(original, first_arc),
        )
        spellings = [spellings[arc] for arc in original.tolist()]
        return Encoded(graphs, spellings, copies, np.array(lost_capital, np.int64))

    def _with_swaps(self, piece: Piece) -> Piece:
        assert self._model.swaps is not None
        is_plain = not piece.lattice and not piece.forced
        if is_plain and (lattice := with_swaps(piece.words, self._model.swaps)):
            words = [lattice.words[word] for word in lattice.word.tolist()]
            return piece._replace(words=words, lattice=lattice, scores=("swapped", "swap_odds"))
        return piece

    def _copied_tokens(
        self, copies: dict[int, Sequence[str]], arcs: int
    ) -> tuple[IntArray, IntArray]:
        """The copies as the n-gram models see them, so that the words around them fit."""
        lengths, spellings = np.zeros(arcs, np.int64), list(chain.from_iterable(copies.values()))
        lengths[list(copies)] = list(map(len, copies.values()))
        tokens = self._model.table.tokens[list(map(kind_of_copy, spellings))]
        if spellings:
            tokens[:, 0] = self._model.lm.vocabulary.encode(spellings)
            if tokens[:, 0].any():
                classes = self._classes[tokens[:, 0]]
                tokens[:, 1] = np.where(classes, classes, tokens[:, 1])
        return offsets_of(lengths), read_only(tokens)

    @cached_property
    def _classes(self) -> IntArray:
        """Each target word's class, or 0 if no translation of a single word shows it."""
        table, classes = self._model.table, np.zeros(len(self._model.lm.vocabulary), np.int32)
        tokens = table.tokens[: table.first_token[table.first_row[len(self._model.source_words)]]]
        classes[tokens[:, 0]] = tokens[:, 1]
        classes[UNKNOWN] = 0
        return classes


def _arcs(pieces: Sequence[Piece], first_arc: IntArray) -> tuple[IntArray, IntArray, np.ndarray]:
    """Each arc's source, target and input features."""
    source = (np.arange(first_arc[-1]) - np.repeat(first_arc[:-1], np.diff(first_arc))).astype(
        np.int32
    )
    target, values = source + 1, np.zeros((len(source), len(INPUT)))
    for piece, first in zip(pieces, first_arc.tolist(), strict=False):
        if lattice := piece.lattice:
            arcs = slice(first, first + len(piece.words))
            source[arcs], target[arcs] = lattice.source, lattice.target
            columns = lattice.acoustic, lattice.language, np.ones(1)
            for name, scores in zip(piece.scores, columns, strict=False):
                values[arcs, COLUMN[name]] = scores
            values[[first + arc for arc in piece.disfluent], COLUMN["disfluent"]] = 1
    return source, target, values


def _opens(source: IntArray, spellings: list[str], arc: int) -> bool:
    """Whether its word is the first of a sentence or quotation."""
    return bool(source[arc] == 0) or spellings[arc - 1] in _OPENING
