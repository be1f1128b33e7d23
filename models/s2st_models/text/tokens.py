"""Splitting written text into words and punctuation, and joining them again.

Only punctuation that is known to open, close or link words is split off. Whatever else lies
between two spaces, such as an address or a placeholder, stays one token and so stays intact.
Quotation marks become the directed tokens “ ” ‘ ’, and a linking hyphen becomes `@-@`.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import chain, cycle

from s2st_models.languages import Language, language_of

OPENERS = frozenset("([¿¡“‘")
CLOSERS = frozenset(")]”’")

_PLAIN = str.maketrans(
    dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‘’´", "'")
    | dict.fromkeys([*map(chr, range(32)), "\u00ad", "\u200b", "\ufeff"], "")
    | {"…": "..."}
)
_LEADING = re.compile(r"""[(\[¿¡"']|[$£€](?=\d)|(?:[-–—]|\.\.\.)(?=[^\W\d]|[¿¡"])""")
_TRAILING = re.compile(r"""(?:\.\.\.|[)\]"',.;:!?]|(?<=\d)[%€$]|(?<=[\w.!?"])[-–—])\Z""")
_LINK = re.compile(r"(--|\.\.\.|[-–—/,])")
_LINKED_WORDS = re.compile(r"[\w']+(?:(?:--|\.\.\.|[-–—])[\w']+)+|[^\W\d]+[/,][^\W\d]+")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.){2,}|[A-HJ-Z]\.")
_LETTER = re.compile(r"[^\W\d_]")
_BESIDE_UNSPACED = re.compile(r"(?<=[^\x00-\u024f]) | (?=[^\x00-\u024f])")
_MOST_MARKS = 8  # split off each end of a word; bounds the work on a line of punctuation
_GLUE = "\0"  # swallows the space after it; no token holds one


def tokenize(line: str, language: str) -> list[str]:
    segment = language_of(language).segment or str.split
    return list(chain.from_iterable(map(_splitter(language), segment(line))))


@cache
def _splitter(language: str) -> Callable[[str], tuple[str, ...]]:
    return lru_cache(1 << 18)(partial(_split, language_of(language)))


def _split(language: Language, chunk: str) -> tuple[str, ...]:
    """The tokens of one stretch between spaces."""
    word = unicodedata.normalize("NFC", chunk)
    if word.isalpha() or word in language.marks:
        return (language.marks.get(word, word),)
    word = word.translate(_PLAIN)
    if word in ('"', "'"):
        return (word,)
    before: list[str] = []
    after: list[str] = []
    while len(after) < _MOST_MARKS and not _is_abbreviation(language, word):
        if mark := _TRAILING.search(word, max(0, len(word) - 3)):
            after.insert(0, {'"': "”", "'": "’"}.get(mark[0], mark[0]))
            word = word[: mark.start()]
        else:
            break
    while len(before) < _MOST_MARKS and (mark := _LEADING.match(word)):
        before.append({'"': "“", "'": "‘"}.get(mark[0], mark[0]))
        word = word[mark.end() :]
    return (*before, *_split_word(language, word), *after)


def _is_abbreviation(language: Language, word: str) -> bool:
    word = word.lstrip("([¿¡\"'")
    return word.endswith(".") and (
        word[:-1].lower() in language.abbreviations or bool(_DOTTED.fullmatch(word))
    )


def _split_word(language: Language, word: str) -> list[str]:
    if _LINKED_WORDS.fullmatch(word) and _LETTER.search(word):
        return [
            token
            for position, piece in enumerate(_LINK.split(word))
            for token in ([f"@{piece}@"] if position % 2 else _split_word(language, piece))
        ]
    stem, apostrophe, ending = word.rpartition("'")
    if stem and f"'{ending.lower()}" in language.clitics:
        return [stem, apostrophe + ending.lower()]
    return [word] if word else []


def is_word(token: str) -> bool:
    return token.isalnum() or any(map(str.isalnum, token))


def is_link(token: str) -> bool:
    return token.startswith("@") and token.endswith("@") and bool(_LINK.fullmatch(token[1:-1]))


def detokenize(tokens: Sequence[str], language: str) -> str:
    if '"' in tokens:  # marks that stood between spaces open and close by turns
        quotes = cycle("“”")
        tokens = [next(quotes) if token == '"' else token for token in tokens]
    text = "".join(map(_speller(language), tokens))
    text = text.replace(f"{_GLUE} ", "").replace(_GLUE, "").lstrip()
    return _BESIDE_UNSPACED.sub("", text) if language_of(language).segment else text


@cache
def _speller(language: str) -> Callable[[str], str]:
    return lru_cache(1 << 18)(partial(_spell, language_of(language)))


def _spell(language: Language, token: str) -> str:
    """A token with the spacing it asks for."""
    written = language.written_marks.get(token) or token.translate(_PLAIN)
    if token in ("¿", "¡") and not language.opens_questions:
        return ""
    if is_link(token):
        return token[1:-1] + _GLUE
    if token in OPENERS or (token in ("$", "£") and not language.opens_questions):
        return f" {written}{_GLUE}"
    if token in CLOSERS or token in language.clitics or token in (*",.;:!?%", "..."):
        return written
    return f" {written}"
