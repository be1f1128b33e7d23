"""Reading the value of number words, by recursive descent.

    number(scale) = number(next lower scale) [scale word [number(next lower scale)]]

Each rule takes a position and gives the longest reading that starts there, or None.
"""

from collections.abc import Sequence
from typing import NamedTuple

from s2st_models.numbers.numerals import NUMERALS, THOUSAND
from s2st_models.text.folding import fold


class Reading(NamedTuple):
    value: int
    stop: int


class Words:
    """A sentence without case, accents and hyphens, in which every position can be looked at."""

    def __init__(self, tokens: Sequence[str], language: str) -> None:
        self.numerals = NUMERALS[language]
        self.language = language
        self.places = [place for place, token in enumerate(tokens) if token != "@-@"]
        self._words = [fold(tokens[place]) for place in self.places]
        self._scales = sorted(self.numerals.scale_names)

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, at: int) -> str:
        return self._words[at] if 0 <= at < len(self._words) else ""

    def token_span(self, start: int, stop: int) -> tuple[int, int]:
        return self.places[start], self.places[stop - 1] + 1

    def after(self, at: int, *phrases: str) -> int | None:
        """The end of the first of the phrases that stands here."""
        for words in map(str.split, phrases):
            if self._words[at : at + len(words)] == words:
                return at + len(words)
        return None

    def value(self, at: int) -> int:
        """Of a single word, or -1."""
        return self.numerals.cardinals.get(self[at], -1)

    def scale(self, at: int) -> int:
        return self.numerals.scales.get(self[at], 0)

    def digits(self, at: int) -> str:
        """As many as are said one by one."""
        digits = ""
        while True:
            word, value = self[at + len(digits)], self.value(at + len(digits))
            if self.language == "en" and word in ("oh", "o", "nought"):
                value = 0
            if not 0 <= value <= 9 or word in ("un", "una"):
                return digits
            digits += str(value)

    def cardinal(self, at: int) -> Reading | None:
        if self.value(at) == 0:
            return Reading(0, at + 1)
        return self._scaled(at, len(self._scales) - 1, at)

    def below_hundred(self, at: int) -> Reading | None:
        value = self.value(at)
        if not 0 < value < 100:
            return None
        if self.language == "en":
            unit = at + 1 if value >= 20 else None
        else:
            unit = at + 2 if value >= 30 and self[at + 1] == "y" else None
        if unit and 0 < self.value(unit) < 10 and not self._is_article(unit):
            return Reading(value + self.value(unit), unit + 1)
        return Reading(value, at + 1)

    def below_thousand(self, at: int) -> Reading | None:
        """The Spanish hundreds are single words."""
        value = self.value(at)
        if value < 100:
            return self.below_hundred(at)
        if self[at] == "ciento" and self[at - 1] == "por" and self.value(at + 1) < 1:
            return None
        rest = self.below_hundred(at + 1)
        if not rest or self[at] == "cien" or self._is_article(at + 1):
            return Reading(value, at + 1)
        return Reading(value + rest.value, rest.stop)

    def ordinal(self, at: int) -> Reading | None:
        ordinals = self.numerals.ordinals
        if self.language == "es":
            value, room, stop = 0, THOUSAND, at
            while 0 < (part := ordinals.get(self[stop], 0)) < room:
                value, stop = value + part, stop + 1
                room = 100 if part == 100 else 10 if part % 10 == 0 else 0
            return Reading(value, stop) if value else None
        value, stop = self.cardinal(at) or (0, at)
        if value and value % 100 == 0 and self[stop] == "and":
            stop += 1
        room = 100 if value % 100 == 0 else 10 if value % 10 == 0 and value % 100 > 10 else 0
        if value and self[stop] == "second" and self[at - 1] in ("a", "an"):
            return None  # a thirty second delay
        part = ordinals.get(self[stop], 0)
        return Reading(value + part, stop + 1) if 0 < part < room else None

    def _scaled(self, at: int, level: int, start: int) -> Reading | None:
        if level < 0:
            return self.below_thousand(at)
        scale = self._scales[level]
        head = self._scaled(at, level - 1, start)
        if head is None and self[at] == "mil":
            head = Reading(1, at)
        elif head is None and at == start and self.language == "en" and self[at] == "a":
            head = Reading(1, at + 1) if self.scale(at + 1) == scale else None
        if head is None or self.scale(head.stop) != scale:
            return head
        value, stop = head.value * scale, head.stop + 1
        linked = self.language == "en" and self[stop] == "and"
        tail = None if self._is_article(stop) else self._scaled(stop + linked, level - 1, start)
        if (
            tail is None
            or tail.value >= scale
            or self.scale(tail.stop) == scale  # one hundred and two hundred
            or (linked and self._ends_range(start, tail))
        ):
            return Reading(value, stop)
        return Reading(value + tail.value, tail.stop)

    def _ends_range(self, start: int, tail: Reading) -> bool:
        """Between two thousand and five hundred: `between` needs this `and` if no other follows."""
        return self[start - 1] == "between" and "and" not in self._words[tail.stop : tail.stop + 12]

    def _is_article(self, at: int) -> bool:
        """En el dos mil un hombre... A number that ends in un or una counts something plural."""
        following = self[at + 1]
        return self[at] in ("un", "una") and not (
            following in ("", "mil", "por", "coma") or following.endswith("s")
        )
