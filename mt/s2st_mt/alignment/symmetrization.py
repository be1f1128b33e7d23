"""Merging the two directions' links (Och and Ney 2003; Koehn et al. 2005)."""

from typing import NamedTuple, get_args

import numpy as np

from s2st_models.arrays import BoolArray, IntArray
from s2st_models.kernels import inline, kernel, step
from s2st_models.vocabulary import Sentences
from s2st_mt.alignment.lexicon import LONGEST_SENTENCE, words_of
from s2st_mt.alignment.links import Links
from s2st_mt.options import Symmetrization

INTERSECTION, UNION, REFINED, GROW_DIAG_FINAL_AND = range(4)
_MARGIN = 2  # empty cells around the grid spare the checks at its edges


class Grid(NamedTuple):
    linked: BoolArray  # (source, target), both shifted by the margin
    source_links: IntArray  # (source,)
    target_links: IntArray  # (target,)


def symmetrize(forward: Sentences, backward: Sentences, method: Symmetrization) -> Links:
    """`forward` gives each target word's source position, `backward` each source word's target.

    A position past the end of the sentence stands for the empty word.
    """
    size, most = LONGEST_SENTENCE + 2 * _MARGIN, len(forward.words) + len(backward.words)
    grid = Grid(np.zeros((size, size), bool), np.zeros(size, np.int64), np.zeros(size, np.int64))
    links = Links(np.empty(most, np.int16), np.empty(most, np.int16), np.zeros_like(forward.starts))
    candidates = np.empty((2 * size, 2), np.int64)
    _symmetrize(forward, backward, get_args(Symmetrization).index(method), grid, candidates, links)
    return Links(links.source[: links.starts[-1]], links.target[: links.starts[-1]], links.starts)


@inline
def _set(grid: Grid, i: int, j: int, linked: bool) -> None:
    grid.linked[i, j] = linked
    grid.source_links[i] += 1 if linked else -1
    grid.target_links[j] += 1 if linked else -1


@inline
def _both_free(grid: Grid, i: int, j: int) -> bool:
    return grid.source_links[i] == 0 and grid.target_links[j] == 0


@step
def _neighbours(grid: Grid, i: int, j: int) -> tuple[bool, bool]:
    """Whether a link lies next to this cell in its column, and in its row."""
    linked = grid.linked
    return linked[i - 1, j] | linked[i + 1, j], linked[i, j - 1] | linked[i, j + 1]


@step
def _grows(grid: Grid, i: int, j: int) -> bool:
    """Whether the cell touches a link, diagonally too, and links a word that has none."""
    if grid.source_links[i] and grid.target_links[j]:
        return False
    beside = _neighbours(grid, i, j - 1)[0] | _neighbours(grid, i, j + 1)[0]
    return beside | _neighbours(grid, i, j)[0] | _neighbours(grid, i, j)[1]


@step
def _refines(grid: Grid, i: int, j: int) -> bool:
    """Whether the cell is free both ways, or extends a run of links without making a corner."""
    in_column, in_row = _neighbours(grid, i, j)
    if in_column == in_row:
        return _both_free(grid, i, j)
    for side in (-1, 1):
        if grid.linked[i + side, j] and _neighbours(grid, i + side, j)[1]:
            return False
        if grid.linked[i, j + side] and _neighbours(grid, i, j + side)[0]:
            return False
    return True


@step
def _intersect(forward: IntArray, backward: IntArray, grid: Grid, candidates: IntArray) -> int:
    """Enter the links that both directions have, and list those that only one has."""
    count = 0
    for j, i in enumerate(forward):
        if i < len(backward) and backward[i] == j:
            _set(grid, i + _MARGIN, j + _MARGIN, True)
        elif i < len(backward):
            candidates[count, 0], candidates[count, 1] = i + _MARGIN, j + _MARGIN
            count += 1
    for i, j in enumerate(backward):
        if j < len(forward) and forward[j] != i:
            candidates[count, 0], candidates[count, 1] = i + _MARGIN, j + _MARGIN
            count += 1
    return count


@step
def _grow(grid: Grid, candidates: IntArray, method: int) -> None:
    grown = method != INTERSECTION
    while grown:
        grown = False
        for cell in candidates:
            i, j = cell[0], cell[1]
            if not grid.linked[i, j] and (
                method == UNION
                or (_refines(grid, i, j) if method == REFINED else _grows(grid, i, j))
            ):
                _set(grid, i, j, True)
                grown = True
    for cell in candidates:
        if method == GROW_DIAG_FINAL_AND and _both_free(grid, cell[0], cell[1]):
            _set(grid, cell[0], cell[1], True)


@kernel
def _symmetrize(
    forward: Sentences,
    backward: Sentences,
    method: int,
    grid: Grid,
    candidates: IntArray,
    links: Links,
) -> None:
    count = 0
    for sentence in range(len(forward.starts) - 1):
        of_target, of_source = words_of(forward, sentence), words_of(backward, sentence)
        _grow(grid, candidates[: _intersect(of_target, of_source, grid, candidates)], method)
        for i in range(len(of_source)):
            for j in range(len(of_target)):
                if grid.linked[i + _MARGIN, j + _MARGIN]:
                    links.source[count], links.target[count] = i, j
                    _set(grid, i + _MARGIN, j + _MARGIN, False)
                    count += 1
        links.starts[sentence + 1] = count
