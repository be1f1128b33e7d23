"""A spoken sentence in writing, with the way back to what was heard."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from s2st_models.text.casing import capitalize
from s2st_models.text.tokens import detokenize


class Kind(Enum):
    WORD = auto()  # the recogniser may have had other ideas
    FIXED = auto()  # a number or a listed term, which the translation must follow
    DISFLUENT = auto()  # heard, but not written
    MARK = auto()


class Unit(NamedTuple):
    kind: Kind
    written: Sequence[str]  # tokens
    heard: Sequence[str] = ()  # the word tokens that it stands for, in lower case
    owners: range = range(0)  # the recogniser's words that they came from


class Sentence(NamedTuple):
    units: list[Unit]
    capitalized: bool = True  # False if the language's model knows no sentences

    @property
    def written_units(self) -> list[Unit]:
        return [unit for unit in self.units if unit.kind is not Kind.DISFLUENT]

    @property
    def tokens(self) -> list[str]:
        """Truecased, and with ¿ in every language, as the models see them."""
        return [token for unit in self.written_units for token in unit.written]

    @property
    def first_word(self) -> int:
        return next(unit.owners[0] for unit in self.units if unit.owners)

    def text(self, language: str) -> str:
        text = detokenize(self.tokens, language)
        return capitalize(text) if self.capitalized else text
