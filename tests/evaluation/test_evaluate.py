"""`s2st evaluate` and `s2st tune` on manifests, with synthesised speech."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import sacrebleu
import soundfile

import s2st
from s2st.evaluation.manifest import read_manifest
from s2st_mt.translator import Translator
from sound_server import until
from synthesised import FIRST, SECOND, pause, said

HALF = "((('i',1,1),),(('half',0.51,1),('have',0.49,1),),(('a',1,1),),"
HALF += "(('black',1,1),),(('dog',1,1),),)"
HOSTILE = "=1+1 <script>document.title='run'</script>"
LATTICES = f"""id\tlattice\tverbatim\ttext\ttranslation\ttranslation2
a\t{HALF}\ti have a black dog\tI have a black dog.\tTengo un perro negro.\t
b\t((('thank',1,1),),(('you',1,1),),)\tthank you\tThank you.\tMuchas gracias.\tGracias.
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="test.tsv"):
    Path(name).write_bytes(text.encode())
    return Path(name)


@pytest.fixture
def recordings():
    soundfile.write("one.wav", said(FIRST), 16_000)
    soundfile.write("long.wav", np.concatenate([said(SECOND), pause(1), said(FIRST)]), 16_000)
    Path("bad.wav").write_text("no sound")
    first = f"{FIRST}\tMe gustaría saber más sobre ti."
    return saved(
        "id\taudio\tspeaker\ttext\ttranslation\n"
        f"1\tone.wav\tann\t{first}\n"
        f"2\tlong.wav\tbob\t{SECOND}\tNecesitamos más agua.\n"
        f"3\tlong.wav\tbob\t{first}\n"
        f"{HOSTILE}\tbad.wav\t{HOSTILE}\t{HOSTILE}\t{HOSTILE}\n"
    )


def test_each_input_gets_its_row_and_the_lattice_repairs_the_one_best():
    found = s2st.evaluate(saved(LATTICES), "en", "es")
    rows = found.conditions
    assert list(rows) == ["text", "verbatim", "one-best", "n-best", "lattice", "oracle"]
    errors = [row.recognition and row.recognition.score for row in rows.values()]
    assert errors == [None, None, pytest.approx(100 / 7), 0, 0, 0]
    assert rows["lattice"].hypotheses == ["Tengo un perro negro.", "Gracias."]
    references = [["Tengo un perro negro.", "Muchas gracias."], [None, "Gracias."]]
    expected = sacrebleu.corpus_bleu(rows["one-best"].hypotheses, references).score
    assert rows["one-best"].scores["bleu"].score == pytest.approx(expected)
    assert rows["lattice"].scores["bleu"].gain == pytest.approx(100 - expected)
    assert found.verdict.startswith("Recognition loses 0.0 BLEU (verbatim to lattice), and spoken")
    assert s2st.evaluate("test.tsv", "en", "es").signature == found.signature
    assert s2st.evaluate("test.tsv", "en", "es", words=["dog"]).signature != found.signature


@pytest.mark.parametrize(
    ("columns", "rows"),
    [((3, 4), ["text"]), ((1, 4), ["one-best", "n-best", "lattice"]), ((1, 2), 5)],
)
def test_a_manifest_gets_the_rows_that_its_columns_allow(columns, rows):
    lines = ["\t".join(line.split("\t")[n] for n in columns) for line in LATTICES.splitlines()]
    found = s2st.evaluate(saved("\n".join(lines)), "en", "es", out="out")
    assert rows in (list(found.conditions), len(found.conditions))
    assert len(found.table()) == len(found.conditions) + 1


def test_a_spreadsheets_manifest_reads_like_the_clean_one():
    cells = [line.split("\t")[::-1] for line in LATTICES.splitlines()]
    cells[0] = [cell.title() for cell in cells[0]]
    rows = [";".join(f'"{cell}"' for cell in row) for row in cells]
    saved("\ufeffMy test;;\r\n\r\n" + "\r\n;;;\r\n".join(rows), "test.csv")
    found, clean = (
        [(r.id, r.lattice, r.verbatim, r.text, r.references) for r in read_manifest(path).rows]
        for path in (Path("test.csv"), saved(LATTICES))
    )
    assert found == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "id,audio,translation\na,x.wav,Sí\na,y.wav,No\n",
            r"(?s)line 2: x.wav is missing.*line 3: the id a is also in line 2.*y.wav is missing",
        ),
        (LATTICES.replace("0.49,1", "0.49,-1"), "line 2: the arc 'have' makes a cycle"),
        (LATTICES.replace(HALF, "(open('ran','w'),)"), "line 2: not a PLF lattice"),
        ("Hello,Hola\n", "has no header"),
        ("id,text,translation\n", "has no segments"),
        ("id,text\n1,Hello\n", "nothing to compare with"),
    ],
)
def test_what_is_wrong_is_said_before_any_work(text, message):
    with pytest.raises(s2st.S2stError, match=message):
        s2st.evaluate(saved(text), "en", "es")
    assert [path.name for path in Path().iterdir()] == ["test.tsv"]


