"""Sentence pairs from two columns of a TSV or CSV file."""

from collections import Counter
from pathlib import Path

from s2st_models.errors import S2stError
from s2st_models.tables.heading_words import WordClass
from s2st_models.tables.pair_columns import PairColumnMapper
from s2st_models.tables.pair_header import PairHeaderDetector
from s2st_models.tables.reading import TableFormat, read_table
from s2st_models.tables.rows import Row, pad_rows
from s2st_mt.corpus.content import check_not_labels

_WEAK_CLASSES = frozenset([WordClass.NAME, WordClass.SOURCE])  # `source` is often a provenance


def read_columns(path: Path, source: str, target: str) -> list[tuple[str, str]]:
    """Read the columns headed by the languages or their roles; with no header, the only two."""
    detector = PairHeaderDetector(path, source, target)
    table = read_table(path, TableFormat(detector.is_header, detector.find_fallback_header))
    if table.header:
        mapper = PairColumnMapper(table, detector, _WEAK_CLASSES)
        if mapper.columns.target is None:
            raise mapper.build_error(f"none is known to hold the {target} text")
        rows = mapper.select_rows()
    else:
        rows = _select_only_columns(table.rows, path, source, target)
    pairs = [(row.cells[0], row.cells[1]) for row in rows]
    check_not_labels(pairs, str(path), (source, target))
    return pairs


def _select_only_columns(rows: list[Row], path: Path, source: str, target: str) -> list[Row]:
    """Return `rows` without their empty columns, of which exactly two must remain."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    width = max(widths, key=lambda count: (widths[count], -count), default=1)
    rows = pad_rows(rows, width, path)
    # Cells that most rows lack come of the commas in one column of prose.
    is_single = 2 * sum(sum(map(bool, row.cells)) < 2 for row in rows) > len(rows)
    divided_rows = [row for row in rows if sum(map(bool, row.cells)) > 1]
    indices = [index for index in range(width) if any(row.cells[index] for row in divided_rows)]
    if rows and (is_single or len(indices) != 2):
        cause = "only one column" if is_single else f"{len(indices)} columns and no header"
        raise S2stError(
            f"{path} has {cause}; give two columns, divided by tabs, commas or semicolons, "
            f"or head the ones to use {source} and {target}"
        )
    return [Row(line, [cells[index] for index in indices]) for line, cells in rows]
