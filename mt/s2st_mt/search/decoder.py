"""The phrase decoder: word graphs in, their best derivations out."""

from collections.abc import Mapping

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_models.kernels import kernel
from s2st_mt.features import (
    FIRST_INPUT,
    FIRST_OWN,
    feature_names,
)
from s2st_mt.phrases.table import PhraseTable, Streams
from s2st_mt.search.chart import (
    Chart,
    Scratch,
    choose_translations,
    estimate_rest,
    find_spans,
    index_nodes,
    new_chart,
)
from s2st_mt.search.coverage import Constraint, measure_distances
from s2st_mt.search.decoded import Decoded
from s2st_mt.search.derivations import (
    Agenda,
    Derivations,
    list_derivations,
    new_agenda,
    new_derivations,
)
from s2st_mt.search.graphs import Graphs
from s2st_mt.search.pruning import Pruning
from s2st_mt.search.scorer import Scorer, estimate_copies
from s2st_mt.search.stacks import Stacks, new_stacks, search


def scoring(
    table: PhraseTable, streams: Streams, weights: Mapping[str, float], graphs: Graphs
) -> tuple[Scorer, FloatArray]:
    """With the score of each arc."""
    vector = np.array([weights[name] for name in feature_names(weights)], np.float64)
    copies = graphs.first_token, graphs.tokens
    scorer = Scorer(table.first_token, table.tokens, *copies, streams, vector)
    return scorer, (graphs.values * vector[FIRST_INPUT:FIRST_OWN]).sum(axis=1)


def decode(
    table: PhraseTable,
    streams: Streams,
    weights: Mapping[str, float],
    graphs: Graphs,
    constraint: Constraint,
    pruning: Pruning,
    count: int = 1,
) -> Decoded:
    """Find up to `count` distinct translations of each graph, and at least one."""
    scorer, arc_scores = scoring(table, streams, weights, graphs)
    most_nodes, most_arcs = graphs.largest
    found = new_derivations(graphs.nodes, count)
    memory = *new_chart(most_nodes, most_arcs, pruning), new_stacks(most_nodes, pruning)
    settings, agenda = (constraint, pruning, count), new_agenda(most_nodes, count)
    _decode(table, scorer, graphs, arc_scores, settings, memory, agenda, found)
    return Decoded(table, graphs, found.trimmed())


@kernel
def _decode(
    table: PhraseTable,
    scorer: Scorer,
    graphs: Graphs,
    arc_scores: FloatArray,
    settings: tuple[Constraint, Pruning, int],
    memory: tuple[Chart, Scratch, Stacks],
    agenda: Agenda,
    out: Derivations,
) -> None:
    (constraint, pruning, count), (chart, scratch, stacks) = settings, memory
    for graph in range(len(graphs.first_arc) - 1):
        last = index_nodes(graphs, graph, scratch.arcs_from)
        measure_distances(graphs, scratch.arcs_from[: last + 2], constraint, chart.distances)
        find_spans(table, graphs, arc_scores, scratch.arcs_from[: last + 2], chart)
        choose_translations(table, scorer.weights, pruning.margin, scratch.ranking, chart, last)
        estimate_copies(scorer, chart, last)
        estimate_rest(chart, last)
        best = search(scorer, chart, last, constraint, pruning, stacks)
        list_derivations(scorer, chart, stacks, best, count, agenda, out, graph)
