"""Splitting TSV, or CSV with commas or semicolons, into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from s2st_models.errors import S2stError

SEPARATORS = "\t;,"  # rarest in prose first, which settles ties
MAX_HEADER_ROW = 20  # a header is searched for in this many non-empty rows

_SAMPLE_LENGTH, _SAMPLE_ROW_COUNT = 100_000, 1000  # characters and rows that decide the separator
_SEPARATOR_HINT = re.compile(r'\A"?sep=([\t;,|])"?(?=\n)')  # Excel's
_QUOTED_TSV = re.compile(r'(?:(?:"(?:[^"\t]++|"")*+"|[^"\t\n]*+)(?:[\t\n]|\Z))*+')

csv.field_size_limit(2**31 - 1)

HeaderPredicate = Callable[[Sequence[str]], bool]


class Row(NamedTuple):
    line: int  # where it starts in the file, from 1
    cells: list[str]


class _SeparatorEvidence(NamedTuple):
    """Ordered by its fields, most decisive first."""

    is_usual_tab: bool  # tabs, which prose lacks, divide most rows
    yields_header: bool
    regular_row_count: int  # rows with the commonest width above one


def split_rows(
    text: str,
    path: Path,
    is_header: HeaderPredicate,
    choose_headerless_separator: Callable[[str], str] | None = None,
) -> tuple[list[Row], str]:
    """Return the non-empty rows of `text`, each as wide as it was written, and the separator.

    Cells lose their outer spaces and inner line breaks. `choose_headerless_separator` decides
    when no separator yields a row that satisfies `is_header`.
    """
    text = text.replace("\r\n", "\n")
    text = text.replace("\r", " " if "\n" in text else "\n")
    if hint := _SEPARATOR_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        sample = text[:_SAMPLE_LENGTH]
        evidence = {mark: _measure_separator(sample, mark, is_header) for mark in SEPARATORS}
        separator = max(SEPARATORS, key=evidence.__getitem__)
        if choose_headerless_separator and not evidence[separator].yields_header:
            separator = choose_headerless_separator(text)
    rows, line = [], 1
    try:
        for next_line, cells in _parse_records(text, separator, strict=True):
            if any(cells):
                rows.append(Row(line, cells))
            line = next_line
    except csv.Error as error:
        raise S2stError(
            f"{path}, line {line}: a cell opens a quotation mark and does not end by closing it; "
            "quote the whole cell and double the marks inside"
        ) from error
    return rows, separator


def pad_rows(rows: Sequence[Row], column_count: int, path: Path) -> list[Row]:
    """Return `rows` with `column_count` cells each. A longer row is an error: cells have moved."""
    for line, cells in rows:
        if any(cells[column_count:]):
            raise S2stError(
                f"{path}, line {line}: {len(cells)} cells in a table of {column_count} "
                f"column{'s' * (column_count != 1)}; put quotation marks around a cell that holds "
                "the separator, or give every column a heading"
            )
    return [Row(line, (cells + [""] * column_count)[:column_count]) for line, cells in rows]


def _parse_records(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number after each record, and its cells."""
    # Most TSV has no quoting; a spreadsheet's quotes every cell that holds a quotation mark.
    is_quoted = separator != "\t" or _QUOTED_TSV.fullmatch(text)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    for cells in reader:
        yield reader.line_num + 1, [cell.replace("\n", " ").strip() for cell in cells]


def _measure_separator(text: str, separator: str, is_header: HeaderPredicate) -> _SeparatorEvidence:
    records = islice(_parse_records(text, separator, strict=False), _SAMPLE_ROW_COUNT)
    rows = [cells for _, cells in records if any(cells)]
    widths = Counter(map(len, rows))
    undivided_count = widths.pop(1, 0)
    return _SeparatorEvidence(
        separator == "\t" and widths.total() > undivided_count,
        any(map(is_header, rows[:MAX_HEADER_ROW])),
        max(widths.values(), default=0),
    )
