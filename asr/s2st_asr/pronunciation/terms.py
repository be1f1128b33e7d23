"""The phones of a word list's terms: as given, or else by dictionary, model or rule."""

import re
from collections.abc import Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from s2st_asr.pronunciation.english import is_listed
from s2st_asr.pronunciation.pronouncer import Pronouncer
from s2st_asr.pronunciation.variation import Phones
from s2st_models.numbers.saying import say_numbers
from s2st_models.sounds import unstressed
from s2st_models.wordlist import Term

MOST_VARIANTS = 4

_SYMBOLS = {
    "en": str.maketrans({"&": " and ", "+": " plus ", "#": " sharp ", "@": " at ", "’": "'"}),
    "es": str.maketrans({"&": " y ", "+": " más ", "#": " almohadilla ", "@": " arroba "}),
}
_MARKS = '.,;:!?¿¡"“”()[]-–—/'
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_DIGITS = re.compile("[0-9]+")
_PIECE = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")


class Word(NamedTuple):
    text: str  # in lower case; the whole term, if its sounds do not divide as its words do
    variants: tuple[Phones, ...]  # likeliest first, without stress; none if it cannot be said
    spelling: str  # the lower-case letters to listen for, such as "r two d two"


def pronunciations(terms: Sequence[Term], pronouncer: Pronouncer) -> list[list[Word]]:
    """The words of each term."""
    plans = [_plan(term, pronouncer.language) for term in terms]
    needed = {piece for plan in plans for _, pieces, given in plan if not given for piece in pieces}
    phones = pronouncer.pronounce(needed)

    def word(text: str, pieces: list[str], given: Phones) -> Word:
        variants = (given,) if given else _joined([phones[piece] for piece in pieces])
        return Word(text.lower(), variants, " ".join(pieces).lower())

    return [[word(*planned) for planned in plan] for plan in plans]


def _plan(term: Term, language: str) -> list[tuple[str, list[str], Phones]]:
    """Each word, the pieces that it is said in, and its phones if they are given."""
    words = [word for chunk in term.text.split() if (word := chunk.strip(_MARKS))]
    if term.sounds is None:
        return [(word, _pieces(word, language), ()) for word in words]
    if term.sounds.phones:
        given = [tuple(map(unstressed, phones)) for phones in term.sounds.phones]
        if len(given) != len(words):
            words, given = [" ".join(words)], [sum(given, ())]
        return [(w, _pieces(w, language), phones) for w, phones in zip(words, given, strict=True)]
    said = term.sounds.respelling.split()
    if len(said) != len(words):
        words, said = [" ".join(words)], [term.sounds.respelling]
    # Capitals in a respelling show stress, but one alone is a letter's name.
    return [
        (word, [p if len(p) == 1 else p.lower() for p in _PIECE.findall(respelled)], ())
        for word, respelled in zip(words, said, strict=True)
    ]


def _pieces(word: str, language: str) -> list[str]:
    """PostgreSQL is said as Postgre SQL, and R2D2 as R two D two."""
    if word.isalpha() and word[1:].islower():
        return [word]
    if not (language == "en" and is_listed(word)):
        word = _HUMP.sub(" ", word)
    word = say_numbers(word, language).translate(_SYMBOLS.get(language, {}))
    return _PIECE.findall(_DIGITS.sub(lambda run: f" {say_numbers(run[0], language)} ", word))


def _joined(pieces: list[tuple[Phones, ...]]) -> tuple[Phones, ...]:
    if len(pieces) == 1:
        return pieces[0][:MOST_VARIANTS]
    choices = islice(product(*pieces), MOST_VARIANTS) if pieces else ()
    return tuple(tuple(chain.from_iterable(choice)) for choice in choices)
