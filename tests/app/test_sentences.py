"""Regrouping a recogniser's utterances into sentences."""

import pytest

from s2st.chain.sentences import sentences_of
from s2st_asr.recognizer import Utterance, Word
from s2st_models.lattice.graph import Arc, Lattice
from s2st_models.lattice.paths import nbest
from s2st_mt.shipped import shipped_scribe

WORD = 0.25  # seconds


def utterance(text, start):
    """`a|b` is the word a, with b as a less likely alternative."""
    slots = [word.split("|") for word in text.split()]
    arcs = [
        Arc(n, n + 1, word, -rank) for n, slot in enumerate(slots) for rank, word in enumerate(slot)
    ]
    times = [start + WORD * n for n in range(len(slots) + 1)]
    words = tuple(Word(slot[0], times[n], times[n + 1], 0.9) for n, slot in enumerate(slots))
    return Utterance(start, times[-1], words, Lattice.from_arcs(arcs, times))


def regrouped(*runs, verbatim=False):
    return [
        said for some in sentences_of(runs, lambda: shipped_scribe("en"), verbatim) for said in some
    ]


def test_a_hesitation_cuts_no_sentence_and_both_halves_keep_their_alternatives():
    (said,) = regrouped([utterance("i put|pat it on the", 0)], [utterance("uh table|cable", 2)])
    assert [word.text for word in said.words] == ["I", "put", "it", "on", "the", "table."]
    assert (said.words[-1].start, said.words[-1].end) == (2.25, 2.5)
    assert len(nbest(said.lattice, 9)) == 4
    assert nbest(said.lattice, 1)[0].words == ("i", "put", "it", "on", "the", "uh", "table")


def test_sentences_in_one_breath_are_split_with_their_lattice():
    first, second = regrouped([utterance("I like it.|that. Do you|we like it?", 0)])
    assert [" ".join(path.words) for path in nbest(first.lattice, 9)] == [
        "I like it.",
        "I like that.",
    ]
    assert [" ".join(path.words) for path in nbest(second.lattice, 9)] == [
        "Do you like it?",
        "Do we like it?",
    ]
    assert first.words[-1].end == second.words[0].start == second.lattice.time[0] == 0.75


def test_a_number_lasts_as_long_as_its_words():
    (said,) = regrouped([utterance("it doesn't cost twenty five dollars", 0)])
    assert [word.text for word in said.words] == ["It", "doesn't", "cost", "$25."]
    assert (said.words[-1].start, said.words[-1].end) == pytest.approx((0.75, 1.5))


def test_endless_hesitation_gives_nothing_unless_verbatim():
    runs = [[utterance("uh " * 10, 5 * n)] for n in range(50)]
    assert regrouped(*runs) == []
    assert sum(len(said.words) for said in regrouped(*runs, verbatim=True)) == 500
