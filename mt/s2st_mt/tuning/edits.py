"""The edits of TER (Snover et al. 2006): words put in, left out or replaced, and blocks moved.

Moves are chosen greedily. A block must match the reference where it goes, and be wrong where it is.
"""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import BoolArray, IntArray
from s2st_models.kernels import inline, kernel, step
from s2st_models.vocabulary import Sentences

_LONGEST_BLOCK, _FARTHEST_MOVE = 10, 50
_MOST_TRIALS = 1000  # moves for one sentence


class Scratch(NamedTuple):
    cost: IntArray  # (words + 1, reference words + 1)
    words: IntArray  # (3, words) the candidate as it stands, a trial, and the best trial
    wrong: BoolArray  # (words,)
    missed: BoolArray  # (reference words,)
    partner: IntArray  # (reference words,) the last word that is aligned with it or before it


def count_edits(text: Sentences, sentence: IntArray, reference: Sentences) -> IntArray:
    size = 1 + max(int(np.diff(side.starts).max(initial=0)) for side in (text, reference))
    scratch = Scratch(
        cost=np.empty((size, size), np.int32),
        words=np.empty((3, size), np.int32),
        wrong=np.empty(size, bool),
        missed=np.empty(size, bool),
        partner=np.empty(size, np.int64),
    )
    edits = np.empty(len(sentence), np.int64)
    _count_edits(text, sentence, reference, scratch, edits)
    return edits


@kernel
def _count_edits(
    text: Sentences, sentences: IntArray, references: Sentences, scratch: Scratch, edits: IntArray
) -> None:
    for index, sentence in enumerate(sentences):
        reference = references.words[references.starts[sentence] : references.starts[sentence + 1]]
        given = text.words[text.starts[index] : text.starts[index + 1]]
        words, moves, trials = scratch.words[0, : len(given)], 0, _MOST_TRIALS
        _copy(given, words)
        while True:
            distance = _distance(words, reference, scratch.cost)
            _mark_errors(words, reference, scratch)
            lowest, trials = _best_move(words, reference, scratch, trials)
            if lowest >= distance:
                break
            _copy(scratch.words[2, : len(words)], words)
            moves += 1
        edits[index] = moves + distance


@inline
def _copy(source: IntArray, target: IntArray) -> None:
    for i, word in enumerate(source):
        target[i] = word


@step
def _distance(words: IntArray, reference: IntArray, cost: IntArray) -> int:
    for j in range(len(reference) + 1):
        cost[0, j] = j
    for i, word in enumerate(words):
        cost[i + 1, 0] = i + 1
        for j, wanted in enumerate(reference):
            cost[i + 1, j + 1] = min(
                cost[i, j] + (word != wanted), cost[i, j + 1] + 1, cost[i + 1, j] + 1
            )
    return cost[len(words), len(reference)]


@step
def _mark_errors(words: IntArray, reference: IntArray, scratch: Scratch) -> None:
    """Trace the cheapest alignment back."""
    i, j, cost = len(words), len(reference), scratch.cost
    while i or j:
        if i and j and cost[i, j] == cost[i - 1, j - 1] + (words[i - 1] != reference[j - 1]):
            i, j = i - 1, j - 1
            scratch.wrong[i] = scratch.missed[j] = words[i] != reference[j]
            scratch.partner[j] = i
        elif i and cost[i, j] == cost[i - 1, j] + 1:
            i -= 1
            scratch.wrong[i] = True
        else:
            j -= 1
            scratch.missed[j], scratch.partner[j] = True, i - 1


@step
def _best_move(
    words: IntArray, reference: IntArray, scratch: Scratch, trials: int
) -> tuple[int, int]:
    """The lowest distance after one move, and the trials left; longer blocks win ties."""
    lowest, longest, trial = len(words) + len(reference) + 1, 0, scratch.words[1, : len(words)]
    for i in range(len(words)):
        for j in range(max(i - _FARTHEST_MOVE, 0), min(i + _FARTHEST_MOVE + 1, len(reference))):
            wrong = missed = False
            for last in range(min(_LONGEST_BLOCK, len(words) - i, len(reference) - j)):
                if words[i + last] != reference[j + last] or trials <= 0:
                    break
                wrong, missed = wrong | scratch.wrong[i + last], missed | scratch.missed[j + last]
                if not (wrong and missed) or i <= scratch.partner[j] <= i + last:
                    continue
                for anchor in range(j - 1, j + last + 1):
                    _move(
                        words,
                        i,
                        i + last + 1,
                        scratch.partner[anchor] + 1 if anchor >= 0 else 0,
                        trial,
                    )
                    distance, trials = _distance(trial, reference, scratch.cost), trials - 1
                    if distance < lowest or (distance == lowest and last > longest):
                        lowest, longest = distance, last
                        _copy(trial, scratch.words[2])
    return lowest, trials


@inline
def _move(words: IntArray, start: int, stop: int, before: int, out: IntArray) -> None:
    """Move words[start:stop] to just before another position."""
    low, middle, high = (
        (before, start, stop) if before < start else (start, stop, max(before, stop))
    )
    _copy(words, out)
    _copy(words[middle:high], out[low:])
    _copy(words[low:middle], out[low + high - middle :])
