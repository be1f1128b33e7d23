"""The translator from end to end, on a toy corpus."""

import json
from dataclasses import replace

import numpy as np
import pytest

from s2st_models.bundles import Bundle, save_bundle
from s2st_models.errors import S2stError
from s2st_models.lattice.graph import Arc, Lattice
from s2st_mt.model import Model
from s2st_mt.options import Options, TrainingOptions, TuningOptions
from s2st_mt.packing import pack, unpack
from s2st_mt.training.pipeline import train
from s2st_mt.translation import moses_nbest
from s2st_mt.translator import Translator
from s2st_mt.tuning.loop import tune
from toy_corpus import toy_pairs


@pytest.fixture(scope="module")
def model():
    return train(toy_pairs(1500), ("en", "es"), TrainingOptions(), 2)


def translate(model, item, **options):
    return Translator(model).translate([item], Options(**options))[0]


def confusion(*slots):
    """Each slot is a word, or words with their log probabilities."""
    return Lattice.from_arcs(
        Arc(node, node + 1, word, score)
        for node, slot in enumerate(slots)
        for word, score in (slot.items() if isinstance(slot, dict) else [(slot, 0.0)])
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Mary sees a red house.", "María ve una casa roja."),
        ("Who buys a new lamp?", "¿Quién compra una lámpara nueva?"),
        (
            "Tom sells a white door. Who needs a new shirt?",
            "Tom vende una puerta blanca. ¿Quién necesita una camisa nueva?",
        ),
        ("who buys a new lamp", "¿Quién compra una lámpara nueva?"),
        ("yes mary sees a new lamp today", "Sí, María ve una lámpara nueva hoy."),
        ("TOM SEES A NEW LAMP.", "TOM VE UNA LÁMPARA NUEVA."),
        ("Tom sees a new Guitar.", "Tom ve una Guitarra nueva."),
        ("Tom sees a new guitár.", "Tom ve una guitarra nueva."),
        ("Tom sees bicycles.", "Tom ve bicicletas."),
        ("Zanzibar sees a new lamp.", "Zanzibar ve una lámpara nueva."),
        ("<s> ||| <unk> </s>", "<s> ||| <unk> </s>"),
        ("  ", ""),
        ("¿", ""),
    ],
)
def test_text(model, source, expected):
    assert translate(model, source).text == expected


def test_the_translator_overrules_a_doubtful_recogniser_but_not_a_sure_one(model):
    def heard(doubt):
        return confusion("tom", {"seas": 0.0, "sees": -doubt}, None, "a", "new", "lamp", None)

    assert translate(model, heard(0.3)).text == "Tom ve una lámpara nueva."
    assert translate(model, heard(0.3)).source == "Tom sees a new lamp."
    assert translate(model, heard(20)).source == "Tom seas a new lamp."


def test_a_written_lattice_keeps_its_own_sentences(model):
    lattice = confusion(
        "Tom", "sees", "a", "new", {"lamp.": 0, "lamb,": -1}, "Who", "buys", "a", "new", "door?"
    )
    assert (
        translate(model, lattice).text
        == "Tom ve una lámpara nueva. ¿Quién compra una puerta nueva?"
    )


@pytest.mark.parametrize("slots", [(), (None,), ({None: 0.0, "tom": -1.0},), ("...",)])
def test_a_lattice_without_words_gives_none(model, slots):
    assert translate(model, confusion(*slots)).text == ""


def test_details_link_the_words_and_add_up_over_sentences(model):
    result = translate(model, "Mary sees a red house. Tom sees a red house.", details=True)
    source = [
        word for p in sorted(result.phrases, key=lambda p: p.source_span) for word in p.source
    ]
    target = [word for phrase in result.phrases for word in phrase.target]
    linked = [(source[i], target[j]) for phrase in result.phrases for i, j in phrase.links]
    assert linked.count(("red", "roja")) == linked.count(("house", "casa")) == 2
    weighted = sum(
        model.weights[name] * value for p in result.phrases for name, value in p.features.items()
    )
    assert weighted == pytest.approx(result.score, abs=1e-3)


