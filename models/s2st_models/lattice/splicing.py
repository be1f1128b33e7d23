"""Cutting a lattice in two, and joining lattices end to end."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from s2st_models.lattice.graph import EPSILON, Lattice
from s2st_models.lattice.paths import node_scores


def split_after(lattice: Lattice, path: Sequence[str], count: int) -> tuple[Lattice, Lattice]:
    """The paths up to and from the node that lies `count` words into one of the best paths."""
    node = _nodes_along(lattice, path)[count]
    before = _part(lattice, lattice.target <= node, 0, node)
    return before, _part(lattice, lattice.source >= node, node, lattice.nodes - 1)


def _nodes_along(lattice: Lattice, path: Sequence[str]) -> list[int]:
    """The node after each number of words on the best way to spell them. Best paths may tie."""
    forward, backward = node_scores(lattice, summed=False)
    through = forward[lattice.source] + lattice.scores + backward[lattice.target]
    arcs = np.flatnonzero(through > forward[-1] - 0.01)
    ways: dict[int, dict[int, list[int]]] = {0: {0: [0]}}  # by node and words spelled
    for source, target, word in zip(
        *(c[arcs].tolist() for c in (lattice.source, lattice.target, lattice.word)), strict=True
    ):
        for spelled, nodes in ways.get(source, {}).items():
            if word == EPSILON:
                ways.setdefault(target, {})[spelled] = nodes
            elif spelled < len(path) and lattice.words[word] == path[spelled]:
                ways.setdefault(target, {})[spelled + 1] = [*nodes, target]
    return ways[lattice.nodes - 1][len(path)]


def _part(lattice: Lattice, arcs: np.ndarray, start: int, end: int) -> Lattice:
    part = replace(
        lattice,
        source=lattice.source[arcs] - np.int32(start),
        target=lattice.target[arcs] - np.int32(start),
        word=lattice.word[arcs],
        acoustic=lattice.acoustic[arcs],
        language=lattice.language[arcs],
        time=lattice.time[start : end + 1],
    )
    forward, backward = node_scores(part, summed=False)
    return part.keep(np.isfinite(forward[part.source] + backward[part.target]))


def concatenate(lattices: Sequence[Lattice]) -> Lattice:
    """Lattices with the same scales, with an empty arc for the pause between each two."""
    if len(lattices) == 1:
        return lattices[0]
    numbers: dict[str, int] = {}
    columns, first = list[tuple[ArrayLike, ...]](), 0
    for lattice in lattices:
        if first:
            columns.append(([first - 1], [first], [EPSILON], [0.0], [0.0]))
        used, word = np.unique(lattice.word, return_inverse=True)
        ids = [
            EPSILON if w == EPSILON else numbers.setdefault(lattice.words[w], len(numbers))
            for w in used.tolist()
        ]
        columns.append(
            (
                lattice.source + first,
                lattice.target + first,
                np.array(ids)[word],
                lattice.acoustic,
                lattice.language,
            )
        )
        first += lattice.nodes
    source, target, word, acoustic, language = map(np.concatenate, zip(*columns, strict=True))
    return Lattice(
        source.astype(np.int32),
        target.astype(np.int32),
        word.astype(np.int32),
        acoustic.astype(np.float32),
        language.astype(np.float32),
        np.concatenate([lattice.time for lattice in lattices]),
        list(numbers),
        lattices[0].scales,
    )
