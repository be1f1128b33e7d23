"""The chart's memory, and the source sides of rules that match each span of a graph (CYK+)."""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, Records, int64
from s2st_models.kernels import inline, step
from s2st_mt.features import DISTANCE, FIRST_NGRAM, STREAMS
from s2st_mt.phrases.table import ABSENT, COPIED_NUMBER, PhraseTable, find_in_run
from s2st_mt.search.chart import offer_rows, weighted
from s2st_mt.search.derivations import NO_ARC
from s2st_mt.search.graphs import Graphs
from s2st_mt.search.heap import ENTRY, pop, size
from s2st_mt.search.pruning import Pruning
from s2st_mt.search.stacks import NONE

WIDEST = 20  # nodes that one rule may span; glue joins the rest
MOST_ITEMS = 200  # of a span; only dense lattices reach it
EDGE_TOKENS = 5  # the n-gram models see at most so many tokens back
GLUE = -1  # the row of the rule that appends a span's translation to that of all before it

ITEM = np.dtype(  # the beginning of some rules' source sides, matched to a span
    [
        ("score", "f8"),  # of its arcs
        ("node", "i4"),  # in the table's trie
        ("with_gap", "i4"),  # the node after one more gap, or ABSENT
        ("arc", "i4"),  # its last, or NO_ARC for a gap
        ("shorter", "i4"),  # the item without that, or NONE
        ("cells", "i4", 2),  # that fill its gaps, or NONE
        ("first_rule", "i4"),
        ("stop_rule", "i4"),
    ],
    align=True,
)
CELL = np.dtype([(name, "i4") for name in ("first_item", "stop_item", "first", "size")], align=True)
RULE = np.dtype([("score", "f8"), ("estimate", "f8"), ("row", "i4")], align=True)
HYPOTHESIS = np.dtype(
    [
        ("score", "f8"),  # with its first tokens scored as if nothing came before them
        ("signature", "i8"),
        ("text", "i8", 2),  # a polynomial hash of its words, and its base to their number
        ("item", "i4"),
        ("row", "i4"),
        ("children", "i4", 2),
        ("rival", "i4"),  # the next best with the same signature
        ("length", "i4"),  # tokens
        ("states", "i4", STREAMS),  # after them
        ("beaten", "?"),
    ],
    align=True,
)
EDGE = np.dtype([("token", "i4"), ("state", "i4"), ("score", "f4")], align=True)


class Chart(NamedTuple):
    cells: Records  # CELL, by start and width; width 0 holds all from the graph's start to there
    items: Records  # ITEM
    rules: Records  # RULE, by trie node, best first
    ranked: (
        IntArray  # (trie nodes, 3) the last graph that met each, from 1, and where its rules are
    )
    hypotheses: Records  # HYPOTHESIS
    edges: Records  # (hypotheses, STREAMS, EDGE_TOKENS) EDGE: the first tokens, and what they got
    survivors: IntArray  # hypotheses, by cell, best first
    used: IntArray  # (4,) of items, rules, hypotheses and survivors
    queue: Records  # a heap of the corners of cubes
    ranking: Records  # a heap of rows, or of hypotheses
    rows: Records
    winners: IntArray  # the open cell's hypotheses, hashed by signature


ITEMS, RULES, HYPOTHESES, SURVIVORS = range(4)


def new_chart(table: PhraseTable, nodes: int, arcs: int, pruning: Pruning) -> Chart:
    """Room for the largest graph; pages that stay untouched cost nothing."""
    cells = nodes * (WIDEST + 1)
    items, hypotheses = cells * (MOST_ITEMS + 1) + arcs, 1 + cells * pruning.candidates
    return Chart(
        np.empty(cells, CELL),
        np.empty(items, ITEM),
        np.empty(min(items * pruning.observations, len(table.values)) + 1, RULE),
        np.zeros((len(table.word), 3), np.int32),
        np.empty(hypotheses, HYPOTHESIS),
        np.empty((hypotheses, STREAMS, EDGE_TOKENS), EDGE),
        np.empty(hypotheses, np.int32),
        np.zeros(4, np.int64),
        np.empty(MOST_ITEMS + arcs + 3 * pruning.candidates + 2, ENTRY),
        np.empty(pruning.hypotheses + 1, ENTRY),
        np.empty(pruning.observations + 1, ENTRY),
        np.empty(2 << pruning.candidates.bit_length(), np.int32),
    )


