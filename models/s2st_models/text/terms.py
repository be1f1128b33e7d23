"""Matching the terms of a word list against tokens.

A term matches in any letter case unless it is a homograph: an acronym or a name whose lower-case
spelling is a common word ("WHO", "Will"). A homograph matches only with its listed capitals.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from s2st_models.languages import language_of
from s2st_models.languages.language import Form
from s2st_models.text.casing import Truecaser
from s2st_models.text.sentences import ENDINGS
from s2st_models.text.tokens import OPENERS, is_word, tokenize
from s2st_models.wordlist import Term, WordList

MAX_ACRONYM_LENGTH = 5  # letters; a longer word in capitals is an ordinary word
MAX_HOMOGRAPH_TOKENS = 2  # a longer phrase does not occur by chance
_SENTENCE_OPENERS = ENDINGS | OPENERS | {":", '"', "-", "–", "—"}
_FINITE_FORMS = ("present", "past", "future", "conditional")


class Match(NamedTuple):
    start: int
    stop: int
    term: Term


class _Entry(NamedTuple):
    term: Term
    tokens: list[str]  # in the listed case, without silent tokens


class TermFinder:
    """Matches terms regardless of hyphens, which are not spoken: "follow up" is "follow-up".

    `truecaser` supplies the common words of `language`.
    """

    def __init__(self, words: WordList | None, language: str, truecaser: Truecaser) -> None:
        self._language, self._truecaser = language_of(language), truecaser
        self._entries: dict[tuple[str, ...], _Entry] = {}
        self._max_lengths: dict[str, int] = {}  # by first token
        for term in words.terms if words else ():
            tokens = [token for token in tokenize(term.text, language) if not _is_silent(token)]
            if key := tuple(map(str.lower, tokens)):
                self._entries.setdefault(key, _Entry(term, tokens))
                self._max_lengths[key[0]] = max(len(key), self._max_lengths.get(key[0], 0))

    def find(self, tokens: Sequence[str]) -> Iterator[Match]:
        """Yield the matches in punctuated `tokens`: leftmost, longest and without overlaps."""
        return self.find_resolved(self.resolve_initial_capitals(tokens))

    def find_resolved(self, tokens: Sequence[str]) -> Iterator[Match]:
        """Like `find`, for `tokens` in which no capital is due to the start of a sentence."""
        next_free_index = 0
        for indexes, entry in self._find_candidates(tokens):
            if indexes[0] >= next_free_index and self._has_required_case(
                entry, [tokens[index] for index in indexes]
            ):
                next_free_index = indexes[-1] + 1
                yield Match(indexes[0], next_free_index, entry.term)

    def resolve_initial_capitals(self, tokens: Sequence[str]) -> Sequence[str]:
        """Return `tokens` with each sentence-initial homograph in lower case, unless it is a name.

        "Will" stays in "Will is here", and becomes "will" in "Will you come?".
        """
        if not self._entries:
            return tokens
        resolved_tokens = list(tokens)
        for index, token in enumerate(tokens):
            if (
                (index == 0 or tokens[index - 1] in _SENTENCE_OPENERS)
                and token.istitle()
                and (entry := self._entries.get((token.lower(),)))
                and self._is_homograph(entry)
                and not self._follows_name(tokens[index + 1 :])
            ):
                resolved_tokens[index] = token.lower()
        return resolved_tokens

    def get_common_form(self, word: str) -> str:
        """Return the truecased form of a sentence-initial `word` that matched no term."""
        entry = self._entries.get((word.lower(),))
        is_homograph = entry and self._is_homograph(entry)
        return word.lower() if is_homograph else self._truecaser.usual_form(word)

    def _get_initial_form(self, tokens: Sequence[str]) -> str:
        """Return the truecased form of `tokens[0]`, the first word of a sentence."""
        word, usual_form = tokens[0], self._truecaser.usual_form(tokens[0])
        if word.lower() not in self._max_lengths:
            return usual_form
        if self.resolve_initial_capitals(tokens)[0] != word:
            return word.lower()
        is_homograph_match = any(
            indexes[0] == 0
            and self._is_homograph(entry)
            and self._has_required_case(entry, [tokens[index] for index in indexes])
            for indexes, entry in self._find_candidates(tokens)
        )
        return word if is_homograph_match else usual_form

    def truecase_sentence(self, tokens: list[str]) -> list[str]:
        """Truecase the sentence `tokens`, with `_get_initial_form` for its first word."""
        truecased_tokens = self._truecaser.truecase(tokens)
        if self._entries and any(map(is_word, tokens)):
            start, index = (list(map(is_word, t)).index(True) for t in (tokens, truecased_tokens))
            truecased_tokens[index] = self._get_initial_form(tokens[start:])
        return truecased_tokens

    def restore_case(self, tokens: Sequence[str]) -> list[str]:
        """Return the likeliest case of each of `tokens`, whose own case carries no information."""
        forms = [self._truecaser.usual_form(token.lower()) for token in tokens]
        for indexes, entry in self._find_candidates(tokens):
            if not self._is_homograph(entry):
                continue
            if len(indexes) > 1 and not any(map(_is_acronym, entry.tokens)):
                for index, token in zip(indexes, entry.tokens, strict=True):
                    forms[index] = token
            elif self._is_modified_plural(tokens, indexes[0]):
                forms[indexes[0]] = tokens[indexes[0]].lower()
        return forms

    def _find_candidates(self, tokens: Sequence[str]) -> Iterator[tuple[list[int], _Entry]]:
        """Yield the token indexes of each case-insensitive match, by start, longest first."""
        if not self._entries:
            return
        indexes = [index for index, token in enumerate(tokens) if not _is_silent(token)]
        words = [tokens[index].lower() for index in indexes]
        for start, word in enumerate(words):
            for stop in range(min(start + self._max_lengths.get(word, 0), len(words)), start, -1):
                if entry := self._entries.get(tuple(words[start:stop])):
                    yield indexes[start:stop], entry

    def _has_required_case(self, entry: _Entry, tokens: Sequence[str]) -> bool:
        # The first word of a phrase may have lost its capital to truecasing.
        skip_count = int(not _is_acronym(entry.tokens[0]) and not entry.tokens[-1].islower())
        pairs = list(zip(entry.tokens, tokens, strict=True))
        return all(
            listed.islower() or listed == token for listed, token in pairs[skip_count:] or pairs
        ) or not self._is_homograph(entry)

    def _is_homograph(self, entry: _Entry) -> bool:
        term, tokens = entry
        if len(tokens) > MAX_HOMOGRAPH_TOKENS or not all(map(self._is_common_word, tokens)):
            return False
        if any(map(_is_acronym, tokens)):
            return True
        # Glossaries capitalise ordinary words too: "Appointment" with the translation "Cita".
        is_translated = (term.translation or term.text).casefold() != term.text.casefold()
        is_name = not is_translated or term.text.lower() in self._language.proper_homographs
        return is_name and any(token.istitle() for token in tokens)

    def _is_common_word(self, token: str) -> bool:
        word = token.lower()
        if self._is_usually_lowercase(word) or word in self._language.proper_homographs:
            return True
        return _is_acronym(token) and (self._is_plural(word) or not self._truecaser.usual_forms)

    def _is_usually_lowercase(self, word: str) -> bool:
        return self._truecaser.knows(word) and self._truecaser.usual_form(word).islower()

    def _is_plural(self, word: str) -> bool:
        return any(
            form.kind == "plural" and len(lemma) > 2 and self._is_usually_lowercase(lemma)
            for lemma, form in self._language.analyse(word)
        )

    def _is_modified_plural(self, tokens: Sequence[str], index: int) -> bool:
        """Return true for "aids" in "hearing aids", and false in "has aids" or "hiv aids"."""
        previous_word = tokens[index - 1].lower() if index else ""
        return (
            self._is_plural(tokens[index].lower())
            and self._is_usually_lowercase(previous_word)
            and previous_word not in self._language.prepositions | self._language.subject_cues
        )

    def _follows_name(self, next_tokens: Sequence[str]) -> bool:
        """Return whether the sentence-initial word before `next_tokens` is a name."""
        if not next_tokens or not is_word(next_tokens[0]):
            return not next_tokens or next_tokens[0] in ENDINGS | {",", ":"}
        next_word = next_tokens[0]
        if next_word.istitle() and len(next_word) > 1:  # "Will Smith", but not "Will Tom come?"
            return next((token for token in next_tokens if token in ENDINGS), "") != "?"
        return next_word in self._language.subject_cues or self._is_finite_verb(next_word)

    def _is_finite_verb(self, word: str) -> bool:
        return any(
            form.kind in _FINITE_FORMS
            and form.person == "3s"
            and self._is_usually_lowercase(lemma)
            and any(map(self._truecaser.knows, self._language.inflect(lemma, Form("gerund"))))
            for lemma, form in self._language.analyse(word)
        )


def _is_acronym(token: str) -> bool:
    return token.isupper() and 1 < len(token) <= MAX_ACRONYM_LENGTH


def _is_silent(token: str) -> bool:
    return token in ("¿", "¡", "@-@")
