"""A bilingual dictionary as more pairs to learn from, in the forms that the texts have."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import TypeAlias

from s2st_models.errors import S2stError
from s2st_models.languages import language_of
from s2st_models.text.tokens import tokenize
from s2st_mt.corpus.reading import read_parallel

Entry: TypeAlias = tuple[tuple[str, ...], tuple[str, ...]]  # the tokens of each side

WEIGHT = 0.3  # of an entry, where a sentence pair has 1: it says nothing of how often it is right
_LONGEST = 6  # tokens; longer entries are mostly definitions


def read_dictionary(path: Path, languages: tuple[str, str]) -> list[tuple[str, str]]:
    """A cell may hold several words with semicolons between them, and remarks in brackets."""

    def choices(cell: str) -> list[str]:
        bare = re.sub(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}", " ", cell)
        return list(filter(None, map(str.strip, bare.split(";"))))

    pairs = zip(*read_parallel([path], *languages), strict=True)
    entries = [entry for one, other in pairs for entry in product(choices(one), choices(other))]
    if not entries:
        raise S2stError(f"{path} has no entries; give a word and its translation in each row")
    return entries


def tokenize_entries(
    entries: Sequence[tuple[str, str]],
    languages: tuple[str, str],
    seen: Sequence[Collection[str]] = (),
) -> list[Entry]:
    """With the inflected forms of which either side has been `seen`."""
    found = dict.fromkeys(
        (tuple(tokenize(source, languages[0])), tuple(tokenize(target, languages[1])))
        for source, target in entries
    )
    plain = [entry for entry in found if all(0 < len(side) <= _LONGEST for side in entry)]
    inflected = [
        (own, other) if side == 0 else (other, own)
        for side, words in enumerate(seen)
        for own, other in _forms(plain, side, words, seen[1 - side], languages)
    ]
    return list(dict.fromkeys([*plain, *inflected]))


def _forms(
    entries: Sequence[Entry],
    side: int,
    words: Collection[str],
    others: Collection[str],
    languages: tuple[str, str],
) -> Iterator[Entry]:
    """Each of one side's words that is a form of an entry, with its translations in that form."""
    own, other = language_of(languages[side]), language_of(languages[1 - side])
    translations = defaultdict(list)
    for entry in entries:
        if len(entry[side]) == 1 and "".join(entry[1 - side]).isalpha():
            translations[entry[side][0]].append(" ".join(entry[1 - side]))
    for word in sorted(filter(str.islower, words)):
        for lemma, form in own.analyse(word):
            for translation in translations.get(lemma, ()):
                forms = [tuple(text.split()) for text in other.inflect(translation, form)]
                attested = [one for one in forms if all(token in others for token in one)]
                yield from (((word,), one) for one in attested or forms[: side == 0])
