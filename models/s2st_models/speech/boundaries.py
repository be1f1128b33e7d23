"""Where spoken sentences end, from the words, the pauses and the sentences' lengths together."""

from collections.abc import Sequence

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_models.speech.heard import Token
from s2st_models.text.sentences import ENDINGS

CERTAIN = 100.0  # log odds
LONGEST_SENTENCE = 70  # words
LONGEST_HESITATION = 3.0  # seconds
HESITATION = 0.3  # seconds; at a shorter pause a recogniser's own marks are not questioned

_PAUSES, _PAUSE_ODDS = (0.08, 0.25, 0.5, 1.0, 2.0), (-2.0, 0.0, 1.8, 3.2, 5.0)
# With no pauses to go by, a short line is most likely one sentence.
_LINE_WORDS, _LINE_ODDS = (10, 45), (-2.0, 0.6)
_WRITTEN_ODDS = 4.0  # for a full stop that the recogniser wrote, and against one that it did not
_LENGTHS = np.arange(LONGEST_SENTENCE, 0, -1)
_LENGTH_SCORES = (
    np.interp(_LENGTHS, (1, 2, 4), (-2.0, -0.7, 0.0)) - np.maximum(_LENGTHS - 25, 0) ** 2 / 100
)


def pause_odds(tokens: Sequence[Token]) -> FloatArray:
    """What the pause before each token says for a full stop there."""
    pauses = np.array([token.pause for token in tokens], float)
    unknown = np.interp(len(tokens), _LINE_WORDS, _LINE_ODDS)
    odds = np.where(np.isnan(pauses), unknown, np.interp(pauses, _PAUSES, _PAUSE_ODDS))
    return np.where(pauses >= LONGEST_HESITATION, CERTAIN, odds)


def written_odds(token: Token) -> float:
    """What a recogniser's marks say. It ends every stretch with a full stop, hesitation or not."""
    paused = (token.pause or 0) >= HESITATION
    if ENDINGS.isdisjoint(token.marks) or (token.text.islower() and "." not in token.marks):
        return -_WRITTEN_ODDS / 2 if paused else -2 * _WRITTEN_ODDS
    return _WRITTEN_ODDS if paused and "." in token.marks else CERTAIN


def sentence_starts(odds: FloatArray) -> list[int]:
    """The best segmentation, by Viterbi, given the log odds that each word starts a sentence."""
    words = len(odds)
    if words <= 25 and (odds[1:] < 0).all():
        return [0]
    best, start = np.zeros(words + 1), np.zeros(words + 1, np.int64)
    for stop in range(1, words + 1):
        first = max(stop - LONGEST_SENTENCE, 0)
        scores = best[first:stop] + _LENGTH_SCORES[first - stop :]
        start[stop] = first + scores.argmax()
        best[stop] = scores[start[stop] - first] + (odds[stop] if stop < words else 0)
    starts = [words]
    while starts[-1]:
        starts.append(int(start[starts[-1]]))
    return starts[:0:-1]
