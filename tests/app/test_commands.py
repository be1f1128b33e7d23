"""`translate`, `transcribe`, `speak` and `models`, as users run them."""

import gzip
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pysubs2
import pytest
import soundfile
import soxr
from typer.main import get_command
from typer.testing import CliRunner

from s2st.commands import COMMANDS, app
from s2st_asr.recognizer import SAMPLE_RATE
from synthesised import FIRST, pause, said, talk

EN_ES = ["--from", "en", "--to", "es"]
TINY = ["--recognizer", "whisper-tiny"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def succeed(run_s2st):
    def run(*arguments, **options):
        done = run_s2st(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def record(name, samples):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(name, samples, SAMPLE_RATE)


def files(folder):
    found = Path(folder).rglob("*")
    return sorted(
        str(p.relative_to(folder)) for p in found if p.is_file() and ".s2st" not in p.parts
    )


def test_english_speech_becomes_spanish_text_subtitles_and_speech(succeed):
    stereo = np.tile(soxr.resample(talk(), SAMPLE_RATE, 44_100)[:, None], 2)
    soundfile.write("talk.flac", stereo, 44_100)
    formats = "txt,WAV, srt,vtt,json,slf,plf,nbest"
    assert succeed("translate", "talk.flac", *EN_ES, *TINY, "--format", formats, "--out", "o") == ""
    spanish = [f"talk.es.{name}" for name in ("json", "nbest", "srt", "txt", "vtt", "wav")]
    assert files("o") == ["talk.en.plf", "talk.en.slf", *spanish]
    lines = Path("o/talk.es.txt").read_text().splitlines()
    assert re.fullmatch(r"[A-Z].* más .*\.", lines[0])
    assert re.fullmatch(r"[A-Z].* más agua\.", lines[1])
    assert [cue.plaintext for cue in pysubs2.load("o/talk.es.srt")] == lines
    assert soundfile.info("o/talk.es.wav").duration > 5
    first = json.loads(Path("o/talk.es.json").read_bytes())["segments"][0]
    assert (first["source"], first["text"]) == (FIRST, lines[0])
    again = succeed("translate", "o/talk.en.slf", *EN_ES).splitlines()
    assert succeed("translate", "o/talk.en.plf", *EN_ES).splitlines() == again
    assert len(again) == 2
    assert "más agua" in again[1]


def test_spanish_speech_becomes_english(succeed):
    record("frase.wav", said("La ciudad tiene mucha gente.", "es"))
    output = succeed("translate", "frase.wav", "--from=es", "--to=en", "--recognizer=whisper-tiny")
    assert {"city", "people"} & set(re.findall(r"\w+", output))


def test_text_keeps_its_lines_however_it_was_saved(succeed):
    text = "\ufeffWhere is the station?\r\n\r\nI have a dog."
    expected = "¿Dónde está la estación?\n\nTengo un perro.\n"
    Path("a.en.gz").write_bytes(gzip.compress(text.encode()))
    assert succeed("translate", "a.en.gz", "-", *EN_ES, input=text) == expected * 2


def test_each_line_is_answered_before_the_next_is_sent():
    command = [sys.executable, "-m", "s2st", "translate", "-", *EN_ES]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        for line, answer in [("I have a dog.", "Tengo un perro."), ("", "")]:
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{answer}\n"


def test_nbest_lists_and_alignments(succeed):
    Path("a.txt").write_text("I have a black dog.\n")
    succeed(
        "translate", "a.txt", *EN_ES, "--nbest=3", "--beam=100", "--format=nbest,json", "--out=."
    )
    rows = [line.split(" ||| ") for line in Path("a.es.nbest").read_text().splitlines()]
    assert [row[0] for row in rows] == ["0"] * 3
    assert rows[0][1] == "Tengo un perro negro."
    (segment,) = json.loads(Path("a.es.json").read_bytes())["segments"]
    assert [each["text"] for each in segment["translation"]["alternatives"]] == [r[1] for r in rows]
    linked = {
        (p["source"][i - p["source_span"][0]], p["target"][j - p["target_span"][0]])
        for p in segment["translation"]["phrases"]
        for i, j in p["links"]
    }
    assert {("black", "negro"), ("dog", "perro")} <= linked


def test_a_lattice_lets_the_translator_overrule_the_recogniser(succeed):
    arcs = "(('i',1,1),),(('half',0.51,1),('have',0.49,1),),(('a',1,1),),(('dog',1,1),),"
    Path("a.plf").write_text(f"({arcs})\n\n")
    assert succeed("translate", "a.plf", *EN_ES) == "Tengo un perro.\n\n"
    assert "Tengo" not in succeed("translate", "a.plf", *EN_ES, "--coupling", "best")


def test_one_word_list_serves_the_recogniser_and_the_translator(succeed):
    record("a.wav", said("I would like to know more about Mister Pattersen."))
    Path("words.txt").write_text("Pattersen\tPatersón\n")
    choices = ["a.wav", *TINY, "--words", "words.txt"]
    assert "Pattersen" in succeed("transcribe", *choices, "--from", "en")
    assert "Patersón" in succeed("translate", *choices, *EN_ES)


def test_a_folder_keeps_its_tree_and_one_bad_file_stops_no_other(run_s2st):
    for name in ("in/a.wav", "in/a.flac", "in/deep/b.WAV", "in/.hidden.wav", "in/out/old.wav"):
        record(name, said(FIRST))
    record("in/silent.wav", pause(2))
    Path("in/bad.mp3").write_text("no sound")
    Path("in/notes.txt").write_text("passed over")
    done = run_s2st("transcribe", "in", "--from", "en", *TINY, "--out", "in/out")
    assert done.returncode == 1
    assert "error: in/bad.mp3 is not audio" in done.stderr
    assert "No speech was heard in in/silent.wav" in done.stderr
    written = ["a.flac.en.txt", "a.wav.en.txt", "deep/b.en.txt", "old.wav", "out/old.en.txt"]
    assert files("in/out") == [*written, "silent.en.txt"]
    assert Path("in/out/deep/b.en.txt").read_text() == f"{FIRST}\n"
    assert Path("in/out/silent.en.txt").read_text() == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("translate gone.wav --from en --to es --out o", "cannot read gone.wav"),
        ("translate a.txt --from english --to es", "'english' is not a language code"),
        ("translate a.txt --from en --to fi", "fi"),
        ("translate a.txt --from en --to es --translator .", "is not a bundle"),
        ("translate a.txt --from en --to es --format pdf", "no format 'pdf'"),
        ("translate a.txt --from en --to es --format srt", "a.txt holds text"),
        ("translate a.txt --from en --to es --format wav", "add --out DIR"),
        ("translate a.txt --from en --to es --beam 0", "beam cannot be 0"),
        ("translate a.txt a.es.txt --from en --to es --out .", "a.es.txt is an input"),
        ("translate latin.txt --from en --to es --format json", "line 30001: not UTF-8"),
        ("transcribe empty.wav --from en --format vtt", "empty.wav is empty"),
        ("transcribe a.txt --from en --out o", "a.txt is not audio"),
        ("transcribe empty.wav --from es --recognizer gmm", "these do: whisper"),
        ("transcribe . --from xx", "no recogniser knows"),
        ("speak hola --language es --out a.txt", "end it in .wav"),
        ("models remove ..", "not a model that is downloaded"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(run_s2st, arguments, message):
    Path("empty.wav").touch()
    for name in ("a.txt", "a.es.txt"):
        Path(name).write_text("Hello.\n")
    Path("latin.txt").write_bytes(b"Good morning.\n" * 30_000 + b"Caf\xe9.\n")
    before = {name: Path(name).read_bytes() for name in files(".")}
    done = run_s2st(*arguments.split())
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = [line for line in done.stderr.splitlines() if not line.endswith("...")]
    assert line.startswith("error: ")
    assert message in line
    assert {name: Path(name).read_bytes() for name in files(".")} == before


def test_speak_writes_every_line(succeed):
    succeed("speak", "Buenos días.", "--language", "es", "--out", "one.wav")
    succeed("speak", "-", "--language", "es", "--out", "two.wav", input="Buenos días.\n\n" * 2)
    one, two = (soundfile.info(name).duration for name in ("one.wav", "two.wav"))
    assert 0.6 < one < 2
    assert two == pytest.approx(2 * one, abs=0.3)


def test_speak_says_a_term_as_the_word_list_does(succeed):
    Path("words.csv").write_text("term,sounds\nZ,zebra crossing in the rain\n")
    succeed("speak", "Z", "--language", "en", "--out", "letter.wav")
    succeed("speak", "Z", "--language", "en", "--out", "term.wav", "--words", "words.csv")
    assert soundfile.info("term.wav").duration > soundfile.info("letter.wav").duration + 0.7


def test_models_are_listed_and_removed_and_without_a_network_not_fetched(succeed, run_s2st):
    env = {"S2ST_CACHE": "cache", "HF_HUB_OFFLINE": "1"}

    def states():
        return {m["name"]: m["state"] for m in json.loads(succeed("models", "--json", env=env))}

    Path("cache/models/whisper").mkdir(parents=True)
    expected = {"gmm": "built in", "en-es": "built in", "whisper": "fetched"}
    assert states().items() > expected.items()
    succeed("models", "remove", "whisper", env=env)
    offline = run_s2st("models", "fetch", "whisper", env=env)
    assert offline.returncode == 1
    assert "--recognizer gmm" in offline.stderr
    assert states()["whisper"] == "not fetched"


@pytest.mark.parametrize("path", COMMANDS)
def test_each_commands_help_ends_with_an_example_that_it_takes(path):
    *_, example = CliRunner().invoke(app, [*path.split(), "--help"]).output.strip().splitlines()
    command, (program, *words) = get_command(app), shlex.split(example)
    for _ in path.split():
        command = command.commands[words.pop(0)]
    assert command.make_context(program, words).args == []


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "s2st", "--help"]
    imported = set(subprocess.run(command, capture_output=True, text=True).stderr.split())
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "librosa", "onnxruntime"}


def test_the_demo_needs_no_network_and_says_that_its_speech_is_synthesised(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    output = subprocess.check_output([sys.executable, "-m", "s2st.demo"], encoding="utf-8")
    assert "synthesised by" in output
    assert re.search(r"Heard +I would like to know", output)
    assert re.search(r"Spanish .* más", output)
    assert soundfile.info(re.search(r"Spoken into +(.*)", output)[1]).duration > 1
