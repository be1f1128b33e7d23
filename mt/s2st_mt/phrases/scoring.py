"""From word-aligned text to scored phrase pairs, one source length at a time to bound memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray, IntArray, Records
from s2st_models.kernels import kernel
from s2st_models.threads import in_parallel
from s2st_models.vocabulary import Sentences
from s2st_mt.features import FEATURES, FIRST_NGRAM, FIRST_ORIENTATION, NEXT
from s2st_mt.options import LONGEST_PHRASE
from s2st_mt.phrases.bitext import UNLINKED, Bitext
from s2st_mt.phrases.extraction import extract
from s2st_mt.phrases.lexical import RunningTotals, count_links, noisy_or
from s2st_mt.phrases.literals import Literals
from s2st_mt.phrases.repeats import Repeats, group
from s2st_mt.phrases.significance import is_significant
from s2st_mt.phrases.stretches import Stretches
from s2st_mt.phrases.table import Phrases, fixed_point

MOST_TRANSLATIONS = 30  # of one source phrase
_SPELLED_OUT = 3  # sightings that make a pair with unlike numbers credible, such as "2" and "two"
_PARAPHRASE = 0.2  # the share of sightings that makes a lost or added negation credible
_DISCOUNT = 0.7  # p = (count - discount + prior * lexical weight) / (total + prior)
_LEXICAL_PRIOR = 1.0
_ORIENTATION_PRIOR = 2.0  # a pair's orientations are drawn towards those of its outer source word,
_WORD_PRIOR = 4.0  # and a word's towards everyone's


class Pairs(NamedTuple):
    """Distinct phrase pairs, by source phrase, each at its lexically best occurrence."""

    source: IntArray  # position
    target: IntArray
    length: IntArray  # of the target phrase
    turns: FloatArray  # (pairs, 6) counts of orientations
    seen: IntArray
    source_seen: IntArray
    target_seen: IntArray
    name: IntArray  # of the source phrase
    weight: FloatArray  # the mean of its sentences'

    def sides(self, length: int) -> tuple[Stretches, Stretches]:
        return Stretches(self.source, length), Stretches(self.target, self.length)

    def only(self, chosen: BoolArray | IntArray) -> "Pairs":
        return Pairs._make(column[chosen] for column in self)


class PhraseScorer:
    def __init__(
        self,
        bitext: Bitext,
        literals: tuple[Literals, Literals],
        tokens: IntArray,
        longest: int,
        significant_from: int,
        jobs: int,
        weights: FloatArray | None = None,
    ) -> None:
        """`tokens` is the target side as each n-gram model sees it; `weights` are by sentence."""
        self.bitext, self.literals, self.tokens = bitext, literals, tokens
        self.longest, self.significant_from = longest, significant_from
        self.repeats = list(in_parallel(lambda side: Repeats(side, longest), bitext, jobs))
        self.weights = (
            [] if weights is None else [weights.repeat(np.diff(s.starts)) for s in bitext]
        )
        self.mean_weights = list(map(Repeats.mean_weights, self.repeats, self.weights))
        self.lexicon, self.source_totals, self.target_totals = count_links(bitext)
        source, target = bitext
        offsets = np.minimum(source.linked - target.low[target.linked], LONGEST_PHRASE)
        self.link_bits = np.zeros(len(target.words), np.uint16)  # counted from the token's `low`
        np.bitwise_or.at(self.link_bits, target.linked, (1 << offsets).astype(np.uint16))

    def phrases(self, length: int) -> Phrases:
        """The scored pairs that have this many source words."""
        pairs = self._count_pairs(length)
        priors = self._orientation_priors(pairs, length)
        pairs = pairs.only(np.flatnonzero(self._is_telling(pairs, length)))
        is_credible = self.is_credible(*pairs.sides(length), pairs.seen, pairs.source_seen)
        pairs = pairs.only(np.flatnonzero(is_credible))
        pairs = pairs.only(best_for_each(pairs.name, np.sum(self._probabilities(pairs, length), 0)))

        source, target = pairs.sides(length)
        probabilities, in_target = self._probabilities(pairs, length), target.whole()
        values = self.values(source, target, probabilities, pairs.seen, pairs.weight)
        for side, outer_word in (0, pairs.source), (NEXT, pairs.source + length - 1):
            prior = priors[self.bitext.source.words[outer_word], side : side + NEXT]
            smoothed = _smooth(pairs.turns[:, side : side + NEXT], prior, _ORIENTATION_PRIOR)
            values[:, FIRST_ORIENTATION + side :][:, :NEXT] = fixed_point(np.log(smoothed))
        tokens = Sentences(self.tokens.take(in_target.words, axis=0), in_target.starts)
        links = self._links(pairs, length, in_target.words)
        return Phrases(source.words(self.bitext.source), tokens, links, values)

    def _count_pairs(self, length: int) -> Pairs:
        (best, turns, seen, weight), (sources, targets) = self._distinct(length), self.repeats
        source, target, target_length = (
            best[field].astype(np.int32) for field in ("source", "target", "length")
        )
        name = sources.name(source, length)
        return Pairs(
            source=source,
            target=target,
            length=target_length,
            turns=turns,
            seen=seen,
            source_seen=sources.count(name, length),
            target_seen=targets.count(targets.name(target, target_length), target_length),
            name=name,
            weight=weight,
        )

    def _distinct(self, length: int) -> tuple[Records, FloatArray, IntArray, FloatArray]:
        """Each pair's best occurrence, counts of orientations, sightings and mean weight."""
        found, (sources, targets) = extract(self.bitext, length, self.longest), self.repeats
        order, starts = group(
            sources.name(found["source"], length).astype(np.int64) << 32
            | targets.name(found["target"], found["length"]) << 4
            | found["length"]
        )
        best = np.empty(len(starts) - 1, np.int64)
        turns = np.zeros((len(best), 6), np.float32)
        _summarize(
            found, order, starts, length, self.source_totals, self.target_totals, best, turns
        )
        seen, weight = np.diff(starts), np.ones(len(best), np.float32)
        if self.weights and len(best):
            weight[:] = np.add.reduceat(self.weights[0][found["source"][order]], starts[:-1]) / seen
        return found[best], turns, seen, weight

    def is_credible(
        self, sources: Stretches, targets: Stretches, seen: IntArray, source_seen: IntArray
    ) -> BoolArray:
        source = Literals(*map(sources.over, self.literals[0]))
        target = Literals(*map(targets.over, self.literals[1]))
        credible = source.marks == target.marks
        credible &= (source.numbers == target.numbers) | (seen >= _SPELLED_OUT)
        flips = (source.nots > 0) & (target.negatives == 0) | (target.nots > 0) & (
            source.negatives == 0
        )
        credible &= ~flips | (seen >= np.maximum(2, _PARAPHRASE * source_seen))
        return credible

    def _is_telling(self, pairs: Pairs, length: int) -> BoolArray:
        if length >= self.significant_from:
            sentences = len(self.bitext.source.starts) - 1
            return is_significant(pairs.seen, pairs.source_seen, pairs.target_seen, sentences)
        is_pruned = self.significant_from <= self.longest
        return (pairs.seen > 1) | (self._is_tight(pairs, length) if is_pruned else True)

    def _is_tight(self, pairs: Pairs, length: int) -> BoolArray:
        """Whether all four ends are linked. Only a small corpus needs loose pairs seen once."""
        source, target = self.bitext.source.low, self.bitext.target.low
        ends = (
            source[pairs.source],
            source[pairs.source + length - 1],
            target[pairs.target],
            target[pairs.target + pairs.length - 1],
        )
        return np.minimum.reduce(ends) != UNLINKED

    def _orientation_priors(self, pairs: Pairs, length: int) -> FloatArray:
        """(source words, 6) for the pairs that begin, and that end, with each word."""
        words, priors = self.bitext.source.words, []
        for side, outer_word in (0, words[pairs.source]), (NEXT, words[pairs.source + length - 1]):
            shares = (pairs.turns[:, side + turn] / pairs.seen for turn in range(NEXT))
            size = len(self.lexicon.first)
            counts = np.column_stack([np.bincount(outer_word, share, size) for share in shares])
            overall = _smooth(counts.sum(axis=0, keepdims=True), np.full(NEXT, 1 / NEXT), 1)
            priors.append(_smooth(counts, overall, _WORD_PRIOR))
        return np.hstack(priors).astype(np.float32)

    def lexical_weights(self, source: Stretches, target: Stretches) -> list[FloatArray]:
        sides = (target, self.target_totals), (source, self.source_totals)
        return [side.over(totals.weight).astype(np.float32) for side, totals in sides]

    def _probabilities(self, pairs: Pairs, length: int) -> list[FloatArray]:
        """The phrase probabilities and lexical weights, in the order of their features."""
        lexical = self.lexical_weights(*pairs.sides(length))
        counting: Sequence[FloatArray | float] = 1.0, 1.0
        if self.weights:  # a sighting counts by its weight against the phrase's other sightings
            target = self.repeats[1].name(pairs.target, pairs.length)
            sources, targets = self.mean_weights
            usual = sources[length - 1][pairs.name], targets[pairs.length - 1, target]
            counting = [pairs.weight / mean for mean in usual]
        totals = pairs.source_seen, pairs.target_seen
        return [*smoothed_logs(pairs.seen, lexical, totals, counting), *lexical]

    def values(
        self,
        source: Stretches,
        target: Stretches,
        probabilities: list[FloatArray],
        seen: IntArray,
        weight: FloatArray,
    ) -> IntArray:
        """All the features but the orientations."""
        caused, words = np.empty((len(seen), 2), np.float32), target.words(self.bitext.target)
        noisy_or(self.lexicon, source.words(self.bitext.source), words, caused)
        columns: dict[str, np.ndarray] = dict(
            zip(FEATURES, [*probabilities, *caused.T], strict=False)
        )
        columns |= {
            "seen_once": seen == 1,
            "rarity": 1 / seen,
            "frequency": np.log(seen),
            "dropped": source.over(self.source_totals.unlinked),
            "inserted": target.over(self.target_totals.unlinked),
            "dropped_content": source.over(self.source_totals.content),
            "inserted_content": target.over(self.target_totals.content),
            "words": np.diff(words.starts),
            "phrases": np.ones(1),
        }
        values = np.zeros((FIRST_NGRAM + bool(self.weights), len(seen)), np.int16)
        values[FIRST_NGRAM:] = fixed_point(np.log(weight)) if self.weights else 0
        for name, column in columns.items():
            values[FEATURES.index(name)] = fixed_point(column)
        return np.ascontiguousarray(values.T)

    def _links(self, pairs: Pairs, length: int, tokens: IntArray) -> IntArray:
        low = self.bitext.target.low[tokens]
        if length == 1:
            return (low != UNLINKED).astype(np.uint16)
        shift = np.maximum(low - np.repeat(pairs.source, pairs.length), 0)
        return (self.link_bits[tokens] << shift).astype(np.uint16)


