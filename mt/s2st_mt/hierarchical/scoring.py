"""Scoring rules with gaps by the features of phrase pairs."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray, IntArray, Records, offsets_of
from s2st_models.threads import in_parallel
from s2st_models.vocabulary import Sentences
from s2st_mt.features import FIRST_NGRAM, FIRST_ORIENTATION, JUMP, MONOTONE, SWAP
from s2st_mt.hierarchical.extraction import MOST_SOURCE_SYMBOLS, extract_rules
from s2st_mt.phrases.bitext import UNLINKED
from s2st_mt.phrases.fingerprints import Keys, scrambled
from s2st_mt.phrases.repeats import group
from s2st_mt.phrases.scoring import PhraseScorer, best_for_each, smoothed_logs
from s2st_mt.phrases.stretches import Stretches
from s2st_mt.phrases.table import ONE, Phrases, join_phrases

_RULES_AT_A_TIME = 200_000
_SINGLETONS_UP_TO = 12_000_000  # distinct rules; with more, a rule must be seen twice


def score_rules(scorer: PhraseScorer, gap_word: int, jobs: int) -> Phrases:
    """`gap_word` stands for a gap in the source."""
    counted = list(in_parallel(partial(_count, scorer), range(2, MOST_SOURCE_SYMBOLS + 1), jobs))
    keys = np.concatenate([own.rules["target_key"] for own in counted])
    targets, which = np.unique(keys, return_inverse=True)
    totals = np.bincount(which, np.concatenate([own.shares for own in counted])).astype(float)
    fewest = 1 if len(keys) <= _SINGLETONS_UP_TO else 2
    del keys, which
    find = Keys(targets).find

    def scored(own: _Counted) -> Phrases:
        return own.phrases(totals[find(own.rules["target_key"])], gap_word, fewest)

    parts = (part for own in counted for part in own.parts())
    return join_phrases(list(in_parallel(scored, parts, jobs)))


def _count(scorer: PhraseScorer, symbols: int) -> "_Counted":
    found = extract_rules(scorer.bitext, symbols)
    keys = (scrambled(found["source_key"]) + found["target_key"]) & np.iinfo(np.int64).max
    order, starts = group(keys)
    del keys
    seen, firsts, shares = np.diff(starts), starts[:-1], 1 / found["rivals"][order]
    if not len(found):
        return _Counted(scorer, found, seen, shares, shares)
    weights = scorer.weights[0][found["source"][order]] if scorer.weights else np.ones_like(shares)
    shares, weights = (np.add.reduceat(own, firsts) for own in (shares * weights, weights))
    return _Counted(scorer, found[np.minimum.reduceat(order, firsts)], seen, shares, weights / seen)


class _Counted(NamedTuple):
    """Distinct rules, each at its first occurrence."""

    scorer: PhraseScorer
    rules: Records
    seen: IntArray
    shares: FloatArray  # its fractional count
    weight: FloatArray  # the mean of its sentences'

    def parts(self) -> Iterator["_Counted"]:
        """Scoring needs far more memory than counting. A source's rules stay together."""
        count = 1 + len(self.rules) // _RULES_AT_A_TIME
        part = (self.rules["source_key"] % count).astype(np.uint16)
        for number in range(count):
            rows = np.flatnonzero(part == number)
            own = self.rules[rows], self.seen[rows], self.shares[rows], self.weight[rows]
            yield _Counted(self.scorer, *own)

    def phrases(self, target_shares: FloatArray, gap_word: int, fewest: int) -> Phrases:
        scorer, seen = self.scorer, self.seen
        name = np.unique(self.rules["source_key"], return_inverse=True)[1]
        source_seen, source_shares = (np.bincount(name, own)[name] for own in (seen, self.shares))
        source, target = _sides(self.rules)
        each = self.shares / np.maximum(seen, 1)  # so that totals count in this rule's sightings
        lexical = scorer.lexical_weights(source, target)
        totals = source_shares / each, target_shares / each
        probabilities = np.array([*smoothed_logs(seen, lexical, totals), *lexical])
        is_kept = scorer.is_credible(source, target, seen, source_seen)
        is_kept &= seen >= fewest
        kept = np.flatnonzero(is_kept)[np.argsort(name[is_kept], kind="stable")]
        kept = kept[best_for_each(name[kept], probabilities[:, kept].sum(axis=0))]

        rules = self.rules[kept]
        source, target = _sides(rules)
        values = scorer.values(
            source, target, list(probabilities[:, kept]), seen[kept], self.weight[kept]
        )
        values[:, FIRST_ORIENTATION:FIRST_NGRAM] = 0
        values[np.arange(len(rules)), FIRST_ORIENTATION + _order_of_gaps(source, target)] = ONE
        (source_places, source_gap, source_starts), (places, gap, starts) = map(
            _symbols, (source, target)
        )
        words = np.where(source_gap, np.int32(gap_word), scorer.bitext.source.words[source_places])
        tokens = np.where(gap[:, None], gap[:, None], scorer.tokens[places]).astype(np.int32)
        links = self._links(
            Sentences(source_places, source_starts), Sentences(places, starts), gap > 0
        )
        return Phrases(Sentences(words, source_starts), Sentences(tokens, starts), links, values)

    def _links(self, source: Sentences, target: Sentences, is_gap: BoolArray) -> IntArray:
        """Bit i of a target word is for the rule's source symbol i."""
        low, bits = self.scorer.bitext.target.low[target.words], self.scorer.link_bits[target.words]
        lengths, links = np.diff(target.starts), np.zeros(len(low), np.uint16)
        first, stop = source.starts[:-1].repeat(lengths), source.starts[1:].repeat(lengths)
        for symbol in range(MOST_SOURCE_SYMBOLS):
            own = np.flatnonzero((first + symbol < stop) & (low != UNLINKED) & ~is_gap)
            offset = source.words[first[own] + symbol] - low[own]
            is_linked = (offset >= 0) & (bits[own] >> np.maximum(offset, 0) & 1 > 0)
            links[own[is_linked]] |= 1 << symbol
        return links


def _sides(rules: Records) -> tuple[Stretches, Stretches]:
    source, target = (
        Stretches(rules[name], rules["lengths"][:, side].astype(np.int32), rules["gaps"][:, side])
        for side, name in enumerate(("source", "target"))
    )
    return source, target


def _symbols(side: Stretches) -> tuple[IntArray, IntArray, IntArray]:
    """The position of each word and of each gap's first; which gap that is, or 0; the starts."""
    (places, starts), gap = side.whole(), side.gap_numbers()
    is_first = np.diff(gap, prepend=0) != 0
    is_first[starts[:-1]] = True
    is_kept = (gap == 0) | is_first
    return places[is_kept], gap[is_kept], offsets_of(is_kept.astype(np.int64))[starts]


def _order_of_gaps(source: Stretches, target: Stretches) -> IntArray:
    """SWAP if two gaps change places, JUMP if a gap moves between an end and elsewhere."""

    def ends(side: Stretches) -> IntArray:
        assert side.gaps is not None
        offset, length = side.gaps[..., 0], side.gaps[..., 1]
        return (length > 0) * (
            (offset == 0) + 2 * (offset + length == np.reshape(side.length, (-1, 1)))
        )

    assert target.gaps is not None
    swaps = (target.gaps[:, 1, 1] > 0) & (target.gaps[:, 1, 0] < target.gaps[:, 0, 0])
    return np.select([swaps, (ends(source) != ends(target)).any(axis=1)], [SWAP, JUMP], MONOTONE)
