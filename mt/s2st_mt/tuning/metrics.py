"""BLEU, chrF and TER as statistics that add up over sentences, fast enough for n-best lists."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, Records
from s2st_models.kernels import inline, kernel
from s2st_models.vocabulary import Sentences
from s2st_mt.options import Metric as MetricName
from s2st_mt.search.coverage import mix
from s2st_mt.tuning.edits import count_edits

_TINY = 1e-9
NGRAM = np.dtype([("hash", "i8"), ("allowed", "i4"), ("used", "i4"), ("user", "i8")], align=True)


class Candidates(NamedTuple):
    text: Sentences
    sentence: IntArray  # (candidates,) ascending: whose references each is compared with


class Metric(Protocol):
    def units(self, token: str) -> Iterable[str]:
        """What the metric compares, of one written token."""

    def statistics(self, candidates: Candidates, references: Sequence[Sentences]) -> FloatArray:
        """(candidates, statistics)"""

    def score(self, totals: FloatArray) -> FloatArray:
        """In points, higher being better, from sums of statistics on the last axis."""


class Bleu:
    order = 4

    def units(self, token: str) -> Iterable[str]:
        return [token] if token else []

    def statistics(self, candidates: Candidates, references: Sequence[Sentences]) -> FloatArray:
        length = np.diff(candidates.text.starts)
        others = np.sort(_lengths(references, candidates.sentence), axis=0)
        closest = others[abs(others - length).argmin(axis=0), np.arange(len(length))]
        matches = _matches(candidates, references, self.order)
        return np.column_stack([matches, _ngrams_in(length, self.order), closest])

    def score(self, totals: FloatArray) -> FloatArray:
        matches, ngrams, reference = np.split(totals + _TINY, [self.order, 2 * self.order], axis=-1)
        brevity = np.minimum(1 - reference[..., 0] / ngrams[..., 0], 0)
        return 100 * np.exp(np.log(matches / ngrams).mean(axis=-1) + brevity)


class Chrf:
    order, beta = 6, 2

    def units(self, token: str) -> Iterable[str]:
        return token

    def statistics(self, candidates: Candidates, references: Sequence[Sentences]) -> FloatArray:
        """Each candidate is compared with the reference that suits it best."""
        own, each = _ngrams_in(np.diff(candidates.text.starts), self.order), []
        for reference, length in zip(
            references, _lengths(references, candidates.sentence), strict=True
        ):
            wanted = _ngrams_in(length, self.order)
            each.append(
                np.hstack(
                    [_matches(candidates, [reference], self.order), own * (wanted > 0), wanted]
                )
            )
        stacked = np.array(each)
        return stacked[self.score(stacked).argmax(axis=0), np.arange(len(own))]

    def score(self, totals: FloatArray) -> FloatArray:
        matches, own, wanted = np.split(totals, 3, axis=-1)
        orders = ((own > _TINY) & (wanted > _TINY)).sum(axis=-1) + _TINY
        precision, recall = ((matches / (n + _TINY)).sum(axis=-1) / orders for n in (own, wanted))
        return (
            100
            * (1 + self.beta**2)
            * precision
            * recall
            / (self.beta**2 * precision + recall + _TINY)
        )


class Ter(Bleu):
    def statistics(self, candidates: Candidates, references: Sequence[Sentences]) -> FloatArray:
        edits = np.min([count_edits(*candidates, reference) for reference in references], axis=0)
        return np.column_stack([edits, _lengths(references, candidates.sentence).mean(axis=0)])

    def score(self, totals: FloatArray) -> FloatArray:
        return -100 * totals[..., 0] / (totals[..., 1] + _TINY)


METRICS: dict[MetricName, Metric] = {"bleu": Bleu(), "chrf": Chrf(), "ter": Ter()}


def _lengths(references: Sequence[Sentences], sentence: IntArray) -> IntArray:
    return np.array([np.diff(reference.starts)[sentence] for reference in references])


def _ngrams_in(length: IntArray, order: int) -> IntArray:
    return np.maximum(length[:, None] - np.arange(order), 0)


def _matches(candidates: Candidates, references: Sequence[Sentences], order: int) -> FloatArray:
    """(candidates, order) n-grams shared, each at most as often as one reference has it."""
    words = np.concatenate([reference.words for reference in references])
    shifts = np.cumsum([0, *(len(reference.words) for reference in references[:-1])])
    starts = np.array([reference.starts for reference in references]) + shifts[:, None]
    most = order * int(np.diff(starts).sum(axis=0).max())
    matches = np.zeros((len(candidates.sentence), order))
    _match(candidates, words, starts, np.zeros(2 << most.bit_length(), NGRAM), matches)
    return matches


@kernel
def _match(
    candidates: Candidates, words: IntArray, starts: IntArray, room: Records, matches: FloatArray
) -> None:
    text, current, order, table = candidates.text, -1, matches.shape[1], room
    for index, sentence in enumerate(candidates.sentence):
        if sentence != current:
            current, size = sentence, 2
            for bounds in starts:
                size += 2 * order * (bounds[sentence + 1] - bounds[sentence])
            table = room[: min(size, len(room))]
            for ngram in table:
                ngram.hash = ngram.allowed = 0
            for reference, bounds in enumerate(starts):
                _learn(table, words[bounds[sentence] : bounds[sentence + 1]], order, -1 - reference)
        _spend(
            table, text.words[text.starts[index] : text.starts[index + 1]], index, matches[index]
        )


@inline
def _use(table: Records, key: int, user: int) -> int:
    """Count one use of an n-gram by a text; return its slot, which is free if it is new."""
    slot = (key & 0xFFFFFFFF) * len(table) >> 32
    while table[slot].hash != key and table[slot].allowed:
        slot = slot + 1 if slot + 1 < len(table) else 0
    ngram = table[slot]
    ngram.used = ngram.used + 1 if ngram.user == user and ngram.allowed else 1
    ngram.user = user
    return slot


@inline
def _learn(table: Records, words: IntArray, order: int, user: int) -> None:
    for start in range(len(words)):
        key = 0
        for word in words[start : start + order]:
            key = mix(key, word)
            ngram = table[_use(table, key, user)]
            ngram.hash, ngram.allowed = key, max(ngram.allowed, ngram.used)


@inline
def _spend(table: Records, words: IntArray, user: int, matches: FloatArray) -> None:
    for start in range(len(words)):
        key = 0
        for n, word in enumerate(words[start : start + len(matches)]):
            key = mix(key, word)
            ngram = table[_use(table, key, user)]
            if not ngram.allowed:
                break
            matches[n] += ngram.used <= ngram.allowed
