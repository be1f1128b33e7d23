"""Keeping one path for each likely word sequence: pruned determinisation (Povey et al. 2012)."""

import heapq
from collections import defaultdict
from typing import TypeAlias

import numpy as np

from s2st_models.lattice.graph import EPSILON, Arc, Lattice
from s2st_models.lattice.paths import node_scores, prune
from s2st_models.lattice.trimming import trimmed_lattice

Score: TypeAlias = tuple[float, float]  # the whole scaled score, and its acoustic part
Subset: TypeAlias = dict[int, Score]  # old nodes, each with what it lags behind the best of them
_NEVER = (-np.inf, 0.0)
_NARROWEST = 0.5  # a beam that is still safely wider than the rounding of subsets


def determinize(lattice: Lattice, beam: float, most_arcs: int) -> Lattice | None:
    """The word sequences within `beam` of the best, or within less if they need too many arcs.

    No arc is empty, so the sequence of no words is lost; it must not be the best. Scores come
    out scaled, with the score for each word as part of the language score. There is no result
    if even the ties are too many.
    """
    while beam >= _NARROWEST:
        lattice = prune(lattice, beam)
        if result := _Determinizer(lattice, beam).run(most_arcs):
            return result
        beam *= 0.7
    return None


class _Determinizer:
    def __init__(self, lattice: Lattice, beam: float) -> None:
        self.words, self.end = lattice.words, lattice.nodes - 1
        self.to_end = node_scores(lattice, summed=False)[1].tolist()
        self.floor = self.to_end[0] - beam
        self.leaving: list[list[tuple[int, int, float, float]]] = [[] for _ in self.to_end]
        acoustic = lattice.scales.acoustic * lattice.acoustic.astype(np.float64)
        columns = lattice.source, lattice.target, lattice.word, lattice.scores, acoustic
        for source, target, word, score, heard in zip(*(c.tolist() for c in columns), strict=True):
            self.leaving[source].append((target, word, score, heard))

    def run(self, most_arcs: int) -> Lattice | None:
        """Visit subsets by their first node, which is a topological order."""
        subsets: list[Subset] = [{0: (0.0, 0.0)}]
        numbers: dict[frozenset[tuple[int, float]], int] = {}
        arriving, queue, arcs = {0: 0.0}, [(0, 0)], []
        while queue:
            _, state = heapq.heappop(queue)
            for word, reached in self._successors(subsets[state], arriving[state]).items():
                if self.end in reached:
                    arcs.append(self._arc(state, -1, word, reached.pop(self.end)))
                if not reached:
                    continue
                best = max(reached.values())
                subset = {node: (s[0] - best[0], s[1] - best[1]) for node, s in reached.items()}
                key = frozenset((node, round(lag[0], 2)) for node, lag in subset.items())
                number = numbers.setdefault(key, len(subsets))
                if number == len(subsets):
                    subsets.append(subset)
                    heapq.heappush(queue, (min(subset), number))
                arriving[number] = max(arriving.get(number, -np.inf), arriving[state] + best[0])
                arcs.append(self._arc(state, number, word, best))
            if len(arcs) > most_arcs:
                return None
        return trimmed_lattice(arcs, 0, -1)

    def _arc(self, source: int, target: int, word: int, score: Score) -> Arc:
        return Arc(source, target, self.words[word], score[1], score[0] - score[1])

    def _successors(self, subset: Subset, arriving: float) -> dict[int, Subset]:
        """For each word, the nodes that it leads to, and the end if only empty arcs are left."""
        successors: dict[int, Subset] = defaultdict(dict)
        for node, (total, acoustic) in self._closure(subset).items():
            for target, word, score, heard in self.leaving[node]:
                if word != EPSILON and arriving + total + score + self.to_end[target] >= self.floor:
                    best = successors[word].get(target, _NEVER)
                    successors[word][target] = max(best, (total + score, acoustic + heard))
        for reached in successors.values():
            ending = self._closure(reached).get(self.end)
            if ending and arriving + ending[0] >= self.floor:
                reached[self.end] = ending
        return successors

    def _closure(self, subset: Subset) -> Subset:
        """The subset with the nodes that empty arcs lead to."""
        closed, queue = dict(subset), sorted(subset)
        while queue:
            node = heapq.heappop(queue)
            total, acoustic = closed[node]
            for target, word, score, heard in self.leaving[node]:
                if word == EPSILON:
                    if target not in closed:
                        heapq.heappush(queue, target)
                    closed[target] = max(
                        closed.get(target, _NEVER), (total + score, acoustic + heard)
                    )
        return closed
