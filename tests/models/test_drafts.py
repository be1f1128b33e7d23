"""Draft directories are private, and do not outlive a killed process for good."""

import os
import subprocess
import sys

import pytest

from s2st_models.drafts import open_draft_directory
from s2st_models.files import atomic_file, atomic_folder, write_text

IMPORTS = """
import os, pathlib, sys
from s2st_models.drafts import open_draft_directory
from s2st_models.files import atomic_file, atomic_folder, write_text
path = pathlib.Path(sys.argv[1])
"""


def run_script(script, path, **variables):
    command = [sys.executable, "-c", IMPORTS + script, path]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def list_names(directory):
    return sorted(path.name for path in directory.iterdir())


@pytest.mark.parametrize(
    "script",
    [
        "with atomic_file(path) as draft: draft.write_text('partial'); os._exit(9)",
        "with atomic_folder(path) as draft: (draft / 'table').touch(); os._exit(9)",
        "with open_draft_directory() as draft: (draft / 'speech.wav').touch(); os._exit(9)",
    ],
    ids=["file", "directory", "temporary"],
)
def test_next_write_removes_abandoned_draft(tmp_path, script):
    assert run_script(script, tmp_path / "export", TMPDIR=str(tmp_path)).returncode == 9
    assert len(list_names(tmp_path)) == 2
    write_text(tmp_path / "other.txt", "text")
    assert list_names(tmp_path) == ["other.txt"]


def test_next_write_keeps_active_draft(tmp_path):
    with open_draft_directory(tmp_path) as directory:
        (directory / "partial").touch()
        assert run_script("write_text(path, 'text')", tmp_path / "other.txt").returncode == 0
        assert list_names(directory) == ["partial"]
        assert directory.stat().st_mode & 0o777 == 0o700
    assert list_names(tmp_path) == ["other.txt"]


def test_next_write_restores_directory_after_kill_between_renames(tmp_path):
    write_text(tmp_path / "bundle/table", "original")
    script = """
rename = pathlib.Path.rename
pathlib.Path.rename = lambda self, target: (rename(self, target), os._exit(9))
with atomic_folder(path): pass
"""
    assert run_script(script, tmp_path / "bundle").returncode == 9
    assert not (tmp_path / "bundle").exists()
    write_text(tmp_path / "other.txt", "text")
    assert list_names(tmp_path) == ["bundle", "other.txt"]
    assert (tmp_path / "bundle/table").read_text() == "original"


def test_replacement_keeps_mode_unless_private(tmp_path):
    path, directory = tmp_path / "a.txt", tmp_path / "export"
    path.touch(0o640)
    directory.mkdir(0o710)
    write_text(path, "text")
    with atomic_folder(directory):
        pass
    assert (path.stat().st_mode & 0o777, directory.stat().st_mode & 0o777) == (0o640, 0o710)
    with atomic_file(path, private=True) as draft:
        draft.touch()
    assert path.stat().st_mode & 0o777 == 0o600


def test_file_size_limit_is_named(tmp_path):
    script = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
write_text(path, "x" * 2000)
"""
    result = run_script(script, tmp_path / "a.txt")
    assert "a.txt: it exceeds the file size limit; raise `ulimit -f`" in result.stderr
    assert list_names(tmp_path) == []
