import itertools
import random
from collections import Counter

import numpy as np
import pytest
from scipy.stats import hypergeom

from s2st_models.arrays import offsets_of
from s2st_models.languages import language_of
from s2st_models.vocabulary import encode_sentences
from s2st_mt.alignment.links import Links
from s2st_mt.features import FEATURES, JUMP, MONOTONE, SWAP
from s2st_mt.phrases.bitext import Bitext
from s2st_mt.phrases.extraction import LOOSE_WORDS, extract
from s2st_mt.phrases.literals import find_literals
from s2st_mt.phrases.repeats import Repeats
from s2st_mt.phrases.scoring import PhraseScorer
from s2st_mt.phrases.significance import is_significant, surprise
from s2st_mt.phrases.table import ONE
from s2st_mt.training.classes import word_classes


def aligned(*pairs):
    """From (source, target, links), as text."""
    source, target = (encode_sentences([pair[side].split() for pair in pairs]) for side in (0, 1))
    links = [sorted(pair[2]) for pair in pairs]
    columns = np.array([link for some in links for link in some], np.int16).reshape(-1, 2).T
    links = Links(*columns, offsets_of(list(map(len, links))))
    return Bitext.of(source[0], target[0], links), source, target


def scored(*pairs, length):
    bitext, source, target = aligned(*pairs)
    tokens = np.column_stack([bitext.target.words] * 3)
    scorer = PhraseScorer(
        bitext,
        (find_literals(*source, language_of("es")), find_literals(*target, language_of("en"))),
        tokens,
        7,
        9,
        1,
    )
    phrases, table = scorer.phrases(length), {}
    for n, values in enumerate(phrases.values):
        words = phrases.source.words[slice(*phrases.source.starts[n : n + 2])]
        span = slice(*phrases.target.starts[n : n + 2])
        key = (
            " ".join(source[1].decode(words)),
            " ".join(target[1].decode(phrases.target.words[span, 0])),
        )
        table[key] = dict(
            zip(FEATURES, values / ONE, strict=False), links=phrases.links[span].tolist()
        )
    return table


@pytest.mark.parametrize("seed", range(30))
def test_extraction_finds_the_pairs_of_the_definition(seed):
    chance = random.Random(seed)
    sizes = chance.randint(2, 9), chance.randint(2, 9)
    links = {(i, min(max(i + chance.randint(-1, 1), 0), sizes[1] - 1)) for i in range(sizes[0])}
    links = set(chance.sample(sorted(links), chance.randint(1, len(links))))
    bitext, *_ = aligned(("w " * sizes[0], "w " * sizes[1], links))

    def is_tight_enough(span, linked):
        return min(linked) - span[0] <= LOOSE_WORDS and span[-1] - max(linked) <= LOOSE_WORDS

    expected = set()
    spans = ([range(a, b) for a, b in itertools.combinations(range(n + 1), 2)] for n in sizes)
    for source, target in itertools.product(*spans):
        touching = [(i, j) for i, j in links if i in source or j in target]
        consistent = touching and all(i in source and j in target for i, j in touching)
        if consistent and max(len(source), len(target)) <= 4:
            sides = zip((source, target), zip(*touching, strict=True), strict=True)
            if all(is_tight_enough(*side) for side in sides):
                expected.add((source[0], len(source), target[0], len(target)))
    found = {
        (one["source"], length, one["target"], one["length"])
        for length in range(1, 5)
        for one in extract(bitext, length, 4)
        if one["consistent"]
    }
    assert found == expected


def test_orientation_is_that_of_neighbouring_phrases():
    bitext, *_ = aligned(
        ("la casa blanca es", "the white house is", {(0, 0), (1, 2), (2, 1), (3, 3)})
    )
    turns = [(one["turn"], one["next_turn"]) for one in extract(bitext, 1, 7)]
    assert turns == [(MONOTONE, MONOTONE), (SWAP, JUMP), (JUMP, SWAP), (MONOTONE, MONOTONE)]


def test_scores_by_hand():
    both = {(0, 0), (1, 1)}
    pairs = [("la casa", "the house", both)] * 2 + [
        ("la casa", "the home", both),
        ("mi casa", "my house", both),
    ]
    row = scored(*pairs, length=2)["la casa", "the house"]
    forward, backward = 3 / 4 * 3 / 5, 3 / 4 * 3 / 4  # links / (links of the given word + 1)
    expected = {
        "lexical": np.log(forward),
        "inverse_lexical": np.log(backward),
        "noisy_or": np.log(forward),  # each word has one possible cause
        "inverse_noisy_or": np.log(backward),
        "phrase": np.log((2 - 0.7 + forward) / (3 + 1)),
        "inverse_phrase": np.log((2 - 0.7 + backward) / (2 + 1)),
        "seen_once": 0,
        "rarity": 0.5,
        "words": 2,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=0.01)
    assert row["links"] == [0b01, 0b10]
    assert sum(np.exp(row[name]) for name in ("monotone", "swap", "jump")) == pytest.approx(
        1, abs=0.01
    )


def test_a_word_seen_only_inside_a_larger_pair_still_gets_a_translation():
    table = scored(("sin embargo", "however", {(0, 0), (1, 0)}), length=1)
    assert set(table) == {("sin", "however"), ("embargo", "however")}


def test_pairs_that_change_a_number_or_lose_a_bracket_or_a_negation_are_left_out():
    pairs = [
        (source, target, {(0, 0)})
        for source, target in [
            ("1.500", "1,500"),
            ("7", "8"),
            ("(", "-"),
            ("no", "is"),
            ("es", "not"),
        ]
    ]
    assert set(scored(*pairs, length=1)) == {("1.500", "1,500")}


@pytest.mark.parametrize("seed", range(3))
def test_repeats_count_as_a_counter_does(seed):
    chance = random.Random(seed)
    lines = [" ".join(chance.choices("abc", k=chance.randint(1, 7))) for _ in range(30)]
    side = aligned(*((line, "x", {(0, 0)}) for line in lines))[0].source
    repeats = Repeats(side, 4)
    for length in range(1, 5):
        at = [p for a, b in itertools.pairwise(side.starts) for p in range(a, b - length + 1)]
        phrases = [tuple(side.words[p : p + length]) for p in at]
        names = repeats.name(np.array(at), length)
        assert names.tolist() == [at[phrases.index(phrase)] for phrase in phrases]
        assert repeats.count(names, length).tolist() == list(map(Counter(phrases).get, phrases))


def test_surprise_is_close_to_fishers_exact_test():
    counts = np.array([[1, 1, 1], [2, 2, 3], [2, 40, 90], [5, 300, 20], [30, 400, 500]]).T
    exact = -hypergeom.logsf(counts[0] - 1, 10_000, counts[1], counts[2])
    assert surprise(*counts, 10_000) == pytest.approx(exact, abs=0.2)
    assert is_significant(*counts, 10_000).tolist() == [False, True, False, False, False]


def test_words_that_stand_in_the_same_places_share_no_class_with_others():
    chance = random.Random(0)
    kinds = [
        [f"{kind}{'abcdefghij'[n // 10]}{'abcdefghij'[n % 10]}" for n in range(90)]
        for kind in "xyz"
    ]
    text, vocabulary = encode_sentences([list(map(chance.choice, kinds)) for _ in range(3000)])
    classes, _ = word_classes(text, vocabulary)
    used = [set(classes[vocabulary.encode(words)]) for words in kinds]
    assert all(one.isdisjoint(other) for one, other in itertools.combinations(used, 2))
