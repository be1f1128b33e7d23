"""Filling a cell by cube pruning: only the most promising combinations meet the n-gram models."""

import numpy as np

from s2st_models.arrays import Record, int32, int64
from s2st_models.kernels import inline, step
from s2st_models.ngram.automaton import ROOT, Automaton, advance
from s2st_models.vocabulary import END, UNKNOWN
from s2st_mt.features import FIRST_NGRAM, STREAMS
from s2st_mt.hierarchical.chart import EDGE_TOKENS, GLUE, HYPOTHESES, SURVIVORS, Chart
from s2st_mt.phrases.table import COPIED_NUMBER, is_gap
from s2st_mt.search.coverage import mix
from s2st_mt.search.heap import clear, negate, offer, pop, push, size
from s2st_mt.search.pruning import Pruning
from s2st_mt.search.scorer import Scorer, tokens_of
from s2st_mt.search.stacks import NONE, recombine

_BITS = 11  # of a corner's rank on each axis
_RANK = (1 << _BITS) - 1
_BASE = 0x2545F4914F6CDD1D
_SIGNING_TOKENS = 2  # hypotheses that begin with the same so many, and end alike, are recombined


@step
def fill(scorer: Scorer, chart: Chart, pruning: Pruning, number: int, ends: bool) -> None:
    """A corner is an item, and the ranks of a rule and of a hypothesis for each gap."""
    cell, queue, first = chart.cells[number], chart.queue, chart.used[HYPOTHESES]
    clear(queue)
    for item in range(cell.first_item, cell.stop_item):
        _queue_corner(chart, int64(item) << 3 * _BITS)
    for slot in range(len(chart.winners) if size(queue) else 0):
        chart.winners[slot] = NONE
    index, best = first, -np.inf
    while size(queue) and index < first + pruning.candidates:
        cost, corner = pop(queue)
        if -cost < best - pruning.margin:
            break
        _combine(scorer, chart, corner, index, ends)
        recombine(chart.hypotheses, chart.winners, index)
        best, index = max(best, chart.hypotheses[index].score), index + 1
        # Each neighbour is reached in one way only: along an axis, and then along later ones.
        for axis in range(3):
            _queue_corner(chart, corner + (1 << axis * _BITS))
            if corner >> axis * _BITS & _RANK:
                break
    chart.used[HYPOTHESES] = index
    _keep_best(chart, cell, first, pruning.margin)


@inline
def _child(chart: Chart, item: Record, corner: int, gap: int) -> int:
    """The hypothesis that fills a gap at this corner, or NONE."""
    rank = corner >> gap * _BITS & _RANK
    if item.cells[gap] == NONE or rank >= chart.cells[item.cells[gap]].size:
        return int64(NONE)
    return int64(chart.survivors[chart.cells[item.cells[gap]].first + rank])


@inline
def _queue_corner(chart: Chart, corner: int) -> None:
    item = chart.items[corner >> 3 * _BITS]
    rule = item.first_rule + (corner >> 2 * _BITS & _RANK)
    if rule >= item.stop_rule:
        return
    promise = item.score + chart.rules[rule].estimate
    for gap in range(2):
        child = _child(chart, item, corner, gap)
        if child != NONE:
            promise += chart.hypotheses[child].score
        elif corner >> gap * _BITS & _RANK:
            return
    push(chart.queue, -promise, corner)


