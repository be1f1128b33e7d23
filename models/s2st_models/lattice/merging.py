"""A scored n-best list as the smallest deterministic lattice with the same paths.

The list becomes a trie, scores are pushed towards its root, and nodes with the same future
are merged (Revuz 1992; Mohri 1997).
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_models.lattice.graph import Arc, Lattice

ScoredPath: TypeAlias = tuple[Sequence[str], float]
Future: TypeAlias = frozenset[tuple[str | None, float, int]]  # arcs: word, score, merged node


def merge_paths(paths: Sequence[ScoredPath], boundaries: Sequence[float] | None = None) -> Lattice:
    """The lattice of exactly these word strings, with their scores as acoustic scores.

    A repeated string keeps its best score. `boundaries` times the first path, in seconds: when
    each of its words starts, then when the last ends. The other paths share out the time between.
    """
    if not paths:
        raise ValueError("a lattice needs at least one path")
    futures = _merge_futures(paths)
    last = len(futures) - 1  # futures are numbered from the end backwards
    arcs = [
        Arc(last - node, last - following, word, score)
        for node, future in enumerate(futures)
        for word, score, following in future
    ]
    arcs.sort(key=lambda arc: (arc.source, -arc.acoustic, arc.word or ""))
    lattice = Lattice.from_arcs(arcs)
    if boundaries is None:
        return lattice
    return replace(lattice, time=_node_times(arcs, last, paths[0][0], boundaries))


def _merge_futures(paths: Sequence[ScoredPath]) -> list[Future]:
    children: list[dict[str | None, int]] = [{}]  # the word None ends a path
    best = [0.0]  # the score of the best path through each node; the root's arcs carry theirs whole
    for words, score in paths:
        node = 0
        for word in (*words, None):
            node = children[node].setdefault(word, len(children))
            if node == len(children):
                children.append({})
                best.append(score)
            best[node] = max(best[node], score)

    futures: dict[Future, int] = {frozenset(): 0}
    merged = [0] * len(children)
    for node in reversed(range(len(children))):
        if node == 0 or any(word is not None for word in children[node]):
            future = frozenset(
                (word, best[child] - best[node], merged[child])
                for word, child in children[node].items()
            )
            merged[node] = futures.setdefault(future, len(futures))
    return list(futures)


def _node_times(
    arcs: Sequence[Arc], last: int, words: Sequence[str], boundaries: Sequence[float]
) -> FloatArray:
    following = {(arc.source, arc.word): arc.target for arc in arcs}
    timed_path = [0]
    for word in words:
        timed_path.append(following[timed_path[-1], word])
    known = dict(zip(timed_path, boundaries, strict=True)) | {last: boundaries[-1]}

    deadline = {node: (time, 0) for node, time in known.items()}  # next known time, minus steps
    for arc in reversed(arcs):
        if arc.source not in known:
            time, minus_steps = deadline[arc.target]
            candidate = (time, minus_steps - 1)
            deadline[arc.source] = min(deadline.get(arc.source, candidate), candidate)
    times = np.full(last + 1, float(boundaries[0]))
    for arc in arcs:
        time, minus_steps = deadline[arc.target]
        remaining = (time - times[arc.source]) * minus_steps / (minus_steps - 1)
        times[arc.target] = max(times[arc.target], time - remaining)
    return times
