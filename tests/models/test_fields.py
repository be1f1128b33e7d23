"""The block scanner against Python's own `split` and `float`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from s2st_models import fields
from s2st_models.errors import S2stError

quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    path = tmp_path_factory.mktemp("fields") / "table"

    def scan(data):
        path.write_bytes(data)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(fields, "BLOCK_SIZE", 16)
            return list(fields.read_blocks(path))

    return scan


@quick
@given(st.text("aabñ\u00a0\0  \t\r\n", max_size=80))
def test_fields_and_line_numbers(scan, text):
    found, numbers = {}, fields.WordNumbers()
    for block in scan(text.encode() + b"\n"):
        for row, line in enumerate(block.line):
            which = numbers.number(block, np.arange(*block.first[row : row + 2]))
            found[line] = [numbers.words[n].encode() for n in which]
    assert len(set(numbers.words)) == numbers.count
    lines = enumerate(map(bytes.split, text.encode().split(b"\n")), 1)
    assert found == {number: line for number, line in lines if line}


@quick
@given(st.text("0123456789.eE+-", min_size=1, max_size=4) | st.floats(width=32).map(repr))
def test_numbers(scan, text):
    try:
        expected = np.nan if text == "inf" else float(text)
    except ValueError:
        expected = np.nan
    (block,) = scan(text.encode())
    assert block.numbers(np.array([0]))[0] == pytest.approx(expected, 1e-12, 0, nan_ok=True)


def test_words_keep_their_numbers_as_the_table_grows():
    words = [f"w{n * n % 7919}" + "x" * (50_000 if n % 3000 == 1 else 0) for n in range(9000)]
    block, numbers = fields.split_text(" ".join(words)), fields.WordNumbers(["first"])
    which, known = numbers.number(block, np.arange(len(words))), numbers.words
    assert known == ["first", *dict.fromkeys(words)]
    assert [known[number] for number in which] == words


def test_bytes_that_are_not_text_are_located_in_a_later_block(scan):
    with pytest.raises(S2stError, match="line 21: not UTF-8"):
        scan(b"word\n" * 20 + b"ni\xf1o\n")