@inline
def _combine(scorer: Scorer, chart: Chart, corner: int, index: int, ends: bool) -> None:
    new, item = chart.hypotheses[index], chart.items[corner >> 3 * _BITS]
    rule = chart.rules[item.first_rule + (corner >> 2 * _BITS & _RANK)]
    new.item, new.row, new.score = corner >> 3 * _BITS, rule.row, item.score + rule.score
    for gap in range(2):
        new.children[gap] = _child(chart, item, corner, gap)
        if new.children[gap] != NONE:
            new.score += chart.hypotheses[new.children[gap]].score
    new.signature = 0
    _hash_text(scorer, chart, index, item.arc)
    for stream in range(STREAMS):
        score = _score_stream(scorer, chart, index, stream, item.arc)
        if ends:
            score += advance(scorer.streams[stream], new.states[stream], int32(END))[0]
        else:
            new.signature = mix(new.signature, new.states[stream])
        new.score += scorer.weights[FIRST_NGRAM + stream] * score
    for edge in chart.edges[index, 0, : min(new.length, _SIGNING_TOKENS) * (rule.row != GLUE)]:
        new.signature = mix(new.signature, edge.token)


@inline
def _hash_text(scorer: Scorer, chart: Chart, index: int, arc: int) -> None:
    new, text, power = chart.hypotheses[index], 0, 1
    first, stop = (
        (0, 2)
        if new.row == GLUE
        else (scorer.first_token[new.row], scorer.first_token[new.row + 1])
    )
    for token in range(first, stop):
        word = token + 1 if new.row == GLUE else scorer.tokens[token, 0]
        own, shift = mix(0, word if word != UNKNOWN else -2 - arc), _BASE
        if is_gap(word):
            own, shift = chart.hypotheses[new.children[word - 1]].text
        text, power = text * shift + own, power * shift
    new.text[0], new.text[1] = text, power


@inline
def _score_stream(scorer: Scorer, chart: Chart, index: int, stream: int, arc: int) -> float:
    """What one n-gram model adds to the scores that the children already have."""
    new, model, total = chart.hypotheses[index], scorer.streams[stream], 0.0
    new.length, new.states[stream] = 0, ROOT
    if new.row == GLUE:
        for gap in range(2):
            total += _append_child(model, chart, index, stream, new.children[gap])
        return total
    tokens = tokens_of(scorer, new.row, arc)
    for position in range(len(tokens)):
        if new.row > COPIED_NUMBER and is_gap(tokens[position, 0]):
            total += _append_child(
                model, chart, index, stream, new.children[tokens[position, 0] - 1]
            )
        else:
            total += _append(model, chart, index, stream, tokens[position, stream])
    return total


@inline
def _append(model: Automaton, chart: Chart, index: int, stream: int, token: int) -> float:
    new = chart.hypotheses[index]
    score, new.states[stream] = advance(model, new.states[stream], token)
    if new.length < EDGE_TOKENS:
        edge = chart.edges[index, stream, new.length]
        edge.token, edge.state, edge.score = token, new.states[stream], score
    new.length += 1
    return score


@step
def _append_child(model: Automaton, chart: Chart, index: int, stream: int, child: int) -> float:
    """Score its first tokens again, until the model is in the state that it had without context."""
    new, old, edges = chart.hypotheses[index], chart.hypotheses[child], chart.edges[child, stream]
    change, done, alone = 0.0, 0, int32(ROOT)
    while done < min(old.length, EDGE_TOKENS) and new.states[stream] != alone:
        change += _append(model, chart, index, stream, edges[done].token) - edges[done].score
        alone, done = edges[done].state, done + 1
    if done < old.length or not old.length:
        for more in range(min(old.length - done, EDGE_TOKENS - max(new.length, done))):
            chart.edges[index, stream, new.length + more] = edges[done + more]
        new.length, new.states[stream] = new.length + old.length - done, old.states[stream]
    return change


@inline
def _keep_best(chart: Chart, cell: Record, first: int, margin: float) -> None:
    ranking = chart.ranking
    clear(ranking)
    for index in range(first, chart.used[HYPOTHESES]):
        if not chart.hypotheses[index].beaten:
            offer(ranking, chart.hypotheses[index].score, index, margin)
    negate(ranking)
    cell.first, cell.size = chart.used[SURVIVORS], size(ranking)
    for place in range(cell.first, cell.first + cell.size):
        chart.survivors[place] = pop(ranking)[1]
    chart.used[SURVIVORS] += cell.size
