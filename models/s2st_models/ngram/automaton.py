"""A back-off n-gram model as an automaton: state and word in, score and state out.

A state is the shortest history that predicts as the whole history does, so searches recombine
on one integer. Each state owns a small hash table of the words seen after it.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import (
    FloatArray,
    IntArray,
    Records,
    float32,
    int32,
    int64,
    offsets_of,
    read_only,
)
from s2st_models.kernels import inline, kernel, step

ROOT = 0  # the state with no history; its table has a slot for each word, by id
FREE = -1  # the word in an unused slot
_WILD = 1e20  # no score comes near this

STATE = np.dtype(
    [
        ("first", "<i4"),  # its slots end where the next state's begin
        ("shorter", "<i4"),  # the state to back off to
        ("backoff", "<f4"),  # natural log
        ("signature", "<u4"),  # a Bloom filter of its words, which spares most failing probes
    ],
    align=True,
)
SLOT = np.dtype([("word", "<i4"), ("score", "<f4"), ("next", "<i4")], align=True)


class Automaton(NamedTuple):
    states: Records  # (states + 1,) STATE, shorter histories first; the last only ends the slots
    slots: Records  # (slots,) SLOT


class Level(NamedTuple):
    """The n-grams of one order, sorted by history and then word. Unigram i is word i."""

    history: IntArray  # (ngrams,) int32 row, in the level below, of all words but the last
    word: IntArray  # (ngrams,) int32
    score: FloatArray  # (ngrams,) float32 log probability; NaN for a row that is only a history
    backoff: FloatArray  # (ngrams,) float32 log weight


@inline
def _scramble(word: int) -> int:
    return (word * 0x9E3779B1) & 0xFFFFFFFF


@inline
def _signature(word: int) -> int:
    return 1 << (_scramble(word) >> 11 & 31)


@inline
def _probe(model: Automaton, state: int, word: int) -> int:
    """The state's slot that holds the word; failing that, a free slot or its last one tried."""
    first, stop = int64(model.states[state].first), int64(model.states[state + 1].first)
    slot = first + (_scramble(word) * (stop - first) >> 32)
    for _ in range(stop - first - 1):
        if model.slots[slot].word == word or model.slots[slot].word == FREE:
            break
        slot = slot + 1 if slot + 1 < stop else first
    return slot


@inline
def advance(model: Automaton, state: int, word: int) -> tuple[float, int]:
    """The natural-log probability of a word in a state, and the state after it."""
    penalty = float32(0.0)
    while state != ROOT:
        if model.states[state].signature & _signature(word):
            slot = model.slots[_probe(model, state, word)]
            if slot.word == word:
                return penalty + slot.score, slot.next
        penalty += model.states[state].backoff
        state = model.states[state].shorter
    return penalty + model.slots[word].score, model.slots[word].next


@step
def _insert(model: Automaton, state: int, word: int, score: float, following: int) -> None:
    slot = model.slots[word if state == ROOT else _probe(model, state, word)]
    slot.word, slot.score, slot.next = word, score, following
    model.states[state].signature |= _signature(word)


@kernel
def _add_level(model: Automaton, level: Level, state_before: IntArray, own_state: IntArray) -> None:
    """Enter one order's n-grams, finding back-off links as Aho and Corasick find failure links."""
    for row in range(len(level.word)):
        state, word, own = state_before[level.history[row]], level.word[row], own_state[row]
        score, following = level.score[row], int32(ROOT)
        if state != ROOT:
            lower, following = advance(model, model.states[state].shorter, word)
            if np.isnan(score):
                score = model.states[state].backoff + lower
        if own != ROOT:
            model.states[own].shorter, model.states[own].backoff = following, level.backoff[row]
            following = own
        _insert(model, state, word, score, following)


def _table_sizes(successors: IntArray) -> IntArray:
    """Tiny tables are full; larger ones keep a third free, so that probes stay short."""
    return np.where(successors <= 3, successors, successors + successors // 2)


def build_automaton(levels: Sequence[Level]) -> Automaton:
    own_states, sizes = [], [np.array([len(levels[0].word)])]
    for level, longer in pairwise(levels):
        successors = np.bincount(longer.history, minlength=len(level.word))
        is_state = (successors > 0) | (level.backoff != 0)
        numbers = sum(map(len, sizes)) - 1 + np.cumsum(is_state)
        own_states.append(np.where(is_state, numbers, ROOT).astype(np.int32))
        sizes.append(_table_sizes(successors[is_state]))
    own_states.append(np.full(len(levels[-1].word), ROOT, np.int32))

    first = offsets_of(np.concatenate(sizes))
    model = Automaton(np.zeros(len(first), STATE), np.zeros(first[-1], SLOT))
    model.states["first"], model.slots["word"] = first, FREE
    state_before = np.array([ROOT], np.int32)
    for level, own_state in zip(levels, own_states, strict=True):
        _add_level(model, Level(*map(read_only, level)), state_before, own_state)
        state_before = own_state
    return Automaton(*map(read_only, model))


def list_levels(model: Automaton, order: int) -> list[Level]:
    """Undo `build_automaton`."""
    levels, first = [], model.states["first"]
    low, high, row_of_state = ROOT, ROOT + 1, np.zeros(1, np.int32)
    for _ in range(order):
        slots = model.slots[first[low] : first[high]]
        history = np.repeat(row_of_state, np.diff(first[low : high + 1]))
        used = np.flatnonzero(slots["word"] != FREE)
        used = used[np.argsort(history[used].astype(np.int64) << 32 | slots["word"][used])]
        word, score, following = (slots[field][used] for field in ("word", "score", "next"))
        is_state = following >= high
        backoff = np.where(is_state, model.states["backoff"][following], float32(0))
        levels.append(Level(history[used], word, score, backoff))
        row_of_state = np.flatnonzero(is_state).astype(np.int32)
        row_of_state = row_of_state[: len(first) - 1 - high]  # a forged model may claim more
        low, high = high, high + len(row_of_state)
    return levels


@kernel
def is_sound(model: Automaton, words: int) -> bool:
    """Whether every query stays inside the arrays and ends."""
    states, slots, count = model.states, model.slots, len(model.states) - 1
    if count < 1 or states[0].first != 0 or states[1].first != words:
        return False
    sound = states[count].first == len(slots)
    for state in range(1, count):
        size = int64(states[state + 1].first) - int64(states[state].first)
        sound &= (size > 0) | ((size == 0) & (states[state].signature == 0))
        sound &= (states[state].shorter >= 0) & (states[state].shorter < state)
        sound &= abs(states[state].backoff) < _WILD
    for slot in slots:
        sound &= (slot.next >= 0) & (slot.next < count) & (slot.word >= FREE) & (slot.word < words)
        sound &= abs(slot.score) < _WILD
    return sound