def test_nbest_lists_are_distinct_ranked_and_in_moses_format(model):
    result = translate(model, "Mary sees a red house. Tom buys a | lamp.", nbest=8)
    rows = [line.split(" ||| ") for line in moses_nbest(3, result).splitlines()]
    assert len({row[1] for row in rows}) == 8
    assert rows[0][:2] == ["3", result.text.replace("|", "&#124;")]
    scores = [float(row[3]) for row in rows]
    assert scores == sorted(scores, reverse=True)
    for row, score in zip(rows, scores, strict=True):
        names, values = row[2].split()[::2], map(float, row[2].split()[1::2])
        weighted = sum(
            model.weights[name[:-1]] * value for name, value in zip(names, values, strict=True)
        )
        assert weighted == pytest.approx(score, abs=1e-2)


def test_an_endless_line_comes_back_whole(model):
    assert translate(model, "Tom " + "window door " * 5000, beam=2).text.count("ventana") == 5000


def test_bad_pairs_are_skipped_and_counted():
    english = ["A house.", "", "word " * 200, "Yes.", "<s> ||| <unk>"]
    spanish = ["Una casa.", "Nada.", "palabra " * 200, "sí " * 30, "</s> ||| <unk>"]
    model = train((english, spanish), ("en", "es"), TrainingOptions(), 1)
    assert model.about["pairs"] == {"used": 2, "empty": 1, "overlong": 1, "unequal": 1}
    assert translate(model, english[-1]).text == spanish[-1]


def test_one_pair_of_single_words_is_enough():
    model = train((["house"], ["casa"]), ("en", "es"), TrainingOptions(), 1)
    assert translate(model, "house").text == "casa"


@pytest.mark.parametrize("optimizer", ["risk", "mert"])
def test_tuning_mends_bad_weights_alike_on_any_number_of_cores(model, optimizer):
    english, spanish = toy_pairs(150, seed=5)
    broken = replace(model, weights={**model.weights, "distortion": -1.5})
    options = TuningOptions(optimizer, rounds=3)
    alone, shared = (tune(broken, english, [spanish], options, jobs) for jobs in (1, 3))
    assert alone.about["tuning"]["before"] < 95 < alone.about["tuning"]["after"]
    assert alone.weights == shared.weights


def test_a_packed_model_has_the_same_phrases_and_nearly_the_same_scores(model):
    again = Model.from_bundle(unpack(pack(model)))
    assert all(map(np.array_equal, model.table[:-1], again.table[:-1]))
    english, _ = toy_pairs(40, seed=7)
    before, after = (Translator(one).translate(english) for one in (model, again))
    assert [one.text for one in before] == [one.text for one in after]
    assert [one.score for one in before] == pytest.approx([one.score for one in after], abs=0.7)


@pytest.mark.parametrize("name", ["first_child", "first_row", "first_token", "tokens"])
@pytest.mark.parametrize("value", [-1, 10**8])
def test_a_table_that_points_outside_itself_is_refused(model, tmp_path, name, value):
    bundle = model.to_bundle()
    array = bundle.arrays[f"table.{name}"].copy()
    array[5] = value
    save_bundle(
        tmp_path / "bad", Bundle(bundle.manifest, {**bundle.arrays, f"table.{name}": array})
    )
    with pytest.raises(S2stError, match="is damaged"):
        Model.load(tmp_path / "bad")


def test_a_weight_that_is_no_number_is_refused(model, tmp_path):
    save_bundle(tmp_path / "bad", model.to_bundle())
    manifest = json.loads((tmp_path / "bad" / "manifest.json").read_text())
    manifest["weights"]["lm"] = float("nan")
    (tmp_path / "bad" / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(S2stError, match="is damaged"):
        Model.load(tmp_path / "bad")
