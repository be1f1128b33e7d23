"""What a user has for adapting, and what the methods make of it: each thing once, when asked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.ngram.automaton import Automaton, list_levels
from s2st_models.ngram.mixture import best_shares, mix_automata, token_probabilities
from s2st_models.ngram.model import NgramModel
from s2st_models.text.tokens import tokenize
from s2st_models.threads import in_parallel
from s2st_mt.adaptation import tables
from s2st_mt.adaptation.corpus import Corpus
from s2st_mt.adaptation.numbering import Base
from s2st_mt.features import FEATURES, NGRAM, unit_of
from s2st_mt.model import Model
from s2st_mt.phrases.table import Phrases, Streams, copying_phrases, index_phrases, with_estimates
from s2st_mt.training import dictionary
from s2st_mt.training.preparation import tokenize_pairs
from s2st_mt.training.streams import ORDERS

Pairs: TypeAlias = tuple[Sequence[str], Sequence[str]]

NO_PAIRS: Pairs = ((), ())
EVEN = 0.5  # the field's share, where there is no dev set to choose it
_MOST_ORDER = 9  # an imported model's may exceed ours


class Given(NamedTuple):
    pairs: Pairs = NO_PAIRS
    dev: Pairs = NO_PAIRS
    general: Pairs = NO_PAIRS
    entries: Sequence[tuple[str, str]] = ()  # of a dictionary
    target_text: Sequence[str] = ()
    source_text: Sequence[str] = ()


@dataclass(frozen=True)
class Draft:
    """A translator, short of its index."""

    corpus: Corpus  # whose numbers it has
    table: tables.Table
    streams: Streams
    topics: FloatArray | None = None

    def model(self, rows: IntArray | None = None) -> Model:
        """Of all its pairs, or of these."""
        corpus, base, phrases = self.corpus, self.corpus.base.model, self.table.phrases
        parts = [copying_phrases(base.table.tokens[:3, 1].tolist(), bool(base.gap_word))]
        parts.append(phrases if rows is None else phrases.only(rows))
        table = index_phrases(parts, len(corpus.vocabularies[0]))
        own = {name: unit_of(base.weights) * w for name, w in self.table.weights.items()}
        return replace(
            base,
            source_words=corpus.vocabularies[0],
            truecaser=corpus.truecaser,
            table=with_estimates(table, self.streams, corpus.jobs),
            lm=NgramModel(
                corpus.vocabularies[1], self.streams[0], max(base.lm.order, ORDERS["lm"])
            ),
            class_lm=self.streams[1],
            bilingual_lm=self.streams[2],
            weights={name: base.weights[name] for name in FEATURES} | own,
            topics=self.topics,
            second_pass=None,
        )


class Materials:
    """One aligned corpus, and which of its sentences are the field's, the dev set's and so on."""

    def __init__(self, base: Base, given: Given, jobs: int) -> None:
        self.base, self.given, self.jobs = base, given, jobs
        parts = [
            tokenize_pairs(lines, base.languages, may_lack=not lines[0])[:2]
            for lines in (given.pairs, given.dev, given.general)
        ]
        text = list(filter(None, (tokenize(line, base.languages[1]) for line in given.target_text)))
        seen = [set(chain(*parts[0][0])), set(chain(*parts[0][1], *text))]
        entries = dictionary.tokenize_entries(given.entries, base.languages, seen)
        parts.append(([list(one) for one, _ in entries], [list(other) for _, other in entries]))
        sources, targets = (list(chain.from_iterable(side)) for side in zip(*parts, strict=True))
        self.corpus = Corpus.of(base, sources, targets, text, jobs)
        bounds = np.cumsum([len(own) for own, _ in parts])
        self.field, self.dev, self.general, self.entries = np.split(
            np.arange(bounds[-1]), bounds[:-1]
        )

    def phrases(self, sentences: IntArray, weights: FloatArray | None = None) -> Phrases:
        """Of these and the dictionary."""
        every = np.concatenate([sentences, self.entries])
        if len(self.entries) and len(sentences):
            own = np.ones(len(sentences)) if weights is None else weights
            weights = np.append(own, np.full(len(self.entries), dictionary.WEIGHT))
        return (
            self.corpus.only(every).phrases(weights)
            if len(every)
            else self.base.phrases.only(every)
        )

    @cached_property
    def field_phrases(self) -> Phrases:
        return self.phrases(self.field)

    @cached_property
    def overlap(self) -> tables.Overlap:
        return tables.Overlap.of(self.base.phrases, self.field_phrases)

    @cached_property
    def _dev_phrases(self) -> Phrases:
        return self.corpus.only(self.dev).phrases()

    def table_shares(self, overlap: tables.Overlap) -> list[float]:
        return tables.least_perplexing(overlap, self._dev_phrases) if len(self.dev) else [EVEN] * 2

    @cached_property
    def field_streams(self) -> Streams:
        return self.corpus.only(self.field).streams()

    @cached_property
    def mixed_streams(self) -> Streams:
        return self.mixed(self.field_streams)

    def mixed(self, streams: Streams, share: float | None = None) -> Streams:
        """With the base's; by default in the shares that best predict the dev set."""
        dev, has_pairs = self.corpus.only(self.dev), len(self.field) > 0

        def mix(number: int) -> Automaton:
            both, own = (self.base.model.streams[number], streams[number]), share or EVEN
            if share is None and len(self.dev):
                own = best_shares(
                    np.array([token_probabilities(a, dev.stream(number)) for a in both])
                )[1]
            has_text = has_pairs or (number < len(NGRAM) - 1 and len(self.corpus.text.words) > 0)
            own = float(np.clip(own, 0.02, 0.98)) if has_text else 0.02  # just for the new words
            parts = [
                (a, [level for level in list_levels(a, _MOST_ORDER) if len(level.word)])
                for a in both
            ]
            numbers = [np.arange(automaton.states["first"][1]) for automaton in both]
            return mix_automata(parts, numbers, [1 - own, own])

        return tuple(in_parallel(mix, range(len(streams)), self.jobs))
