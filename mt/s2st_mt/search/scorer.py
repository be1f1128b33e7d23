"""The scores that depend on context: those of the n-gram models."""

from typing import NamedTuple

from s2st_models.arrays import FloatArray, IntArray, int32
from s2st_models.kernels import step, view
from s2st_models.ngram.automaton import ROOT
from s2st_mt.features import FIRST_NGRAM, STREAMS
from s2st_mt.phrases.table import COPIED_NUMBER, Streams, score_tokens
from s2st_mt.search.chart import Chart


class Scorer(NamedTuple):
    first_token: IntArray  # of the table's rows
    tokens: IntArray
    first_copy: IntArray  # of the graphs' arcs
    copies: IntArray
    streams: Streams
    weights: FloatArray  # (features,)


@view
def tokens_of(scorer: Scorer, row: int, arc: int) -> IntArray:
    """A row's target tokens or, if it copies, those of the arc."""
    if row <= COPIED_NUMBER:
        return scorer.copies[scorer.first_copy[arc] : scorer.first_copy[arc + 1]]
    return scorer.tokens[scorer.first_token[row] : scorer.first_token[row + 1]]


@step
def estimate_copies(scorer: Scorer, chart: Chart, last: int) -> None:
    """The table cannot know what its copying rows will copy, so their estimates are made here."""
    for span in chart.spans[: chart.first_span[last]]:
        if span.node <= COPIED_NUMBER:
            choice = chart.choices[span.first_choice]
            choice.estimate, tokens = choice.score, tokens_of(scorer, choice.row, span.arc)
            for stream in range(STREAMS):
                score, _ = score_tokens(scorer.streams[stream], int32(ROOT), tokens, stream)
                choice.estimate += scorer.weights[FIRST_NGRAM + stream] * score
