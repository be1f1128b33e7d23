"""Laying out the likely part of a lattice, with the recogniser's path and the translator's."""

from collections.abc import Sequence
from typing import NamedTuple

from s2st.evaluation.hearing import as_said, nearest_path
from s2st_models.lattice.graph import EPSILON, Lattice
from s2st_models.lattice.merging import merge_paths
from s2st_models.lattice.paths import nbest

PATHS = 8
LETTER, BEND, LANE, MARGIN = 8, 14, 30, 24  # pixels


class Edge(NamedTuple):
    word: str
    outline: str  # an SVG path
    x: float  # of its label
    y: float
    is_best: bool
    is_translated: bool


class Drawing(NamedTuple):
    width: int
    height: int
    edges: list[Edge]


def draw(lattice: Lattice, translated: str, language: str) -> Drawing:
    chosen = nearest_path(lattice, as_said(translated, language).split(), language)
    best, *others = nbest(lattice, PATHS)
    paths = [as_said(" ".join(one.words), language).split() for one in (best, chosen, *others)]
    graph = merge_paths([(words, 0.0) for words in paths])
    words = ["" if word == EPSILON else graph.words[word] for word in graph.word.tolist()]
    ends = list(zip(graph.source.tolist(), graph.target.tolist(), strict=True))
    routes = [_route(ends, words, path) for path in paths]

    x = [MARGIN // 2] * graph.nodes
    for (source, target), word in zip(ends, words, strict=True):
        x[target] = max(x[target], x[source] + LETTER * len(word) + 2 * BEND)
    y = {0: MARGIN}
    lanes: dict[int, int] = {}
    taken: list[list[tuple[int, int]]] = []  # the stretches in each lane
    for arc in dict.fromkeys(arc for route in routes for arc in route):
        source, target = ends[arc]
        free = (
            lane
            for lane, stretches in enumerate([*taken, []])
            if all(stop <= x[source] or x[target] <= start for start, stop in stretches)
        )
        if (lane := next(free)) == len(taken):
            taken.append([])
        taken[lane].append((x[source], x[target]))
        lanes[arc] = MARGIN + LANE * lane
        y.setdefault(target, lanes[arc])

    edges = []
    for arc, level in reversed(lanes.items()):  # the best path is drawn last, on top
        (left, first), (right, last) = ((x[node], y[node]) for node in ends[arc])
        outline = f"M{left},{first} L{left + BEND},{level} H{right - BEND} L{right},{last}"
        marks = arc in routes[0], arc in routes[1]
        edges.append(Edge(words[arc], outline, (left + right) / 2, level - 8, *marks))
    return Drawing(x[-1] + MARGIN // 2, MARGIN + LANE * max(len(taken) - 1, 0) + 12, edges)


def _route(ends: Sequence[tuple[int, int]], words: Sequence[str], path: Sequence[str]) -> list[int]:
    """The arcs that spell a path in a deterministic graph, with the empty one that may end it."""
    leaving = {
        (source, word): arc for arc, ((source, _), word) in enumerate(zip(ends, words, strict=True))
    }
    route, node = [], 0
    for word in [*path, ""]:
        if (node, word) in leaving:
            route.append(leaving[node, word])
            node = ends[route[-1]][1]
    return route
