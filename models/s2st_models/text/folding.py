"""Comparing words without regard to case, accents or the direction of quotation marks."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
_QUOTES = str.maketrans("“”‘’", "\"\"''")


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word.lower())).translate(_QUOTES)
