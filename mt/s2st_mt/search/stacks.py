"""Beam search over coverage stacks, with cube pruning along each phrase's translations.

Stack n holds hypotheses that cover n nodes. Each survivor queues its possible extensions, by a
cheap estimate, at the stacks they lead to. Only the most promising meet the n-gram models.
"""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, Record, Records, int32, int64
from s2st_models.kernels import inline, step
from s2st_models.ngram.automaton import ROOT, advance
from s2st_models.vocabulary import BEGIN, END
from s2st_mt.features import DISTANCE, FIRST_NGRAM, JUMP, MONOTONE, NEXT, STREAMS, SWAP
from s2st_mt.phrases.table import Streams, score_tokens
from s2st_mt.search.chart import Chart, rest_score
from s2st_mt.search.coverage import (
    ITG,
    Constraint,
    beside_block,
    cover,
    is_free,
    jump_to,
    may_skip_to,
    mix,
    reduce_blocks,
    within_limit,
)
from s2st_mt.search.heap import ENTRY, clear, negate, offer, pop, push, size
from s2st_mt.search.pruning import Pruning
from s2st_mt.search.scorer import Scorer, tokens_of

NONE = -1

HYPOTHESIS = np.dtype(
    [
        ("score", "f8"),
        ("rest", "f8"),
        ("signature", "i8"),  # a hash of all that its future depends on
        ("mask", "i8"),
        ("gap", "i4"),
        ("start", "i4"),  # of its last phrase
        ("end", "i4"),
        ("choice", "i4"),
        ("previous", "i4"),
        ("rival", "i4"),  # the next best with the same future
        ("block_start", "i4"),  # these three serve the ITG constraint
        ("block_end", "i4"),
        ("below", "i4"),
        ("beaten", "?"),
    ],
    align=True,
)
COVERAGE = np.dtype([("mask", "i8"), ("gap", "i4"), ("count", "i4")], align=True)


class Stacks(NamedTuple):
    hypotheses: Records  # HYPOTHESIS, stack after stack; the first is empty
    states: IntArray  # (hypotheses, STREAMS) of the n-gram models
    ngram_scores: FloatArray  # (hypotheses, STREAMS) of the last phrase
    queues: Records  # (nodes, candidates + 1) a heap for each stack; an item is hypothesis, choice
    winners: IntArray  # the open stack's hypotheses, hashed by signature
    ranking: Records  # a heap of them
    coverages: Records  # COVERAGE, among its survivors


def new_stacks(nodes: int, pruning: Pruning) -> Stacks:
    hypotheses = 1 + nodes * pruning.candidates
    return Stacks(
        np.empty(hypotheses, HYPOTHESIS),
        np.empty((hypotheses, STREAMS), np.int32),
        np.empty((hypotheses, STREAMS), np.float32),
        np.empty((nodes, pruning.candidates + 1), ENTRY),
        np.empty(2 << pruning.candidates.bit_length(), np.int32),
        np.empty(pruning.candidates + 1, ENTRY),
        np.empty(pruning.coverages, COVERAGE),
    )


@step
def search(
    scorer: Scorer,
    chart: Chart,
    last: int,
    constraint: Constraint,
    pruning: Pruning,
    stacks: Stacks,
) -> int:
    """Return the best complete hypothesis, whose rivals are all the others."""
    _begin(scorer.streams, stacks, last)
    first, stop = int64(0), int64(1)
    for covered in range(last):
        for survivor in stacks.winners[: _prune(stacks, first, stop, pruning)]:
            _queue_extensions(scorer, chart, constraint, pruning, stacks, covered, survivor)
        first = stop
        stop = _fill(scorer, chart, last, constraint, pruning, stacks, covered + 1, stop)
    _prune(stacks, first, stop, pruning)
    return stacks.winners[0]


