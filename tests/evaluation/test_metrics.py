import itertools
import math
import random

import pytest
import sacrebleu
from nltk.translate.nist_score import corpus_nist
from rapidfuzz.distance import Levenshtein

import s2st
from s2st.metrics.realignment import realigned


def corpus(seed, lines=60, longest=30):
    """A hypothesis and three references, each a damaged copy of one text."""
    chance = random.Random(seed)
    text = [chance.choices("abcdefghij", k=chance.randint(6, longest)) for _ in range(lines)]

    def damaged(words):
        cut = chance.randrange(len(words)) * (chance.random() < 0.5)
        kept = [chance.choice("xyZ") if chance.random() < 0.1 else word for word in words]
        return " ".join(word for word in kept[cut:] + kept[:cut] if chance.random() > 0.05)

    return [list(map(damaged, text)) for _ in range(4)]


@pytest.mark.parametrize(("seed", "longest"), [(0, 8), (1, 12), (2, 40)])
def test_scores_and_intervals_are_sacrebleus(seed, longest):
    lines, *references = corpus(seed, longest=longest)
    scores = s2st.score(lines, *references)
    for name, metric in {
        "bleu": sacrebleu.BLEU,
        "chrf": sacrebleu.CHRF,
        "ter": sacrebleu.TER,
    }.items():
        expected = metric().corpus_score(lines, references, n_bootstrap=1000)
        assert scores[name].score == pytest.approx(expected.score)
        assert (scores[name].high - scores[name].low) / 2 == pytest.approx(expected._ci, rel=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_nist_is_nltks_for_one_reference(seed):
    lines, reference, *_ = corpus(seed)
    lines = [line[:-4] for line in lines]
    expected = corpus_nist([[line.split()] for line in reference], [line.split() for line in lines])
    assert s2st.score(lines, reference, metrics=["nist"])["nist"].score == pytest.approx(expected)


def test_nist_and_per_by_hand_with_two_references():
    scores = s2st.score(["a b c"], ["a b"], ["c a a d"])
    unigrams = math.log2(6 / 3) + 2 * math.log2(6 / 1)
    assert scores["nist"].score == pytest.approx(unigrams / 3 + math.log2(3 / 1) / 2)
    assert s2st.score(["c b x a"], ["a b c"])["per"].score == pytest.approx(100 / 3)


def test_case_and_punctuation_may_be_ignored():
    lines, reference = ["well it is a Fine day"], ["Well, it is a fine day!"]
    assert s2st.score(lines, reference, lowercase=True)["bleu"].score < 70
    plain = s2st.score(lines, reference, lowercase=True, punctuation=False)
    assert (plain["bleu"].score, plain["ter"].score) == (pytest.approx(100), 0)
    assert "punct:no" in plain["bleu"].signature


def test_significance_finds_a_real_gain_and_seldom_a_false_one():
    def p(seed, spoil):
        one, other, reference, _ = corpus(seed)
        other = [line.replace("a", "q") for line in other] if spoil else other
        return s2st.score(one, reference, against=other, metrics=["bleu"])["bleu"].p

    assert p(0, spoil=True) < 0.01
    assert sum(p(seed, spoil=False) < 0.05 for seed in range(100)) <= 11  # 5 are expected
    lines, reference, *_ = corpus(0)
    assert s2st.score(lines, reference, against=lines)["bleu"].p == 1


@pytest.mark.parametrize("seed", range(40))
def test_no_other_cuts_need_fewer_edits(seed):
    chance = random.Random(seed)
    references = [chance.choices("abc", k=chance.randint(0, 4)) for _ in range(3)]
    words = chance.choices("abc", k=chance.randint(0, 9))

    def edits(pieces):
        return sum(map(Levenshtein.distance, pieces, references))

    places = itertools.combinations_with_replacement(range(len(words) + 1), 2)
    found = [line.split() for line in realigned(" ".join(words), list(map(" ".join, references)))]
    assert list(itertools.chain(*found)) == words
    assert edits(found) == min(edits([words[:a], words[a:b], words[b:]]) for a, b in places)


def test_a_cut_prefers_the_end_of_a_sentence():
    found = realigned("It rains hard now. So we stay.", ["It rains.", "We stay."])
    assert found == ["It rains hard now.", "So we stay."]
