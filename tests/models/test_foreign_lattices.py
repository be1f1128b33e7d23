"""Conventions of lattices that other programs write."""

import math

import pytest

from s2st_models.errors import S2stError
from s2st_models.lattice.graph import Lattice
from s2st_models.lattice.lists import read_nbest
from s2st_models.lattice.paths import best_path
from s2st_models.lattice.plf import format_plf, read_plf
from s2st_models.lattice.slf import format_slf, read_slf

NONSPEECH_TOKENS = "sil sp !SIL <UNK> [NOISE] <SPOKEN_NOISE> ++BREATH++ silB {LAUGH} spn".split()
# As logarithms, the path with more arcs would win.
NEGATION = "((('never', 0.9, 2), ('now', 0.1, 1),), (('ever', 1.0, 1),), (('again', {}, 1),),)\n"


@pytest.fixture
def read_best_path(tmp_path):
    def read_best_path(reader, text):
        (tmp_path / "lattice").write_text(text, encoding="utf-8")
        return best_path(reader(tmp_path / "lattice")[0])

    return read_best_path


def format_foreign_slf(words):
    nodes = "".join(f"I={index}\n" for index in range(len(words) + 1))
    arcs = "".join(f"J={n} S={n} E={n + 1} W={word} a=-1\n" for n, word in enumerate(words))
    return f"N={len(words) + 1} L={len(words)}\n{nodes}{arcs}"


def test_read_slf_drops_nonspeech_tokens_and_keeps_their_scores(read_best_path):
    words = ["SILK", *NONSPEECH_TOKENS, "read(2)", "C++", "Sp"]
    path = read_best_path(read_slf, format_foreign_slf(words))
    assert (path.words, path.score) == (("SILK", "read", "C++", "Sp"), -len(words))


def test_read_plf_and_nbest_drop_nonspeech_tokens(read_best_path):
    nodes = "".join(f"(('{word}', 1, 1),)," for word in ["sí", *NONSPEECH_TOKENS])
    assert read_best_path(read_plf, f"({nodes})").words == ("sí",)
    assert read_best_path(read_nbest, "0 ||| <s> sí [noise] <unk> ||| -1").words == ("sí",)


@pytest.mark.parametrize(("writer", "reader"), [(format_slf, read_slf), (format_plf, read_plf)])
def test_exported_words_that_resemble_nonspeech_tokens_survive(read_best_path, writer, reader):
    words = (*NONSPEECH_TOKENS, "f(2)")
    assert read_best_path(reader, writer(Lattice.from_words(words))).words == words


@pytest.mark.parametrize("score", ["1.0", "1.0000001", "1.001"])
def test_read_plf_tolerates_probabilities_rounded_above_one(read_best_path, score):
    path = read_best_path(read_plf, NEGATION.format(score) + "((('a', -1e-9, 1), ('b', 1, 1),),)")
    assert path.words == ("never", "again")
    assert path.score == pytest.approx(math.log(0.9), abs=0.002)


def test_read_plf_tolerates_logarithms_rounded_above_zero(read_best_path):
    assert read_best_path(read_plf, "((('no', 0, 1),), (('sé', 1e-7, 1),),)").words == ("no", "sé")


@pytest.mark.parametrize("outlier", ["1.5", "-0.5"])
def test_read_plf_rejects_outlier_among_probabilities(read_best_path, outlier):
    with pytest.raises(S2stError, match="line 4: the arc 'again' has a score outside 0 to 1"):
        read_best_path(read_plf, 3 * NEGATION.format(1) + NEGATION.format(outlier))
