import random

import pytest

from s2st_models.lattice.determinization import determinize
from s2st_models.lattice.graph import EPSILON, Arc, Lattice, Scales


def random_lattice(seed, nodes=8):
    chance = random.Random(seed)
    ends = [(node, node + 1) for node in range(nodes - 1)]
    ends += [sorted(chance.sample(range(1, nodes), 2)) for _ in range(12)]
    arcs = [
        Arc(
            *pair,
            chance.choice(["a", "b", None][: 2 + bool(pair[0])]),
            -4 * chance.random(),
            -chance.random(),
        )
        for pair in ends
    ]
    return Lattice.from_arcs(arcs, scales=Scales(0.5, 1.5, -0.2))


def every_path(lattice, node=0):
    if node == lattice.nodes - 1:
        yield (), 0.0
    for arc, source in enumerate(lattice.source):
        if source == node:
            word = () if lattice.word[arc] == EPSILON else (lattice.words[lattice.word[arc]],)
            for words, score in every_path(lattice, lattice.target[arc]):
                yield word + words, score + lattice.scores[arc]


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("beam", [2.0, 100.0])
def test_each_likely_word_sequence_keeps_one_path_with_its_best_score(seed, beam):
    lattice = random_lattice(seed)
    truth = dict(sorted(every_path(lattice), key=lambda path: path[1]))
    result = determinize(lattice, beam, 10_000)
    paths = list(every_path(result))
    assert EPSILON not in result.word
    assert len(dict(paths)) == len(paths)
    for words, score in truth.items():
        if score > max(truth.values()) - beam + 0.05:
            assert dict(paths)[words] == pytest.approx(score, abs=0.05)
    assert dict(paths).keys() <= truth.keys()


def test_a_lattice_of_nothing_but_ties_gives_no_result():
    ties = Lattice.from_arcs(Arc(node, node + 1, word) for node in range(5) for word in "abcdef")
    assert determinize(ties, 5.0, 10) is None
