"""A word list's file as rows of term, translation, sounds and translation sounds."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from s2st_models.errors import S2stError
from s2st_models.files import SMALL_FILE
from s2st_models.language_identification import MIN_CERTAIN_LOG_ODDS, measure_wrong_language
from s2st_models.progress import notice
from s2st_models.tables.heading_words import WordClass
from s2st_models.tables.pair_columns import PairColumnMapper
from s2st_models.tables.pair_header import PairHeaderDetector
from s2st_models.tables.reading import Table, TableFormat, read_table
from s2st_models.tables.rows import Row, pad_rows
from s2st_models.text.folding import fold

COLUMN_COUNT = 4

_MAX_LONE_HEADING_ROW = 4
_MAX_GIVEN_NAME_WORDS = 3
_MIN_DEFINITION_WORDS = 4
_TERM_HEADINGS = frozenset("term terms termino terminos".split())
_TITLE = re.compile(r"\b(glossary|glosario|word ?list|vocabulary|vocabulario|lista de)\b")
_PROSE_COMMA = re.compile(r", |\d,\d")
_QUOTED = re.compile(r'"[^"]*"')
_BULLET = re.compile(r"(?:[-*–—](?:\s+|$)|[•·◦▪●‣\uf0b7]\s*)")
_ITEM_NUMBER = re.compile(r"(?:\(\d{1,6}\)|\d{1,6}(?:\.-|[.)]))(?:\s+|$)|\d{1,6}\)")
_PROSE_SEPARATOR = re.compile(r" [-–—] |: ")


def read_term_rows(path: Path, source: str, target: str | None) -> list[Row]:
    """Return the entries of the file at `path`, each with `COLUMN_COUNT` cells."""
    detector = PairHeaderDetector(path, source, target)
    table = read_table(
        path,
        TableFormat(
            is_header=detector.is_header,
            find_fallback_header=partial(_find_fallback_header, detector),
            choose_headerless_separator=partial(_choose_separator, path, detector),
            has_comments=True,
            max_megabytes=SMALL_FILE,
        ),
    )
    if not table.header:
        rows = _select_by_position([row for row in table.rows if row.cells[0] != "#"], path)
        _check_prose_separators(rows, path)
        _check_not_definitions(rows, path, detector)
        return rows
    mapper = PairColumnMapper(table, detector)
    if target and mapper.columns.target is None:
        _check_translations_are_absent(table, mapper, detector)
    return _strip_list_markers([row for row in mapper.select_rows() if row.cells[0] != "#"])


def _find_fallback_header(detector: PairHeaderDetector, rows: Sequence[Row]) -> int | None:
    """Also accept a single heading. Below the first row, Word or Name is more likely a term."""
    if (index := detector.find_fallback_header(rows)) is not None:
        return index
    for index, row in enumerate(rows[:_MAX_LONE_HEADING_ROW]):
        heading, *others = detector.parse_headings(list(filter(None, row.cells)))
        is_source = heading.language == detector.source or (
            not heading.language and heading.side == "source"
        )
        is_first = index == 0 and heading.holds_text and WordClass.TEXT not in heading.classes
        if not others and is_source and (is_first or fold(heading.text) in _TERM_HEADINGS):
            return index
    return None


def _check_translations_are_absent(
    table: Table, mapper: PairColumnMapper, detector: PairHeaderDetector
) -> None:
    """Refuse a header that has no translation column if an ignored column may be one."""
    ignored_headings = [
        heading
        for index, heading in enumerate(mapper.headings)
        if index not in mapper.columns and any(map(str.isalpha, "".join(table.get_column(index))))
    ]
    has_sounds = any(heading.holds_sounds for heading in mapper.headings)
    is_by_language = mapper.headings[mapper.columns.source].language
    for heading in ignored_headings:
        is_other_text = is_by_language and heading.holds_text and not heading.language
        is_suspect = (
            not heading.is_known
            or WordClass.UNSPECIFIC in heading.classes
            or heading.language == detector.target
        )
        if is_other_text or (is_suspect and not has_sounds):
            raise table.build_header_error(
                f"{heading.text or 'an unnamed column'} may hold the translations",
                f"rename it to {detector.target} if it does, or else to notes",
            )
    if ignored_headings:
        names = ", ".join(heading.text or "an unnamed column" for heading in ignored_headings)
        notice(
            f"{table.path} has no column of translations into {detector.target}, "
            f"so its terms are kept as they are; ignored: {names}."
        )


def _choose_separator(path: Path, detector: PairHeaderDetector, text: str) -> str:
    """Rows may be ragged here, so a comma that could be part of a term is not guessed at."""
    unquoted_text = _QUOTED.sub(lambda cell: "x" + "\n" * cell[0].count("\n"), text)
    lines = {
        number: line
        for number, line in enumerate(unquoted_text.split("\n"), 1)
        if line.strip() and line[:2] not in ("#", "# ")
    }
    if any("\t" in line.rstrip() for line in lines.values()):
        return "\t"
    top_lines = list(islice(lines.values(), _MAX_LONE_HEADING_ROW + 1))
    if any(fold(line.strip()) in _TERM_HEADINGS for line in top_lines[:_MAX_LONE_HEADING_ROW]):
        return "\t"  # one column
    for separator in ";,":
        rows = [
            Row(number, [cell.strip(' "') for cell in line.split(separator)])
            for number, line in islice(enumerate(text.split("\n"), 1), 50)
            if number in lines and line.strip(separator + ' "')
        ]
        if detector.find_fallback_header(rows) is not None:
            return separator
    if any(";" in line for line in lines.values()):
        return ";"
    if (number := _find_ambiguous_comma(lines)) is not None:
        raise S2stError(
            f"{path}, line {number}: is the comma part of the term? If so, put the term in "
            "quotation marks or begin the file with the line term; if not, begin it with the line "
            "term,translation"
        )
    return ","


def _find_ambiguous_comma(lines: dict[int, str]) -> int | None:
    """Return the number of a line such as `Washington, D.C.` or `Kowalczyk, Anna`, if any."""
    comma_lines = {number: line for number, line in lines.items() if "," in line}
    prose_numbers = [number for number, line in comma_lines.items() if _PROSE_COMMA.search(line)]
    if len(comma_lines) < len(lines):
        return next(iter(prose_numbers), None)
    name_numbers = [number for number in prose_numbers if _is_inverted_name(lines[number])]
    spaced_count = sum(", " in line for line in comma_lines.values())
    return name_numbers[0] if name_numbers and 2 * len(name_numbers) > spaced_count else None


def _is_inverted_name(line: str) -> bool:
    """Return whether `line` has the form `Surname, Given names`, unlike `New York, Nueva York`."""
    surname, *rest = (cell.split() for cell in line.split(","))
    given_names = rest[0]
    return (
        bool(surname)
        and ", " in line
        and " ," not in line
        and 0 < len(given_names) <= _MAX_GIVEN_NAME_WORDS
        and all(word[0].isupper() for word in (surname[-1], *given_names))
        and set(map(fold, surname)).isdisjoint(map(fold, given_names))
    )


def _select_by_position(rows: list[Row], path: Path) -> list[Row]:
    """Drop any title, empty margin and list markers from the `rows` of a list with no header."""
    title = list(filter(None, rows[0].cells)) if rows else []
    if len(title) == 1 and _TITLE.search(fold(title[0])):
        rows = rows[1:]
    rows = _strip_list_markers(_drop_margin(rows), drops_empty_cell=True)
    first_cells = [row.cells[0] for row in rows]
    if len(rows) > 1 and first_cells in (
        list(map(str, range(start, start + len(rows)))) for start in (0, 1)
    ):
        raise S2stError(
            f"{path}, line {rows[0].line}: the first column counts the rows; remove it, or begin "
            "the file with a header such as number,term,translation"
        )
    return pad_rows(rows, COLUMN_COUNT, path)


def _drop_margin(rows: list[Row]) -> list[Row]:
    margin = min((next(n for n, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    return [Row(line, cells[margin:]) for line, cells in rows]


def _strip_list_markers(rows: list[Row], drops_empty_cell: bool = False) -> list[Row]:
    """Strip bullets, and item numbers if the list is numbered: `1. FC Köln` alone is a term.

    With `drops_empty_cell`, a marker that fills the first cell is removed with that cell.
    """
    numbers = [match[0].strip() for row in rows if (match := _ITEM_NUMBER.match(row.cells[0]))]
    is_numbered = len(set(numbers)) > 1 or len(numbers) == len(rows)
    stripped_rows = []
    for line, (term, *other_cells) in rows:
        if marker := _BULLET.match(term) or (is_numbered and _ITEM_NUMBER.match(term)):
            term = term[marker.end() :]
        is_dropped = marker and not term and drops_empty_cell and other_cells
        stripped_rows.append(Row(line, other_cells if is_dropped else [term, *other_cells]))
    return stripped_rows


def _check_prose_separators(rows: Sequence[Row], path: Path) -> None:
    """Refuse `ward - sala` and `nurse: enfermera`, but not a lone `Mission: Impossible`."""
    matches = [
        (row, match)
        for row in rows
        if not any(row.cells[1:]) and (match := _PROSE_SEPARATOR.search(row.cells[0]))
    ]
    is_usual = len(matches) > max(len(rows) // 2, 1)
    for row, match in matches:
        if is_usual or row.cells[0][match.end()].islower():
            raise S2stError(
                f"{path}, line {row.line}: {row.cells[0]!r} looks like a term and its translation; "
                "divide them by a tab, a semicolon or a comma, or if it is one term, begin the "
                "file with the line term"
            )


def _check_not_definitions(rows: Sequence[Row], path: Path, detector: PairHeaderDetector) -> None:
    """Refuse a second column of prose in the source language, whatever heading was above it."""
    cells = [row.cells[1] for row in rows if row.cells[1]]
    prose_cells = [cell for cell in cells if len(cell.split()) >= _MIN_DEFINITION_WORDS]
    source, target = detector.source, detector.target
    # Loading the language identifier is slow, so lists of short terms are not checked.
    if (
        target
        and 2 * len(prose_cells) > len(cells)
        and measure_wrong_language(prose_cells, target, source) > MIN_CERTAIN_LOG_ODDS
    ):
        raise S2stError(
            f"{path}: the second column is in {source}, so it holds no translations into {target}; "
            f"begin the file with a header such as term,notes or {target},{source}"
        )
