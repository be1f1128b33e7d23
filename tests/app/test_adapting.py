"""Adapting a toy translator to a field in which a table is a `tabla` and there are sheets."""

import json
import shutil
from typing import get_args

import numpy as np
import pytest

import s2st
from s2st_mt.adaptation import selection, tables
from s2st_mt.adaptation.materials import Given, Materials
from s2st_mt.adaptation.methods import METHODS
from s2st_mt.adaptation.numbering import Base
from s2st_mt.adaptation.trials import Judge
from s2st_mt.model import Model
from s2st_mt.options import AdaptationMethod, TuningOptions
from s2st_mt.phrases.table import ONE, index_phrases, list_phrases
from s2st_mt.translator import Translator
from toy_corpus import toy_pairs

LANGUAGES = {"source_language": "en", "target_language": "es"}
GENERAL = toy_pairs(1200)
SOURCE, EXPECTED = "Tom paints a new table. Mary sees a white sheet.", "una tabla nueva"


def field_pairs(count, seed):
    """No guitars, and so only a general model knows them."""
    pairs = [
        pair for pair in zip(*toy_pairs(3 * count, seed), strict=True) if "guitar" not in pair[0]
    ]
    pairs = [pair for pair in pairs if {"table", "shirt", "window"} & {*pair[0][:-1].split()}][
        :count
    ]
    english = [line.replace("shirt", "sheet") for line, _ in pairs]
    return english, [line.replace("mesa", "tabla").replace("camisa", "hoja") for _, line in pairs]


FIELD, DEV = field_pairs(300, 1), field_pairs(40, 2)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    out = tmp_path_factory.mktemp("general") / "bundle"
    return s2st.train_translator(
        *GENERAL, out=out, tuning=TuningOptions(rounds=0), **LANGUAGES
    ).bundle


@pytest.fixture(scope="module")
def materials(base):
    given = Given(FIELD, DEV, GENERAL, target_text=FIELD[1], source_text=FIELD[0])
    return Materials(Base(Model.load(base)), given, 2)


def translated(bundle, line):
    return s2st.translate([line], "en", "es", translator=bundle)[0].text


def test_the_command_offers_every_method():
    assert get_args(AdaptationMethod) == ("auto", *METHODS)


def test_a_table_lists_the_phrases_that_it_was_made_of(base):
    table = Model.load(base).table
    again = index_phrases([list_phrases(table)], table.first_child[0])
    assert (again.word.tolist(), again.tokens.tolist()) == (
        table.word.tolist(),
        table.tokens[3:].tolist(),
    )


@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"language-model"}))
def test_each_method_learns_the_field_and_all_but_one_keep_the_rest(materials, method):
    lines = ["Mary sees a white sheet.", "Tom buys a cheap guitar."]
    model = Judge(materials, TuningOptions(rounds=2), lines).tuned(METHODS[method].make(materials))
    new, old = (one.text for one in Translator(model).translate(lines))
    assert new == "María ve una hoja blanca."
    assert ("guitarra" in old) == (method != "field")


def test_interpolation_as_worked_by_hand(materials):
    overlap, (words, targets) = materials.overlap, materials.corpus.vocabularies
    phrases = tables.interpolated(overlap, [0.75, 0.75]).phrases

    def probability(of, source, target):
        is_single = (np.diff(of.source.starts) == 1) & (np.diff(of.target.starts) == 1)
        singles = of.only(np.flatnonzero(is_single))
        own = (singles.source.words == words.ids[source]) & (
            singles.target_words.words == targets.ids[target]
        )
        return np.exp(singles.values[own, 0] / ONE).sum()

    old, new = materials.base.phrases, materials.field_phrases
    for source, target, share in (
        ("table", "mesa", 0.75),
        ("table", "tabla", 0.75),
        ("sheet", "hoja", 1),
        ("guitar", "guitarra", 0),
    ):
        expected = share * probability(new, source, target) + (1 - share) * probability(
            old, source, target
        )
        assert probability(phrases, source, target) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("likeness", [selection.bilingual_difference, selection.invitation])
def test_selection_finds_planted_pairs(base, likeness):
    planted = field_pairs(60, 3)
    general = [[*own, *more] for own, more in zip(GENERAL, planted, strict=True)]
    m = Materials(Base(Model.load(base)), Given(FIELD, general=general), 1)
    ranking = np.argsort(-likeness(m.corpus, m.field, m.general))
    assert (ranking[:30] >= len(GENERAL[0])).mean() > 0.3  # by chance, 0.05


