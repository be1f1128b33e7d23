"""Time-synchronous Viterbi beam search by token passing (Ney and Ortmanns 1999).

A token is the best path into one network state, for one n-gram history and one span of words.
Every word that ends is kept as a link between two boundaries, and the links are the lattice.
"""

from typing import NamedTuple

import numpy as np

from s2st_asr.search.lookahead import LookAhead, anticipate, word_of
from s2st_asr.search.network import NONE, PAUSE, SAME, Network
from s2st_models.arrays import FloatArray, IntArray, Records, float32, int32, int64
from s2st_models.kernels import inline, kernel, step
from s2st_models.ngram.automaton import Automaton, advance
from s2st_models.vocabulary import END

TOKEN = np.dtype(
    [
        ("state", "<i4"),
        ("history", "<i4"),  # the automaton's state before the word under way
        ("span", "<i4"),
        ("origin", "<i4"),  # the boundary at which that word began
        ("score", "<f8"),
        ("anticipated", "<f8"),  # the part of the score that is look-ahead for that word
    ],
    align=True,
)
BOUNDARY = np.dtype([("frame", "<i4"), ("history", "<i4"), ("score", "<f8")], align=True)
LINK = np.dtype(
    [
        ("source", "<i4"),
        ("target", "<i4"),
        ("word", "<i4"),  # or PAUSE
        ("acoustic", "<f4"),  # emissions and transitions
        ("language", "<f4"),  # unweighted
    ],
    align=True,
)
TALLY = np.dtype(
    [(count, "<i8") for count in ("frames", "survivors", "boundaries", "links")]
    + [("width", "<f8")],  # of the beam, after histogram pruning
    align=True,
)
HISTOGRAM_BINS = 128
_SLACK = 1.05  # lets a beam that histogram pruning has narrowed widen again


class Graph(NamedTuple):
    """All that the search knows before it hears anything."""

    network: Network
    model: Automaton
    lookahead: LookAhead


class Weights(NamedTuple):
    """A path scores acoustic + language * log P(words) + word * their number."""

    language: float
    word: float


class Pruning(NamedTuple):
    beam: float  # how far below the frame's best a token may score
    word_beam: float  # the same for a word that ends
    tokens: int  # how many may survive a frame


class Beam(NamedTuple):
    survivors: Records  # (capacity,) TOKEN of the last frame, the best first
    candidates: Records  # (capacity,) TOKEN of the frame under way
    table: IntArray  # (a power of two above capacity,) int32 hash table of candidates, or NONE
    histogram: IntArray  # (HISTOGRAM_BINS + 1,)
    memo: Records  # for look-ahead
    tally: Records  # (1,) TALLY


class Trace(NamedTuple):
    boundaries: Records  # (room,) BOUNDARY in order of time; the utterance starts at the first
    links: Records  # (room,) LINK


@kernel
def consume(
    graph: Graph, weights: Weights, pruning: Pruning, beam: Beam, trace: Trace, frames: FloatArray
) -> int:
    """Take frames of emission scores while the trace has room; tell how many were taken."""
    tally = beam.tally[0]
    for frame in range(len(frames)):
        if tally.links + len(beam.candidates) >= len(trace.links):
            return frame
        tally.frames += 1
        count, best = _pass_tokens(graph, weights, beam, frames[frame])
        width = _beam_width(pruning, beam, count, best)
        count = _end_words(graph, beam, trace, count, best - min(width, pruning.word_beam))
        _keep_survivors(beam, count, best, best - width)
        tally.width = min(width * _SLACK, pruning.beam)
    return len(frames)


@inline
def _claim(beam: Beam, count: int, state: int, history: int, span: int) -> int:
    """The place of the candidate with this identity; a new one is made at `count`."""
    mask = len(beam.table) - 1
    slot = (state * 0x9E3779B1 + history * 0x85EBCA6B + span * 0xC2B2AE35) >> 15 & mask
    while beam.table[slot] != NONE:
        token = beam.candidates[beam.table[slot]]
        if (token.state == state) & (token.history == history) & (token.span == span):
            return int64(beam.table[slot])
        slot = (slot + 1) & mask
    beam.table[slot] = count
    token = beam.candidates[count]
    token.state, token.history, token.span, token.score = state, history, span, -np.inf
    return count


