"""The second pass's scorers against hand-worked cases, and the whole on a toy corpus."""

from dataclasses import replace

import numpy as np
import pytest

from s2st_models.arrays import offsets_of
from s2st_models.bundles import save_bundle
from s2st_models.vocabulary import Sentences
from s2st_mt.model import Model
from s2st_mt.options import Options, RescoringOptions, TrainingOptions, TuningOptions
from s2st_mt.rescoring.hypotheses import Hypotheses
from s2st_mt.rescoring.lexicon import Ibm1
from s2st_mt.rescoring.posteriors import Posteriors
from s2st_mt.rescoring.risk import Risk
from s2st_mt.rescoring.second_pass import SCORERS
from s2st_mt.rescoring.training import train_second_pass
from s2st_mt.training.pipeline import train
from s2st_mt.translator import Translator
from s2st_mt.tuning.loop import tune_second_pass
from toy_corpus import toy_pairs


def listed(sources, targets, posterior, first=None):
    source, target = (
        Sentences(np.concatenate(side, dtype=np.int32), offsets_of(list(map(len, side))))
        for side in (sources, targets)
    )
    first = np.array(first or [0, len(targets)])
    return Hypotheses(source, target, 0 * target.words - 1, first, np.array(posterior))


def test_posteriors_by_hand_and_apart_for_each_sentence():
    lists = listed([[3]] * 4, [[3, 4], [3, 5], [3, 3, 4], [3, 5]], [0.5, 0.3, 0.2, 1], [0, 3, 4])
    unigrams, bigrams, trigrams, _, length = np.exp(Posteriors({}).score(lists))
    assert unigrams == pytest.approx([0.7, 0.3, 0.7, 1], abs=1e-3)
    assert bigrams == pytest.approx([0.7, 0.3, 0.2 * 0.7, 1], abs=1e-3)
    assert trigrams == pytest.approx([1, 1, 0.2, 1], abs=1e-3)
    assert length == pytest.approx([0.8, 0.8, 0.2, 1], abs=1e-3)


def test_least_risk_prefers_what_most_of_the_list_is_like():
    targets = [[9, 8, 7, 6], [3, 4, 5, 6], [3, 4, 5, 7], [3, 4, 8, 6]]
    assert Risk({}).score(listed([[3]] * 4, targets, [0.31, 0.23, 0.23, 0.23])).argmax() == 1


def test_model_one_and_deletion_by_hand():
    lexicon = {"first": np.array([0, 0, 0, 0, 1, 2]), "target": np.int32([5, 6])}
    scorer = Ibm1(lexicon | {"probability": np.float32([[0.5, 0.8], [0.9, 0.4]])})
    forward, backward, deleted = scorer.score(listed([[3, 4], [3, 99]], [[5], [6, 5]], [0.5, 0.5]))
    assert np.exp(forward[0]) == pytest.approx(0.501 / 3)
    assert np.exp(backward[0]) == pytest.approx(0.801 / 2 * 0.001 / 2)
    assert deleted.tolist() == [1, 1]


@pytest.fixture(scope="module")
def model():
    """Its first pass is blind to word order, which leaves the second something to mend."""
    lines = toy_pairs(1500)
    model = train(lines, ("en", "es"), TrainingOptions(longest_phrase=1, swaps=False), 2)
    blind = "lm class_lm bilingual_lm monotone swap jump next_monotone next_swap next_jump".split()
    model = replace(model, weights=model.weights | dict.fromkeys(blind, 1e-4))
    return replace(
        model, second_pass=train_second_pass(model, lines, RescoringOptions(tuple(SCORERS)), 2)
    )


def keeping(model, *names):
    second_pass = model.second_pass.untuned({n: model.second_pass.scorers[n] for n in names}, 30)
    sources, wanted = toy_pairs(100, seed=5)
    return tune_second_pass(
        replace(model, second_pass=second_pass), sources, [wanted], TuningOptions(), 2
    )


@pytest.mark.parametrize("names", [["joint"], ["long-lm"], list(SCORERS)])
def test_tuned_scorers_mend_what_the_search_cannot_see(model, names, tmp_path):
    save_bundle(tmp_path / "bundle", keeping(model, *names).to_bundle())
    translator = Translator(Model.load(tmp_path / "bundle"))
    sources, wanted = toy_pairs(50, seed=6)

    def right(options):
        found = translator.translate(sources, options)
        return sum(one.text == line for one, line in zip(found, wanted, strict=True))

    assert right(Options(second_pass=False)) < 10
    assert right(Options()) > 40
    for one in translator.translate(sources[:1], Options(nbest=5))[0].alternatives:
        weighted = sum(translator.all_weights[name] * value for name, value in one.features.items())
        assert one.score == pytest.approx(weighted, abs=1e-2)


def test_the_joint_model_survives_storing_and_unknown_words(model):
    tuned = keeping(model, "joint", "mbr")
    translator = Translator(Model.from_bundle(tuned.to_bundle()))
    found = translator.translate(["Zanzibar sees a new lamp.", ""])
    assert [one.text for one in found] == ["Zanzibar ve una lámpara nueva.", ""]
