"""A CMU pronouncing dictionary: `word W ER D`, with further pronunciations as `word(2) ...`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from s2st_models.errors import S2stError
from s2st_models.files import read_text
from s2st_models.sounds import CONSONANTS, VOWELS, unstressed

LONGEST = 100  # letters or phones
_NUMBERED = re.compile(r"(?<=.)\(\d+\)$")
_PROBABILITY = re.compile(r"[01]\.\d+")  # Kaldi's lexicons may have one before the phones
_MOSTLY = 0.7


def read_dictionary(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each pronunciation, as a word and its phones."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not (fields := line.partition(" #")[0].split()) or line.startswith((";;", "##", "# ")):
            continue
        word, phones = _NUMBERED.sub("", fields[0]), fields[1:]
        if not 0 < len(phones) <= LONGEST or len(word) > LONGEST:
            raise S2stError(
                f"{path}, line {number}: {line[:40]!r} is no pronunciation; "
                "write a word and then its phones, with spaces between them"
            )
        yield word, phones[1:] if len(phones) > 1 and _PROBABILITY.fullmatch(phones[0]) else phones


def read_pronunciations(path: Path, language: str | None = None) -> dict[str, list[str]]:
    """By word in lower case. A `language`'s usual phones may have any case, and marks of stress."""
    entries = list(read_dictionary(path))
    if not entries:
        raise S2stError(f"{path} has no pronunciations; write a word and its phones on each line")
    plain = {phone: unstressed(phone).upper() for _, phones in entries for phone in phones}
    usual = VOWELS[language] | CONSONANTS[language] if language in VOWELS else frozenset()
    are_usual = [all(plain[phone] in usual for phone in phones) for _, phones in entries]
    mostly = sum(are_usual) > _MOSTLY * len(entries)  # or else it has a phone set of its own
    found = defaultdict[str, dict[str, None]](dict)
    for (word, phones), is_usual in zip(entries, are_usual, strict=True):
        said = " ".join(map(plain.__getitem__, phones) if mostly and is_usual else phones)
        found[unicodedata.normalize("NFC", word.lower())][said] = None
    return {word: list(ways) for word, ways in found.items()}
