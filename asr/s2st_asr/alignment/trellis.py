"""The forward-backward algorithm within a beam (Rabiner 1989); with maxima for sums, Viterbi."""

from typing import NamedTuple

import numpy as np

from s2st_asr.alignment.densities import Densities, log_likelihood
from s2st_models.arrays import FloatArray, IntArray, Records, int64
from s2st_models.kernels import inline, kernel, step

NOWHERE = -1
MOST_CELLS = 60_000_000  # a search that needs more has lost its way
CELL = np.dtype([("state", "i4"), ("emission", "f4"), ("forward", "f8")], align=True)


class StateGraph(NamedTuple):
    """After the states that emit come a start and an end, which do not."""

    senone: IntArray  # (emitting states,)
    first_arc: IntArray  # (states + 1,)
    target: IntArray  # (arcs,) self-loops included
    weight: FloatArray  # (arcs,) natural logs


class Trellis(NamedTuple):
    """Row 0 holds the start, row t + 1 the states within the beam at frame t, the last the end."""

    cells: Records  # CELL
    first: IntArray  # (frames + 3,) each row's first cell


class Occupation(NamedTuple):
    """The states that the frames may be in, in order of time."""

    frame: IntArray  # (entries,)
    state: IntArray  # (entries,)
    senone: IntArray  # (entries,)
    posterior: FloatArray  # (entries,)
    staying: FloatArray  # (entries,) the part of that which is in the same state a frame later
    emission: FloatArray  # (entries,) log likelihood
    likelihood: float  # of all the frames, as a log


def occupy(
    graph: StateGraph, densities: Densities, beam: float, summed: bool, least: float = 1e-3
) -> Occupation | None:
    """Over all paths if `summed`, or else on the best. None if no path within the beam ends."""
    trellis = _forward(graph, densities, beam, summed)
    cells, first = trellis
    if first[-1] == first[-2]:
        return None
    posterior, staying = _backward(graph, trellis, summed)
    kept = first[1] + np.flatnonzero(posterior[first[1] : first[-2]] > least)
    frame, state = np.searchsorted(first, kept, side="right") - 2, cells["state"][kept]
    found = posterior[kept], staying[kept], cells["emission"][kept]
    return Occupation(frame, state, graph.senone[state], *found, float(cells["forward"][-1]))


@inline
def _combined(one: float, other: float, summed: bool) -> float:
    high, low = max(one, other), min(one, other)
    return high + np.log1p(np.exp(low - high)) if summed and low > high - 25 else high


@kernel
def _forward(graph: StateGraph, densities: Densities, beam: float, summed: bool) -> Trellis:
    frames, start = len(densities.powers), len(graph.senone)
    cells, first = np.empty(16 * frames + start + 3, CELL), np.ones(frames + 3, np.int64)
    cells[0].state, cells[0].emission, cells[0].forward, first[0] = start, 0.0, 0.0, 0
    place = np.zeros(start + 2, np.int64)
    for frame in range(frames + 1):
        low, high = first[frame], first[frame + 1]
        if high + start + 2 > len(cells):
            cells = np.concatenate((cells, cells))
        stop = _arrive(graph, cells, place, low, high, frame == frames, summed)
        if frame < frames:
            stop = high + _emit(graph, densities, frame, cells[high:stop], beam)
        first[frame + 2] = stop if stop < MOST_CELLS else high
    return Trellis(cells[: first[-1]], first)


@step
def _arrive(
    graph: StateGraph,
    cells: Records,
    place: IntArray,
    low: int,
    high: int,
    ends: bool,
    summed: bool,
) -> int:
    """Follow the arcs from one row of cells into the next; return where that stops."""
    stop, end = high, len(graph.senone) + 1
    for old in cells[low:high]:
        for arc in range(graph.first_arc[old.state], graph.first_arc[old.state + 1]):
            state, score = graph.target[arc], old.forward + graph.weight[arc]
            if (state == end) != ends:
                continue
            new = cells[place[state]]
            if high <= place[state] < stop and new.state == state:
                new.forward = _combined(new.forward, score, summed)
            else:
                place[state], new, stop = stop, cells[stop], stop + 1
                new.state, new.emission, new.forward = state, 0.0, score
    return stop


@step
def _emit(graph: StateGraph, densities: Densities, frame: int, row: Records, beam: float) -> int:
    """Add the emission scores, and move the cells within the beam to the front; tell how many."""
    best, kept = -np.inf, 0
    for cell in row:
        cell.emission = log_likelihood(densities, frame, int64(graph.senone[cell.state]))
        cell.forward += cell.emission
        best = max(best, cell.forward)
    for index in range(len(row)):
        row[kept] = row[index]
        kept += row[index].forward > best - beam
    return kept


@kernel
def _backward(graph: StateGraph, trellis: Trellis, summed: bool) -> tuple[FloatArray, FloatArray]:
    """Each cell's posterior, and that of its self-loop."""
    cells, first = trellis
    total, place = cells[len(cells) - 1].forward, np.full(len(graph.senone) + 2, NOWHERE)
    backward, best_next = np.zeros(len(cells)), np.full(len(cells), NOWHERE, np.int32)
    posterior, staying = np.zeros(len(cells), np.float32), np.zeros(len(cells), np.float32)
    for row in range(len(first) - 3, -1, -1):
        for later in range(first[row + 1], first[row + 2]):
            place[cells[later].state] = later
        for index in range(first[row], first[row + 1]):
            cell, onward, best = cells[index], -np.inf, -np.inf
            for arc in range(graph.first_arc[cell.state], graph.first_arc[cell.state + 1]):
                later = place[graph.target[arc]]
                if first[row + 1] <= later < first[row + 2]:
                    score = graph.weight[arc] + cells[later].emission + backward[later]
                    onward = _combined(onward, score, summed)
                    if score > best:
                        best, best_next[index] = score, later
                    if summed and graph.target[arc] == cell.state:
                        staying[index] = _probability(cell.forward + score - total)
            backward[index] = onward
            posterior[index] = _probability(cell.forward + onward - total) if summed else 0.0
    index = NOWHERE if summed else best_next[0]
    while index != NOWHERE:
        posterior[index], later = 1.0, best_next[index]
        staying[index], index = cells[later].state == cells[index].state, later
    return posterior, staying


@inline
def _probability(score: float) -> float:
    return np.exp(score) if score > -25 else 0.0
