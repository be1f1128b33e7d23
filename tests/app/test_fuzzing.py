"""A little of what `benchmarks/fuzz.py` does at length."""

import pytest

from readers import USES, is_read, write_samples


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    write_samples(folder := tmp_path_factory.mktemp("samples"))
    return folder


@pytest.mark.parametrize("name", USES)
def test_a_damaged_file_gives_a_result_or_one_line(samples, name):
    USES[name](samples / name)
    assert {is_read(samples, name, seed) for seed in range(40)} == {True, False}
