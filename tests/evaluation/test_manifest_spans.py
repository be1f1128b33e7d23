"""Manifests with `start` and `end`, signatures and the report's audio, on synthesised speech."""

import re
from pathlib import Path

import numpy as np
import pytest
import soundfile

import s2st
from s2st.evaluation.manifest import read_manifest
from s2st.recognizers.transcripts import examples_of, read_recordings
from synthesised import FIRST, SECOND, pause, said

RATE = 16_000


@pytest.fixture(autouse=True)
def use_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_manifest(text):
    Path("test.tsv").write_text(text.replace("|", "\t"), encoding="utf-8")
    return Path("test.tsv")


def test_evaluate_recognizes_only_the_span_and_links_to_it():
    parts = [said(FIRST), pause(0.5), said(SECOND), pause(0.5)]
    soundfile.write("my talk#1.wav", np.concatenate(parts), RATE)
    start, end = round(len(parts[0]) / RATE + 0.2, 2), round(sum(map(len, parts)) / RATE - 0.1, 2)
    manifest = write_manifest(
        f"audio|start|end|text|translation\nmy talk#1.wav|{start}|{end}|{SECOND}|Otra frase.\n"
    )
    evaluation = s2st.evaluate(manifest, "en", "es", out="out", recognizer="whisper-tiny", jobs=1)
    assert evaluation.conditions["one-best"].recognition.score == 0
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert re.findall('<audio [^>]*src="(.*?)"', page) == [
        f"../my%20talk%231.wav#t={start:.2f},{end:.2f}"
    ]
    assert "base64" not in page


def test_signature_depends_on_audio_content_and_report_embeds_on_request():
    def evaluate_tone(name, frequency, **options):
        soundfile.write(name, 0.1 * np.sin(np.arange(RATE // 2) * frequency), RATE)
        manifest = write_manifest(f"audio|text|translation\n{name}|Hello.|Hola.\n")
        return s2st.evaluate(manifest, "en", "es", recognizer="whisper-tiny", jobs=1, **options)

    signature = evaluate_tone("a.wav", 0.1).signature
    assert evaluate_tone("renamed.wav", 0.1).signature == signature
    assert evaluate_tone("a.wav", 0.2, out="out", embed_audio=True).signature != signature
    assert 'src="data:audio/mpeg;base64,' in Path("out/report.html").read_text(encoding="utf-8")


def test_training_examples_are_the_spans():
    soundfile.write("ramp.wav", np.linspace(0, 0.8, 4 * RATE), RATE, "FLOAT")
    manifest = write_manifest(
        "audio|start|end|text\nramp.wav|3||late\nramp.wav|0:01|0:02.5|early\n"
    )
    examples = examples_of(read_recordings(manifest, "en"), "en")
    clips = [np.concatenate(list(example.read())) for example in examples]
    assert [example.words for example in examples] == [("late",), ("early",)]
    assert [len(clip) / RATE for clip in clips] == pytest.approx([1, 1.5], abs=0.01)
    assert [clip.mean() for clip in clips] == pytest.approx([0.7, 0.35], abs=0.01)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start|end\na.wav|2|1", "line 2: the span ends at 1 s but starts at 2 s"),
        ("start|end\na.wav|0|1500", "line 2: the span reaches 1500 s, but a.wav lasts 4.0 s"),
        ("start|end\na.wav|-1|2", "line 2: start is '-1'; give seconds"),
        ("start|end\na.wav|0|1,250", "line 2: end is '1,250', which may be a decimal or thousands"),
        ("start|end\na.wav|0|1\na.wav||", "line 3: start and end are empty, but line 2 has them"),
        ("start|end\na.wav||2\na.wav|2|3", "line 2: the span has an end but no start"),
        ("start|end\na.wav|5E-01|\na.wav|2|3", "line 2: end is empty, but a later span follows"),
        ("start\na.wav|1", "start has no end beside it"),
        ("start_sample|end_sample\na.wav|0|800", "start_sample is not in seconds"),
        ("text|Text\na.wav|a|b", "the text may be in text or Text"),
    ],
)
def test_read_manifest_refuses_invalid_columns(text, message):
    soundfile.write("a.wav", np.zeros(4 * RATE), RATE)
    with pytest.raises(s2st.S2stError, match=message):
        read_manifest(write_manifest(f"audio|{text}\n"))


def test_read_manifest_ignores_other_columns_beside_standard_ones():
    soundfile.write("a.wav", np.zeros(RATE), RATE)
    manifest = write_manifest(
        "source|audio|seconds|from|to|English|text|translation10|translation2|translation\n"
        "web|a.wav|1.0|en|es|Other words|Hello|c|b|a\n"
    )
    [row] = read_manifest(manifest, "en", "es").rows
    assert (row.span, row.text, row.references) == (None, "Hello", ("a", "b", "c"))
