"""What a translation must keep: listed terms, numbers, names, negation and who does it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, filterfalse, pairwise, product
from typing import NamedTuple

import numpy as np

from s2st_models.languages import language_of
from s2st_models.languages.language import Subject
from s2st_models.numbers.carrying import carry_numbers
from s2st_models.text.folding import fold
from s2st_models.text.terms import TermFinder
from s2st_models.text.tokens import is_word, tokenize
from s2st_models.vocabulary import UNKNOWN
from s2st_mt.features import FEATURES
from s2st_mt.model import Model
from s2st_mt.phrases.table import ONE
from s2st_mt.source.reading import Piece

_PLAUSIBLE = np.log(0.02)  # p(word | translation); a rarer one is a misaligned common word
_FUSED = 6  # letters of a name that show it inside another word, as in "Sudáfrica"
_PHRASE, _INVERSE = map(FEATURES.index, ("phrase", "inverse_lexical"))
_fold = lru_cache(1 << 16)(fold)


class Demand(NamedTuple):
    start: int  # source tokens
    stop: int
    tokens: tuple[str, ...]  # what meets it, and is forced if nothing else does
    also: frozenset[str] = frozenset()  # single words, folded, that meet it too
    is_number: bool = False


class Demands:
    def __init__(self, model: Model, terms: TermFinder) -> None:
        self._model, self._terms = model, terms
        self._languages = model.source_language, model.target_language
        self._source, self._target = map(language_of, self._languages)
        self._negatives = frozenset(map(fold, self._target.negatives))
        self._translations = lru_cache(1 << 14)(self._single_word_translations)

    def exact(self, source: Sequence[str]) -> list[Demand]:
        """Those of the listed terms, and of the numbers outside them."""
        terms = [
            Demand(start, stop, tuple(tokenize(term.translation or term.text, self._languages[1])))
            for start, stop, term in self._terms.find(source)
        ]
        return terms + [
            Demand(start, stop, tokens, frozenset(map(fold, also)), is_number=True)
            for start, stop, tokens, also in carry_numbers(
                _blanked(source, terms), *self._languages
            )
        ]

    def is_unlikely(self, demand: Demand, source: Sequence[str]) -> bool:
        """Whether a free translation is hardly worth trying: it does not convert numbers."""
        words = tuple(source[demand.start : demand.stop])
        if demand.also or words == demand.tokens:
            return False
        is_number = any(map(str.isdigit, "".join(words)))
        return is_number or not all(token in self._model.lm.vocabulary for token in demand.tokens)

    def lost(
        self, source: Sequence[str], exact: Sequence[Demand], target: Sequence[str]
    ) -> list[Demand]:
        """The names and negations, outside the exact demands, that a translation lacks."""
        return unmet(self.loose(source, exact, target), target)

    def loose(
        self, source: Sequence[str], exact: Sequence[Demand], kept: Sequence[str] = ()
    ) -> list[Demand]:
        """Those of the negations, and of the names that are not plainly among the tokens `kept`."""
        source = _blanked(source, exact)
        return list(chain(self._negations(source), self._names(source, kept)))

    def lost_subjects(
        self, source: Sequence[str], exact: Sequence[Demand], target: Sequence[str]
    ) -> list[Subject]:
        """The first of each person that only a verb's ending shows, and the translation lacks."""
        lost: dict[str, Subject] = {}
        if shown_by := self._target.subjects:
            for subject in self._source.unspoken_subjects(_blanked(source, exact)):
                is_lost = shown_by[subject.person].isdisjoint(map(str.lower, target))
                if is_lost and self._translations(subject.pronoun):
                    lost.setdefault(subject.person, subject)
        return list(lost.values())

    def _names(self, source: Sequence[str], kept: Sequence[str]) -> Iterator[Demand]:
        for name in dict.fromkeys(filterfalse(str.islower, source)):
            if (
                name[:1].isupper()
                and name not in kept
                and self._is_name(source, at := source.index(name))
            ):
                forms = self._translations(name)
                if not self._is_disguised(name, forms, source, kept):
                    yield Demand(
                        at, at + 1, (*forms, name)[:1], frozenset(map(_fold, [name, *forms]))
                    )

    def _is_disguised(
        self, name: str, forms: list[str], source: Sequence[str], kept: Sequence[str]
    ) -> bool:
        """Whether it fused with another word, or is known only in phrases and became a new name."""
        if forms:
            return len(name) >= _FUSED and any(_fold(name)[:_FUSED] in _fold(word) for word in kept)
        new_names = (
            word for word in kept if word.istitle() and len(word) > 1 and word not in source
        )
        return name in self._model.source_words and any(new_names)

    def _is_name(self, source: Sequence[str], position: int) -> bool:
        """Not an abbreviation, a part of a compound, or an ordinary word with a capital."""
        word, truecaser = source[position], self._model.truecaser
        if (
            len(word) == 1
            or word[-1] == "."
            or "@-@" in source[max(position - 1, 0) : position + 2]
        ):
            return False
        if truecaser.knows(word):
            return not truecaser.usual_form(word).islower()
        opens = not any(map(is_word, source[max(position - 1, 0) : position]))
        return not (opens and self._source.inflects and word.istitle())

    def _negations(self, source: Sequence[str]) -> Iterator[Demand]:
        """One for each "not". Words like "never" share its demand, as in Spanish they echo it."""
        if self._source.negations.isdisjoint(source) or not self._negatives:
            return
        padded, idioms = ["", *source, ""], self._source.not_negations
        at = [
            n
            for n, word in enumerate(source)
            if word in self._source.negations
            and idioms.isdisjoint([f"{padded[n]} {word}", f"{word} {padded[n + 2]}"])
        ]
        for n in [n for n in at if source[n] in self._source.nots] or at[:1]:
            forms = [
                w
                for w in self._translations(source[n])
                if w in self._target.negations and w.isalpha()
            ]
            yield Demand(n, n + 1, (*forms, *self._target.nots)[:1], self._negatives)

    def _single_word_translations(self, word: str) -> list[str]:
        """The word's plausible translations by one word, likeliest first."""
        table, node = self._model.table, self._model.source_words.ids.get(word, UNKNOWN)
        if node == UNKNOWN:
            return []
        rows = np.arange(*table.first_row[node : node + 2])
        is_single = table.first_token[rows + 1] - table.first_token[rows] == 1
        rows = rows[is_single & (table.values[rows, _INVERSE] > _PLAUSIBLE * ONE)]
        rows = rows[np.argsort(-table.values[rows, _PHRASE], kind="stable")]
        words = self._model.lm.vocabulary.decode(table.tokens[table.first_token[rows], 0])
        return list(filter(is_word, words))


