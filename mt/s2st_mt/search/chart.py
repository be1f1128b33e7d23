"""What is known of a graph before the search: its phrases, their translations, and rest costs."""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, Records, int64
from s2st_models.kernels import inline, step
from s2st_mt.features import DISTANCE, FIRST_NGRAM, FIRST_ORIENTATION, FIRST_OWN, NEXT
from s2st_mt.phrases.table import ABSENT, ONE, PhraseTable, find_in_run
from s2st_mt.search.coverage import WINDOW, Distances, apart, next_island
from s2st_mt.search.graphs import Graphs
from s2st_mt.search.heap import ENTRY, clear, negate, offer, pop, size
from s2st_mt.search.pruning import Pruning

MOST_PATHS = 64  # of several words from one node; only dense lattices reach it

SPAN = np.dtype(  # a path through the graph that begins some source phrase
    [
        ("score", "f8"),  # of its arcs
        ("start", "i4"),
        ("end", "i4"),
        ("node", "i4"),  # in the table's trie
        ("arc", "i4"),  # its last
        ("shorter", "i4"),  # the span without that arc, or -1
        ("first_choice", "i4"),
        ("stop_choice", "i4"),
    ],
    align=True,
)
CHOICE = np.dtype(  # a translation of a span
    [
        ("score", "f8"),  # all that needs no context, with its best orientations
        ("estimate", "f8"),  # with the n-gram models' estimates too
        ("row", "i4"),
        ("span", "i4"),
    ],
    align=True,
)


class Chart(NamedTuple):
    spans: Records  # SPAN, by start
    first_span: IntArray  # (nodes + 1,)
    choices: Records  # CHOICE, by span, best first
    turning: FloatArray  # (choices, 6) what each orientation scores less than the best does
    distances: Distances
    between: FloatArray  # (nodes, WINDOW + 1) the best estimate from a node to one so far on
    to_end: FloatArray  # (nodes,)


class Scratch(NamedTuple):
    arcs_from: IntArray  # (nodes + 1,) each node's first arc
    ranking: Records  # a heap of rows


def new_chart(nodes: int, arcs: int, pruning: Pruning) -> tuple[Chart, Scratch]:
    """Room for the largest graph; pages that stay untouched cost nothing."""
    spans = arcs + MOST_PATHS * nodes
    choices = spans * pruning.observations + 1
    chart = Chart(
        np.empty(spans, SPAN),
        np.empty(nodes + 1, np.int64),
        np.empty(choices, CHOICE),
        np.empty((choices, 2 * NEXT)),
        Distances(np.empty((nodes, WINDOW + 1), np.int16), np.empty(nodes, np.int64)),
        np.empty((nodes, WINDOW + 1)),
        np.empty(nodes),
    )
    return chart, Scratch(np.empty(nodes + 1, np.int64), np.empty(pruning.observations + 1, ENTRY))


@step
def index_nodes(graphs: Graphs, graph: int, arcs_from: IntArray) -> int:
    """Find each node's arcs; return the last node."""
    first, stop = graphs.first_arc[graph], graphs.first_arc[graph + 1]
    last = int64(graphs.target[stop - 1])
    for node in range(last + 1):
        arcs_from[node] = stop
    for arc in range(first, stop):
        arcs_from[graphs.source[arc]] = min(arcs_from[graphs.source[arc]], arc)
    arcs_from[last + 1] = stop
    return last


@step
def find_spans(
    table: PhraseTable, graphs: Graphs, scores: FloatArray, arcs_from: IntArray, chart: Chart
) -> None:
    """From each node, walk the graph and the trie together, shortest paths first."""
    spans, count, last = chart.spans, 0, len(arcs_from) - 2
    for start in range(last):
        chart.first_span[start] = shorter = count
        for arc in range(arcs_from[start], arcs_from[start + 1]):
            new, count = spans[count], count + 1
            new.start, new.end, new.node = start, graphs.target[arc], graphs.word[arc]
            new.arc, new.shorter, new.score = arc, -1, scores[arc]
        most = count + MOST_PATHS
        while shorter < count:
            old = spans[shorter]
            for arc in range(arcs_from[old.end], arcs_from[old.end + 1]):
                node = find_in_run(table.first_child, table.word, old.node, graphs.word[arc])
                if node != ABSENT and count < most:
                    new, count = spans[count], count + 1
                    new.start, new.end, new.node = start, graphs.target[arc], node
                    new.arc, new.shorter, new.score = arc, shorter, old.score + scores[arc]
            shorter += 1
    chart.first_span[last] = count


