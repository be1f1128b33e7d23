"""ARPA files in and out, against hand-worked scores and KenLM."""

import gzip
import itertools
import math
import random

import numpy as np
import pytest

from s2st_models import fields
from s2st_models.errors import S2stError
from s2st_models.ngram.arpa import read_arpa, write_arpa
from s2st_models.ngram.options import LanguageModelOptions
from s2st_models.ngram.smoothing import train_ngrams
from s2st_models.vocabulary import encode_sentences

SMALL = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.4\tel\t-0.25
-0.7\tniño\t-0.125

\\2-grams:
-0.2\t<s> el\t-0.1
-0.3\tel niño\t-0.05
-0.6\tniño </s>

\\3-grams:
-0.15\t<s> el niño

\\end\\
"""
SMALL_SCORES = {
    "el niño": -0.2 - 0.15 - 0.05 - 0.6,
    "niño el": (-0.5 - 0.7) + (-0.125 - 0.4) + (-0.25 - 1),
    "el gato": -0.2 + (-0.1 - 0.25 - 2) - 1,
    "": -0.5 - 1,
}


def log10(model, sentence):
    return model.score(sentence.split()) / math.log(10)


def load(tmp_path, text):
    (tmp_path / "model.arpa").write_bytes(text.encode())
    return read_arpa(tmp_path / "model.arpa")


def random_sentences(chance, words, count):
    return [chance.choices(words, k=chance.randrange(8)) for _ in range(count)]


def assert_agrees_with_kenlm(model, path, sentences):
    peer = pytest.importorskip("kenlm").Model(str(path))
    ours = model.word_scores(encode_sentences(sentences, model.vocabulary)[0]) / math.log(10)
    theirs = [score for words in sentences for score, *_ in peer.full_scores(" ".join(words))]
    assert ours == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        SMALL,
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        SMALL.replace("\n", "\r"),
        "Made by a toolkit\n\\with a backslash\n" + SMALL + "and a footer",
        SMALL.replace("\t", "  ").replace("=", " = ").replace("\n", " \n\n"),
        SMALL.replace("<unk>", "<UNK>").replace("-0.4", "-4E-1").replace("-99", "-inf").strip(),
    ],
    ids=["plain", "windows", "old mac", "remarks", "spaces", "spellings"],
)
@pytest.mark.parametrize("block_size", [7, 1000])
def test_scores_worked_by_hand(tmp_path, monkeypatch, text, block_size):
    monkeypatch.setattr(fields, "BLOCK_SIZE", block_size)
    model = load(tmp_path, text)
    assert {sentence: log10(model, sentence) for sentence in SMALL_SCORES} == pytest.approx(
        SMALL_SCORES
    )


def test_an_ngram_whose_history_is_not_listed(tmp_path):
    model = load(tmp_path, SMALL.replace("-0.2\t<s> el\t-0.1\n", "").replace("2=3", "2=2"))
    assert log10(model, "el niño") == pytest.approx((-0.5 - 0.4) - 0.15 - 0.05 - 0.6)


@pytest.mark.parametrize(
    "smoothing", ["kneser-ney", "add-k", "good-turing", "witten-bell", "interpolation"]
)
def test_kenlm_reads_what_we_write_and_so_do_we(tmp_path, smoothing):
    chance, path = random.Random(1), tmp_path / "model.arpa"
    text = encode_sentences(random_sentences(chance, "aabbcdeñ語", 150))
    model, _ = train_ngrams(*text, LanguageModelOptions(4, smoothing, most_ngrams=400))
    write_arpa(model, path)
    sentences = random_sentences(chance, "abcdeñ語z", 100)
    assert_agrees_with_kenlm(model, path, sentences)
    assert_agrees_with_kenlm(read_arpa(path), path, sentences)


@pytest.mark.parametrize("seed", range(8))
def test_random_files_score_as_in_kenlm(tmp_path, seed):
    """In any order, with gaps among the suffixes, stray back-off weights, and maybe no <unk>."""
    chance, words = random.Random(seed), list("abcde")
    orders = [[(word,) for word in ["<s>", "</s>", *words, *["<unk>"] * (seed % 2)]]]
    for _ in range(3):
        longer = itertools.product(orders[-1], [*words, "</s>"])
        orders.append([(*h, w) for h, w in longer if "</s>" not in h and chance.random() < 0.95])
    lines = ["\\data\\", *(f"ngram {n}={len(ngrams)}" for n, ngrams in enumerate(orders, 1))]
    for n, ngrams in enumerate(orders, 1):
        lines += ["", f"\\{n}-grams:"]
        for ngram in chance.sample(ngrams, len(ngrams)):
            backoff = f"\t{chance.uniform(-1, 0.2):.4f}" * (n < 4 and chance.random() < 0.7)
            lines.append(f"{chance.uniform(-3, -1):.4f}\t{' '.join(ngram)}{backoff}")
    model = load(tmp_path, "\n".join([*lines, "", "\\end\\", ""]))
    assert_agrees_with_kenlm(model, tmp_path / "model.arpa", random_sentences(chance, "abcdez", 99))


def test_words_spelled_like_markers_stay_ordinary(tmp_path):
    words = ["<s>", "</s>", "<unk>", "<UNK>", "\\<s>", "\\end\\", "|||", "-1.5"]
    text = encode_sentences([words, words[:3]])
    model, _ = train_ngrams(*text, LanguageModelOptions(order=3))
    write_arpa(model, tmp_path / "model.arpa.gz")
    again = read_arpa(tmp_path / "model.arpa.gz")
    assert again.vocabulary.words == model.vocabulary.words
    assert again.score(words) == pytest.approx(model.score(words), abs=1e-4)
    assert again.score(words[:3]) > again.score(["<s>", "</s>", "unseen"])
    assert b"\t\\<s> \\</s>" in gzip.decompress((tmp_path / "model.arpa.gz").read_bytes())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (SMALL, "", r"no \\data\\ line"),
        ("\\end\\", "", "cut short"),
        ("2=3", "2=4", "promises 4 2-grams but has 3"),
        ("ngram 2=3", "ngram two", "line 3 should be like"),
        ("\\2-grams:", "\\3-grams:", r"line 13 should be \\2-grams:"),
        ("-0.6\tniño </s>", "-0.6\tniño", "line 16 is not a score, a 2-gram"),
        ("-0.6\tniño", "-0.6\tniña", "line 16 has a word that is not among"),
        ("-0.4", "-0,4", "line 10 does not start with the logarithm"),
        ("-0.4", "0.4", "line 10 does not start with the logarithm"),
        ("-0.25", "nan", "line 10 does not end with"),
        ("</s>", "end", "</s> is not among its 1-grams"),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, message):
    with pytest.raises(S2stError, match=f"model.arpa: .*{message}"):
        load(tmp_path, SMALL.replace(old, new))


def test_a_mangled_file_is_refused_or_gives_finite_scores(tmp_path):
    chance, refused = random.Random(1), 0
    for _ in range(200):
        at = chance.randrange(len(SMALL))
        noise = chance.choice(["", " ", "\n", "\\", "9", "e99", "\0", "-"])
        try:
            model = load(tmp_path, SMALL[:at] + noise + SMALL[at + chance.randrange(4) :])
        except S2stError:
            refused += 1
        else:
            assert np.isfinite(log10(model, "el niño el gato"))
    assert 100 < refused < 200
