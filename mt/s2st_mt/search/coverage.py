"""Which of a graph's nodes have been translated, and which phrase may be translated next.

A phrase from node u to node v covers nodes u to v - 1 (Dyer, Muresan and Resnik 2008). A coverage
is the first uncovered node, its `gap`, and a `mask` whose bit i says that gap + i is covered.
Distances are in words, along the shortest path between two nodes.
"""

from collections.abc import Callable
from typing import NamedTuple, cast, get_args

from numba.cpython.unsafe import numbers

from s2st_models.arrays import IntArray, Record, Records, int64
from s2st_models.kernels import inline, step
from s2st_mt.options import Reordering
from s2st_mt.search.graphs import Graphs

trailing_zeros = cast(Callable[[int], int], numbers.trailing_zeros)

WINDOW = 62  # the nodes that a mask can hold
UNCONNECTED = 10_000
DISTANCE, IBM, LOCAL, ITG, MONOTONE = range(len(get_args(Reordering)))
IBM_CHOICES = 4  # a phrase starts at one of the first so many uncovered words (Berger et al. 1996)
LOCAL_WINDOW = 3  # or within so many words, covered or not, of the first (Kanthak et al. 2005)


class Constraint(NamedTuple):
    kind: int
    limit: int  # words; the distortion limit, which holds for every kind


class Distances(NamedTuple):
    words: IntArray  # (nodes, WINDOW + 1) from a node to one so far on, or UNCONNECTED
    horizon: IntArray  # (nodes,) with its gap here, no phrase starts at this node or beyond


def constraint_for(reordering: Reordering, distortion_limit: int) -> Constraint:
    kind = get_args(Reordering).index(reordering)
    return Constraint(kind, 0 if kind == MONOTONE else distortion_limit)


@inline
def _bits(low: int, high: int) -> int:
    return (1 << high) - (1 << low)


@inline
def is_free(gap: int, mask: int, start: int, end: int) -> bool:
    if end - gap > WINDOW:
        return start == gap and mask == 0
    return mask & _bits(start - gap, end - gap) == 0


@inline
def cover(gap: int, mask: int, start: int, end: int) -> tuple[int, int]:
    if start == gap and mask == 0:
        return int64(end), mask
    mask |= _bits(start - gap, end - gap)
    filled = trailing_zeros(~mask)
    return gap + filled, mask >> filled


@inline
def next_island(mask: int) -> tuple[int, int]:
    """Where the mask's first run of covered nodes starts and ends."""
    start = trailing_zeros(mask)
    return start, start + trailing_zeros(~(mask >> start))


@step
def measure_distances(
    graphs: Graphs, arcs_from: IntArray, constraint: Constraint, distances: Distances
) -> None:
    last = len(arcs_from) - 2
    limit = min(constraint.limit, LOCAL_WINDOW) if constraint.kind == LOCAL else constraint.limit
    for node in range(last, -1, -1):
        width, words = min(WINDOW, last - node) + 1, distances.words[node]
        for ahead in range(width):
            words[ahead] = UNCONNECTED if ahead else 0
        for target in graphs.target[arcs_from[node] : arcs_from[node + 1]]:
            for ahead in range(target - node, width):
                words[ahead] = min(words[ahead], 1 + distances.words[target, node + ahead - target])
        distances.horizon[node] = node + 1
        for ahead in range(1, width - 1):
            if words[ahead] < limit:
                distances.horizon[node] = node + ahead + 1


@inline
def apart(distances: Distances, one: int, other: int) -> int:
    return int64(distances.words[min(one, other), abs(one - other)])


@inline
def jump_to(distances: Distances, hypothesis: Record, start: int) -> int:
    """From the end of its last phrase. Every path on from behind the gap passes through it."""
    via = max(hypothesis.end, hypothesis.gap)
    return apart(distances, hypothesis.end, via) + apart(distances, via, start)


@inline
def may_skip_to(
    constraint: Constraint, distances: Distances, hypothesis: Record, start: int
) -> bool:
    """Whether a phrase may start beyond the gap."""
    skipped = apart(distances, hypothesis.gap, start)
    if skipped >= constraint.limit:
        return False
    if constraint.kind == IBM:
        return _uncovered_before(distances, hypothesis.gap, hypothesis.mask, start) < IBM_CHOICES
    return constraint.kind != LOCAL or skipped < LOCAL_WINDOW


@inline
def within_limit(
    limit: int, distances: Distances, hypothesis: Record, start: int, end: int
) -> bool:
    """Moses's rule: neither this jump nor the one back to the gap is longer than the limit."""
    return start == hypothesis.gap or (
        max(jump_to(distances, hypothesis, start), apart(distances, hypothesis.gap, end)) <= limit
    )


@step
def _uncovered_before(distances: Distances, gap: int, mask: int, node: int) -> int:
    words, hole, mask = 0, int64(gap), mask & _bits(0, node - gap)
    while mask:
        start, stop = next_island(mask)
        words, hole, mask = words + apart(distances, hole, hole + start), hole + stop, mask >> stop
    return words + apart(distances, hole, node)


@inline
def beside_block(hypothesis: Record, start: int) -> bool:
    """The ITG constraint: only uncovered nodes lie between the top block and the phrase.

    Blocks are those of a shift-reduce parse of the phrases so far (Feng et al. 2010).
    """
    if start < hypothesis.block_start:
        return is_free(hypothesis.gap, hypothesis.mask, start, hypothesis.block_start)
    return is_free(hypothesis.gap, hypothesis.mask, hypothesis.block_end, start)


@step
def reduce_blocks(hypotheses: Records, index: int) -> int:
    """Shift a hypothesis's phrase and merge blocks that touch; return a hash of the stack."""
    new = hypotheses[index]
    new.block_start, new.block_end, new.below = new.start, new.end, new.previous
    while new.below >= 0:
        top = hypotheses[new.below]
        if top.block_end != new.block_start and top.block_start != new.block_end:
            break
        new.block_start = min(new.block_start, top.block_start)
        new.block_end, new.below = max(new.block_end, top.block_end), top.below
    signature, block = 0, index
    while block >= 0:
        signature = mix(mix(signature, hypotheses[block].block_start), hypotheses[block].block_end)
        block = hypotheses[block].below
    return signature


@inline
def mix(signature: int, value: int) -> int:
    """Add a value to a 64-bit hash, which is trusted not to collide."""
    signature = (signature + value + 1) * 0x2545F4914F6CDD1D
    return signature ^ (signature >> 29 & 0x7FFFFFFFF)
