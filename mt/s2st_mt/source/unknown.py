"""Ways to read an unknown word: without case or accents, as a form of a known one, or by stem."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from s2st_models.languages import language_of
from s2st_models.languages.language import Form
from s2st_models.text.folding import fold
from s2st_models.vocabulary import MARKERS, UNKNOWN
from s2st_mt.features import FEATURES
from s2st_mt.model import Model
from s2st_mt.phrases.table import COPIED_NAME, COPIED_NUMBER, COPIED_WORD, ONE

_SHORTEST_STEM = 5  # letters
_LONGEST_ENDING = 4
_NEIGHBOURS = 12  # on each side in alphabetical order
_MOST_ANALYSES, _MOST_LEMMAS, _MOST_FORMS = 3, 4, 12
_LIKELIHOODS = list(map(FEATURES.index, ("phrase", "inverse_phrase")))
_SIBLINGS = Form("participle"), Form("present", "3s"), Form("past", "3s"), Form("plural")


class Reading(NamedTuple):
    word: int  # a source word, or for one with `tokens` a kind of copy
    tokens: tuple[str, ...] = ()  # its translation, if that was inflected for it
    likelihood: float = 0.0  # the log probabilities of its lemma's translation, both ways


def kind_of_copy(word: str) -> int:
    if any(map(str.isdigit, word)):
        return COPIED_NUMBER
    return COPIED_WORD if word.islower() else COPIED_NAME


class Guesser:
    def __init__(self, model: Model) -> None:
        self._model, self._vocabulary = model, model.source_words
        self._source, self._target = map(
            language_of, (model.source_language, model.target_language)
        )
        self.translations = np.diff(model.table.first_row[: len(model.source_words) + 1])
        self.translations[: len(MARKERS)] = 0
        self.readings = lru_cache(1 << 14)(self._readings)

    @cached_property
    def _folded(self) -> dict[str, int]:
        """Each folded spelling's word with the most translations."""
        words = np.argsort(self.translations, kind="stable")
        words = words[self.translations[words] > 0]
        return dict(zip(map(fold, self._vocabulary.decode(words)), words.tolist(), strict=True))

    @cached_property
    def _alphabetical(self) -> list[str]:
        return sorted(self._folded)

    def _known(self, word: str) -> int:
        number = self._vocabulary.ids.get(word, UNKNOWN)
        return number if self.translations[number] else UNKNOWN

    def _readings(self, word: str, opens_sentence: bool) -> list[Reading]:
        """Names are neither analysed nor cut to their stems."""
        known = self._known(word.lower()) or self._known(word.capitalize())
        if known := known or self._folded.get(fold(word), UNKNOWN):
            return [Reading(known)]
        if not word.isalpha() or not (word.islower() or (opens_sentence and self._source.inflects)):
            return []
        analyses = list(dict.fromkeys(self._source.analyse(word.lower())))
        forms: dict[tuple[str, ...], Reading] = {}
        for reading in sorted(self._inflected(analyses), key=lambda one: -one.likelihood):
            forms.setdefault(reading.tokens, reading)
        words = self._model.lm.vocabulary
        attested = [one for one in forms.values() if all(token in words for token in one.tokens)]
        known = self._by_stem(fold(word)) or self._sibling(analyses)
        if known and any(known == self._known(lemma) for lemma, _ in analyses) and forms:
            known = UNKNOWN  # the bare lemma would lose the ending, and yet suit the n-grams better
        return [*islice(attested or forms.values(), _MOST_FORMS), *[Reading(known)] * bool(known)]

    def _inflected(self, analyses: list[tuple[str, Form]]) -> Iterator[Reading]:
        """The translations of its lemmas, in the same form."""
        known, reflexive = self._known, self._source.reflexive
        lemmas = ((known(one) or known(one + reflexive), form) for one, form in analyses)
        for lemma, form in islice(filter(lambda found: found[0], lemmas), _MOST_ANALYSES):
            for translation, likelihood in self._translations(lemma):
                for text in self._target.inflect(translation, form):
                    yield Reading(COPIED_WORD, tuple(text.split()), likelihood)

    def _translations(self, word: int) -> Iterator[tuple[str, float]]:
        """The likeliest that have no stray words."""
        table, names = self._model.table, self._model.lm.vocabulary
        rows = np.arange(*table.first_row[word : word + 2])
        rows = rows[table.values[rows, FEATURES.index("inserted")] == 0]
        likelihoods = table.values[rows][:, _LIKELIHOODS].sum(axis=1) / ONE
        for best in np.argsort(-likelihoods, kind="stable")[:_MOST_LEMMAS]:
            first, stop = table.first_token[rows[best] : rows[best] + 2]
            if "".join(words := names.decode(table.tokens[first:stop, 0])).isalpha():
                yield " ".join(words), float(likelihoods[best])

    def _sibling(self, analyses: list[tuple[str, Form]]) -> int:
        """Another form of one of its lemmas."""
        inflect = self._source.inflect
        siblings = (
            sibling
            for lemma, own in analyses
            for form in (own._replace(object=""), *_SIBLINGS)
            for sibling in inflect(lemma, form)
            if len(lemma) >= _SHORTEST_STEM
        )
        return next(filter(None, map(self._known, siblings)), UNKNOWN)

    def _by_stem(self, word: str) -> int:
        at = bisect_left(self._alphabetical, word)
        best, fewest = UNKNOWN, (_LONGEST_ENDING + 1, 0, 0)
        for other in self._alphabetical[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]:
            stem, known = _shared_letters(word, other), self._folded[other]
            changes = len(word) - stem, len(other) - stem, -int(self.translations[known])
            if stem >= _SHORTEST_STEM and max(changes) <= _LONGEST_ENDING and changes < fewest:
                best, fewest = known, changes
        return best


def _shared_letters(word: str, other: str) -> int:
    differences = (n for n, (a, b) in enumerate(zip(word, other, strict=False)) if a != b)
    return next(differences, min(len(word), len(other)))
