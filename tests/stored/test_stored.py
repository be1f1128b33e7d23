"""What users stored with a release opens in every later one.

The archives hold bundles of the toy corpus or of synthesised speech, and a batch's folders, as the
first release to have them wrote them. Never write one again: add another.
"""

import tarfile
from pathlib import Path

import numpy as np
import pytest

import s2st
from s2st.batch import ledger
from s2st_models.bundles import FORMAT_VERSION
from synthesised import pause, said

STORED = Path(__file__).parent


def unpacked(name, folder):
    with tarfile.open(STORED / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def bundles(request, tmp_path):
    return unpacked(f"bundles-{request.param}", tmp_path)


def test_a_translator_and_a_word_list(bundles):
    lines = ["Mary sees a red house.", "who buys a new lamp"]
    choices = {"translator": bundles / "translator", "words": STORED / "words-1.csv"}
    texts = [segment.text for segment in s2st.translate(lines, "en", "es", **choices)]
    assert texts == ["Mary ve una casa roja.", "¿Quién compra una farola nueva?"]


def test_a_language_model(bundles):
    (likeliest,) = s2st.LanguageModel.load(bundles / "lm").predict("Tom sees", 1)
    assert likeliest.word == "a"


@pytest.fixture(scope="module")
def more(tmp_path_factory):
    return unpacked("more-bundles-1", tmp_path_factory.mktemp("stored"))


@pytest.mark.parametrize(
    ("name", "language", "line", "expected"),
    [
        ("rules", "en", "Tom sees a red house.", "Tom ve una casa roja."),
        ("adapted-rescored", "en", "Tom paints a new table.", "Tom pinta una tabla nueva."),
        ("ja-en", "ja", "いぬがすきです。", "I like dogs."),
    ],
)
def test_other_kinds_of_translator(more, name, language, line, expected):
    target = "es" if language == "en" else "en"
    (found,) = s2st.translate([line], language, target, translator=more / name)
    assert found.text == expected


@pytest.mark.parametrize(("name", "text"), [("digits", "seven"), ("commands", "nine")])
def test_recognisers(more, name, text):
    samples = np.concatenate([pause(0.3), said(text), pause(0.3)])
    samples += np.random.default_rng(0).normal(0, 0.003, len(samples))
    (found,) = s2st.transcribe(samples, "en", rate=16000, recognizer=more / name, verbatim=True)
    assert [word.text.lower().strip(".") for word in found.words] == [text]


def test_combination_weights(more):
    one, other = ["we saw the red cat today"], ["we saw a red dog today"]
    assert s2st.combine(one, other, other, language="en", weights=more / "weights.json") == one


@pytest.mark.parametrize("version", range(1, ledger.FORMAT_VERSION + 1))
def test_a_batch_still_knows_its_outputs_from_edited_ones(version, tmp_path):
    folder = unpacked(f"batch-{version}", tmp_path)
    for name in "untouched", "edited":
        (folder / "in" / f"{name}.txt").write_text("Thank you.\n")
    s2st.translate_files(folder / "in", "en", "es", out=folder / "out")
    assert (folder / "out/untouched.es.txt").read_text() == "Gracias.\n"
    assert (folder / "out/edited.es.txt").read_text() == "Muy buenos días.\n"
