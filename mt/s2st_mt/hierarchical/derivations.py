"""Reading the best trees out of a chart. Each is an earlier one with a hypothesis for its rival."""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import IntArray, Records, int64
from s2st_models.kernels import inline, step
from s2st_mt.features import FIRST_ORIENTATION, NEXT
from s2st_mt.hierarchical.chart import GLUE, SURVIVORS, Chart
from s2st_mt.phrases.table import COPIED_NUMBER, PhraseTable, is_gap
from s2st_mt.search.derivations import Derivations
from s2st_mt.search.heap import ENTRY, clear, pop, push, size
from s2st_mt.search.stacks import NONE

_MOST_CHANGES = 1 << 18
CHANGE = np.dtype([("earlier", "i4"), ("place", "i4"), ("hypothesis", "i4")], align=True)


class Agenda(NamedTuple):
    changes: Records  # CHANGE; a place counts a tree's hypotheses, each before its children
    queue: Records  # a heap of changes, by what they and the earlier ones lose
    forced: IntArray  # (places,) the hypothesis that the changes put at each, or NONE
    stack: IntArray  # (places, 2) hypotheses still to write, and their depths


def new_agenda(nodes: int, count: int) -> Agenda:
    places = 2 * nodes + 2
    room = min(count * places, _MOST_CHANGES) + 1
    lists = np.empty(places, np.int64), np.empty((places, 2), np.int64)
    return Agenda(np.empty(room, CHANGE), np.empty(room + 1, ENTRY), *lists)


@step
def list_trees(
    table: PhraseTable,
    chart: Chart,
    best: int,
    count: int,
    agenda: Agenda,
    out: Derivations,
    graph: int,
) -> None:
    changes, queue, found, used = agenda.changes, agenda.queue, out.first[graph], 1
    changes[0].earlier, changes[0].place, changes[0].hypothesis = NONE, 0, best
    for survivor in chart.survivors[: chart.used[SURVIVORS] * (count > 1)]:
        _drop_repeats(chart.hypotheses, survivor)
    clear(queue)
    push(queue, 0.0, int64(0))
    while size(queue) and found < out.first[graph] + count:
        loss, change = pop(queue)
        out.score[found] = chart.hypotheses[best].score - loss
        _force(agenda, change)
        places = _write(table, chart, agenda, out, found)
        found += 1
        for place in range(changes[change].place, places):
            here = chart.hypotheses[agenda.forced[place]]
            if here.rival != NONE and used < len(changes):
                new = changes[used]
                new.earlier, new.place, new.hypothesis = change, place, here.rival
                push(queue, loss + here.score - chart.hypotheses[here.rival].score, used)
                used += 1
    out.first[graph + 1] = found


@inline
def _drop_repeats(hypotheses: Records, index: int) -> None:
    """Unchain the rivals that only spell a better one's words in another way."""
    while index != NONE:
        text, last = hypotheses[index].text[0], hypotheses[index]
        while last.rival != NONE:
            if hypotheses[last.rival].text[0] == text:
                last.rival = hypotheses[last.rival].rival
            else:
                last = hypotheses[last.rival]
        index = hypotheses[index].rival


@inline
def _force(agenda: Agenda, change: int) -> None:
    for place in range(len(agenda.forced)):
        agenda.forced[place] = NONE
    while change != NONE:
        own = agenda.changes[change]
        if agenda.forced[own.place] == NONE:
            agenda.forced[own.place] = own.hypothesis
        change = own.earlier


@inline
def _write(table: PhraseTable, chart: Chart, agenda: Agenda, out: Derivations, number: int) -> int:
    """One tree's rules, in the target's order. Leave its hypotheses in `forced`; tell how many."""
    stack, waiting, place, count = agenda.stack, 1, 0, out.first_step[number]
    stack[0, 0], stack[0, 1] = agenda.forced[0], -1
    while waiting:
        waiting -= 1
        if agenda.forced[place] == NONE:
            agenda.forced[place] = stack[waiting, 0]
        here, depth, place = chart.hypotheses[agenda.forced[place]], stack[waiting, 1], place + 1
        if here.row == GLUE:
            for gap in range(1, -1 if here.children[0] != NONE else 1, -1):
                stack[waiting, 0] = here.children[gap]
                stack[waiting, 1] = gap - 1
                waiting += 1
            continue
        _write_step(table, chart, here.row, here.item, depth, out, count)
        count += 1
        for token in range(
            table.first_token[here.row + 1] - 1, table.first_token[here.row] - 1, -1
        ):
            if here.row > COPIED_NUMBER and is_gap(table.tokens[token, 0]):
                stack[waiting, 0] = here.children[table.tokens[token, 0] - 1]
                stack[waiting, 1], waiting = depth + 1, waiting + 1
    out.first_step[number + 1] = count
    return place


@inline
def _write_step(
    table: PhraseTable, chart: Chart, row: int, item: int, depth: int, out: Derivations, index: int
) -> None:
    new, first = out.steps[index], out.steps[index - 1].stop_arc if index else 0
    new.row, new.depth, new.jump, new.turn, new.next_turn = row, depth, depth == 0, 0, 0
    for turn in range(NEXT):
        if table.values[row, FIRST_ORIENTATION + turn]:
            new.turn = turn
    new.stop_arc, shorter = first, item
    while shorter != NONE:
        new.stop_arc, shorter = new.stop_arc + 1, chart.items[shorter].shorter
    for position in range(new.stop_arc - 1, first - 1, -1):
        out.arcs[position], item = chart.items[item].arc, chart.items[item].shorter
