"""Spanish phones, by the rules of its spelling."""

import re
from collections.abc import Collection

from s2st_models.text.folding import fold

_FRONT, _VOWEL = "[eiéí]", "[aeiouáéíóúü]"
# At each letter, the first pattern that fits gives the phones.
RULES = [
    ("t?ch", "CH"),
    ("sh", "SH"),
    ("ll", "LL"),
    ("ñ", "NY"),
    ("rr|(?<![^lns])r", "RR"),
    (f"qu(?={_FRONT})", "K"),
    (f"gu(?={_FRONT})", "G"),
    (f"g(?={_FRONT})", "J"),
    (f"c(?={_FRONT})", "Z"),
    ("ck|[cq]", "K"),
    ("(?<=m[eé])x(?=ic)|(?<=^te)x(?=a)|(?<=oa)x", "J"),  # México, Texas, Oaxaca
    ("^x|^ps|ss", "S"),
    ("x", "K S"),
    ("v", "B"),
    ("h", ""),
    ("[iy](?=[aeouáéóú])|y(?=[ií])", "Y"),
    ("[uü](?=[aeioáéíó])", "W"),
    ("y", "I"),
]
_RULE = re.compile("|".join(f"({pattern})" for pattern, _ in RULES) + "|.")
_LETTER_NAMES = dict(
    zip(
        "abcdefghijklmnñopqrstuvwxyz",
        "a be ce de e efe ge hache i jota ka ele eme ene eñe o pe cu erre ese te u uve uvedoble "
        "equis ye zeta".split(),
        strict=True,
    )
)


def _phones(word: str) -> tuple[str, ...]:
    phones = []
    for match in _RULE.finditer(word):
        if match.lastindex:
            phones += RULES[match.lastindex - 1][1].split()
        elif (letter := fold(match[0])) in _LETTER_NAMES:
            phones.append(letter.upper())
    return tuple(phones)


def spanish_phones(words: Collection[str]) -> dict[str, tuple[tuple[str, ...], ...]]:
    """Each word's one pronunciation, as in Spain. A word with no vowel is spelled out."""
    found: dict[str, tuple[tuple[str, ...], ...]] = {}
    for word in words:
        letters = word.lower()
        if not re.search(f"{_VOWEL}|y", letters):
            letters = " ".join(_LETTER_NAMES.get(letter, "") for letter in letters)
        phones = _phones(letters)
        found[word] = (phones,) if phones else ()
    return found
