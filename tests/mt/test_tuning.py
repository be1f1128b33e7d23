import random

import numpy as np
import pytest
import sacrebleu

from s2st_models.arrays import offsets_of
from s2st_models.vocabulary import Sentences
from s2st_mt.training.holdout import hold_out
from s2st_mt.tuning.mert import best_on_line, minimize_errors
from s2st_mt.tuning.metrics import METRICS, Candidates
from s2st_mt.tuning.pool import Pool, merge
from s2st_mt.tuning.risk import expected_score, minimize_risk

ORACLES = {"bleu": sacrebleu.BLEU(), "chrf": sacrebleu.CHRF(), "ter": sacrebleu.TER()}


def numbered(lines):
    """Each word is one letter, so words and characters are the same units."""
    letters = [line.replace(" ", "") for line in lines]
    return Sentences(
        np.array(list(map(ord, "".join(letters))), np.int32), offsets_of(list(map(len, letters)))
    )


def disturbed(chance, line):
    words = [word if chance.random() < 0.8 else chance.choice("abcdefgh") for word in line.split()]
    cut, other = sorted(chance.choices(range(len(words)), k=2))
    words = words[:cut] + words[other:] + words[cut:other] if chance.random() < 0.5 else words
    return " ".join(words[chance.randint(0, 2) :])


@pytest.mark.parametrize("references", [1, 3])
@pytest.mark.parametrize("name", ORACLES)
def test_metrics_agree_with_sacrebleu(name, references):
    chance, metric = random.Random(references), METRICS[name]
    truth = [" ".join(chance.choices("abcdefghijklmn", k=chance.randint(3, 15))) for _ in range(60)]
    found, *wanted = ([disturbed(chance, line) for line in truth] for _ in range(1 + references))
    statistics = metric.statistics(
        Candidates(numbered(found), np.arange(60)), list(map(numbered, wanted))
    )
    expected = ORACLES[name].corpus_score(found, wanted).score
    tolerance = 0.5 if name == "ter" else 1e-4  # its greedy search breaks ties differently
    assert abs(metric.score(statistics.sum(axis=0))) == pytest.approx(expected, abs=tolerance)


def planted_pool(truth, sentences=60, size=12):
    """The better a candidate scores under the true weights, the fewer edits it has."""
    features = np.random.default_rng(0).standard_normal((sentences * size, len(truth)))
    statistics = np.column_stack([10 - features @ truth, np.full(len(features), 20)])
    return Pool(
        features.astype(np.float32), statistics.astype(np.float32), np.arange(sentences + 1) * size
    )


def score_under(pool, weights):
    scores = (pool.features @ weights).reshape(len(pool.first) - 1, -1)
    return METRICS["ter"].score(
        pool.statistics[pool.first[:-1] + scores.argmax(axis=1)].sum(axis=0)
    )


def test_the_line_search_finds_what_a_fine_grid_finds():
    pool = planted_pool(np.array([1, -1, 0.5]))
    start, direction = np.array([0.3, 0.2, -0.4]), np.array([0.1, -1, 0.3])
    value, distance = best_on_line(
        pool, METRICS["ter"], pool.features @ start, pool.features @ direction
    )
    on_grid = max(score_under(pool, start + step * direction) for step in np.linspace(-1, 1, 2001))
    assert value == pytest.approx(on_grid, abs=0.02)
    assert score_under(pool, start + distance * direction) == pytest.approx(value, abs=1e-3)


def test_the_gradient_of_the_risk_is_its_slope():
    pool, weights = planted_pool(np.array([1, -1, 0.5])), np.array([0.3, 0.2, -0.4])
    slopes = [
        (
            expected_score(pool, METRICS["ter"], weights + step)[0]
            - expected_score(pool, METRICS["ter"], weights - step)[0]
        )
        / 2e-4
        for step in 1e-4 * np.eye(3)
    ]
    assert expected_score(pool, METRICS["ter"], weights)[1] == pytest.approx(slopes, rel=1e-3)


@pytest.mark.parametrize("optimizer", [minimize_errors, minimize_risk])
def test_planted_weights_are_recovered_and_frozen_ones_stay(optimizer):
    truth = np.array([1, -1, 0.5, 0])
    pool, free = planted_pool(truth), np.array([True, True, True, False])
    weights = optimizer(pool, METRICS["ter"], np.array([0.1, 0.1, 0.1, 0]), free, 1, 2)
    assert score_under(pool, weights) == pytest.approx(score_under(pool, truth), abs=0.15)
    assert weights[3] == 0


def test_merging_keeps_each_candidate_once():
    pool = planted_pool(np.ones(3))
    assert merge(pool, pool).first.tolist() == pool.first.tolist()


def test_no_held_out_sentence_is_trained_on_in_any_spelling():
    sources = [form.format(n) for n in range(1500) for form in ("Line {}.", "line {}")]
    split = hold_out(sources, ["x"] * 3000, seed=1)
    assert len(split.development) == 150
    assert {n // 2 for n in split.development}.isdisjoint(n // 2 for n in split.training)
    assert hold_out(sources[:500], ["x"] * 500, seed=1) is None