@inline
def cell_of(start: int, end: int) -> int:
    return start * (WIDEST + 1) + end - start


@inline
def add_item(chart: Chart, shorter: int, node: int, arc: int, cell: int, score: float) -> int:
    """One symbol longer than `shorter`: an arc, or a gap that `cell` fills."""
    index, chart.used[ITEMS] = chart.used[ITEMS], chart.used[ITEMS] + 1
    new = chart.items[index]
    new.node, new.arc, new.shorter, new.score, new.with_gap = node, arc, shorter, score, ABSENT
    new.cells[0] = new.cells[1] = NONE
    new.first_rule = new.stop_rule = 0
    if shorter != NONE:
        old = chart.items[shorter]
        new.score, new.cells[0], new.cells[1] = score + old.score, old.cells[0], old.cells[1]
    if arc == NO_ARC:
        new.cells[int64(new.cells[0] != NONE)] = cell
    return index


@step
def match(
    table: PhraseTable,
    graphs: Graphs,
    scores: FloatArray,
    arcs_from: IntArray,
    gap_word: int,
    chart: Chart,
    start: int,
    end: int,
) -> None:
    """Find a span's items from those of the shorter spans that start with it."""
    cell = chart.cells[cell_of(start, end)]
    cell.first_item = chart.used[ITEMS]
    for arc in range(arcs_from[start], arcs_from[start + 1]):
        if graphs.target[arc] == end:
            add_item(chart, NONE, graphs.word[arc], arc, NONE, scores[arc])
    most = chart.used[ITEMS] + MOST_ITEMS
    for middle in range(end - 1, start, -1):
        left, right = chart.cells[cell_of(start, middle)], cell_of(middle, end)
        for arc in range(arcs_from[middle], arcs_from[middle + 1]):
            for old in range(left.first_item, left.stop_item * (graphs.target[arc] == end)):
                node = find_in_run(
                    table.first_child, table.word, chart.items[old].node, graphs.word[arc]
                )
                if node != ABSENT and chart.used[ITEMS] < most:
                    add_item(chart, old, node, arc, NONE, scores[arc])
        for old in range(left.first_item, left.stop_item * (chart.cells[right].size > 0)):
            if chart.items[old].with_gap != ABSENT and chart.used[ITEMS] < most:
                add_item(chart, old, chart.items[old].with_gap, NO_ARC, right, 0.0)
    cell.stop_item = chart.used[ITEMS]
    for item in chart.items[cell.first_item : cell.stop_item]:
        if item.arc != NO_ARC and item.cells[1] == NONE:
            item.with_gap = find_in_run(table.first_child, table.word, item.node, gap_word)


@step
def rank_rules(
    table: PhraseTable, weights: FloatArray, margin: float, chart: Chart, cell: int, graph: int
) -> None:
    """Give each of a cell's items its best rules; a trie node's are ranked once for each graph."""
    for item in chart.items[chart.cells[cell].first_item : chart.cells[cell].stop_item]:
        known, rows = chart.ranked[item.node], chart.rows
        if known[0] != graph + 1:
            known[0], known[1] = graph + 1, chart.used[RULES]
            offer_rows(table, item.node, weights, FIRST_NGRAM, margin, rows)
            while size(rows) and -rows[1].key >= rows[0].key - margin:
                cost, row = pop(rows)
                rule, chart.used[RULES] = chart.rules[chart.used[RULES]], chart.used[RULES] + 1
                rule.row = row
                rule.score = -cost - weighted(table.values, row, weights, FIRST_NGRAM, DISTANCE)
                rule.estimate = rule.score if row <= COPIED_NUMBER else -cost
            known[2] = chart.used[RULES]
        item.first_rule, item.stop_rule = known[1], known[2]
