"""Scoring a lattice with an n-gram model: each node splits into one for each likely history."""

from dataclasses import replace

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, int32
from s2st_models.kernels import kernel
from s2st_models.lattice.graph import Lattice
from s2st_models.lattice.paths import prune
from s2st_models.ngram.automaton import Automaton, advance
from s2st_models.ngram.model import NgramModel
from s2st_models.vocabulary import BEGIN, END

HISTORIES = 24  # of a node
_SLACK = 5.0  # nats; what comes later may make up for so much


def with_ngrams(lattice: Lattice, model: NgramModel, beam: float) -> Lattice:
    """The paths within the beam, with the model's language scores. Every arc must have a word."""
    words = model.vocabulary.encode(lattice.words)[lattice.word]
    columns = lattice.source, lattice.target, words, lattice.acoustic
    arcs, source, target, language = _expand(
        *columns, lattice.nodes, model.automaton, beam + _SLACK
    )
    order, time = np.argsort(source, kind="stable"), lattice.time.repeat(HISTORIES)
    wider = replace(
        lattice,
        source=source[order],
        target=target[order],
        word=lattice.word[arcs[order]],
        acoustic=lattice.acoustic[arcs[order]],
        language=language[order],
        time=time[: 1 - HISTORIES],
    )
    return prune(wider, beam)


@kernel
def _expand(
    source: IntArray,
    target: IntArray,
    word: IntArray,
    acoustic: FloatArray,
    nodes: int,
    model: Automaton,
    beam: float,
) -> tuple[IntArray, IntArray, IntArray, FloatArray]:
    """Each new arc's old one, source, target and score. A full node takes no new history."""
    states, best = np.full((nodes, HISTORIES), -1, np.int32), np.full((nodes, HISTORIES), -np.inf)
    states[0, 0], best[0, 0], count = model.slots[BEGIN].next, 0.0, 0
    new = np.empty((3, len(word) * HISTORIES), np.int32)
    scores = np.empty(len(word) * HISTORIES, np.float32)
    for arc in np.argsort(target, kind="mergesort"):
        start, end = source[arc], target[arc]
        for history in np.argsort(-best[start]):
            if not best[start, history] > best[start].max() - beam:
                break
            score, state = advance(model, states[start, history], word[arc])
            if end == nodes - 1:
                score, state = score + advance(model, state, int32(END))[0], int32(0)
            total, place = best[start, history] + acoustic[arc] + score, 0
            while place < HISTORIES and states[end, place] != state and states[end, place] >= 0:
                place += 1
            if place < HISTORIES and total > best[end].max() - beam:
                states[end, place], best[end, place] = state, max(best[end, place], total)
                new[0, count], scores[count] = arc, score
                new[1, count], new[2, count] = start * HISTORIES + history, end * HISTORIES + place
                count += 1
    return new[0, :count], new[1, :count], new[2, :count], scores[:count]
