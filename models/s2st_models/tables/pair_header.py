"""Telling the header of a word list or a corpus from its first entries.

`Name,Department` is a header, but `name,nombre` and `English,inglés` are entries.
"""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import dropwhile
from pathlib import Path

from s2st_models.errors import S2stError
from s2st_models.tables.heading_words import EVERYDAY_TRANSLATIONS, WORDLIKE_CODES
from s2st_models.tables.headings import Heading, parse_heading
from s2st_models.tables.language_names import HEADING_LANGUAGES, normalize_language_code
from s2st_models.tables.rows import Row

_MAX_TITLE_ROWS = 4
_MAX_QUALIFIED_WORDS = 3  # "Spanish patient wording"


class _RowKind(Enum):
    ENTRY = auto()
    AMBIGUOUS = auto()
    HEADER = auto()


class PairHeaderDetector:
    """Finds the header of a table of `source` text and, if `target` is given, its translations."""

    def __init__(self, path: Path, source: str, target: str | None) -> None:
        self._path = path
        self.source = normalize_language_code(source)
        self.target = normalize_language_code(target) if target else None
        self.languages = (self.source, self.target) if self.target else (self.source,)

    def parse_headings(self, cells: Sequence[str]) -> list[Heading]:
        return [parse_heading(cell, self.languages) for cell in cells]

    def is_header(self, cells: Sequence[str]) -> bool:
        """Return whether `cells` head two columns that differ in language, side or sounds."""
        headings = [
            heading
            for heading in self.parse_headings(cells)
            if (heading.holds_text or heading.holds_sounds) and not self._is_wordlike(heading)
        ]
        meanings = {(h.language or h.side or "source", h.holds_sounds) for h in headings}
        has_text_column = any(h.holds_text and not self._is_unused_code(h) for h in headings)
        return len(meanings) > 1 and has_text_column

    def find_fallback_header(self, rows: Sequence[Row]) -> int | None:
        """Return the index of a header that fails `is_header`, such as `Name,Department`.

        Raise `S2stError` if a row may be either a header or an entry.
        """
        divided_row_count = 0  # rows above with several cells, which are probably entries
        for index, row in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
            if sum(map(bool, row.cells)) < 2:
                continue
            headings = self.parse_headings(list(dropwhile(lambda cell: not cell, row.cells)))
            kind = self._classify_row(headings)
            has_distinctive_heading = any(map(self._is_distinctive, headings))
            has_distinctive_heading |= self._mentions_both_languages(headings)
            if kind is _RowKind.HEADER and (divided_row_count < 2 or has_distinctive_heading):
                return index
            if kind is _RowKind.HEADER or (
                kind is _RowKind.AMBIGUOUS and (not divided_row_count or has_distinctive_heading)
            ):
                raise S2stError(
                    f"{self._path}, line {row.line}: {', '.join(filter(None, row.cells))} may be "
                    f"a header or an entry; if it is a header, {self.describe_valid_headings()}; "
                    "if not, add such a header above the first entry"
                )
            divided_row_count += 1
        return None

    def describe_valid_headings(self) -> str:
        if self.target:
            return f"rename the two columns to use to {self.source} and {self.target}"
        return f"rename the column to use to {self.source}"

    def _classify_row(self, headings: Sequence[Heading]) -> _RowKind:
        first, second = headings[:2]
        named = [heading for heading in headings if heading.text]
        known = list(filter(self._is_evidence, named))
        if len({heading.words for heading in named}) < 2:
            return _RowKind.ENTRY
        if len(known) > 2:
            return _RowKind.HEADER
        if len(known) == 2 and self._are_two_headings(*known):
            return _RowKind.HEADER
        has_unnamed_column = not second.text and any(map(self._is_distinctive, named))
        if has_unnamed_column or self._mentions_both_languages(named):
            return _RowKind.AMBIGUOUS
        if not second.text or self._has_everyday_pair(named) or _have_same_meaning(first, second):
            return _RowKind.ENTRY
        if self._is_primary(first) and not self.target:
            return _RowKind.HEADER  # either way, the first column has the terms
        is_suspect = (
            any(map(self._is_primary, named[:2]))
            or self._is_misplaced(first, self.source)
            or self._is_misplaced(second, self.target)
            or (len(named) > 2 and any(map(self._is_evidence, headings[2:])))
            or self._are_language_codes(first, second)
        )
        return _RowKind.AMBIGUOUS if is_suspect else _RowKind.ENTRY

    def _are_two_headings(self, first: Heading, second: Heading) -> bool:
        """Return whether two known cells are in one language, so neither translates the other."""
        if not first.written_in & second.written_in or first.words == second.words:
            return False
        if first.holds_text and second.holds_text and first.language:
            return first.language != second.language
        if self._is_primary(first) or self._is_primary(second):
            return not self._has_everyday_pair([first, second])
        return not (self.source in first.written_in and self.target in second.written_in)

    def _is_unused_code(self, heading: Heading) -> bool:
        return heading.is_bare_code and heading.language not in self.languages

    def _is_wordlike(self, heading: Heading) -> bool:
        return self._is_unused_code(heading) and heading.text.lower() in EVERYDAY_TRANSLATIONS

    def _is_evidence(self, heading: Heading) -> bool:
        """Return whether `heading` is a known one that is rarely a code by accident, as `spa`."""
        is_accidental = heading.is_bare_code and (
            self._is_unused_code(heading) or heading.text.lower() in WORDLIKE_CODES
        )
        return heading.is_known and not is_accidental

    def _is_primary(self, heading: Heading) -> bool:
        """Return whether `heading` would head a column to read."""
        is_in_use = heading.language in (None, *self.languages)
        return heading.holds_text and is_in_use and self._is_evidence(heading)

    def _is_distinctive(self, heading: Heading) -> bool:
        """Return whether `heading` is primary, and less common as an entry than "name" is."""
        is_term = heading.words in (("term",), ("terms",), ("termino",), ("terminos",))
        return self._is_primary(heading) and (is_term or bool(heading.language))

    def _is_misplaced(self, heading: Heading, language: str | None) -> bool:
        """Return whether `heading` is a heading word foreign to a column in `language`."""
        return (
            self._is_evidence(heading)
            and language in HEADING_LANGUAGES
            and language not in heading.written_in
        )

    def _are_language_codes(self, first: Heading, second: Heading) -> bool:
        """Return whether the cells are like `de,fr`, but not `IT,TI`."""
        codes = {first.text.lower(), second.text.lower()}
        return first.is_bare_code and second.is_bare_code and not codes <= WORDLIKE_CODES

    def _mentions_both_languages(self, headings: Sequence[Heading]) -> bool:
        """Return whether the cells are like `Spanish copy,English draft`."""
        mentioned_languages = {
            heading.language
            for heading in headings
            if len(heading.words) <= _MAX_QUALIFIED_WORDS and not heading.text.endswith(".")
        }
        return len(set(self.languages) & mentioned_languages) == 2

    def _has_everyday_pair(self, named: Sequence[Heading]) -> bool:
        """Return whether the cells are like `source,fuente`, but not `Término,Fuente`."""
        first, second = named[:2]
        if all(map(self._is_evidence, (first, second))) and first.written_in == second.written_in:
            return False
        return any(" ".join(heading.words) in EVERYDAY_TRANSLATIONS for heading in (first, second))


def _have_same_meaning(first: Heading, second: Heading) -> bool:
    if not first.is_known or not second.is_known:
        return False
    meanings = {(heading.language, heading.side) for heading in (first, second)}
    return len(meanings) == 1 and not first.written_in >= second.written_in
