"""Reading the best distinct translations out of a finished search, by A* from the end."""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, Records, int64
from s2st_models.kernels import inline, step
from s2st_models.vocabulary import UNKNOWN
from s2st_mt.features import STREAMS
from s2st_mt.search.chart import Chart
from s2st_mt.search.coverage import jump_to, mix
from s2st_mt.search.heap import ENTRY, clear, pop, push, size
from s2st_mt.search.scorer import Scorer
from s2st_mt.search.stacks import NONE, Stacks, orientation

NO_ARC = -1  # a gap in a rule's source

SUFFIX = np.dtype(  # the end of a derivation, from some hypothesis on
    [("text", "i8"), ("hypothesis", "i4"), ("later", "i4")], align=True
)
STEP = np.dtype(  # one phrase of a derivation
    [
        ("row", "i4"),
        ("stop_arc", "i4"),  # its arcs start where those of the step before stop
        ("jump", "i4"),  # words; the last step's includes the jump to the end
        ("turn", "i2"),  # its orientation to the step before
        ("next_turn", "i2"),
        ("depth", "i4"),  # how many rules' gaps it lies in
    ],
    align=True,
)


class Derivations(NamedTuple):
    first: IntArray  # (graphs + 1,) each graph's derivations, best first
    score: FloatArray  # (derivations,)
    first_step: IntArray  # (derivations + 1,)
    steps: Records  # STEP, in the target's order
    ngram_scores: FloatArray  # (steps, STREAMS)
    arcs: IntArray  # (source words and gaps,) int32

    def trimmed(self) -> "Derivations":
        """Without the room that the search did not need."""
        first_step = self.first_step[: self.first[-1] + 1]
        score, steps = self.score[: self.first[-1]], slice(first_step[-1])
        return Derivations(
            self.first, score, first_step, self.steps[steps], self.ngram_scores[steps], self.arcs
        )


class Agenda(NamedTuple):
    suffixes: Records  # SUFFIX
    queue: Records  # a heap of suffixes by what they lose against the best derivation
    visited: IntArray  # a hash set of (hypothesis, text of the suffix after it)


def new_derivations(nodes: IntArray, count: int, symbols: int = 1) -> Derivations:
    """`symbols` is the most source words and gaps for each word."""
    derivations, steps = count * len(nodes), count * int(nodes.sum())
    return Derivations(
        np.zeros(len(nodes) + 1, np.int64),
        np.empty(derivations),
        np.zeros(derivations + 1, np.int64),
        np.empty(steps, STEP),
        np.empty((steps, STREAMS), np.float32),
        np.empty(symbols * steps, np.int32),
    )


@inline
def room_for(nodes: int, count: int) -> int:
    """The suffixes to try before giving up on finding `count` distinct translations."""
    return 2 * nodes + 2 + (count - 1) * (4 * nodes + 40)


def new_agenda(nodes: int, count: int) -> Agenda:
    room = room_for(nodes, count)
    return Agenda(np.empty(room, SUFFIX), np.empty(room + 1, ENTRY), np.empty(2 * room, np.int64))


@step
def list_derivations(
    scorer: Scorer,
    chart: Chart,
    stacks: Stacks,
    best: int,
    count: int,
    agenda: Agenda,
    out: Derivations,
    graph: int,
) -> None:
    hypotheses, suffixes, queue = stacks.hypotheses, agenda.suffixes, agenda.queue
    nodes, found = hypotheses[best].gap + 1, out.first[graph]
    room = room_for(nodes, count)
    visited = agenda.visited[: 2 * room]
    for slot in range(len(visited)):
        visited[slot] = 0
    clear(queue)
    push(queue, 0.0, int64(0))
    suffixes[0].hypothesis, suffixes[0].later, used = best, NONE, 1
    while size(queue) and found < out.first[graph] + count and used + 2 * nodes <= room:
        loss, index = pop(queue)
        while True:
            suffix = suffixes[index]
            here = hypotheses[suffix.hypothesis]
            if here.rival != NONE:
                suffixes[used].hypothesis, suffixes[used].later = here.rival, suffix.later
                push(queue, loss + here.score - hypotheses[here.rival].score, used)
                used += 1
            later = suffixes[suffix.later].text if suffix.later != NONE else 0
            suffix.text = _prepend(scorer, chart, here.choice, later)
            if not _visit(visited, mix(suffix.text, here.previous) | 1):
                break
            if here.previous == 0:
                out.score[found] = hypotheses[best].score - loss
                _write(chart, stacks, suffixes, index, out, found)
                found += 1
                break
            suffixes[used].hypothesis, suffixes[used].later = here.previous, index
            index, used = used, used + 1
    out.first[graph + 1] = found


@inline
def _prepend(scorer: Scorer, chart: Chart, choice: int, text: int) -> int:
    """The hash of a text with a choice's words before it."""
    row, span = chart.choices[choice].row, chart.spans[chart.choices[choice].span]
    for token in range(scorer.first_token[row + 1] - 1, scorer.first_token[row] - 1, -1):
        word = scorer.tokens[token, 0]
        text = mix(text, word if word != UNKNOWN else -2 - span.arc)
    return text


@inline
def _visit(visited: IntArray, key: int) -> bool:
    """Add a key to the set; return whether it is new."""
    slot = (key >> 1 & 0xFFFFFFFF) * len(visited) >> 32
    while visited[slot] != 0 and visited[slot] != key:
        slot = slot + 1 if slot + 1 < len(visited) else 0
    is_new, visited[slot] = visited[slot] == 0, key
    return is_new


@inline
def _write(
    chart: Chart, stacks: Stacks, suffixes: Records, index: int, out: Derivations, number: int
) -> None:
    count, earlier = out.first_step[number], stacks.hypotheses[0]
    while index != NONE:
        hypothesis, index = suffixes[index].hypothesis, suffixes[index].later
        here, new = stacks.hypotheses[hypothesis], out.steps[count]
        new.row = chart.choices[here.choice].row
        new.turn = orientation(earlier, here.start, here.end)
        new.jump, new.depth = jump_to(chart.distances, earlier, here.start), 0
        first_arc = out.steps[count - 1].stop_arc if count else 0
        new.stop_arc = _write_arcs(
            chart.spans, chart.choices[here.choice].span, out.arcs, first_arc
        )
        for stream in range(STREAMS):
            out.ngram_scores[count, stream] = stacks.ngram_scores[hypothesis, stream]
        if count > out.first_step[number]:
            out.steps[count - 1].next_turn = new.turn
        count, earlier = count + 1, here
    final, last = out.steps[count - 1], earlier.gap
    final.next_turn = orientation(earlier, last, last + 1)
    final.jump += jump_to(chart.distances, earlier, last)
    out.first_step[number + 1] = count


@inline
def _write_arcs(spans: Records, span: int, arcs: IntArray, first: int) -> int:
    stop, shorter = first, span
    while shorter != NONE:
        stop, shorter = stop + 1, spans[shorter].shorter
    for position in range(stop - 1, first - 1, -1):
        arcs[position], span = spans[span].arc, spans[span].shorter
    return stop
