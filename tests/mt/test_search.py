"""The phrase decoder against exhaustive search on small random models."""

import itertools
import random
from typing import NamedTuple

import numpy as np
import pytest

from s2st_models.arrays import offsets_of, read_only
from s2st_models.ngram.estimation import estimate
from s2st_models.vocabulary import Sentences, Vocabulary
from s2st_mt.features import FEATURES, FIRST_NGRAM, FIRST_ORIENTATION, INPUT, NGRAM
from s2st_mt.phrases.table import ONE, Phrases, copying_phrases, index_phrases, with_estimates
from s2st_mt.search.coverage import constraint_for
from s2st_mt.search.decoder import decode
from s2st_mt.search.graphs import Graphs
from s2st_mt.search.pruning import Pruning, pruning_for

WORDS = range(3, 7)
UNPRUNED = Pruning(64, 20_000, 20_000, 1000, 20_000, np.inf)


class Rule(NamedTuple):
    source: tuple
    target: list  # of one token for each n-gram model
    values: list


class Step(NamedTuple):
    start: int
    end: int
    rule: Rule
    arcs: list


def sentences(lines):
    words = np.array([word for line in lines for word in line], np.int32)
    return Sentences(words, offsets_of([len(line) for line in lines]))


class RandomModel:
    def __init__(self, chance, translations=2):
        def phrase(shortest, longest):
            return chance.choices(WORDS, k=chance.randint(shortest, longest))

        sources = [(word,) for word in WORDS for _ in range(chance.randint(1, translations))]
        sources += [tuple(phrase(2, 3)) for _ in range(10)]
        self.rules = [
            Rule(
                source,
                [[word, *phrase(2, 2)] for word in phrase(1, 2)],
                [chance.randint(-3 * ONE, 0) for _ in range(FIRST_NGRAM)],
            )
            for source in sources
        ]
        vocabulary = Vocabulary(map(str, WORDS))
        texts = [sentences([phrase(1, 6) for _ in range(12)]) for _ in NGRAM]
        self.lms = [estimate(text, vocabulary, 3) for text in texts]
        self.streams = tuple(lm.automaton for lm in self.lms)
        self.weights = {name: chance.uniform(-0.3, 1) for name in FEATURES}
        target = sentences([rule.target for rule in self.rules])
        phrases = Phrases(
            sentences(sources),
            target,
            np.zeros(len(target.words), np.uint16),
            np.array([rule.values for rule in self.rules], np.int16),
        )
        self.table = with_estimates(index_phrases([copying_phrases(), phrases], 7), self.streams)

    def decode(self, graph, reordering, limit, pruning=UNPRUNED, count=1):
        constraint = constraint_for(reordering, limit)
        return decode(self.table, self.streams, self.weights, graph, constraint, pruning, count)

    def score(self, graph, steps):
        """The log-linear model, written down directly."""
        features, last = np.zeros(len(FEATURES)), graph.target[-1]
        spans = [(0, 0), *((step.start, step.end) for step in steps), (last, last + 1)]
        turns = [
            0 if after[0] == before[1] else 1 if after[1] == before[0] else 2
            for before, after in itertools.pairwise(spans)
        ]
        for step, (turn, next_turn) in zip(steps, itertools.pairwise(turns), strict=True):
            for column in (
                *range(FIRST_ORIENTATION),
                FIRST_ORIENTATION + turn,
                FIRST_ORIENTATION + 3 + next_turn,
            ):
                features[column] += step.rule.values[column] / ONE
            features[-len(INPUT) :] += graph.values[step.arcs].sum(axis=0)
        for stream, lm in enumerate(self.lms):
            words = [str(token[stream]) for step in steps for token in step.rule.target]
            features[FIRST_NGRAM + stream] = lm.score(words)
        jumps, gap, ends = [], 0, {}
        for (_, end), (start, stop) in itertools.pairwise(spans):
            via = max(end, gap)
            jumps.append(fewest_words(graph, end, via) + fewest_words(graph, via, start))
            ends[start] = stop
            while gap in ends:
                gap = ends[gap]
        features[FEATURES.index("distortion")] = -sum(jumps)
        return features @ [self.weights[name] for name in FEATURES]


def fewest_words(graph, one, other):
    words = {min(one, other): 0}
    for source, target in zip(graph.source, graph.target, strict=True):
        words[target] = min(words.get(target, np.inf), words.get(source, np.inf) + 1)
    return words[max(one, other)]


def random_graph(chance, length, detours, ends=None):
    ends = ends or [(node, node + 1) for node in range(length)]
    ends += [tuple(sorted(chance.sample(range(length + 1), 2))) for _ in range(detours)]
    source, target = np.array(sorted(ends), np.int32).T.copy()
    words = np.array(chance.choices(WORDS, k=len(ends)), np.int32)
    values = np.array([[chance.uniform(-2, 0) for _ in INPUT] for _ in ends])
    no_copies = np.zeros(len(ends) + 1, np.int64), read_only(np.zeros((0, len(NGRAM)), np.int32))
    return Graphs(source, target, words, values, *no_copies, np.array([0, len(ends)]))


