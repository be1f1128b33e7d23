"""How a user says that a term sounds: as a respelling, or as phones between slashes."""

import re
from typing import NamedTuple

VOWELS = {
    "en": frozenset("AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split()),
    "es": frozenset("A E I O U".split()),
}
CONSONANTS = {
    "en": frozenset("B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split()),
    "es": frozenset("B CH D F G J K L LL M N NY P R RR S SH T W Y Z".split()),
}
STRESSES = ("", "0", "1", "2")  # not said, none, main, secondary

_PHONES = {
    language: CONSONANTS[language] | {vowel + stress for vowel in vowels for stress in STRESSES}
    for language, vowels in VOWELS.items()
}
_NOT_SPELLING = re.compile(r"[^\w\s'’.,\-\u0300-\u036f]|[\d_]")
_BARE_ARPABET = re.compile(r"[A-Z]{1,2}\d?(?:[ |]+[A-Z]{1,2}\d?)+")


class Sounds(NamedTuple):
    """One of the two fields is filled."""

    respelling: str = ""  # in the language's ordinary letters
    phones: tuple[tuple[str, ...], ...] = ()  # of each word; a vowel may end in a stress digit


def unstressed(phone: str) -> str:
    return phone.rstrip("012")


def parse_sounds(text: str, language: str) -> Sounds | None:
    """Read `win` or `/W IH1 N/`; a ValueError says what is wrong."""
    if not text:
        return None
    if text[0] in "/[" or (language == "en" and _is_bare_arpabet(text)):
        return Sounds(phones=_parse_phones(text.strip("/[] "), language))
    if _NOT_SPELLING.search(text) or not any(map(str.isalpha, text)):
        raise ValueError(
            f"{text!r} is not a respelling; use letters only, or put phones between slashes"
        )
    return Sounds(respelling=text)


def _is_bare_arpabet(text: str) -> bool:
    """As copied from the CMU dictionary. A vowel tells it from letters to spell, like B M W."""
    return bool(_BARE_ARPABET.fullmatch(text)) and any(
        unstressed(phone) in VOWELS["en"] for phone in text.split()
    )


def _parse_phones(text: str, language: str) -> tuple[tuple[str, ...], ...]:
    if language not in _PHONES:
        raise ValueError(f"there are no phones for {language!r}; respell the term in letters")
    words = tuple(tuple(word.split()) for word in text.upper().split("|"))
    if not all(words):
        raise ValueError("a word has no phones; give some, with spaces between them")
    for word in words:
        if unknown := [phone for phone in word if phone not in _PHONES[language]]:
            known = " ".join(sorted(VOWELS[language] | CONSONANTS[language]))
            raise ValueError(
                f"unknown phone {unknown[0]!r}; those of {language} are {known}, "
                "with spaces between them"
            )
    return words
