"""The search's input: word graphs without empty arcs, laid end to end in flat arrays."""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, offsets_of


class Graphs(NamedTuple):
    """In each graph arcs are sorted by source; node 0 starts it and the highest ends it."""

    source: IntArray  # (arcs,) int32, counted within the graph
    target: IntArray  # (arcs,) int32
    word: IntArray  # (arcs,) int32 source word, or one of the table's COPIED
    values: FloatArray  # (arcs, len(INPUT)) float64 features
    first_token: IntArray  # (arcs + 1,) int64; only the COPIED arcs have tokens
    tokens: IntArray  # (tokens, STREAMS) int32, read-only: what such an arc is translated as
    first_arc: IntArray  # (graphs + 1,) int64; no graph is empty

    @property
    def nodes(self) -> IntArray:
        """(graphs,)"""
        return self.target[self.first_arc[1:] - 1] + 1

    @property
    def largest(self) -> tuple[int, int]:
        """The most nodes in one, and the most arcs."""
        return int(self.nodes.max(initial=1)), int(np.diff(self.first_arc).max(initial=0))


def join_graphs(graphs: Graphs, first_graph: IntArray) -> Graphs:
    """Make one graph of each run of graphs, so that one derivation spans a whole line."""
    lengths = offsets_of(graphs.target[graphs.first_arc[1:] - 1])
    before = lengths[:-1] - np.repeat(lengths[first_graph[:-1]], np.diff(first_graph))
    shift = np.repeat(before, np.diff(graphs.first_arc)).astype(np.int32)
    return graphs._replace(
        source=graphs.source + shift,
        target=graphs.target + shift,
        first_arc=graphs.first_arc[first_graph],
    )
