"""No run loses another input's result. A fake chain echoes each file, so no model is loaded."""

import errno
import importlib.metadata
import json
import os
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import s2st
from concurrent_runs import run_trial
from s2st.batch.naming import StemAllocator
from s2st.chain.chain import Chain
from s2st.chain.isolation import WorkerCrash
from s2st.chain.segments import SegmentWarning
from s2st.commands import app
from s2st.formats.writer import Printer


@pytest.fixture
def fake_chain(tmp_path, monkeypatch):
    """The transcript of a recording is its lines. Call `hooks[line]` before each line's segment."""
    monkeypatch.chdir(tmp_path)
    hooks = {}

    def read_segments(given):
        for line in given.path.read_text().splitlines():
            yield hooks.get(line, lambda: None)() or s2st.Segment(line)

    monkeypatch.setattr(Chain, "run", lambda self, inputs: (read_segments(one) for one in inputs))
    return hooks


def write_file(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text + "\n")


def transcribe(paths="in", out="out", **options):
    return s2st.transcribe_files(paths, "en", out=out, **options)


def get_statuses(summary):
    return [outcome.status for outcome in summary.outcomes]


def read_outputs(directory="out"):
    paths = Path(directory).rglob("*.en.txt")
    return {path.relative_to(directory).as_posix(): path.read_text().strip() for path in paths}


def test_concurrent_killed_runs_keep_every_result(tmp_path):
    counts = run_trial(tmp_path.resolve(), seed=0, file_count=3, kill_round_count=1)
    assert counts.pop("kills") >= 4
    assert {name: count for name, count in counts.items() if count} == {"inputs": 24}


def test_stem_taken_during_run_is_not_replaced(fake_chain):
    write_file("in/a.wav", "first")
    write_file("other/a.wav", "second")
    fake_chain["first"] = lambda: transcribe("other") and None
    assert transcribe().outcomes[0].written == (Path("out/a.wav.en.txt"),)
    assert read_outputs() == {"a.en.txt": "second", "a.wav.en.txt": "first"}
    assert get_statuses(transcribe()) + get_statuses(transcribe("other")) == ["skipped"] * 2


def test_output_written_during_planning_is_not_taken_for_user_file(fake_chain, monkeypatch):
    def allocate_after_other_run(*arguments):
        monkeypatch.setattr("s2st.batch.files.StemAllocator", StemAllocator)
        transcribe("other")
        return StemAllocator(*arguments)

    write_file("in/a.wav", "first")
    write_file("other/a.wav", "second")
    monkeypatch.setattr("s2st.batch.files.StemAllocator", allocate_after_other_run)
    transcribe()
    assert read_outputs() == {"a.en.txt": "second", "a.wav.en.txt": "first"}


@pytest.mark.parametrize("overwrite", [False, True])
def test_reused_recording_name_keeps_every_transcript(fake_chain, overwrite):
    for text in "monday", "friday", "sunday", "monday":
        write_file("in/REC001.flac", text)
        transcribe(overwrite=overwrite)
    assert read_outputs() == {
        "REC001.en.txt": "monday",
        "REC001.flac.en.txt": "friday",
        "REC001.flac-2.en.txt": "sunday",
    }


def test_completed_copy_replaces_partial_transcript(fake_chain):
    for text in "start", "start\nend":
        write_file("in/a.wav", text)
        transcribe()
    assert read_outputs() == {"a.en.txt": "start\nend"}


def test_recording_replaced_during_run_keeps_its_transcript(fake_chain):
    write_file("in/a.wav", "monday")
    fake_chain["monday"] = lambda: write_file("in/a.wav", "friday")
    transcribe()
    transcribe()
    assert read_outputs() == {"a.en.txt": "monday", "a.wav.en.txt": "friday"}


def test_edited_text_keeps_output_that_its_copy_uses(fake_chain):
    write_file("in/a.txt", "original")
    shutil.copytree("in", "copy")
    transcribe("in/a.txt")
    assert get_statuses(transcribe("copy/a.txt")) == ["skipped"]
    write_file("in/a.txt", "revision")
    transcribe("in/a.txt")
    assert read_outputs() == {"a.en.txt": "original", "a.txt.en.txt": "revision"}


