"""The chart decoder: word graphs in, their best trees out."""

from collections.abc import Mapping

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.kernels import kernel, step
from s2st_models.ngram.model import score_text
from s2st_models.vocabulary import BEGIN, Sentences
from s2st_mt.features import DISTANCE, STREAMS
from s2st_mt.hierarchical.chart import (
    GLUE,
    ITEMS,
    WIDEST,
    Chart,
    add_item,
    cell_of,
    match,
    new_chart,
    rank_rules,
)
from s2st_mt.hierarchical.cubes import fill
from s2st_mt.hierarchical.derivations import Agenda, list_trees, new_agenda
from s2st_mt.phrases.fingerprints import fingerprints, scrambled
from s2st_mt.phrases.table import PhraseTable, Streams
from s2st_mt.search.chart import index_nodes
from s2st_mt.search.decoded import Decoded
from s2st_mt.search.decoder import scoring
from s2st_mt.search.derivations import NO_ARC, Derivations, new_derivations
from s2st_mt.search.graphs import Graphs
from s2st_mt.search.pruning import Pruning
from s2st_mt.search.scorer import Scorer
from s2st_mt.search.stacks import NONE

_TREES_FOR_A_TEXT = 2  # some trees spell the same words
_MOST_CANDIDATES = 1000


def decode(
    table: PhraseTable,
    streams: Streams,
    weights: Mapping[str, float],
    graphs: Graphs,
    gap_word: int,
    pruning: Pruning,
    count: int = 1,
) -> Decoded:
    """Find up to `count` distinct translations of each graph, and at least one."""
    scorer, arc_scores = scoring(table, streams, weights, graphs)
    pruning = pruning._replace(candidates=min(pruning.candidates, _MOST_CANDIDATES))
    trees, (most_nodes, most_arcs) = 1 + _TREES_FOR_A_TEXT * (count - 1), graphs.largest
    found = new_derivations(graphs.nodes, trees, symbols=3)
    chart = new_chart(table, most_nodes, most_arcs, pruning)
    arcs_from = np.empty(most_nodes + 1, int)
    settings, agenda = (gap_word, pruning, trees), new_agenda(most_nodes, trees)
    _decode(table, scorer, graphs, arc_scores, settings, chart, arcs_from, agenda, found)
    decoded = Decoded(table, graphs, found.trimmed())
    if trees > 1:
        decoded = decoded.ranked(
            np.where(_repeats(decoded), -np.inf, decoded.derivations.score), count
        )
    # Recombination looks only at a hypothesis's first words, so a rival's score was not exact.
    _score_ngrams(decoded, streams)
    return decoded.ranked(decoded.totals() @ scorer.weights, count) if trees > 1 else decoded


def _repeats(decoded: Decoded) -> np.ndarray:
    words, starts = decoded.target_words()
    texts = fingerprints(Sentences(words.astype(np.uint32), starts)) + scrambled(decoded.graph_of)
    is_repeat = np.ones(len(texts), bool)
    is_repeat[np.unique(texts, return_index=True)[1]] = False
    return is_repeat


def _score_ngrams(decoded: Decoded, streams: Streams) -> None:
    """Each token's score goes to its rule, and that of the end to the last rule."""
    (tokens, starts), origin = decoded.target_tokens()
    found = decoded.derivations
    steps = np.insert(decoded.spelled.step[origin], starts[1:], found.first_step[1:] - 1)
    for stream, model in enumerate(streams):
        scores = score_text(model, Sentences(tokens[:, stream].copy(), starts))
        found.ngram_scores[:, stream] = np.bincount(steps, scores, len(found.steps))


@kernel
def _decode(
    table: PhraseTable,
    scorer: Scorer,
    graphs: Graphs,
    arc_scores: FloatArray,
    settings: tuple[int, Pruning, int],
    chart: Chart,
    arcs_from: IntArray,
    agenda: Agenda,
    out: Derivations,
) -> None:
    gap_word, pruning, count = settings
    for graph in range(len(graphs.first_arc) - 1):
        last = index_nodes(graphs, graph, arcs_from)
        _begin(scorer, chart)
        for end in range(1, last + 1):
            for start in range(end - 1, max(end - WIDEST, 0) - 1, -1):
                cell = cell_of(start, end)
                match(table, graphs, arc_scores, arcs_from, gap_word, chart, start, end)
                rank_rules(table, scorer.weights, pruning.margin, chart, cell, graph)
                fill(scorer, chart, pruning, cell, False)
                if chart.cells[cell].size:  # a longer span's rule may start with this as a gap
                    chart.cells[cell].stop_item = 1 + add_item(
                        chart, NONE, gap_word, NO_ARC, cell, 0.0
                    )
            _glue(chart, end)
            fill(scorer, chart, pruning, cell_of(end, end), end == last)
        best = chart.survivors[chart.cells[cell_of(last, last)].first]
        list_trees(table, chart, best, count, agenda, out, graph)


@step
def _begin(scorer: Scorer, chart: Chart) -> None:
    """The first hypothesis is the start of the sentence, and the first rule is glue."""
    empty, glue = chart.hypotheses[0], chart.rules[0]
    empty.score, empty.row, empty.length, empty.rival = 0.0, GLUE, 0, NONE
    empty.children[0], empty.children[1], empty.text[0], empty.text[1] = NONE, NONE, 0, 1
    for stream in range(STREAMS):
        empty.states[stream] = scorer.streams[stream].slots[BEGIN].next
    glue.row, glue.score, glue.estimate = GLUE, -scorer.weights[DISTANCE], -scorer.weights[DISTANCE]
    chart.cells[0].first, chart.cells[0].size, chart.survivors[0] = 0, 1, 0
    for kind in range(len(chart.used)):
        chart.used[kind] = kind != ITEMS


@step
def _glue(chart: Chart, end: int) -> None:
    cell = chart.cells[cell_of(end, end)]
    cell.first_item = chart.used[ITEMS]
    for middle in range(max(end - WIDEST, 0), end):
        before, span = cell_of(middle, middle), cell_of(middle, end)
        if chart.cells[before].size and chart.cells[span].size:
            item = chart.items[add_item(chart, NONE, 0, NO_ARC, before, 0.0)]
            item.cells[1], item.stop_rule = span, 1
    cell.stop_item = chart.used[ITEMS]