def test_topics_follow_the_document(base, tmp_path):
    s2st.adapt_translator(
        *FIELD, general=GENERAL, translator=base, method="topics", out=tmp_path / "b", **LANGUAGES
    )
    model = Model.load(tmp_path / "b")
    one, other = (model.on_topic(model.weights, [word] * 9) for word in ("sheet", "guitar"))
    assert max(model.topic_names, key=one.get) != max(model.topic_names, key=other.get)
    assert sum(map(one.get, model.topic_names)) == pytest.approx(
        sum(map(model.weights.get, model.topic_names))
    )


def test_auto_compares_chooses_and_leaves_the_base_alone(base, run_s2st, tmp_path):
    for name, lines in zip(["en", "es", "dev.en", "dev.es"], [*FIELD, *DEV], strict=True):
        (tmp_path / name).write_text("\n".join(lines) + "\n", "utf-8")
    before = {file.name: file.read_bytes() for file in base.iterdir()}
    options = "--from en --to es --dev dev.en dev.es --out mine --json --translator".split()
    done = run_s2st("adapt", "translator", "en", "es", *options, base, cwd=tmp_path)
    unadapted, *trials = json.loads(done.stdout)["trials"]
    assert "are also in dev.en, and are left out" in done.stderr
    assert len(trials) == 8
    assert max(trial["dev"] for trial in trials) > unadapted["dev"] + 20
    assert EXPECTED in translated(tmp_path / "mine", SOURCE)
    assert {file.name: file.read_bytes() for file in base.iterdir()} == before


def test_a_dictionary_or_text_alone_will_do(base, tmp_path):
    (tmp_path / "words.csv").write_text("en,es\nchair,silla\n")
    choices = {"translator": base, "out": tmp_path / "mine", **LANGUAGES}
    s2st.adapt_translator(dictionary=tmp_path / "words.csv", **choices)
    assert "una silla" in translated(tmp_path / "mine", "Tom sees a new chair.")
    assert s2st.adapt_translator(text=FIELD[1], **choices).method == "language-model"
    before, after = (
        s2st.LanguageModel.load(b).perplexity(DEV[1]) for b in (base, tmp_path / "mine")
    )
    assert after.perplexity < before.perplexity / 1.5


@pytest.mark.parametrize(
    ("corpus", "choices", "message"),
    [
        (FIELD[::-1], {}, "the source is in es, not en; swap"),
        (FIELD, {"dev": FIELD}, "has every pair"),
        (FIELD, {"method": "weighting"}, "needs --general"),
        ((), {}, "nothing to adapt to"),
    ],
)
def test_bad_input_is_named(base, tmp_path, corpus, choices, message):
    with pytest.raises(s2st.S2stError, match=message):
        s2st.adapt_translator(*corpus, translator=base, out=tmp_path / "b", **LANGUAGES, **choices)


def test_a_third_language_and_writing_over_the_base_are_refused(base, tmp_path):
    german = ["Der Hund läuft heute schnell über die grüne Wiese und bellt laut."] * 9
    with pytest.raises(s2st.S2stError, match="does not seem to be in en"):
        s2st.adapt_translator(source_text=german, out=tmp_path / "b", **LANGUAGES)
    copy = shutil.copytree(base, tmp_path / "copy")
    with pytest.raises(s2st.S2stError, match="is the translator being adapted"):
        s2st.adapt_translator(*FIELD, translator=copy, out=copy, **LANGUAGES)


def test_the_recogniser_learns_the_fields_words_too(base, tmp_path):
    s2st.adapt_translator(
        source_text=["Tom sees a zorblet."] * 9, translator=base, out=tmp_path / "b", **LANGUAGES
    )
    chain = s2st.Chain("en", "es", translator=tmp_path / "b", recognizer="gmm")
    assert "zorblet" in s2st.LanguageModel.load(chain.recognizer_name).ngrams.vocabulary
    assert s2st.Chain("en", "es", translator=tmp_path / "b").recognizer_name == "whisper"


def test_two_translators_make_a_third(base, tmp_path):
    shouted = [line.replace("a", "ä").replace("e", "ë") for line in GENERAL[1]]
    untuned = {"tuning": TuningOptions(rounds=0), "source_language": "es", "target_language": "xx"}
    s2st.train_translator(GENERAL[1], shouted, out=tmp_path / "onward", **untuned)
    s2st.triangulate(base, tmp_path / "onward", out=tmp_path / "third")
    (found,) = s2st.translate(["Tom buys a new door."], "en", "xx", translator=tmp_path / "third")
    assert found.text == "Tom comprä unä puërtä nuëvä."
    with pytest.raises(s2st.S2stError, match="give two that lead"):
        s2st.triangulate(tmp_path / "onward", base, out=tmp_path / "no")