def smoothed_logs(
    seen: IntArray,
    lexical: Sequence[FloatArray],
    totals: Sequence[np.ndarray],
    counting: Sequence[FloatArray | float] = (1.0, 1.0),
) -> list[FloatArray]:
    """The phrase probabilities in each direction."""
    kept = seen.astype(np.float32) - _DISCOUNT
    return [
        np.log(
            (kept * each + _LEXICAL_PRIOR * np.exp(own))
            / (total.astype(np.float32) + _LEXICAL_PRIOR)
        )
        for own, total, each in zip(lexical, totals, counting, strict=True)
    ]


def _smooth(counts: np.ndarray, prior: FloatArray, weight: float) -> FloatArray:
    return (counts + weight * prior) / (np.einsum("ij->i", counts) + weight)[:, None]


def best_for_each(name: IntArray, score: FloatArray) -> BoolArray:
    """Which entries are among the MOST_TRANSLATIONS best for their name; names are sorted."""
    keep = np.ones(len(name), bool)
    crowded = np.flatnonzero(np.isin(name, name[_beyond_limit(name)]))
    ranked = crowded[np.lexsort((-score[crowded], name[crowded]))]
    keep[ranked[_beyond_limit(name[ranked])]] = False
    return keep


def _beyond_limit(name: IntArray) -> IntArray:
    return MOST_TRANSLATIONS + np.flatnonzero(name[MOST_TRANSLATIONS:] == name[:-MOST_TRANSLATIONS])


@kernel
def _summarize(
    found: Records,
    order: IntArray,
    starts: IntArray,
    length: int,
    source: RunningTotals,
    target: RunningTotals,
    best: IntArray,
    turns: FloatArray,
) -> None:
    """For each run of equal pairs, count orientations and find the best occurrence."""
    for pair in range(len(best)):
        highest, best[pair] = -np.inf, order[starts[pair]]
        for index in order[starts[pair] : starts[pair + 1]]:
            one = found[index]
            turns[pair, one.turn] += 1
            turns[pair, NEXT + one.next_turn] += 1
            if starts[pair + 1] - starts[pair] > 1:
                weight = source.weight[one.source + length] - source.weight[one.source]
                weight += target.weight[one.target + one.length] - target.weight[one.target]
                if weight > highest or (weight == highest and index < best[pair]):
                    highest, best[pair] = weight, index
