"""From a recogniser's number words to the digits that a writer would use."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from s2st_models.numbers import calendar, quantities
from s2st_models.numbers.grammar import Words
from s2st_models.numbers.numerals import NUMERALS
from s2st_models.numbers.quantities import Found

Rule = Callable[[Words, int], Found | None]

_SHARED = [quantities.version, quantities.ordinal, quantities.quantity]
# At each word, the first rule that applies wins.
RULES: dict[str, list[Rule]] = {
    "en": [
        calendar.english_date,
        calendar.english_day_of_month,
        calendar.english_time,
        quantities.digit_string,
        calendar.english_label,
        calendar.english_year,
        *_SHARED,
    ],
    "es": [calendar.spanish_date, calendar.spanish_time, quantities.digit_string, *_SHARED],
}
_OPENERS = frozenset(["a", "oh", "un", "una"])


class Span(NamedTuple):
    start: int
    stop: int
    written: str  # text, not tokens


def find_numbers(words: Sequence[str], language: str) -> list[Span]:
    """The stretches of words to write in digits, in order. Other languages have none."""
    numerals = NUMERALS.get(language)
    if not numerals or numerals.signs.isdisjoint(map(str.lower, words)):
        return []
    sentence, spans, at = Words(words, language), [], 0
    while at < len(sentence):
        word, found = sentence[at], None
        if word in numerals.signs or word in numerals.months or word in _OPENERS:
            found = next(filter(None, (rule(sentence, at) for rule in RULES[language])), None)
        if found and found.written:
            spans.append(Span(*sentence.token_span(at, found.stop), found.written))
        at = found.stop if found else at + 1
    return spans
