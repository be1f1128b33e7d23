import random
from typing import get_args

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from s2st_models.errors import S2stError
from s2st_models.vocabulary import Sentences, encode_sentences
from s2st_mt.alignment import hmm, positional
from s2st_mt.alignment.aligner import align
from s2st_mt.alignment.lexicon import LONGEST_SENTENCE, new_batch
from s2st_mt.alignment.links import Gold, agreement, read_gold
from s2st_mt.alignment.symmetrization import symmetrize
from s2st_mt.options import AlignmentModel, AlignmentOptions


def one_sentence(words, dtype=np.int32):
    return Sentences(np.array(words, dtype), np.array([0, len(words)]))


def batch_of(hidden, emission):
    batch = new_batch(one_sentence(hidden), one_sentence([3] * len(emission)), 0, 1)
    batch.cells[:] = np.ravel(emission)
    return batch


def test_model_1_shares_a_word_out_by_translation_probability():
    batch = batch_of([3, 4], [[0.6, 0.2, 0.9]])
    positional.Ibm1().expect(batch, 0)
    joint = np.array([0.45 * 0.6, 0.45 * 0.2, 0.1 * 0.9])
    assert batch.cells == pytest.approx(joint / joint.sum())


@pytest.mark.parametrize("seed", range(5))
def test_hmm_posteriors_agree_with_hmmlearn(seed):
    chance = np.random.default_rng(seed)
    size, length = chance.integers(2, 7, 2)
    hidden, emission = chance.integers(3, 9, size), chance.uniform(0.01, 0.1, (length, size + 1))
    model = hmm.Hmm()
    model.jumps = chance.uniform(0.1, 1, model.jumps.shape).astype(np.float32)
    batch = batch_of(hidden, emission)
    model.expect(batch, 0)

    # States: each word emitting; the empty word at each position; and the end.
    states = 2 * size + 2
    moves, emits = np.zeros((states, states)), np.zeros((states, length + 2))
    for position in range(size + 1):
        row = model.jumps[hidden[position - 1] if position else 0].astype(float)
        jumps = row[LONGEST_SENTENCE + 2 - position :][: size + 1]
        for state in {size + position, position - 1} - {-1}:
            moves[state, [*range(size), -1]] = (1 - hmm.NULL_PRIOR) * jumps / jumps.sum()
            moves[state, size + position] = hmm.NULL_PRIOR
    moves[-1, -1] = emits[-1, length] = 1
    emits[:size, :length], emits[size:-1, :length] = emission[:, :size].T, emission[:, size]
    emits[:, -1] = 1 - emits.sum(axis=1)
    oracle = CategoricalHMM(states)
    oracle.startprob_, oracle.transmat_, oracle.emissionprob_ = moves[size], moves, emits
    posterior = oracle.predict_proba(np.arange(length + 1)[:, None])[:-1]
    expected = np.column_stack([posterior[:, :size], posterior[:, size:].sum(axis=1)])
    assert batch.cells.reshape(length, -1) == pytest.approx(expected, abs=1e-4)


def planted_corpus(count):
    """Word for word, except that some neighbours swap."""
    chance, sources, targets, gold = random.Random(0), [], [], []
    for _ in range(count):
        words = chance.sample(range(60), chance.randint(3, 9))
        order = list(range(len(words)))
        if chance.random() < 0.5:
            swap = chance.randrange(len(words) - 1)
            order[swap : swap + 2] = swap + 1, swap
        sources.append([f"s{word}" for word in words])
        targets.append([f"t{words[i]}" for i in order])
        links = frozenset((i, j) for j, i in enumerate(order))
        gold.append(Gold(links, links))
    return encode_sentences(sources), encode_sentences(targets), gold


@pytest.mark.parametrize("model", get_args(AlignmentModel))
def test_every_model_recovers_planted_links_on_any_number_of_cores(model, monkeypatch):
    monkeypatch.setattr("s2st_mt.alignment.aligner._BATCH_CELLS", 1000)
    source, target, gold = planted_corpus(400)
    alone, shared = (align(source, target, AlignmentOptions(model), jobs) for jobs in (1, 3))
    assert agreement([alone.of(n) for n in range(400)], gold).f > 98
    assert all(map(np.array_equal, alone, shared))


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("intersection", {(0, 0), (1, 1)}),
        ("union", {(0, 0), (1, 1), (2, 1), (1, 2), (4, 4), (4, 0)}),
        ("grow-diag-final-and", {(0, 0), (1, 1), (2, 1), (1, 2), (4, 4)}),
        ("refined", {(0, 0), (1, 1), (1, 2), (4, 4)}),  # (2, 1) would make a corner
    ],
)
def test_symmetrisation_by_hand(method, expected):
    empty = 5
    forward, backward = [0, 1, 1, empty, 4], [0, 1, 1, empty, 0]
    links = symmetrize(one_sentence(forward, np.int16), one_sentence(backward, np.int16), method)
    assert set(links.of(0)) == expected


def test_possible_links_count_for_precision_but_not_recall(tmp_path):
    (tmp_path / "gold").write_text("0-0 1-1 2?2\n")
    scores = agreement([((0, 0), (2, 2), (3, 3), (3, 4))], read_gold(tmp_path / "gold"))
    assert scores == pytest.approx((50, 50, 50))


def test_a_bad_gold_link_is_named(tmp_path):
    (tmp_path / "gold").write_text("0-0\n1:1\n")
    with pytest.raises(S2stError, match="line 2: '1:1' is no link"):
        read_gold(tmp_path / "gold")