def _blanked(source: Sequence[str], demands: Sequence[Demand]) -> Sequence[str]:
    words = list(source) if demands else []
    for start, stop, *_ in demands:
        words[start:stop] = [""] * (stop - start)
    return words or source


def unmet(demands: Sequence[Demand], target: Sequence[str]) -> list[Demand]:
    """Demands that are alike each need an occurrence of their own."""
    if not demands:
        return []
    missing, used = [], Counter[object]()
    for demand in demands:
        used[key := demand.also or demand.tokens] += 1
        found = _occurrences(demand.tokens, target)
        if demand.also and found < used[key]:
            is_counted = len(demand.tokens) == 1 and _fold(demand.tokens[0]) in demand.also
            found = sum(map(demand.also.__contains__, map(_fold, target))) + found * (
                not is_counted
            )
        if found < used[key]:
            missing.append(demand)
    return missing


def _occurrences(tokens: tuple[str, ...], target: Sequence[str]) -> int:
    if len(tokens) == 1:
        return target.count(tokens[0])
    starts = (n for n, word in enumerate(target) if word == tokens[0])
    return sum(tuple(target[n : n + len(tokens)]) == tokens for n in starts)


def fuses_numbers(demands: Sequence[Demand], target: Sequence[str]) -> bool:
    """Whether numbers that stood apart have met, as sixty cars and six trucks may in sixty-six."""
    numbers = [demand for demand in demands if demand.is_number]
    if len(numbers) < 2:
        return False
    having = defaultdict(list)
    for number in numbers:
        for word in number.also.union(map(_fold, number.tokens)):
            having[word].append(number)
    words = (_fold(token) for token in target if token not in ("@-@", "y"))
    return any(
        all(
            max(one.start - other.stop, other.start - one.stop) > 1
            for one, other in product(first, second)
        )
        for first, second in pairwise(having.get(word, []) for word in words)
        if first and second
    )


def forcing(piece: Piece, demands: Sequence[Demand]) -> Piece:
    """The sentence with each demand's words made one, which has only that translation."""
    words: list[str] = []
    forced: dict[int, Sequence[str]] = {}
    by_start, position = {demand.start: demand for demand in demands}, 0
    while position < len(piece.words):
        stop = position + 1
        if demand := by_start.get(position):
            stop, forced[len(words)] = demand.stop, demand.tokens
        words.append(" ".join(piece.words[position:stop]))
        position = stop
    return Piece(words, piece.recase, None, forced)
