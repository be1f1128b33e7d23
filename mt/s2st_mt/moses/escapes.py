"""The characters that Moses reserves, and how its tokeniser writes them."""

import re

_ESCAPES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}
_ESCAPING = str.maketrans(_ESCAPES)
_CHARACTERS = {escaped: character for character, escaped in _ESCAPES.items()}
_ESCAPED = re.compile("|".join(_CHARACTERS))


def escape(word: str) -> str:
    return word.translate(_ESCAPING)


def unescape(word: str) -> str:
    return _ESCAPED.sub(lambda escaped: _CHARACTERS[escaped[0]], word)
