"""From counts and smoothed probabilities to a normalised, optionally pruned, back-off model."""

from collections.abc import Sequence

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray, IntArray
from s2st_models.ngram.automaton import Level
from s2st_models.ngram.counts import Counts, count_ngrams
from s2st_models.ngram.kneser_ney import kneser_ney
from s2st_models.ngram.model import NgramModel
from s2st_models.vocabulary import BEGIN, Sentences, Vocabulary

NEVER = -99 * np.log(10)  # the score that ARPA files give the beginning of a sentence
_TINY = 1e-12  # keeps a history that has seen every word from dividing nothing by nothing


def estimate(
    text: Sentences, vocabulary: Vocabulary, order: int, most_ngrams: int | None = None
) -> NgramModel:
    """A Kneser-Ney model of the text, pruned to about `most_ngrams`."""
    orders = count_ngrams(text, len(vocabulary), order)
    return NgramModel.from_levels(vocabulary, to_levels(orders, kneser_ney(orders), most_ngrams))


def to_levels(
    orders: Sequence[Counts], probabilities: Sequence[FloatArray], most_ngrams: int | None = None
) -> list[Level]:
    """Give each history the back-off weight that makes its distribution sum to one."""
    kept = _most_useful(orders, probabilities, most_ngrams)
    levels, new_row = [], np.zeros(1, np.int32)
    for n, (ngrams, keep) in enumerate(zip(orders, kept, strict=True)):
        backoff: FloatArray = np.zeros(len(keep))
        if n + 1 < len(orders):
            backoff = _backoffs(orders[n + 1], probabilities[n + 1], probabilities[n], kept[n + 1])
        score = np.log(probabilities[n][keep]).astype(np.float32)
        history = new_row[ngrams.history[keep]]
        levels.append(Level(history, ngrams.word[keep], score, backoff[keep].astype(np.float32)))
        new_row = (np.cumsum(keep) - 1).astype(np.int32)
    levels[0].score[BEGIN] = NEVER
    return levels


def _backoffs(ngrams: Counts, own: FloatArray, lower: FloatArray, keep: BoolArray) -> FloatArray:
    return backoff_weights(ngrams.history, own * keep, lower[ngrams.suffix] * keep, len(lower))


def backoff_weights(
    history: IntArray, own: FloatArray, lower: FloatArray, histories: int
) -> FloatArray:
    """log (mass left by a history's n-grams / mass left by the same words one order down)."""
    left, left_below = (1 - np.bincount(history, mass, histories) for mass in (own, lower))
    return np.log(np.maximum(left, _TINY) / np.maximum(left_below, _TINY))


def _most_useful(
    orders: Sequence[Counts], probabilities: Sequence[FloatArray], most: int | None
) -> list[BoolArray]:
    """Choose n-grams by weighted difference (Seymore and Rosenfeld 1996), with all their parts."""
    kept = [np.ones(len(ngrams.word), bool) for ngrams in orders]
    if most is None or sum(map(len, kept[1:])) <= most:
        return kept
    gains = [np.zeros(len(keep)) for keep in kept]
    for n in range(len(orders) - 1, 0, -1):
        ngrams, own, lower = orders[n], probabilities[n], probabilities[n - 1]
        backed_off = _backoffs(ngrams, own, lower, kept[n])[ngrams.history]
        difference = np.log(own / lower[ngrams.suffix]) - backed_off
        seen = np.bincount(ngrams.history, ngrams.count)[ngrams.history]
        gains[n] = np.maximum(gains[n], np.minimum(seen * own, ngrams.count) * difference)
        np.maximum.at(gains[n - 1], ngrams.history, gains[n])
        np.maximum.at(gains[n - 1], ngrams.suffix, gains[n])
    threshold = np.partition(np.concatenate(gains[1:]), -most)[-most]
    return [kept[0], *(gain >= threshold for gain in gains[1:])]
