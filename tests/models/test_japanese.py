import random
from itertools import product

import pytest

import s2st
from s2st_asr.recognizer import Utterance, Word
from s2st_models.languages import japanese
from s2st_models.lattice.expansion import with_ngrams
from s2st_models.lattice.graph import Arc, Lattice
from s2st_models.lattice.paths import nbest
from s2st_models.ngram.estimation import estimate
from s2st_models.text.sentences import split_sentences
from s2st_models.text.tokens import detokenize, tokenize
from s2st_models.vocabulary import encode_sentences

WHO = {"私": "I", "私たち": "We", "ケン": "Ken"}
ACTS = {"橋を渡った": "crossed the bridge", "箸を洗った": "washed the chopsticks"}
ACTS |= {
    "本を洗った": "washed the book",
    "川を渡った": "crossed the river",
    "本を見た": "saw the book",
}


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    pairs = [(f"{w}は{a}。", f"{WHO[w]} {ACTS[a]}.") for w, a in product(WHO, ACTS)] * 4
    out = tmp_path_factory.mktemp("ja") / "bundle"
    options = s2st.TrainingOptions(model="hierarchical")
    languages = {"source_language": "ja", "target_language": "en"}
    return s2st.train_translator(
        *zip(*pairs, strict=True), out=out, options=options, **languages
    ).bundle


@pytest.mark.parametrize(
    "line", ["「ｺｰﾋｰ」を２杯、Tomが飲む｡", "「 コーヒー 」 を 2 杯 、 Tom が 飲 む 。"]
)
def test_any_width_and_spacing_give_the_same_tokens(line):
    tokens = tokenize(line, "ja")
    assert tokens == "“ コーヒー ” を 2 杯 , Tom が 飲む .".split()
    assert detokenize(tokens, "ja") == "「コーヒー」を2杯、Tomが飲む。"


def test_sentences_end_though_no_capital_follows():
    assert len(split_sentences(tokenize("行く。来る？はい！", "ja"))) == 3


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("私は橋を渡った。", "I crossed the bridge."),
        ("わたしははしをわたった。", "I crossed the bridge."),
        ("ケンははしをあらった。", "Ken washed the chopsticks."),
        ("ジョンは本を見た。", "Jon saw the book."),
    ],
)
def test_kanji_kana_and_an_unknown_name(bundle, line, expected):
    assert s2st.translate([line], "ja", "en", translator=bundle)[0].text == expected


def test_what_whisper_writes_is_cut_into_sentences_and_translated(bundle):
    from s2st.chain.sentences import sentences_of

    texts = ["私は本を見た。", "ケンは川を渡った。"]
    chain = s2st.Chain("ja", "en", translator=bundle)
    words = tuple(Word(text, 2 * n, 2 * n + 1.5, 1.0) for n, text in enumerate(texts))
    runs = sentences_of(
        [[Utterance(0, 4, words, Lattice.from_words(texts))]], lambda: chain.scribe, False
    )
    found = [(one.source, one.text) for said in runs for one in chain.spoken(said)]
    assert found == list(zip(texts, ["I saw the book.", "Ken crossed the river."], strict=True))


def test_without_the_extra_translating_says_what_to_install(bundle, monkeypatch):
    monkeypatch.setattr(japanese, "_is_installed", lambda: False)
    assert tokenize("行く。来る", "ja") == ["行く", ".", "来る"]
    with pytest.raises(s2st.S2stError, match="pip install sudachipy"):
        s2st.translate(["本"], "ja", "en", translator=bundle)


@pytest.mark.parametrize("seed", range(10))
def test_a_lattice_gets_each_paths_own_ngram_score(seed):
    chance = random.Random(seed)
    model = estimate(*encode_sentences([chance.choices("abc", k=5) for _ in range(15)]), order=3)
    arcs = [
        Arc(n, n + 1, word, -chance.random()) for n in range(3) for word in chance.sample("abcd", 2)
    ]
    lattice = Lattice.from_arcs([*arcs, Arc(0, 2, "c", -1.0), Arc(3, 4, "a")])
    expected = {path.words: path.score + model.score(path.words) for path in nbest(lattice, 99)}
    found = {path.words: path.score for path in nbest(with_ngrams(lattice, model, 99), 99)}
    assert found == pytest.approx(expected, abs=1e-4)