def test_other_peoples_files_are_not_replaced():
    saved("mine", "results.csv")
    with pytest.raises(s2st.S2stError, match=r"results\.csv exists and was edited or not written"):
        s2st.evaluate(saved(LATTICES), "en", "es", out=".")
    assert Path("results.csv").read_text() == "mine"


def test_evaluate_replaces_its_own_outputs_unless_edited():
    manifest = saved("text,translation\nThank you.,Gracias.\n", "test.csv")
    for _ in range(2):
        s2st.evaluate(manifest, "en", "es", out="out")
    saved("corrected", "out/hypotheses/text.es.txt")
    with pytest.raises(s2st.S2stError, match=r"text\.es\.txt exists and was edited"):
        s2st.evaluate(manifest, "en", "es", out="out")
    s2st.evaluate(manifest, "en", "es", out="out", overwrite=True)
    assert Path("out/hypotheses/text.es.txt").read_text() == "Gracias.\n"


def test_a_segment_that_cannot_be_translated_counts_as_empty(monkeypatch):
    translate = Translator.translate

    def failing(self, items, *arguments):
        if "Thank you." in items:
            raise MemoryError
        return translate(self, items, *arguments)

    monkeypatch.setattr(Translator, "translate", failing)
    found = s2st.evaluate(saved(LATTICES), "en", "es")
    assert found.conditions["text"].hypotheses == ["Tengo un perro negro.", ""]
    assert list(found.failures) == ["b"]


def test_recordings_to_a_report_beside_another_system(recordings, run_s2st, browser):
    s2st.evaluate(recordings, "en", "es", out="other", recognizer="gmm")
    options = "--recognizer=whisper-tiny", "--out=out", "--against=other"
    done = run_s2st("evaluate", recordings, "--from=en", "--to=es", *options)
    assert done.returncode == 1
    assert "bad.wav is not audio" in done.stderr
    assert "Other BLEU" in done.stdout
    assert "Against the other system, BLEU is" in done.stdout
    lines = Path("out/hypotheses/lattice.es.txt").read_text().splitlines()
    assert (lines[0], lines[3]) == (lines[2], "")
    assert lines[1].endswith("más agua.")
    assert Path("out/hypotheses/one-best.en.txt").read_text().startswith(FIRST)
    scores = json.loads(Path("out/results.json").read_bytes())["conditions"]["lattice"]["scores"]
    expected = sacrebleu.corpus_bleu(lines, read_manifest(recordings).references).score
    assert scores["bleu"]["score"] == pytest.approx(expected)
    with Path("out/segments.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file))[3]["id"] == f"'{HOSTILE}"

    browser.get(Path("out/report.html").resolve().as_uri())
    assert browser.title == "Evaluation of test.tsv"
    assert HOSTILE in browser.find_element("tag name", "body").text
    assert not browser.find_elements("css selector", "script, [src^=http], [href^=http]")
    assert browser.find_elements("css selector", ".graph path.translated")
    length = "return document.querySelector('audio').duration"
    assert until(lambda: browser.execute_script(length), 10, "the sound") > 1


def test_tuning_on_recordings_keeps_that_recognisers_weights_apart(recordings, run_s2st):
    done = run_s2st("tune", "en-es", recordings, "--recognizer=gmm", "--out=tuned", "--rounds=1")
    assert done.returncode == 0, done.stderr
    assert "left out, since bad.wav" in done.stderr
    model = Translator.load(Path("tuned")).model
    assert list(model.recognizers) == ["gmm"]
    assert model.weights_for("gmm")["acoustic"] == pytest.approx(model.recognizers["gmm"][0], 1e-3)
