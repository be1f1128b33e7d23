"""Questions about a lattice's paths: the best, the n best, the likely and the oracle."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.kernels import kernel
from s2st_models.lattice.graph import EPSILON, Lattice


class LatticePath(NamedTuple):
    words: tuple[str, ...]
    score: float
    arcs: IntArray  # (steps,) in order, epsilon arcs included


@kernel
def _forward_backward(
    source: IntArray, target: IntArray, scores: FloatArray, nodes: int, summed: bool
) -> tuple[FloatArray, FloatArray]:
    """The summed or the best score from the start to each node, and from it to the end."""
    forward, backward = np.full(nodes, -np.inf), np.full(nodes, -np.inf)
    forward[0] = backward[nodes - 1] = 0.0
    for arc in range(len(source)):
        old, new = forward[target[arc]], forward[source[arc]] + scores[arc]
        forward[target[arc]] = np.logaddexp(old, new) if summed else max(old, new)
    for arc in range(len(source) - 1, -1, -1):
        old, new = backward[source[arc]], backward[target[arc]] + scores[arc]
        backward[source[arc]] = np.logaddexp(old, new) if summed else max(old, new)
    return forward, backward


def node_scores(lattice: Lattice, summed: bool) -> tuple[FloatArray, FloatArray]:
    return _forward_backward(lattice.source, lattice.target, lattice.scores, lattice.nodes, summed)


def _through_each_arc(lattice: Lattice, summed: bool) -> FloatArray:
    """The score of the paths through each arc, relative to that of all paths."""
    forward, backward = node_scores(lattice, summed)
    return forward[lattice.source] + lattice.scores + backward[lattice.target] - forward[-1]


def posteriors(lattice: Lattice) -> FloatArray:
    """The probability that each arc is on the true path."""
    return np.exp(_through_each_arc(lattice, summed=True))


def prune(lattice: Lattice, beam: float) -> Lattice:
    """Keep the arcs of the paths that score within `beam` of the best."""
    margin = _through_each_arc(lattice, summed=False)
    rounding = 1e-7
    return lattice.keep(np.isfinite(margin) & (margin >= -beam - rounding))


def best_path(lattice: Lattice) -> LatticePath:
    return nbest(lattice, 1)[0]


def nbest(lattice: Lattice, count: int) -> list[LatticePath]:
    """The best paths with distinct words, by A* with the exact cost to the end."""
    _, to_end = node_scores(lattice, summed=False)
    regret = (to_end[lattice.source] - lattice.scores - to_end[lattice.target]).tolist()
    first_arc = np.searchsorted(lattice.source, np.arange(lattice.nodes + 1)).tolist()
    word, target = lattice.word.tolist(), lattice.target.tolist()
    prefixes: dict[tuple[int, int], int] = {}  # a trie: (prefix, word) -> longer prefix
    trail: list[tuple[int, int]] = []  # (earlier step, arc)
    visited: set[tuple[int, int]] = set()
    paths: list[LatticePath] = []
    queue = [(0.0, 0, 0, -1)]  # (loss, minus node, prefix, step): ties go deepest first
    while queue and len(paths) < count:
        loss, minus_node, prefix, last = heapq.heappop(queue)
        node = -minus_node
        if (node, prefix) in visited:
            continue
        visited.add((node, prefix))
        if node == lattice.nodes - 1:
            arcs = _retrace(trail, last)
            paths.append(LatticePath(tuple(lattice.spell(arcs)), float(to_end[0] - loss), arcs))
        for arc in range(first_arc[node], first_arc[node + 1]):
            if regret[arc] < np.inf:
                longer = prefix
                if word[arc] != EPSILON:
                    longer = prefixes.setdefault((prefix, word[arc]), len(prefixes) + 1)
                trail.append((last, arc))
                heapq.heappush(queue, (loss + regret[arc], -target[arc], longer, len(trail) - 1))
    return paths


def _retrace(trail: list[tuple[int, int]], last: int) -> IntArray:
    arcs = []
    while last >= 0:
        last, arc = trail[last]
        arcs.append(arc)
    return np.array(arcs[::-1], np.int64)


@kernel
def _edit_distances(
    source: IntArray, target: IntArray, word: IntArray, nodes: int, reference: IntArray
) -> IntArray:
    """errors[node, n]: the fewest edits between a path to the node and the first n words."""
    errors = np.full((nodes, len(reference) + 1), 1 << 30)
    for n in range(len(reference) + 1):
        errors[0, n] = n
    for arc in range(len(source)):
        before, after, spoken = errors[source[arc]], errors[target[arc]], word[arc] != EPSILON
        after[0] = min(after[0], before[0] + spoken)
        for n in range(1, len(reference) + 1):
            matched = before[n - 1] + (word[arc] != reference[n - 1])
            after[n] = min(after[n], before[n] + spoken, matched, after[n - 1] + 1)
    return errors


def oracle_path(lattice: Lattice, reference: Sequence[str]) -> LatticePath:
    """The path with the fewest word errors against a reference."""
    ids = {lattice.words[word]: word for word in np.unique(lattice.word) if word != EPSILON}
    wanted = np.array([ids.get(word, EPSILON - 1) for word in reference], np.int32)
    errors = _edit_distances(lattice.source, lattice.target, lattice.word, lattice.nodes, wanted)
    node, n, backwards = lattice.nodes - 1, len(wanted), []
    while node > 0:
        arriving = np.flatnonzero(lattice.target == node)
        before, word = errors[lattice.source[arriving]], lattice.word[arriving]
        inserted = before[:, n] + (word != EPSILON) == errors[node, n]
        matched = (before[:, n - 1] + (word != wanted[n - 1]) == errors[node, n]) if n else inserted
        if matched.any() or inserted.any():
            backwards.append(arriving[np.argmax(matched if matched.any() else inserted)])
            node = lattice.source[backwards[-1]]
        if n and (matched.any() or not inserted.any()):
            n -= 1
    arcs = np.array(backwards[::-1], np.int64)
    return LatticePath(tuple(lattice.spell(arcs)), float(lattice.scores[arcs].sum()), arcs)