@pytest.mark.parametrize("change", ["version", "model"])
def test_upgrade_redoes_unedited_outputs_and_keeps_mode(fake_chain, monkeypatch, change):
    write_file("in/a.wav", "first")
    write_file("in/b.wav", "second")
    transcribe()
    Path("out/a.en.txt").chmod(0o600)
    write_file("out/b.en.txt", "corrected")
    assert get_statuses(transcribe()) == ["skipped", "skipped"]
    if change == "version":
        monkeypatch.setattr(importlib.metadata, "version", lambda name: "99.0")
    else:
        monkeypatch.setattr("s2st_asr.catalogue.edition_of", lambda name: "next-revision")
    assert get_statuses(transcribe()) == ["done", "skipped"]
    assert Path("out/a.en.txt").stat().st_mode & 0o777 == 0o600
    assert read_outputs()["b.en.txt"] == "corrected"
    assert get_statuses(transcribe(overwrite=True)) == ["done", "done"]


def test_symlinked_directories_are_followed_once(fake_chain):
    write_file("in/real/a.wav", "first")
    write_file("archive/b.wav", "second")
    write_file("unrelated/c.wav", "third")
    for link, target in [
        ("in/linked", "../archive"),
        ("in/alias", "real"),
        ("in/parent", ".."),
        ("archive/cycle", "../in"),
        ("in/broken", "unmounted"),
    ]:
        Path(link).symlink_to(target)
    transcribe()
    assert read_outputs() == {"real/a.en.txt": "first", "linked/b.en.txt": "second"}


def test_recordings_inside_output_directory_are_inputs(fake_chain):
    write_file("in/a.wav", "first")
    write_file("in/out/b.wav", "second")
    transcribe(out="in/out")
    assert read_outputs("in/out") == {"a.en.txt": "first", "out/b.en.txt": "second"}


def test_user_file_at_nested_output_path_is_kept_and_is_no_input(fake_chain):
    write_file("in/a.txt", "source")
    write_file("in/out/a.es.txt", "the user's translation")
    write_file("in/out/memo.wav", "must not turn this into a batch of recordings")
    (outcome,) = s2st.translate_files("in", "en", "es", out="in/out").outcomes
    assert (outcome.input, outcome.kept) == (Path("in/a.txt"), (Path("in/out/a.es.txt"),))


@pytest.mark.parametrize("error", [WorkerCrash("workers died"), IndexError("a bug")])
def test_crash_in_shared_queue_fails_only_its_input(fake_chain, monkeypatch, error):
    def run_shared_queue(self, inputs):
        """Like the real queue, it reads ahead: the first stream raises for any input's crash."""
        texts = [given.path.read_text().strip() for given in inputs]

        def stream_segments(text):
            yield s2st.Segment(text)
            if "crash" in texts:
                texts.clear()
                raise error
            yield s2st.Segment("end")

        yield from map(stream_segments, texts)

    monkeypatch.setattr(Chain, "run", run_shared_queue)
    for name, text in zip("abcde", ["one", "crash", "two", "crash", "three"], strict=True):
        write_file(f"in/{name}.wav", text)
    summary = transcribe()
    assert get_statuses(summary) == ["done", "failed", "done", "failed", "done"]
    assert summary.outcomes[1].fault.startswith(f"cannot process in{os.sep}b.wav: ")
    assert sorted(read_outputs().values()) == ["one\nend", "three\nend", "two\nend"]


def test_file_size_limit_fails_only_its_input(fake_chain, monkeypatch):
    def put(self, text):
        if "large" in text:
            raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))

    monkeypatch.setattr(Printer, "put", put)
    write_file("in/a.wav", "large")
    write_file("in/b.wav", "small")
    summary = transcribe()
    assert get_statuses(summary) == ["failed", "done"]
    assert "a.en.txt: it exceeds the file size limit" in summary.outcomes[0].fault


def test_warnings_are_reported_on_every_run_with_exit_status_0(fake_chain, monkeypatch):
    notices, fields = [], {"kind": "unrecognized_speech", "message": "lost", "start": 1, "end": 2}
    for module in "s2st.batch.jobs", "s2st.commands.summary":
        monkeypatch.setattr(f"{module}.notice", notices.append)
    fake_chain["noise"] = lambda: s2st.Segment(
        "", start=1, end=2, warnings=(SegmentWarning(**fields),)
    )
    write_file("in/a.wav", "noise")
    write_file("in/b.wav", "clear")
    for status, is_edited in ("done", False), ("skipped", False), ("skipped", True):
        notices.clear()
        if is_edited:
            write_file("out/a.en.txt", "corrected")
        result = CliRunner().invoke(app, "transcribe in --from en --out out --json".split())
        document = json.loads(result.stdout)
        assert (result.exit_code, document[status], document["warning_count"]) == (0, 2, 1)
        assert [outcome["warnings"] for outcome in document["outcomes"]] == [[fields], []]
        assert notices[0] == "warning: in/a.wav: lost"
        assert "0 failed, 1 warning in" in notices[1]
        assert notices[2] == "Warning: in/a.wav: lost"
