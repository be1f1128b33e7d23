"""Commands replace their own unedited outputs, and nothing else without --overwrite."""

import shlex
import tarfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

import s2st
from s2st.batch.ledger import Ledger
from s2st.commands import app

BUNDLES = Path(__file__).parents[1] / "stored/bundles-1.tar.xz"


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "a.txt", "b.txt":
        Path(name).write_text("the red house\nthe house\nthe dog\n")
    with tarfile.open(BUNDLES) as archive:
        archive.extractall(filter="data")


def run_command(command):
    result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("speak hola --language es --out x.wav", "x.wav"),
        ("align a.txt b.txt --jobs 1 --out links", "links"),
        ("combine a.txt b.txt --to en --jobs 1 --out c.txt", "c.txt"),
        ("train lm a.txt --out lm --arpa x.arpa.gz", "x.arpa.gz"),
        ("inspect lm --export-arpa x.arpa", "x.arpa"),
        ("inspect translator --export-moses moses", "moses/moses.ini"),
    ],
)
def test_command_replaces_only_its_unedited_output(command, output):
    run_command(command)
    run_command(command)
    Path(output).write_text("edited")
    with pytest.raises(s2st.S2stError, match=f"{output} exists and .* --overwrite"):
        run_command(command)
    assert Path(output).read_text() == "edited"
    run_command(f"{command} --overwrite")
    assert Path(output).read_bytes() != b"edited"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("align a.txt b.txt --picture mine.png", "mine.png exists"),
        ("inspect a.txt --zipf mine.png", "mine.png exists"),
        ("combine a.txt b.txt --to en --ref a.txt --out mine.png", "mine.png exists"),
        ("combine a.txt b.txt --to en --out link.txt --overwrite", "link.txt is also an input"),
        ("align a.txt b.txt --out lm --overwrite", "lm is a directory"),
        ("inspect translator --export-moses lm --overwrite", "not an empty folder"),
        ("train lm a.txt --out translator", "holds a translator"),
    ],
)
def test_command_refuses_user_file(command, message):
    Path("mine.png").write_text("mine")
    Path("link.txt").hardlink_to("a.txt")
    contents = {path: path.read_bytes() for path in Path().rglob("*.*")}
    with pytest.raises(s2st.S2stError, match=message):
        run_command(command)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == contents


def test_output_of_one_command_is_protected_from_another():
    Path("c.txt").touch()  # as by mktemp
    run_command("combine a.txt b.txt --to en --jobs 1 --out c.txt")
    with pytest.raises(s2st.S2stError, match="not written by this command"):
        run_command("align a.txt b.txt --out c.txt")
    assert not Ledger(Path()).is_batch_output(Path("c.txt"))  # so a batch takes it as an input


def test_trained_model_and_export_are_private_and_say_so(monkeypatch):
    notices = []
    monkeypatch.setattr("s2st_models.bundles.notice", notices.append)
    run_command("train lm a.txt --out new --arpa new.arpa")
    assert [Path(name).stat().st_mode & 0o777 for name in ("new", "new.arpa")] == [0o700, 0o600]
    assert [notice.partition(" of its training text")[0] for notice in notices] == [
        "new.arpa contains word sequences",
        "new contains word sequences",
    ]
