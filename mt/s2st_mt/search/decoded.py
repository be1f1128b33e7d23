"""The derivations that a search found, and what follows from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, int64, offsets_of
from s2st_models.kernels import kernel
from s2st_models.vocabulary import UNKNOWN, Sentences, run_positions
from s2st_mt.features import DISTANCE, FIRST_INPUT, FIRST_NGRAM, FIRST_ORIENTATION, FIRST_OWN, NEXT
from s2st_mt.phrases.table import ONE, PhraseTable, is_gap
from s2st_mt.search.derivations import NO_ARC, Derivations
from s2st_mt.search.graphs import Graphs


class Spelled(NamedTuple):
    """The target tokens of all the derivations, in order. A copy is one, however long."""

    place: IntArray  # (tokens,) in the table's tokens
    step: IntArray  # (tokens,)
    starts: IntArray  # (derivations + 1,)


@dataclass(frozen=True, eq=False)
class Decoded:
    table: PhraseTable
    graphs: Graphs
    derivations: Derivations
    rescored: FloatArray | None = None  # (derivations, features) of a second pass

    @cached_property
    def first_arc(self) -> IntArray:
        """(steps + 1,) where each step's arcs start in `derivations.arcs`."""
        return np.concatenate([[0], self.derivations.steps["stop_arc"]])

    @property
    def graph_of(self) -> IntArray:
        """(derivations,)"""
        return np.repeat(
            np.arange(len(self.derivations.first) - 1), np.diff(self.derivations.first)
        )

    @cached_property
    def spelled(self) -> Spelled:
        return Spelled(*_spell(self.table, self.derivations))

    def target_words(self) -> Sentences:
        """Each derivation's words; a copy from arc a appears as -1 - a."""
        place, step, starts = self.spelled
        words = self.table.tokens[place, 0]
        copied = np.flatnonzero(words == UNKNOWN)
        words[copied] = -1 - self.derivations.arcs[self.first_arc[step[copied]]]
        return Sentences(words, starts)

    def target_tokens(self) -> tuple[Sentences, IntArray]:
        """As the n-gram models see them, copies in full; and which of `spelled` each is from."""
        words, starts = self.target_words()
        copied, sizes = np.flatnonzero(words < 0), np.ones(len(words), np.int64)
        copies, copy_starts = run_positions(self.graphs.first_token, -1 - words[copied])
        sizes[copied] = np.diff(copy_starts)
        origin = np.repeat(np.arange(len(words)), sizes)
        tokens = self.table.tokens[self.spelled.place[origin]]
        tokens[words[origin] < 0] = self.graphs.tokens[copies]
        return Sentences(tokens, offsets_of(sizes)[starts]), origin

    def features(self, first_step: IntArray) -> FloatArray:
        """(runs, features) summed over the runs of steps that `first_step` marks out."""
        values = self.table.values
        totals = np.zeros((len(first_step) - 1, FIRST_OWN + values.shape[1] - DISTANCE), np.float32)
        _add_features(values, self.graphs.values, self.derivations, first_step, totals)
        return totals

    def totals(self) -> FloatArray:
        """(derivations, features) with those of any second pass."""
        own = self.features(self.derivations.first_step)
        return own if self.rescored is None else np.hstack([own, self.rescored], dtype=np.float32)

    def ranked(self, scores: FloatArray, count: int) -> "Decoded":
        """Each graph's best so many by these scores, leaving out those of minus infinity."""
        found, graph = self.derivations, self.graph_of
        order = np.lexsort((-scores, graph))
        kept = order[
            (np.arange(len(order)) - found.first[graph] < count) & (scores[order] > -np.inf)
        ]
        positions, first_step = run_positions(found.first_step, kept)
        arcs, first_arc = run_positions(self.first_arc, positions)
        steps = found.steps[positions]
        steps["stop_arc"] = first_arc[1:]
        first = offsets_of(np.bincount(graph[kept], minlength=len(found.first) - 1))
        chosen = scores[kept], first_step, steps, found.ngram_scores[positions], found.arcs[arcs]
        rescored = None if self.rescored is None else self.rescored[kept]
        return replace(self, derivations=Derivations(first, *chosen), rescored=rescored)


@kernel
def _spell(table: PhraseTable, found: Derivations) -> tuple[IntArray, IntArray, IntArray]:
    """A step that fills a gap comes after the step that has the gap, and before any later one."""
    room = 0
    for step in found.steps:
        room += table.first_token[step.row + 1] - table.first_token[step.row]
    places, steps = np.empty(room, np.int64), np.empty(room, np.int64)
    starts, count = np.zeros(len(found.first_step), np.int64), 0
    open_steps, reached = np.empty(room + 1, np.int64), np.empty(room + 1, np.int64)
    for derivation in range(len(starts) - 1):
        following, depth, opens = found.first_step[derivation], -1, False
        while depth >= 0 or following < found.first_step[derivation + 1]:
            if depth < 0 or opens:
                depth, opens = depth + 1, False
                open_steps[depth] = following
                reached[depth] = table.first_token[found.steps[following].row]
                following += 1
            place, reached[depth] = reached[depth], reached[depth] + 1
            if place == table.first_token[found.steps[open_steps[depth]].row + 1]:
                depth -= 1
            elif is_gap(table.tokens[place, 0]):
                opens = True
            else:
                places[count], steps[count], count = place, open_steps[depth], count + 1
        starts[derivation + 1] = count
    return places[:count], steps[:count], starts


@kernel
def _add_features(
    values: IntArray,
    arc_values: FloatArray,
    found: Derivations,
    first_step: IntArray,
    out: FloatArray,
) -> None:
    for run in range(len(out)):
        total = out[run]
        for index in range(first_step[run], first_step[run + 1]):
            step = found.steps[index]
            for feature in range(FIRST_ORIENTATION):
                total[feature] += values[step.row, feature] / ONE
            for own in range(values.shape[1] - DISTANCE):
                total[FIRST_OWN + own] += values[step.row, DISTANCE + own] / ONE
            for turn in (int64(step.turn), NEXT + step.next_turn):
                total[FIRST_ORIENTATION + turn] += values[step.row, FIRST_ORIENTATION + turn] / ONE
            for stream, score in enumerate(found.ngram_scores[index]):
                total[FIRST_NGRAM + stream] += score
            total[DISTANCE] -= step.jump
            for arc in found.arcs[found.steps[index - 1].stop_arc if index else 0 : step.stop_arc]:
                for feature in range(arc_values.shape[1] * (arc != NO_ARC)):
                    total[FIRST_INPUT + feature] += arc_values[arc, feature]
