"""What a second run does, mostly on text, which takes no time."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

import s2st
from s2st.formats.writer import Printer
from sound_server import until
from synthesised import FIRST, SECOND, said


@pytest.fixture(autouse=True)
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/deep").mkdir(parents=True)
    Path("in/a.txt").write_text("I have a dog.\n")
    Path("in/deep/b.txt").write_text("Where is the station?\n")


def run(paths="in", out="out", **choices):
    return s2st.translate_files(paths, "en", "es", out=out, **choices)


def written(*paths, **choices):
    return [path.name for one in run(*paths, **choices).outcomes for path in one.written]


def test_only_what_is_missing_or_outdated_is_done():
    assert written() == ["a.es.txt", "b.es.txt"]
    assert [one.status for one in run().outcomes] == ["skipped"] * 2
    Path("in/a.txt").touch()
    assert written(jobs=1, bilingual=True) == []
    Path("out/deep/b.es.txt").unlink()
    assert written() == ["b.es.txt"]
    before = Path("in/a.txt").stat()
    Path("in/a.txt").write_text("I have a cat.\n")
    os.utime("in/a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert written() == ["a.es.txt"]
    assert Path("out/a.es.txt").read_text() == "Tengo un gato.\n"
    assert written(formats="txt,json") == ["a.es.json", "b.es.json"]
    assert written(options=s2st.Options(beam=3)) == ["a.es.txt", "b.es.txt"]
    assert written(words={"cat": "minino"}) == ["a.es.txt", "b.es.txt"]
    assert written(words={"cat": "minino"}) == []


def test_folders_may_be_moved():
    run()
    Path("in").rename("recordings")
    Path("out").rename("results")
    assert written("recordings", "results") == []


def test_what_someone_else_wrote_is_kept_unless_told_otherwise():
    Path("out").mkdir()
    Path("out/a.es.txt").write_text("My own.\n")
    run()
    Path("out/deep/b.es.txt").write_text("Corrected.\n")
    Path("in/deep/b.txt").write_text("Changed.\n")
    assert [path.name for one in run().outcomes for path in one.kept] == ["a.es.txt", "b.es.txt"]
    assert Path("out/a.es.txt").read_text() == "My own.\n"
    assert Path("out/deep/b.es.txt").read_text() == "Corrected.\n"
    assert written(overwrite=True) == ["a.es.txt", "b.es.txt"]


def test_inputs_of_one_name_keep_their_results_across_runs():
    Path("a.txt").write_text("Good morning.\n")
    assert written("in/a.txt") + written("a.txt") == ["a.es.txt", "a.txt.es.txt"]
    assert written(["a.txt", "in/a.txt"]) == []
    assert Path("out/a.es.txt").read_text() == "Tengo un perro.\n"


def test_outputs_beside_their_inputs_do_not_become_inputs():
    assert len(written("in", "in")) == 2
    assert len(run("in", "in").outcomes) == 2


def test_a_full_disk_stops_the_run_and_leaves_nothing_half_written(monkeypatch):
    def put(self, text):
        print(text[:3], file=self._file, flush=True)
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Printer, "put", put)
        with pytest.raises(s2st.S2stError, match=r"a\.es\.txt: the disk is full"):
            run()
    assert [path for path in Path("out").rglob("*") if path.is_file()] == []
    assert len(written()) == 2


def test_a_torn_ledger_costs_only_its_last_entry():
    run()
    ledger = Path("out/.s2st/ledger.jsonl")
    ledger.write_bytes(ledger.read_bytes()[:-20])
    Path("out/deep/b.es.txt").unlink()
    assert written() + written() == ["b.es.txt"]


def test_failures_are_listed_and_stop_nothing(run_s2st):
    Path("in/latin.txt").write_bytes(b"Caf\xe9.\n")
    Path(f"in/{'long' * 62}.txt").write_text("Hello.\n")
    done = run_s2st("translate", "gone.wav", "in", "--from=en", "--to=es", "--out=out", "--json")
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["done"], summary["skipped"], summary["failed"]) == (1, 3, 0, 2)
    assert "3 done, 0 skipped, 2 failed" in done.stderr
    assert "Failed: in/latin.txt, line 1: not UTF-8" in done.stderr
    assert "cannot read gone.wav" in summary["outcomes"][0]["fault"]


def test_a_killed_run_is_finished_to_the_same_bytes():
    for number in range(12):
        soundfile.write(f"in/{number}.wav", said([FIRST, SECOND][number % 2]), 16_000)
    command = [sys.executable, "-m", "s2st", "translate", "in", "--from=en", "--to=es", "--jobs=1"]
    command += ["--recognizer=whisper-tiny", "--format=srt,json,wav", "--out"]
    with subprocess.Popen([*command, "killed"]) as process:
        until(lambda: list(Path("killed").glob("*.wav")), 300, "an output")
        process.kill()
    assert len(list(Path("killed").glob("*.wav"))) < 12
    for out in "killed", "calm":
        subprocess.run([*command, out], check=True)
    killed, calm = (
        {file.name: file.read_bytes() for file in Path(out).glob("*.*.*")}
        for out in ("killed", "calm")
    )
    assert (len(calm), killed) == (36, calm)
    assert [path.name for path in Path("killed/.s2st").iterdir()] == ["ledger.jsonl"]
