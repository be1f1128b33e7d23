"""Reading a table's file, and finding its header below any title rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from s2st_models.errors import S2stError
from s2st_models.files import LARGEST_FILE, decode_text, read_bytes
from s2st_models.tables.rows import MAX_HEADER_ROW, HeaderPredicate, Row, pad_rows, split_rows

_WORKBOOK_SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


class TableFormat(NamedTuple):
    """What differs between word lists, corpora and manifests."""

    is_header: HeaderPredicate  # true only of a row that cannot be data
    # If no row satisfies `is_header`, returns the index of a less distinctive header.
    find_fallback_header: Callable[[Sequence[Row]], int | None] = lambda rows: None
    choose_headerless_separator: Callable[[str], str] | None = None
    has_comments: bool = False  # whether a line that starts with `# ` is skipped
    max_megabytes: int = LARGEST_FILE


@dataclass(frozen=True)
class Table:
    path: Path
    header: Row | None
    rows: list[Row]  # as wide as the header; without one, as wide as they were written
    separator: str

    def get_column(self, index: int) -> list[str]:
        """Return the non-empty cells of the column at `index`."""
        return [cell for row in self.rows if (cell := row.cells[index])]

    def build_header_error(self, cause: str, remedy: str) -> S2stError:
        assert self.header
        return build_header_error(self.path, self.header, cause, remedy)


def build_header_error(path: Path, header: Row, cause: str, remedy: str) -> S2stError:
    """Return an error that lists the cells of `header`."""
    columns = ", ".join(filter(None, header.cells))
    return S2stError(
        f"{path}, line {header.line}: the columns are {columns}, and {cause}; {remedy}"
    )


def read_table(path: Path, table_format: TableFormat) -> Table:
    """Read the rows below the header, or all rows if the table has no header."""
    data = read_bytes(path, table_format.max_megabytes)
    if data.startswith(_WORKBOOK_SIGNATURES):
        raise S2stError(f"{path} is a workbook; save the sheet as CSV in UTF-8")
    rows, separator = split_rows(
        decode_text(data, str(path)),
        path,
        table_format.is_header,
        table_format.choose_headerless_separator,
    )
    if table_format.has_comments:
        rows = [row for row in rows if not row.cells[0].startswith("# ") and row.cells != ["#"]]
    top_rows = rows[:MAX_HEADER_ROW]
    index = next((n for n, row in enumerate(top_rows) if table_format.is_header(row.cells)), None)
    if index is None and (index := table_format.find_fallback_header(top_rows)) is None:
        return Table(path, None, rows, separator)
    header = rows[index]
    body = pad_rows(rows[index + 1 :], len(header.cells), path)
    return Table(path, header, _drop_repeated_headers(path, header, body), separator)


def _drop_repeated_headers(path: Path, header: Row, rows: Sequence[Row]) -> list[Row]:
    """Drop the copies of `header` that joining files leaves; a reordered copy is an error."""
    headings = [cell.lower() for cell in header.cells]
    data_rows = []
    for row in rows:
        if row.cells[0].lower() in headings:
            cells = [cell.lower() for cell in row.cells]
            if cells == headings:
                continue
            if sorted(cells) == sorted(headings):
                raise build_header_error(
                    path, header, f"line {row.line} has them in another order", "use one order"
                )
        data_rows.append(row)
    return data_rows