@inline
def _begin(streams: Streams, stacks: Stacks, last: int) -> None:
    empty = stacks.hypotheses[0]
    empty.score = empty.rest = 0.0
    empty.mask = empty.gap = empty.start = empty.end = empty.choice = 0
    empty.block_start = empty.block_end = 0
    empty.previous = empty.rival = empty.below = NONE
    empty.beaten = False
    for stream in range(STREAMS):
        stacks.states[0, stream] = streams[stream].slots[BEGIN].next
    for covered in range(last + 1):
        clear(stacks.queues[covered])


@inline
def orientation(earlier: Record, start: int, end: int) -> int:
    if start == earlier.end:
        return MONOTONE
    return SWAP if end == earlier.start else JUMP


@inline
def _reordering_score(
    chart: Chart, distortion: float, earlier: Record, choice: int, start: int, end: int
) -> float:
    turn = orientation(earlier, start, end)
    jump = jump_to(chart.distances, earlier, start)
    turning = chart.turning[earlier.choice, NEXT + turn] + chart.turning[choice, turn]
    return turning - distortion * jump


@inline
def _queue_extensions(
    scorer: Scorer,
    chart: Chart,
    constraint: Constraint,
    pruning: Pruning,
    stacks: Stacks,
    covered: int,
    index: int,
) -> None:
    """Offer the best translation of each phrase that may come next to the stack it leads to."""
    old, distortion = stacks.hypotheses[index], scorer.weights[DISTANCE]
    for start in range(old.gap, chart.distances.horizon[old.gap]):
        if start > old.gap and not may_skip_to(constraint, chart.distances, old, start):
            continue
        if constraint.kind == ITG and not beside_block(old, start):
            continue
        for span in chart.spans[chart.first_span[start] : chart.first_span[start + 1]]:
            choice, end = span.first_choice, span.end
            if (
                choice < span.stop_choice
                and is_free(old.gap, old.mask, start, end)
                and within_limit(constraint.limit, chart.distances, old, start, end)
            ):
                gap, mask = cover(old.gap, old.mask, start, end)
                promise = old.score + chart.choices[choice].estimate
                promise += _reordering_score(chart, distortion, old, choice, start, end)
                promise += rest_score(chart, distortion, gap, mask, end)
                if promise > -np.inf:
                    queue = stacks.queues[covered + end - start]
                    offer(queue, promise, int64(index) << 32 | choice, pruning.margin)


@inline
def _fill(
    scorer: Scorer,
    chart: Chart,
    last: int,
    constraint: Constraint,
    pruning: Pruning,
    stacks: Stacks,
    covered: int,
    first: int,
) -> int:
    """Score a stack's most promising candidates as hypotheses `first` on; return their end."""
    queue = stacks.queues[covered]
    negate(queue)
    for slot in range(len(stacks.winners) if size(queue) else 0):
        stacks.winners[slot] = NONE
    index, best = first, -np.inf
    while size(queue) and index < first + pruning.candidates:
        cost, item = pop(queue)
        if -cost < best - pruning.margin:
            break
        new = stacks.hypotheses[index]
        new.previous, new.choice = item >> 32, item & 0xFFFFFFFF
        turn = _extend(scorer, chart, last, stacks, index)
        if constraint.kind == ITG and new.gap != last:
            new.signature = mix(new.signature, reduce_blocks(stacks.hypotheses, index))
        recombine(stacks.hypotheses, stacks.winners, index)
        best, index = max(best, new.score + new.rest), index + 1
        choice, following = chart.choices[new.choice], new.choice + 1
        if following < chart.spans[choice.span].stop_choice:
            cost += choice.estimate - chart.choices[following].estimate
            cost += chart.turning[new.choice, turn] - chart.turning[following, turn]
            push(queue, cost, item + 1)
    return index