def segmentations(model, graph, node=0):
    if node == graph.target[-1]:
        yield []
    for rule in model.rules:
        paths = [(node, [])]
        for word in rule.source:
            paths = [
                (graph.target[arc], [*arcs, arc])
                for end, arcs in paths
                for arc in np.flatnonzero((graph.source == end) & (graph.word == word))
            ]
        for end, arcs in paths:
            for rest in segmentations(model, graph, end):
                yield [Step(node, end, rule, arcs), *rest]


def is_binary_bracketing(order):
    """ITG permutations are those that avoid the patterns 2413 and 3142."""
    patterns = (list(np.argsort(four)) for four in itertools.combinations(order, 4))
    return not any(pattern in ([1, 3, 0, 2], [2, 0, 3, 1]) for pattern in patterns)


def is_allowed(steps, reordering, limit):
    """The constraints as their papers state them, for plain sentences."""
    uncovered, end = list(range(max(step.end for step in steps))), 0
    for step in steps:
        gap = uncovered[0]
        if step.start != gap and (
            reordering == "monotone"
            or max(abs(step.start - end), step.end - gap) > limit
            or (reordering == "ibm" and step.start not in uncovered[:4])
            or (reordering == "local" and step.start >= gap + 3)
        ):
            return False
        uncovered, end = [n for n in uncovered if not step.start <= n < step.end], step.end
    return reordering != "itg" or is_binary_bracketing([step.start for step in steps])


def every_translation(model, graph, reordering, limit):
    best = {}
    for segmentation in segmentations(model, graph):
        for steps in itertools.permutations(segmentation):
            if is_allowed(steps, reordering, limit):
                words = tuple(token[0] for step in steps for token in step.rule.target)
                best[words] = max(best.get(words, -np.inf), model.score(graph, steps))
    return best


def found_translations(decoded):
    words, starts = decoded.target_words()
    bounds = itertools.pairwise(starts)
    return [tuple(words[start:stop].tolist()) for start, stop in bounds]


@pytest.mark.parametrize("seed", range(12))
def test_the_nbest_list_of_a_lattice_is_the_exhaustive_one(seed):
    chance = random.Random(seed)
    model, graph = RandomModel(chance), random_graph(chance, chance.randint(1, 4), seed % 4)
    truth = every_translation(model, graph, "distance", 60)
    decoded = model.decode(graph, "distance", 60, count=15)
    expected = sorted(truth.values(), reverse=True)[:15]
    assert decoded.derivations.score == pytest.approx(expected, abs=1e-4)
    assert [truth[words] for words in found_translations(decoded)] == pytest.approx(expected)
    assert len(set(found_translations(decoded))) == len(expected)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("reordering", "limit"),
    [
        ("distance", 2),
        ("distance", 3),
        ("ibm", 9),
        ("local", 9),
        ("itg", 9),
        ("itg", 4),
        ("monotone", 9),
    ],
)
def test_each_constraint_allows_exactly_its_orders(reordering, limit, seed):
    chance = random.Random(seed)
    model, graph = RandomModel(chance, translations=1), random_graph(chance, 5, 0)
    truth = every_translation(model, graph, reordering, limit)
    decoded = model.decode(graph, reordering, limit, count=2000)
    found = dict(zip(found_translations(decoded), decoded.derivations.score, strict=True))
    assert found == pytest.approx(truth, abs=1e-4)


@pytest.mark.parametrize(("reordering", "limit"), [("distance", 2), ("ibm", 9), ("local", 9)])
@pytest.mark.parametrize("seed", range(2))
def test_on_a_lattice_each_path_has_the_limits_and_costs_of_a_sentence(reordering, limit, seed):
    """Two paths of five words, whose nodes alternate, so that nodes are no measure of words."""
    chance = random.Random(seed)
    routes = [0, 1, 3, 5, 7, 9], [0, 2, 4, 6, 8, 9]
    ends = [arc for route in routes for arc in itertools.pairwise(route)]
    model, graph = RandomModel(chance, translations=1), random_graph(chance, 9, 0, ends)
    truth = {}
    for route in routes:
        arcs = [sorted(ends).index(arc) for arc in itertools.pairwise(route)]
        alone = random_graph(chance, 5, 0)._replace(
            word=graph.word[arcs], values=graph.values[arcs]
        )
        for words, score in every_translation(model, alone, reordering, limit).items():
            truth[words] = max(truth.get(words, -np.inf), score)
    decoded = model.decode(graph, reordering, limit, count=4000)
    found = dict(zip(found_translations(decoded), decoded.derivations.score, strict=True))
    assert found == pytest.approx(truth, abs=1e-4)


@pytest.mark.parametrize("reordering", ["distance", "ibm", "local", "itg", "monotone"])
@pytest.mark.parametrize("seed", range(8))
def test_a_narrow_beam_still_ends_and_its_features_explain_its_scores(reordering, seed):
    chance = random.Random(seed)
    model, graph = RandomModel(chance), random_graph(chance, 90, 40)
    limit, pruning = chance.choice([0, 1, 6, 60]), pruning_for(chance.randint(1, 4), 1.0)
    decoded = model.decode(graph, reordering, limit, pruning, count=5)
    found = decoded.derivations
    weighted = decoded.features(found.first_step) @ [model.weights[name] for name in FEATURES]
    assert weighted == pytest.approx(found.score, rel=1e-4)
    for first, stop in itertools.pairwise(decoded.first_arc[found.first_step]):
        path = np.sort(found.arcs[first:stop])
        assert [0, *graph.target[path]] == [*graph.source[path], 90]
