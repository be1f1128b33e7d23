"""Tying the states of triphones by decision trees (Young, Odell and Woodland 1994).

The questions are sets of phones that sound alike, found by clustering, so any language will do.
"""

import heapq
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from s2st_asr.gmm.mixtures import terms_of
from s2st_asr.gmm.phones import Position, Triphones, is_filler
from s2st_models.arrays import BoolArray, FloatArray, IntArray

FEWEST_FRAMES = 80  # of a tied state
_POSITION, _PHONE, _LEFT, _RIGHT, _STATE = range(5)  # the axes of `Triphones.senones`


class _Leaf(NamedTuple):
    allowed: tuple[BoolArray, ...]  # for each axis
    seen: IntArray  # the rows of moments that it covers


def likelihood(moments: FloatArray) -> FloatArray:
    """Of frames under their own Gaussian, from their sums of [x², x, 1]; less a constant each."""
    squares, sums, frames = terms_of(moments)
    frames = np.maximum(frames, 1e-9)
    variances = np.maximum(squares / frames - (sums / frames) ** 2, 1e-3)
    return -frames[..., 0] / 2 * np.log(variances).sum(axis=-1)


def alike_phones(moments: FloatArray) -> BoolArray:
    """(sets, phones) all that arise as the two likest sets are merged, again and again."""
    sets = np.eye(len(moments), dtype=bool)
    found = list(sets)
    while len(sets) > 2:
        totals = sets @ moments
        totals /= totals[:, -1:] ** 0.5 + 1e-9  # or the rare phones would all be merged first
        alone = likelihood(totals)
        loss = alone[:, None] + alone - likelihood(totals[:, None] + totals)
        np.fill_diagonal(loss, np.inf)
        pair = list(np.unravel_index(loss.argmin(), loss.shape))
        found.append(sets[pair[0]] | sets[pair[1]])
        sets = np.vstack([np.delete(sets, pair, axis=0), found[-1]])
    return np.array(found)


def tie_states(triphones: Triphones, sums: csr_array, senones: int) -> tuple[Triphones, FloatArray]:
    """About so many senones, and their sums of [x², x, 1]; `sums` has a row for every state."""
    shape = triphones.senones.shape
    rows = np.flatnonzero(np.diff(sums.indptr))
    trees = _Trees(np.array(np.unravel_index(rows, shape)), sums[rows].toarray(), shape)
    for phone, name in enumerate(triphones.phones):
        for state in range(shape[_STATE]):
            trees.add(trees.root(phone, state), may_split=not is_filler(name))
    leaves, table = trees.grow(senones), np.zeros(shape, np.int16)
    for senone, leaf in enumerate(leaves):
        table[np.ix_(*leaf.allowed)] = senone
    moments = np.array([trees.moments[leaf.seen].sum(axis=0) for leaf in leaves])
    return triphones._replace(senones=table), moments


class _Trees:
    def __init__(self, contexts: IntArray, moments: FloatArray, shape: tuple[int, ...]) -> None:
        self.contexts, self.moments, self.shape = contexts, moments.astype(np.float64), shape
        by_state = np.zeros((shape[_STATE], shape[_PHONE], moments.shape[1]))
        np.add.at(by_state, (contexts[_STATE], contexts[_PHONE]), moments)
        sets = np.unique(np.vstack(list(map(alike_phones, by_state))), axis=0)
        positions = np.arange(len(Position))
        edges = [positions & edge > 0 for edge in (Position.FIRST, Position.LAST, Position.ONLY)]
        self.questions = {_POSITION: np.array(edges), _LEFT: sets, _RIGHT: sets}
        self._queue: list[tuple[float, int, _Leaf, int, BoolArray]] = []
        self._final: list[_Leaf] = []
        self._order = count()

    def root(self, phone: int, state: int) -> _Leaf:
        allowed = [np.ones(size, bool) for size in self.shape]
        for axis, value in (_PHONE, phone), (_STATE, state):
            allowed[axis] = np.arange(self.shape[axis]) == value
        is_own = (self.contexts[_PHONE] == phone) & (self.contexts[_STATE] == state)
        return _Leaf(tuple(allowed), np.flatnonzero(is_own))

    def add(self, leaf: _Leaf, may_split: bool = True) -> None:
        """Queue a leaf by what its best question would gain."""
        moments, best = self.moments[leaf.seen], (0.0, 0, np.zeros(0, bool))
        total = moments.sum(axis=0)
        for axis, questions in self.questions.items() if may_split else ():
            values = np.eye(self.shape[axis])[self.contexts[axis, leaf.seen]]
            yes = questions @ (values.T @ moments)
            fair = np.flatnonzero(np.minimum(yes[:, -1], total[-1] - yes[:, -1]) >= FEWEST_FRAMES)
            gains = likelihood(yes[fair]) + likelihood(total - yes[fair]) - likelihood(total)
            if gains.max(initial=0) > best[0]:
                best = gains.max(), axis, questions[fair[gains.argmax()]]
        if best[0]:
            heapq.heappush(self._queue, (-best[0], next(self._order), leaf, *best[1:]))
        else:
            self._final.append(leaf)

    def grow(self, leaves: int) -> list[_Leaf]:
        while self._queue and len(self._queue) + len(self._final) < leaves:
            _, _, (allowed, seen), axis, question = heapq.heappop(self._queue)
            for answer in question, ~question:
                narrower = (*allowed[:axis], allowed[axis] & answer, *allowed[axis + 1 :])
                self.add(_Leaf(narrower, seen[answer[self.contexts[axis, seen]]]))
        return self._final + [leaf for _, _, leaf, _, _ in self._queue]
