"""Lattice searches against the list of every path, and lattice files both ways."""

import gzip
import math
import random

import jiwer
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from s2st_models.errors import S2stError
from s2st_models.files import read_lines, write_text
from s2st_models.lattice.graph import Arc, Lattice, Scales
from s2st_models.lattice.merging import merge_paths
from s2st_models.lattice.paths import best_path, nbest, oracle_path, posteriors, prune
from s2st_models.lattice.plf import format_plf, read_plf
from s2st_models.lattice.slf import format_slf, read_slf

AWKWARD = ["a", "sí", "it's", "'em", '"', "a b", "\\", "<s>", "!NULL", "*EPS*", "x=1", "),(", "#"]
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def random_lattice(seed, words):
    chance = random.Random(seed)
    nodes = chance.randint(1, 6)
    spans = [(node, node + 1) for node in range(nodes - 1)]
    spans += [sorted(chance.sample(range(nodes), 2)) for _ in range(2 * (nodes - 1))]
    arcs = [
        Arc(*span, chance.choice([*words, None]), chance.uniform(-9, 0), chance.uniform(-3, 0))
        for span in spans
    ]
    scales = Scales(chance.uniform(0.1, 1), chance.uniform(0.5, 3), chance.uniform(-1, 1))
    return Lattice.from_arcs(arcs, [node / 4 for node in range(nodes)], scales)


def lattices(words="abc"):
    return st.integers(0, 10**6).map(lambda seed: random_lattice(seed, words))


def every_path(lattice, node=0):
    """(arcs, words, score) of each path from a node to the end."""
    if node == lattice.nodes - 1:
        return [((), (), 0.0)]
    paths = []
    for arc in np.flatnonzero(lattice.source == node):
        word = tuple(lattice.words[word] for word in [lattice.word[arc]] if word >= 0)
        parts = (float(lattice.acoustic[arc]), float(lattice.language[arc]), len(word))
        own = np.dot(lattice.scales, parts)
        later = every_path(lattice, lattice.target[arc])
        paths += [((arc, *arcs), word + words, own + score) for arcs, words, score in later]
    return paths


def best_scores(lattice):
    return {words: score for _, words, score in sorted(every_path(lattice), key=lambda p: p[2])}