@step
def _pass_tokens(
    graph: Graph, weights: Weights, beam: Beam, emissions: FloatArray
) -> tuple[int, float]:
    """Move the survivors along their arcs; give the number of candidates and their best score."""
    states, arcs = graph.network
    count, best, width = int64(0), -np.inf, beam.tally[0].width
    for slot in range(len(beam.table)):
        beam.table[slot] = NONE
    for survivor in range(beam.tally[0].survivors):
        token = beam.survivors[survivor]
        for number in range(states[token.state].first, states[token.state + 1].first):
            arc, span, anticipated = arcs[number], token.span, token.anticipated
            score = token.score + arc.weight + emissions[arc.emission]
            if arc.span != SAME and arc.span != span and score > best - width:
                span = arc.span
                language = anticipate(graph.model, graph.lookahead, beam.memo, token.history, span)
                anticipated = 0.0 if span == PAUSE else weights.language * language + weights.word
                score += anticipated - token.anticipated
            # The upper half is left for the words that end, and for a new best.
            if score > best - width and count < len(beam.candidates) // (1 if score > best else 2):
                place = _claim(beam, count, arc.target, token.history, span)
                count += place == count
                rival = beam.candidates[place]
                if score > rival.score:
                    rival.score, rival.anticipated, rival.origin = score, anticipated, token.origin
                    best = max(best, score)
    return count, best


@step
def _beam_width(pruning: Pruning, beam: Beam, count: int, best: float) -> float:
    """The beam, narrowed if need be to hold no more than the allowed number of tokens."""
    if count <= pruning.tokens:
        return pruning.beam
    histogram, per_bin = beam.histogram, pruning.beam / HISTOGRAM_BINS
    for rank in range(len(histogram)):
        histogram[rank] = 0
    for place in range(count):
        histogram[min(int((best - beam.candidates[place].score) / per_bin), HISTOGRAM_BINS)] += 1
    bins, kept = 1, histogram[0]
    while bins < HISTOGRAM_BINS and kept + histogram[bins] <= pruning.tokens:
        bins, kept = bins + 1, kept + histogram[bins]
    return bins * per_bin


@step
def _end_words(graph: Graph, beam: Beam, trace: Trace, count: int, threshold: float) -> int:
    """Link each word that ends to a boundary, whose best path becomes a token in its junction."""
    tally = beam.tally[0]
    for ending in range(count):
        token = beam.candidates[ending]
        state = graph.network.states[token.state]
        if (token.score < threshold) | (state.junction == NONE) | (count == len(beam.candidates)):
            continue
        language, history = float32(0.0), token.history
        if token.span != PAUSE:
            language, history = advance(graph.model, history, word_of(graph.model, token.span))
        place = _claim(beam, count, state.junction, history, int32(NONE))
        waiting, score = beam.candidates[place], token.score + state.leave
        if place == count:
            waiting.origin, waiting.anticipated = tally.boundaries, 0.0
            tally.boundaries += 1
            count += 1
        waiting.score = max(waiting.score, score)
        boundary = trace.boundaries[waiting.origin]
        boundary.frame, boundary.history, boundary.score = tally.frames, history, waiting.score

        link = trace.links[tally.links]
        link.source, link.target, link.word = token.origin, waiting.origin, token.span
        link.acoustic = score - token.anticipated - trace.boundaries[token.origin].score
        link.language = language
        tally.links += 1
    return count


@step
def _keep_survivors(beam: Beam, count: int, best: float, threshold: float) -> None:
    """The best goes first, so that the next frame's beam is tight from its start."""
    kept = 0
    for place in range(count):
        token = beam.candidates[place]
        beam.survivors[kept] = token
        if token.score == best:
            beam.survivors[kept] = beam.survivors[0]
            beam.survivors[0] = token
        kept += token.score >= threshold
    beam.tally[0].survivors = kept


@kernel
def closing_scores(model: Automaton, boundaries: Records) -> FloatArray:
    """The log probability that the sentence ends at each boundary."""
    scores = np.empty(len(boundaries), np.float32)
    for number in range(len(boundaries)):
        scores[number], _ = advance(model, boundaries[number].history, int32(END))
    return scores
