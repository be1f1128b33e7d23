"""Reading text, writing atomically, and the cache."""

import gzip
import lzma
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from s2st_models.cache import cached
from s2st_models.errors import S2stError
from s2st_models.files import (
    LONGEST_LINE,
    MEGABYTE,
    atomic_file,
    read_bytes,
    read_lines,
    write_text,
)


@pytest.mark.parametrize(
    ("name", "pack"), [("a.txt", bytes), ("a.gz", gzip.compress), ("A.XZ", lzma.compress)]
)
def test_lines_end_at_line_feeds_only(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack("\ufeffuno\r\n\ndos\rtres\u2028cuatro\x85\nfin".encode()))
    assert read_lines(tmp_path / name) == ["uno", "", "dos\rtres\u2028cuatro\x85", "fin"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", None, "cannot read .*a.txt: No such file"),
        ("a.txt", "uno\nniño".encode("latin-1"), "a.txt, line 2: not UTF-8"),
        ("a.gz", gzip.compress(b"text\n" * 99)[:-9], "a.gz is cut short"),
        ("a.gz", b"plain text", "not a .gz file"),
        ("a.xz", lzma.compress(b"text\n" * 99)[:-9], "a.xz is cut short"),
    ],
    ids=["missing", "latin-1", "short gzip", "no gzip", "short xz"],
)
def test_an_unreadable_file_is_named(tmp_path, name, data, message):
    if data:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(S2stError, match=message):
        read_lines(tmp_path / name)


def test_writing_makes_folders_and_compresses_by_name(tmp_path):
    write_text(tmp_path / "new" / "a.xz", "niño\n")
    assert lzma.decompress((tmp_path / "new" / "a.xz").read_bytes()).decode() == "niño\n"


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path):
    write_text(tmp_path / "a.txt", "old")
    with pytest.raises(KeyboardInterrupt), atomic_file(tmp_path / "a.txt") as draft:
        draft.write_text("ne")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    write_text(tmp_path / "file", "")
    with pytest.raises(S2stError, match=r"cannot write .*a\.txt"):
        write_text(tmp_path / "file" / "a.txt", "text")


def test_the_cache_builds_once_and_forgets_a_failure(tmp_path, monkeypatch):
    monkeypatch.setenv("S2ST_CACHE", str(tmp_path))
    builds = []

    def fail(folder):
        (folder / "half").touch()
        raise RuntimeError

    def build(folder):
        builds.append(folder)
        time.sleep(0.05)
        (folder / "whole").touch()

    with pytest.raises(RuntimeError):
        cached("models/toy", fail)
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(cached, ["models/toy"] * 4, [build] * 4))
    assert len(builds) == 1
    assert list(folder.iterdir()) == [tmp_path / "models/toy/whole"]


def test_a_file_with_no_line_feed_may_end_its_lines_with_carriage_returns(tmp_path, run_s2st):
    (tmp_path / "a.txt").write_bytes(b"Yes.\rNo.\r")
    assert read_lines(tmp_path / "a.txt") == ["Yes.", "No."]
    printed = run_s2st("translate", tmp_path / "a.txt", "--from", "en", "--to", "es").stdout
    assert printed == "Sí.\nNo.\n"


@pytest.mark.parametrize(("name", "pack"), [("a.txt", bytes), ("a.gz", gzip.compress)])
def test_a_file_past_its_limit_is_refused(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(bytes(2 * MEGABYTE)))
    assert len(read_bytes(tmp_path / name, 2)) == 2 * MEGABYTE
    (tmp_path / name).write_bytes(pack(bytes(2 * MEGABYTE + 1)))
    with pytest.raises(S2stError, match=f"{name} holds over 2 MB"):
        read_bytes(tmp_path / name, 2)


@pytest.mark.parametrize("command", ["translate a.txt --from en --to es", "inspect a.arpa"])
def test_an_endless_line_is_refused(tmp_path, run_s2st, command):
    name = command.split()[1]
    (tmp_path / name).write_bytes(b"\\data\\\n" + b"ab " * (LONGEST_LINE * MEGABYTE // 2))
    done = run_s2st(*command.split(), cwd=tmp_path)
    assert done.returncode == 1
    assert f"error: {name}, line 2: over {LONGEST_LINE} MB" in done.stderr
