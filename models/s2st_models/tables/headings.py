"""What one heading says about its column."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from s2st_models.tables.heading_words import HEADING_WORDS, NON_CONTENT_CLASSES, WordClass
from s2st_models.tables.language_names import (
    HEADING_LANGUAGES,
    find_language_code,
    load_language_names,
    split_words,
)

Side = Literal["source", "target"]

SOURCE_CLASSES = frozenset([WordClass.TERM, WordClass.NAME, WordClass.TEXT, WordClass.SOURCE])
TARGET_CLASSES = frozenset([WordClass.TARGET, WordClass.TRANSLATION])

_MAX_HEADING_LENGTH = 60  # characters
_MAX_NAME_WORDS = 3  # "Latin American Spanish"
_WORD_BOUNDARY = re.compile(
    r"(?<=[a-z]{2})(?=[A-Z][a-zD])|(?i:(?<=source|target)(?=text|term|lang))"
)
_ORDINAL = re.compile(r"(?<=[^\W\d_]{3})[ _]?\d$")  # "Text 2" or "column1"
_REMARK = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
# A code and its script and region. In `en_id` and `en_no`, the suffix is an identifier instead.
_LOCALE = re.compile(
    r"(?<![^\W_])([a-z]{2,3})(?:[-_](?:hans|hant|latn|cyrl))?"
    r"(?:[-_](?:(?!id|no)[a-z]{2}|\d{3}|(?<=id[-_])id|(?<=n[bno][-_])no))?(?![^\W_])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Heading:
    text: str  # as written
    words: tuple[str, ...] = ()  # case-folded and unaccented
    language: str | None = None  # the code of the language that it names
    classes: frozenset[WordClass] = frozenset()  # of its other words
    is_known: bool = False  # whether every word is understood
    written_in: frozenset[str] = frozenset()  # the languages that have all its words
    is_bare_code: bool = False

    @property
    def side(self) -> Side | None:
        if self.classes & TARGET_CLASSES:
            return "target"
        return "source" if self.classes & SOURCE_CLASSES else None

    @property
    def holds_sounds(self) -> bool:
        return self._is_content and WordClass.SOUNDS in self.classes

    @property
    def holds_text(self) -> bool:
        """Whether it heads terms or sentences, by their language or their side."""
        return self._is_content and not self.holds_sounds and bool(self.language or self.side)

    @property
    def _is_content(self) -> bool:
        return self.is_known and not self.classes & NON_CONTENT_CLASSES


@lru_cache(maxsize=4096)
def parse_heading(cell: str, languages: tuple[str, ...]) -> Heading:
    """Parse `cell` as a heading. `languages` are the normalised codes of those in use.

    Unknown words in brackets, as in "Spanish (Mexico)", are ignored.
    """
    if len(cell) > _MAX_HEADING_LENGTH or cell.endswith(("?", "!")):
        return Heading(cell)
    if cell == "#":
        return Heading(cell, (), None, frozenset([WordClass.METADATA]), True, frozenset(["en"]))
    text = _WORD_BOUNDARY.sub(" ", cell)
    main_text, ordinal_count = _ORDINAL.subn("", _REMARK.sub(" ", text))
    language, words, written_in, is_code = _extract_language(main_text, languages)
    remark_language, remark_words, _, _ = _extract_language(
        " ".join(_REMARK.findall(text)), languages
    )
    is_known = all(word in HEADING_WORDS for word in words)
    classes = {HEADING_WORDS[word][0] for word in (*words, *remark_words) if word in HEADING_WORDS}
    if is_known:
        written_in = written_in.intersection(*(HEADING_WORDS[word][1] for word in words))
    has_meaning = bool(language) or (bool(words) and bool(classes - {WordClass.FILLER}))
    if ordinal_count:
        classes.add(WordClass.UNSPECIFIC)
    return Heading(
        text=cell,
        words=split_words(text),
        language=language or remark_language,
        classes=frozenset(classes),
        is_known=is_known and has_meaning,
        written_in=written_in,
        is_bare_code=is_code and not words,
    )


def _extract_language(
    text: str, languages: tuple[str, ...]
) -> tuple[str | None, tuple[str, ...], frozenset[str], bool]:
    """Find the language that `text` names.

    Return its code, the remaining words, the languages that the name is written in, and whether
    it is named by a code. A name takes precedence: in "texto en inglés", `en` is a preposition.
    """
    words, names = split_words(text), load_language_names(languages)
    for length in range(min(len(words), _MAX_NAME_WORDS), 0, -1):
        for start in range(len(words) - length + 1):
            if named := names.get(words[start : start + length]):
                remaining_words = (*words[:start], *words[start + length :])
                return named.code, remaining_words, named.name_languages, False
    any_language = frozenset(HEADING_LANGUAGES)
    candidates = [
        (code not in languages, match.span(), code)
        for match in _LOCALE.finditer(text)
        if (code := find_language_code(match[1].lower(), languages))
    ]
    for is_unused_language, (start, stop), code in sorted(candidates):
        remaining_words = split_words(f"{text[:start]} {text[stop:]}")
        word_class, _ = HEADING_WORDS.get(text[start:stop].lower(), (WordClass.FILLER, None))
        # `src`, `id` and `no` are codes too, but only as whole headings for a language in use.
        if word_class is WordClass.FILLER or not (is_unused_language or remaining_words):
            return code, remaining_words, any_language, True
    return None, words, any_language, False
