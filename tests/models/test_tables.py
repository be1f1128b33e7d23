"""Tables as people save them."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from s2st_models.errors import S2stError
from s2st_models.tables.reading import TableFormat, read_table

ROWS = [["Hola, Juan", 'Say "hi"'], ["sí; no", "yes"]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(text):
        path.write_bytes(text.encode())
        return read_table(path, TableFormat(lambda cells: "es" in map(str.lower, cells)))

    return read


@pytest.mark.parametrize(
    "text",
    [
        'es,en\n"Hola, Juan","Say ""hi"""\nsí; no,yes\n',
        'es\ten\nHola, Juan\tSay "hi"\nsí; no\tyes',
        'es\ten\r"Hola, Juan"\t"Say ""hi"""\rsí; no\tyes\r',
        '\ufeffsep=;\r\nES;EN\r\nHola, Juan;"Say ""hi"""\r\n;\r\n"sí; no";yes\r\n',
        'My words, 2024\n\n,es, en ,\n,"Hola,\nJuan", "Say ""hi""",\n,sí; no,yes,\n',
    ],
    ids=["csv", "raw tsv", "old mac", "excel", "title and margins"],
)
def test_one_table_however_saved(read, text):
    table = read(text)
    assert [cell.lower() for cell in table.header.cells if cell] == ["es", "en"]
    assert [list(filter(None, row.cells)) for row in table.rows] == ROWS


def test_a_lone_quotation_mark_in_tsv_swallows_nothing(read):
    table = read('"One\tUno\n\ntwo"\tdos\nthree\n')
    assert table.header is None
    assert table.rows == [(1, ['"One', "Uno"]), (3, ['two"', "dos"]), (4, ["three"])]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(st.text('a ,;"', max_size=5).map("x{}x".format), min_size=2, max_size=2)),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_writes(read, rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([["es", "en"], *rows])
    assert [row.cells for row in read(text.getvalue()).rows] == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("es,en\nsí,yes\nHola, Juan,Hi\n", "line 3: 3 cells in a table of 2 columns"),
        ('es,en\nsí,yes\n"no,no\nya,now\n', "line 3: a cell opens a quotation mark"),
    ],
)
def test_an_ambiguous_row_is_named(read, text, message):
    with pytest.raises(S2stError, match=message):
        read(text)