@inline
def _extend(scorer: Scorer, chart: Chart, last: int, stacks: Stacks, index: int) -> int:
    """Complete a hypothesis from its previous one and its choice; return its orientation."""
    new, distortion = stacks.hypotheses[index], scorer.weights[DISTANCE]
    old, choice = stacks.hypotheses[new.previous], chart.choices[new.choice]
    new.start, new.end = chart.spans[choice.span].start, chart.spans[choice.span].end
    new.gap, new.mask = cover(old.gap, old.mask, new.start, new.end)
    new.rest = rest_score(chart, distortion, new.gap, new.mask, new.end)
    new.score = old.score + choice.score
    new.score += _reordering_score(chart, distortion, old, new.choice, new.start, new.end)
    tokens = tokens_of(scorer, choice.row, chart.spans[choice.span].arc)
    new.score += _score_ngrams(scorer, stacks, index, tokens, new.gap == last)
    if new.gap == last:  # the end of the sentence is one more phrase, and no future is left
        new.score += new.rest + chart.turning[new.choice, NEXT + orientation(new, last, last + 1)]
        new.rest, new.signature = 0.0, 0
    else:
        new.signature = _signature(new, stacks.states[index], chart.turning[new.choice])
    return orientation(old, new.start, new.end)


@inline
def _score_ngrams(
    scorer: Scorer, stacks: Stacks, index: int, tokens: IntArray, ends: bool
) -> float:
    total, previous = 0.0, stacks.hypotheses[index].previous
    for stream in range(STREAMS):
        weight, model = scorer.weights[FIRST_NGRAM + stream], scorer.streams[stream]
        phrase_score, state = score_tokens(model, stacks.states[previous, stream], tokens, stream)
        if ends:
            phrase_score += advance(model, state, int32(END))[0]
        stacks.states[index, stream] = state if weight else ROOT
        stacks.ngram_scores[index, stream] = phrase_score
        total += weight * phrase_score
    return total


@inline
def _signature(hypothesis: Record, states: IntArray, turning: FloatArray) -> int:
    signature = mix(mix(int64(hypothesis.gap) << 32, hypothesis.end), hypothesis.mask)
    signature = mix(signature, hypothesis.start if hypothesis.mask else 0)
    for stream in range(STREAMS):
        signature = mix(signature, states[stream])
    for turn in range(NEXT, 2 * NEXT):
        signature = mix(signature, int(turning[turn] * 2.0**20))
    return signature


@step
def recombine(hypotheses: Records, winners: IntArray, index: int) -> None:
    """Enter a hypothesis among those with its signature, which are chained best first."""
    new, wrap = hypotheses[index], len(winners) - 1
    slot = new.signature & wrap
    while winners[slot] != NONE and hypotheses[winners[slot]].signature != new.signature:
        slot = (slot + 1) & wrap
    better, worse = NONE, winners[slot]
    while worse != NONE and hypotheses[worse].score >= new.score:
        better, worse = worse, hypotheses[worse].rival
    new.rival, new.beaten = worse, better != NONE
    if worse != NONE:
        hypotheses[worse].beaten = True
    if new.beaten:
        hypotheses[better].rival = index
    else:
        winners[slot] = index


@step
def _prune(stacks: Stacks, first: int, stop: int, pruning: Pruning) -> int:
    """List a stack's survivors in `winners`, best first; return how many there are."""
    ranking, survivors, coverages = stacks.ranking, 0, 0
    clear(ranking)
    for index in range(first, stop):
        hypothesis = stacks.hypotheses[index]
        if not hypothesis.beaten:
            offer(ranking, hypothesis.score + hypothesis.rest, index, pruning.margin)
    negate(ranking)
    while size(ranking) and survivors < pruning.hypotheses:
        cost, index = pop(ranking)
        if -cost < ranking[0].key - pruning.margin:
            break
        same = _find_coverage(stacks.coverages[:coverages], stacks.hypotheses[index])
        if same < pruning.coverages:
            coverage = stacks.coverages[same]
            if same == coverages:
                coverage.gap = stacks.hypotheses[index].gap
                coverage.mask = stacks.hypotheses[index].mask
                coverage.count, coverages = 0, coverages + 1
            if coverage.count < pruning.per_coverage:
                stacks.winners[survivors] = index
                coverage.count, survivors = coverage.count + 1, survivors + 1
    return survivors


@inline
def _find_coverage(coverages: Records, hypothesis: Record) -> int:
    for index, coverage in enumerate(coverages):
        if coverage.mask == hypothesis.mask and coverage.gap == hypothesis.gap:
            return index
    return len(coverages)