@inline
def weighted(values: IntArray, row: int, weights: FloatArray, first: int, stop: int) -> float:
    total = 0.0
    for feature in range(first, stop):
        total += values[row, feature] * weights[feature]
    return total / ONE


@inline
def _score_turns(values: IntArray, row: int, weights: FloatArray, turning: FloatArray) -> float:
    """Fill in each orientation's shortfall; return the score of the best on both sides."""
    total = 0.0
    for side in (0, NEXT):
        best = -np.inf
        for turn in range(side, side + NEXT):
            feature = FIRST_ORIENTATION + turn
            turning[turn] = values[row, feature] * weights[feature] / ONE
            best = max(best, turning[turn])
        for turn in range(side, side + NEXT):
            turning[turn] -= best
        total += best
    return total


@inline
def offer_rows(
    table: PhraseTable, node: int, weights: FloatArray, stop: int, margin: float, ranking: Records
) -> None:
    """Heap a trie node's best rows, by their features up to `stop`, estimates and own ones."""
    values = table.values
    clear(ranking)
    for row in range(table.first_row[node], table.first_row[node + 1]):
        score = weighted(values, row, weights, 0, stop)
        score += weighted(values, row, weights, FIRST_NGRAM, DISTANCE)
        for own in range(values.shape[1] - DISTANCE):
            score += values[row, DISTANCE + own] * weights[FIRST_OWN + own] / ONE
        offer(ranking, score, int64(row), margin)
    negate(ranking)


@step
def choose_translations(
    table: PhraseTable,
    weights: FloatArray,
    margin: float,
    ranking: Records,
    chart: Chart,
    last: int,
) -> None:
    """Observation pruning: keep the rows of each span that are best without context."""
    count, values = 1, table.values  # choice 0 stands for the start of the sentence
    for turn in range(2 * NEXT):
        chart.turning[0, turn] = 0.0
    for index in range(chart.first_span[last]):
        span = chart.spans[index]
        offer_rows(table, span.node, weights, FIRST_ORIENTATION, margin, ranking)
        span.first_choice = count
        while size(ranking) and -ranking[1].key >= ranking[0].key - margin:
            cost, row = pop(ranking)
            choice = chart.choices[count]
            turns = _score_turns(values, row, weights, chart.turning[count])
            choice.row, choice.span, choice.estimate = row, index, span.score - cost + turns
            choice.score = choice.estimate - weighted(values, row, weights, FIRST_NGRAM, DISTANCE)
            count += 1
        span.stop_choice = count


@step
def estimate_rest(chart: Chart, last: int) -> None:
    """The best that each stretch of the graph can score, were context and order free."""
    chart.to_end[last] = 0.0
    for start in range(last, -1, -1):
        width, between = min(WINDOW, last - start) + 1, chart.between[start]
        for ahead in range(width):
            between[ahead] = -np.inf if ahead else 0.0
        if start == last:
            continue
        chart.to_end[start] = -np.inf
        for span in chart.spans[chart.first_span[start] : chart.first_span[start + 1]]:
            if span.first_choice < span.stop_choice:
                best, length = chart.choices[span.first_choice].estimate, span.end - start
                chart.to_end[start] = max(chart.to_end[start], best + chart.to_end[span.end])
                for onward in range(width - length):
                    through = best + chart.between[span.end, onward]
                    between[length + onward] = max(between[length + onward], through)


@inline
def rest_score(chart: Chart, distortion: float, gap: int, mask: int, end: int) -> float:
    """An estimate for the uncovered nodes, with the jumps to them (Moore and Quirk 2007).

    It is minus infinity if no path through the graph fits the coverage.
    """
    total, jumps = 0.0, apart(chart.distances, end, gap)
    while mask:
        start, stop = next_island(mask)
        total += chart.between[gap, start]
        jumps += apart(chart.distances, gap + start, gap + stop)
        gap, mask = gap + stop, mask >> stop
    return total + chart.to_end[gap] - distortion * jumps
