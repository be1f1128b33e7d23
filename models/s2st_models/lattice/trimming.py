"""From the arcs that a file lists to a lattice with no dead ends."""

from collections.abc import Mapping, Sequence

from s2st_models.lattice.graph import Arc, Lattice, Scales


def trimmed_lattice(
    arcs: Sequence[Arc],
    start: int,
    end: int,
    times: Mapping[int, float] | None = None,
    scales: Scales | None = None,
) -> Lattice:
    """The lattice of the arcs that lie on a path from `start` to `end`.

    Nodes may have any numbers, but the arcs must be sorted topologically by their source.
    """
    reached, finishing = {start}, {end}
    for arc in arcs:
        if arc.source in reached:
            reached.add(arc.target)
    if end not in reached:
        raise ValueError("no path leads from the lattice's start to its end")
    for arc in reversed(arcs):
        if arc.target in finishing:
            finishing.add(arc.source)
    alive = [arc for arc in arcs if arc.source in reached and arc.target in finishing]
    nodes = [*dict.fromkeys(arc.source for arc in alive), end]
    if nodes != list(range(len(nodes))):
        number = {node: position for position, node in enumerate(nodes)}
        alive = [Arc(number[arc.source], number[arc.target], *arc[2:]) for arc in alive]
    return Lattice.from_arcs(alive, [times[node] for node in nodes] if times else None, scales)
