"""Which words to write for those heard: numbers as digits, terms as listed, no disfluencies."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from s2st_models.arrays import FloatArray
from s2st_models.languages import language_of
from s2st_models.numbers.finding import find_numbers
from s2st_models.speech.disfluencies import find_false_starts, find_hesitations
from s2st_models.speech.heard import Token
from s2st_models.speech.sentence import Kind, Unit
from s2st_models.text.sentences import ENDINGS
from s2st_models.text.terms import Match, TermFinder
from s2st_models.text.tokens import is_link, tokenize

_NUMBER_PAUSE = 0.8  # seconds; a longer one parts two numbers


class Item(NamedTuple):
    """A unit that is written, with the gap before it and the disfluencies in that gap."""

    unit: Unit
    gap: Token
    skipped: list[Unit]


class Spelling(NamedTuple):
    start: int
    stop: int
    tokens: list[str]


class Editor(NamedTuple):
    language: str
    terms: TermFinder
    break_odds: Callable[[list[Token]], FloatArray]  # that a clause ends before each token

    def items(
        self, tokens: list[Token], written: bool, verbatim: bool, keep_disfluencies: bool
    ) -> list[Item]:
        """What is to be written, and last the end of the text."""
        if not written:
            tokens = self._restore_case(tokens)
        kept = list(range(len(tokens) - 1))
        if not verbatim and not keep_disfluencies:
            kept = self._find_fluent_indexes(tokens, written)
        spellings = [] if verbatim else self._spellings([tokens[n] for n in kept], tokens[-1])
        fixed = {kept[one.start]: (kept[one.stop - 1] + 1, one.tokens) for one in spellings}
        dropped = set(range(len(tokens) - 1)).difference(kept)
        items, skipped, gap, start = [], list[Unit](), None, 0
        while start < len(tokens):
            stop, spelled = fixed.get(start, (start + 1, []))
            run, gap = tokens[start:stop], _merged(gap, tokens[start])
            heard = [token.text.lower() for token in run]
            kind = Kind.DISFLUENT if start in dropped else Kind.FIXED if spelled else Kind.WORD
            unit = Unit(
                kind, spelled or [run[0].text], heard, range(run[0].owner, run[-1].owner + 1)
            )
            if kind is Kind.DISFLUENT:
                skipped.append(unit)
            else:
                items.append(Item(unit, gap, skipped))
                skipped, gap = [], None
            start = stop
        return items

    def _restore_case(self, tokens: list[Token]) -> list[Token]:
        """Truecase `tokens`. A filler becomes an acronym only where a noun is due: "the er"."""
        language, words = language_of(self.language), [token.text.lower() for token in tokens]
        forms = self.terms.restore_case(words)
        for index, (previous_word, word) in enumerate(pairwise(["", *words])):
            if word in language.fillers and (
                previous_word not in language.nonfinal_words | language.prepositions
            ):
                forms[index] = word
        return [replace(token, text=form) for token, form in zip(tokens, forms, strict=True)]

    def _find_fluent_indexes(self, tokens: list[Token], written: bool) -> list[int]:
        """Return the indexes of `tokens` that are neither hesitations nor false starts."""
        language = language_of(self.language)
        # Capitals that only the truecaser gave are no evidence of an acronym or a name.
        evidence = tokens if written else [replace(t, text=t.text.lower()) for t in tokens]
        hesitations = set(find_hesitations(evidence, language))
        for start, stop, _ in self._find_terms(tokens) if hesitations else ():
            hesitations.difference_update(range(start, stop))
        indexes = [index for index in range(len(tokens) - 1) if index not in hesitations]
        spans = list(find_false_starts([evidence[i] for i in indexes], language, self.language))
        if not spans:
            return indexes
        remaining = [tokens[index] for index in indexes]
        terms = [range(start, stop) for start, stop, _ in self._find_terms(remaining)]
        starts_clause = self.break_odds(remaining) > 0  # "so did he he said"
        false_starts = {
            offset
            for span in spans
            if not starts_clause[span.stop]
            and not any(span.stop - 1 in term and span.stop in term for term in terms)
            for offset in span
        }
        return [index for offset, index in enumerate(indexes) if offset not in false_starts]

    def _spellings(self, tokens: list[Token], end_token: Token) -> Iterator[Spelling]:
        """The listed terms, and the numbers in the unbroken stretches between them."""
        texts, free = [token.text for token in tokens], [True] * len(tokens)
        for start, stop, term in self._find_terms([*tokens, end_token]):
            if all(ENDINGS.isdisjoint(token.marks) for token in tokens[start + 1 : stop]):
                free[start:stop] = [False] * (stop - start)
                yield Spelling(start, stop, tokenize(term.text, self.language))
        cuts = [
            n for n in range(1, len(tokens)) if free[n] != free[n - 1] or _parts_numbers(tokens[n])
        ]
        for first, last in pairwise([0, *cuts, len(tokens)]):
            if first < last and free[first]:
                for start, stop, digits in find_numbers(texts[first:last], self.language):
                    yield Spelling(first + start, first + stop, tokenize(digits, self.language))

    def _find_terms(self, tokens: list[Token]) -> Iterator[Match]:
        """Yield the term matches, with indexes into `tokens`."""
        punctuated = [text for token in tokens for text in (*token.marks, token.text)]
        resolved = self.terms.resolve_initial_capitals(punctuated)
        stops = accumulate(len(token.marks) + 1 for token in tokens)
        return self.terms.find_resolved([resolved[stop - 1] for stop in stops])


def _parts_numbers(token: Token) -> bool:
    return (token.pause or 0) > _NUMBER_PAUSE or not all(map(is_link, token.marks))


def _merged(earlier: Token | None, later: Token) -> Token:
    """The one gap that is left when the words between two gaps go; their commas go with them."""
    if earlier is None:
        return later
    ended = not ENDINGS.isdisjoint(earlier.marks)
    marks = earlier.marks + [mark for mark in later.marks if not (ended and mark in ENDINGS)]
    pause = None if earlier.pause is None else max(earlier.pause, later.pause or 0)
    return replace(earlier, marks=[mark for mark in marks if mark not in (",", "...")], pause=pause)
