"""The best path through each network of a ballot, by a beam search that remembers three words."""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, Records, int32, int64
from s2st_models.kernels import inline, kernel
from s2st_models.lattice.graph import EPSILON
from s2st_models.ngram.automaton import Automaton, advance
from s2st_models.vocabulary import BEGIN, END, Sentences
from s2st_mt.combination.ballot import LM, ORDER, Ballot, extend_keys, opening_keys
from s2st_mt.phrases.table import ABSENT

BEAM = 10
PATH = np.dtype(
    [
        ("score", "f8"),
        ("keys", "i8", ORDER),  # hashes of its last words
        ("ngrams", "i4", ORDER),  # from the second on, the ballot's rows for those, or ABSENT
        ("lm", "f4"),  # of its last word
        ("state", "i4"),
        ("arc", "i4"),
        ("earlier", "i4"),  # its place in the beam of that arc's source
    ],
    align=True,
)


class Paths(NamedTuple):
    text: Sentences
    features: FloatArray  # (paths, features)


def best_paths(ballot: Ballot, model: Automaton, weights: FloatArray) -> Paths:
    own = weights.astype(np.float32)
    scores = ballot.arc_features @ own, ballot.ngram_features @ own
    beams = np.zeros((ballot.target.max() + 1, BEAM + 1), PATH)
    words, starts, features = _search(ballot, model, *scores, float(weights[LM]), beams)
    return Paths(Sentences(words, starts), features)


@kernel
def _search(
    ballot: Ballot,
    model: Automaton,
    arc_scores: FloatArray,
    ngram_scores: FloatArray,
    lm_weight: float,
    beams: Records,
) -> tuple[IntArray, IntArray, FloatArray]:
    sizes, ends = np.zeros(len(beams), np.int64), (ballot.word == END).sum()
    words, starts = np.empty(len(beams), np.int32), np.zeros(ends + 1, np.int64)
    features, found = np.zeros((ends, ballot.arc_features.shape[1]), np.float32), 0
    sizes[0], beams[0, 0].state, beams[0, 0].arc = 1, model.slots[BEGIN].next, ABSENT
    opening_keys(beams[0, 0].keys)
    for arc, word in enumerate(ballot.word):
        source, beam = ballot.source[arc], beams[ballot.target[arc]]
        for earlier in range(sizes[source]):
            beam[BEAM] = beams[source, earlier]
            new = beam[BEAM]
            new.score, new.arc, new.earlier = new.score + arc_scores[arc], arc, earlier
            if word != EPSILON:
                new.lm, new.state = advance(model, new.state, int32(word))
                extend_keys(new.keys, word, new.keys)
                new.score += lm_weight * new.lm + _vote(ballot.keys, ngram_scores, beam)
            sizes[ballot.target[arc]] = _keep(beam, sizes[ballot.target[arc]])
        if word == END:
            best = beam[: sizes[len(beams) - 1]]["score"].argmax()
            starts[found + 1] = _retrace(ballot, beams, best, words, starts[found], features[found])
            found, sizes[len(beams) - 1] = found + 1, 0
    return words[: starts[found]], starts, features


@inline
def _vote(keys: IntArray, scores: FloatArray, beam: Records) -> float:
    """For the n-grams that the newest path ends with."""
    new, total = beam[BEAM], 0.0
    for length in range(1, ORDER):
        row = int64(ABSENT)
        if length == 1 or new.ngrams[length - 1] != ABSENT:
            row = np.searchsorted(keys, new.keys[length])
            row = row if row < len(keys) and keys[row] == new.keys[length] else ABSENT
        new.ngrams[length] = row
        total += scores[row] if row != ABSENT else 0.0
    return total


@inline
def _keep(beam: Records, size: int) -> int:
    """The newest path replaces one that ends alike, or else the worst, if it is better."""
    new, rival = beam[BEAM], 0
    for place in range(size):
        if beam[place].keys[ORDER - 2] == new.keys[ORDER - 2]:
            rival = place
            break
        rival = place if beam[place].score < beam[rival].score else rival
    else:
        if size < BEAM:
            beam[size] = new
            return size + 1
    if new.score > beam[rival].score:
        beam[rival] = new
    return size


@inline
def _retrace(
    ballot: Ballot, beams: Records, place: int, words: IntArray, first: int, features: FloatArray
) -> int:
    """Write a path's words from `first` on, and sum its features; tell where the words stop."""
    path, stop = beams[len(beams) - 1, place], first
    while path.arc != ABSENT:
        word = ballot.word[path.arc]
        for feature in range(len(features)):
            features[feature] += ballot.arc_features[path.arc, feature]
            for row in path.ngrams[1 : ORDER * (word != EPSILON)]:
                features[feature] += ballot.ngram_features[row, feature] if row != ABSENT else 0
        features[LM] += path.lm * (word != EPSILON)
        if word > END:
            words[stop], stop = word, stop + 1
        path = beams[ballot.source[path.arc], path.earlier]
    for n in range((stop - first) // 2):
        words[first + n], words[stop - 1 - n] = words[stop - 1 - n], words[first + n]
    return stop