def normalised(lattice):
    total = logsumexp([score for *_, score in every_path(lattice)])
    return {words: score - total for words, score in best_scores(lattice).items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lattices")


def parsed(folder, read, text):
    (folder / "lattice").write_bytes(text.encode())
    return read(folder / "lattice")


@quick
@given(lattices())
def test_a_posterior_is_the_share_of_the_paths_through_the_arc(lattice):
    paths = every_path(lattice)
    total, expected = logsumexp([score for *_, score in paths]), np.zeros(len(lattice.word))
    for arcs, _, score in paths:
        expected[list(arcs)] += math.exp(score - total)
    assert posteriors(lattice) == pytest.approx(expected, abs=1e-5)


@quick
@given(lattices(), st.integers(1, 12))
def test_nbest_lists_the_best_distinct_strings(lattice, count):
    expected = sorted(best_scores(lattice).items(), key=lambda item: -item[1])[:count]
    found = nbest(lattice, count)
    assert [path.words for path in found] == [words for words, _ in expected]
    assert [path.score for path in found] == pytest.approx([s for _, s in expected], abs=1e-4)
    assert best_path(lattice).words == expected[0][0]


@quick
@given(lattices(), st.sampled_from([0, 1, 4]))
def test_pruning_keeps_just_the_arcs_of_paths_within_the_beam(lattice, beam):
    paths = every_path(lattice)
    best = max(score for *_, score in paths)
    wanted = sorted({arc for arcs, _, score in paths if score >= best - beam for arc in arcs})
    pruned = prune(lattice, beam)
    assert pruned.acoustic.tolist() == lattice.acoustic[wanted].tolist()
    assert pruned.time[pruned.target].tolist() == lattice.time[lattice.target[wanted]].tolist()
    assert max(best_scores(pruned).values()) == pytest.approx(best)


@quick
@given(lattices(), st.lists(st.sampled_from("abcz"), max_size=6))
def test_the_oracle_has_the_fewest_errors(lattice, reference):
    def errors(words):
        edits = jiwer.process_words(" ".join(reference), " ".join(words))
        return edits.substitutions + edits.deletions + edits.insertions

    oracle = oracle_path(lattice, reference)
    assert tuple(oracle.arcs) in {arcs for arcs, *_ in every_path(lattice)}
    assert errors(oracle.words) == min(map(errors, best_scores(lattice)))


@quick
@given(
    st.lists(
        st.tuples(st.lists(st.sampled_from("ab"), max_size=4), st.integers(-5, 0)),
        min_size=1,
        max_size=8,
    )
)
def test_a_merged_list_has_exactly_its_strings_and_keeps_the_first_ones_times(paths):
    first = paths[0][0]
    lattice = merge_paths(paths, [1.0 + n for n in range(len(first) + 1)])
    expected = {tuple(words): score for words, score in sorted(paths, key=lambda path: path[1])}
    assert best_scores(lattice) == pytest.approx(expected)
    assert len(every_path(lattice)) == len(expected)
    assert (lattice.time[lattice.source] <= lattice.time[lattice.target]).all()
    (arcs,) = [arcs for arcs, words, _ in every_path(lattice) if list(words) == first]
    starts = lattice.time[lattice.source[list(arcs[: len(first)])]]
    assert starts.tolist() == [1.0 + n for n in range(len(first))]


def test_merging_shares_beginnings_and_endings():
    lattice = merge_paths([(["the", "cat", "sat"], -1), (["the", "hat", "sat"], -2)])
    assert (lattice.nodes, len(lattice.word)) == (4, 4)


@quick
@given(st.lists(lattices(AWKWARD), min_size=1, max_size=3))
def test_slf_keeps_words_scores_and_times(folder, originals):
    write_text(folder / "out.slf", "".join(map(format_slf, originals)))
    for original, copy in zip(originals, read_slf(folder / "out.slf"), strict=True):
        assert best_scores(copy) == pytest.approx(best_scores(original), abs=1e-4)
        assert copy.time.tolist() == original.time.tolist()
        assert sorted(copy.language) == pytest.approx(sorted(original.language))


@quick
@given(st.lists(lattices(AWKWARD), min_size=1, max_size=3))
def test_plf_keeps_words_and_posteriors(folder, originals):
    write_text(folder / "out.plf.gz", "".join(f"{format_plf(one)}\n" for one in originals))
    assert gzip.decompress((folder / "out.plf.gz").read_bytes()).count(b"\n") == len(originals)
    for original, copy in zip(originals, read_plf(folder / "out.plf.gz"), strict=True):
        assert best_scores(copy) == pytest.approx(normalised(original), abs=1e-4)


HTK = """VERSION=1.0
end=1
base=10 lmscale=2 wdpenalty=-1
NODES=5 LINKS=5
I=0 t=0.0 W=!NULL
I=1 t=0.9 W=!NULL
I=2 t=0.5 W=s\\303\\255
I=3 t=0.4 W="si"
I=4 t=0.2 W=dead
J=0 S=0 E=2 a=-4 l=-1
J=1 S=0 E=3 a=-2 l=-3
J=2 S=2 E=1 a=-2
J=3 START=3 END=1 acoustic=-2
J=4 S=0 E=4 a=0
"""
PLF = "((('sí', 0.6, 1), ('no sé', 0.4, 2),), (('señor', 1.0, 1),),)\n"


@pytest.mark.parametrize(
    "text", [HTK, "\ufeff" + HTK.replace("\n", " \r\n\r\n").replace(" ", "\t")]
)
def test_htk_with_words_on_nodes_worked_by_hand(folder, text):
    (lattice,) = parsed(folder, read_slf, text)
    expected = {("sí",): -6 / 2 - 1 - 1 / 2, ("si",): -4 / 2 - 3 - 1 / 2}
    assert best_scores(lattice) == pytest.approx({k: v * math.log(10) for k, v in expected.items()})
    assert sorted(lattice.time) == [0, 0.4, 0.5, 0.9]


def test_pocketsphinx_words_start_at_their_nodes_and_posteriors_score_them(folder):
    text = """# Lattice generated by PocketSphinx
VERSION=1.0
start=3
end=0
N=4 L=4
I=0 t=0.90 W=!SENT_END v=1
I=1 t=0.30 W=yes v=1
I=2 t=0.30 W=less v=1
I=3 t=0.00 W=!SENT_START v=1
J=0 S=1 E=0 a=-50 p=0.75
J=1 S=2 E=0 a=-40 p=0.25
J=2 S=3 E=1 a=-10 p=0.75
J=3 S=3 E=2 a=-10 p=0.25
"""
    (lattice,) = parsed(folder, read_slf, text)
    assert normalised(lattice) == pytest.approx(
        {("yes",): math.log(0.75), ("less",): math.log(0.25)}
    )
    assert lattice.time[lattice.source[lattice.word >= 0]].tolist() == [0.3, 0.3]


def test_plf_in_probabilities_or_logarithms_with_empty_lines(folder):
    expected = {("sí", "señor"): math.log(0.6), ("no sé",): math.log(0.4)}
    logarithms = PLF.replace("0.6", "-0.5108256").replace("0.4", "-0.9162907").replace("1.0", "0")
    for text in (PLF, logarithms):
        full, *empty = parsed(folder, read_plf, text + "\n()\n")
        assert best_scores(full) == pytest.approx(expected)
        assert list(map(best_scores, empty)) == [{(): 0}] * 2


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_slf, HTK.replace("LINKS=5", "LINKS=6"), "promises 5 nodes and 6 arcs"),
        (read_slf, HTK.replace("S=0 E=4", "S=1 E=0"), "line 14: this arc closes a cycle"),
        (read_slf, HTK.replace("E=4", "E=7"), "line 14: there is no node 7"),
        (read_slf, HTK.replace("a=-4", "a=nan"), "line 10: a= needs a number"),
        (read_slf, "Dear reader,", "line 1: not an SLF line"),
        (read_plf, PLF + PLF.replace("2),)", "3),)"), "line 2: the arc 'no sé' leads past"),
        (read_plf, PLF.replace("2),)", "0),)"), "makes a cycle"),
        (read_plf, PLF[:30], "line 1: not a PLF lattice"),
        (read_plf, "((('a', 1 + 1, 1),),)", "not a PLF lattice"),
    ],
)
def test_a_fault_is_named(folder, read, text, message):
    with pytest.raises(S2stError, match=message):
        parsed(folder, read, text)


@pytest.mark.parametrize(("read", "text"), [(read_slf, HTK), (read_plf, PLF)], ids=["slf", "plf"])
def test_a_mangled_file_is_refused_or_searchable(folder, read, text):
    chance, refused = random.Random(1), 0
    for _ in range(400):
        at, noise = chance.randrange(len(text)), chance.choice(["", "e9", *" \n\\'(),=-019"])
        try:
            for lattice in parsed(
                folder, read, text[:at] + noise + text[at + chance.randrange(3) :]
            ):
                assert math.isfinite(best_path(lattice).score)
        except S2stError:
            refused += 1
    assert 100 < refused < 400


def test_real_lattices_hold_their_recognisers_best_paths(corpora, tmp_path):
    lines = read_lines(corpora / "conversation/dev.plf.xz")[:100]
    best = read_lines(corpora / "conversation/dev.best.es")[:100]
    found = [best_path(lattice).words for lattice in parsed(tmp_path, read_plf, "\n".join(lines))]
    assert jiwer.wer(best, list(map(" ".join, found))) < 0.15
