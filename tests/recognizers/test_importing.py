"""Sphinx models of all three kinds, on the real recordings that their makers test them with."""

import shutil

import numpy as np
import pytest

import s2st
from readers import SPHINX
from s2st_asr.embedded import sphinx_folder
from s2st_asr.sphinx.acoustic import read_codebooks

pytestmark = pytest.mark.skipif(not SPHINX.is_dir(), reason="needs Debian's pocketsphinx-testdata")


def imported(model, dictionary, words, folder):
    """With a language model in which any word may follow any other."""
    unigrams = s2st.LanguageModelOptions(order=1)
    ngrams = s2st.train_language_model(words.split(), options=unigrams, pretokenized=True)
    ngrams.write_arpa(folder / "words.arpa")
    return s2st.import_sphinx(model, dictionary, folder / "words.arpa", "en", out=folder / "bundle")


def write_floats(path, sizes, values):
    head = b"s3\nendhdr\n\x44\x33\x22\x11" + np.array([*sizes, values.size], "<i4").tobytes()
    path.write_bytes(head + values.astype("<f4").tobytes())


def with_transform(model, folder):
    """The same model, on features that a `feature_transform` shuffles and scales."""
    model, order = shutil.copytree(model, folder), np.random.default_rng(0).permutation(39)
    write_floats(model / "feature_transform", [1, 39, 39], 2 * np.eye(39)[order])
    for name, scale in ("means", 2), ("variances", 4):
        values, _ = read_codebooks(model / name, 0)
        write_floats(model / name, values.shape, scale * values[..., order])
    return model


@pytest.mark.parametrize("kind", ["tied", "continuous", "transformed"])
def test_tied_and_continuous_models(kind, tmp_path, hear):
    model = sphinx_folder() / "en-us" if kind == "tied" else SPHINX / "an4_ci_cont"
    model = with_transform(model, tmp_path / "model") if kind == "transformed" else model
    words = "GO FORWARD BACKWARD TURN LEFT TEN TWO SEVEN METERS STOP"
    bundle = imported(model, SPHINX / "turtle.dic", words, tmp_path)
    assert hear(bundle, np.fromfile(SPHINX / "goforward.raw", "<i2")) == "go forward ten meters"


def test_a_semi_continuous_model_with_five_states_and_packed_weights(tmp_path, hear):
    folder, words = SPHINX / "tidigits", "oh zero one two three four five six seven eight nine"
    bundle = imported(folder / "hmm", folder / "lm/tidigits.dic", words, tmp_path)
    heard = hear(bundle, np.fromfile(folder / "dhd.2934z.raw", "<i2"))
    assert heard == "two nine three four zero"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("means", b"s3\n", "is damaged"), ("feat.params", b"-agc max", "cannot compute")],
)
def test_what_cannot_be_imported_is_named(name, content, message, tmp_path):
    model = shutil.copytree(SPHINX / "an4_ci_cont", tmp_path / "model")
    (model / name).write_bytes(content)
    with pytest.raises(s2st.S2stError, match=message):
        imported(model, SPHINX / "turtle.dic", "go", tmp_path)
