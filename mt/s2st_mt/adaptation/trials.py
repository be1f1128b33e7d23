"""Trying methods on the dev set, each with only the phrases that it needs there."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from s2st_models.arrays import IntArray, offsets_of
from s2st_models.progress import task
from s2st_models.text.tokens import detokenize
from s2st_models.vocabulary import Sentences, encode_sentences
from s2st_mt.adaptation.materials import Draft, Materials, Pairs
from s2st_mt.adaptation.methods import METHODS
from s2st_mt.adaptation.numbering import Base
from s2st_mt.adaptation.tables import FREQUENCY, PHRASE, Table
from s2st_mt.model import Model
from s2st_mt.options import LONGEST_PHRASE, TuningOptions
from s2st_mt.phrases.fingerprints import fingerprints
from s2st_mt.phrases.table import ONE
from s2st_mt.source.reading import Reader
from s2st_mt.tuning.development import DevelopmentSet
from s2st_mt.tuning.loop import tune, tune_second_pass
from s2st_mt.tuning.metrics import METRICS

UNADAPTED = "unadapted"
_GENERAL_SAY = 0.05
_PROBES, _PROBE_WORDS, _PROBE_PHRASE = 1500, 5, 3


@dataclass(frozen=True)
class Trial:
    method: str
    dev: float | None  # the metric, by token and in any case
    general: float | None  # the same, on long phrases of the base's own table

    @property
    def merit(self) -> float:
        """Of two that do alike in the field, the one that forgets less."""
        return (self.dev or 0) + _GENERAL_SAY * (self.general or 0)


def best_of(
    methods: Iterable[str], materials: Materials, tuning: TuningOptions
) -> tuple[Model, list[Trial]]:
    """The whole model of the method that does best, and how each did."""
    judge, best = Judge(materials, tuning), None
    trials = [judge.unadapted()]
    for method in methods:
        with task(f"Trying {method}"):
            draft = METHODS[method].make(materials)
            tuned = judge.tuned(draft)
            trials.append(judge.trial(method, tuned))
        if best is None or trials[-1].merit > best[0].merit:
            best = trials[-1], draft, tuned.weights, tuned.about
    assert best
    trial, draft, weights, about = best
    with task("Indexing phrases"):
        model = replace(draft.model(), weights=weights, about={**about, "method": trial.method})
    sources, references = materials.given.dev
    if sources and (second_pass := materials.base.model.second_pass):
        model = tune_second_pass(
            replace(model, second_pass=second_pass), sources, [references], tuning, materials.jobs
        )
    return model, trials


class Judge:
    def __init__(
        self, materials: Materials, tuning: TuningOptions, also: Sequence[str] = ()
    ) -> None:
        """Its models can `also` translate these lines."""
        self._materials, self._tuning, self._dev = materials, tuning, materials.given.dev
        self._lines, self._probes = [*self._dev[0], *also], _long_phrases(materials.base)

    def unadapted(self) -> Trial:
        base = self._materials.base
        corpus = replace(
            self._materials.corpus, vocabularies=base.vocabularies, truecaser=base.model.truecaser
        )
        return self.trial(
            UNADAPTED, self._small(Draft(corpus, Table(base.phrases, {}), base.model.streams))
        )

    def tuned(self, draft: Draft) -> Model:
        model, (sources, references) = self._small(draft), self._dev
        return (
            tune(model, sources, [references], self._tuning, draft.corpus.jobs)
            if sources
            else model
        )

    def trial(self, method: str, model: Model) -> Trial:
        def score(pairs: Pairs) -> float | None:
            if not pairs[0]:
                return None
            test = DevelopmentSet(
                model,
                pairs[0],
                [pairs[1]],
                METRICS[self._tuning.metric],
                punctuation=pairs is self._dev,
            )
            return round(test.score(model.weights, self._materials.jobs), 1)

        return Trial(method, score(self._dev), score(self._probes))

    def _small(self, draft: Draft) -> Model:
        """The probes must be put together from shorter phrases, as new text would."""
        corpus, source = draft.corpus, draft.table.phrases.source
        reader = Reader(replace(corpus.base.model, truecaser=corpus.truecaser))
        wanted, is_heard = [], np.zeros(len(corpus.vocabularies[0]), bool)
        for lines, longest in (self._lines, LONGEST_PHRASE), (self._probes[0], _PROBE_PHRASE):
            pieces = [piece.words for line in lines for piece in reader.pieces(line)]
            text, _ = encode_sentences(pieces, corpus.vocabularies[0])
            wanted.append(_ngrams(text, longest))
            is_heard[text.words] = True
        is_wanted = np.isin(fingerprints(source), np.concatenate(wanted))
        if gap := corpus.base.model.gap_word:
            is_heard[gap], firsts = True, source.starts[:-1]
            has_gap = np.logical_or.reduceat(source.words == gap, firsts)
            is_wanted |= has_gap & np.logical_and.reduceat(is_heard[source.words], firsts)
        return draft.model(np.flatnonzero(is_wanted | (np.diff(source.starts) == 1)))


def _ngrams(text: Sentences, longest: int) -> IntArray:
    """The fingerprints of all its runs of words, some across the ends of sentences."""
    found: list[IntArray] = [np.zeros(0, np.int64)]
    for length in range(2, min(longest, len(text.words)) + 1):
        runs = np.lib.stride_tricks.sliding_window_view(text.words, length)
        found.append(fingerprints(Sentences(runs.ravel(), offsets_of(np.full(len(runs), length)))))
    return np.concatenate(found)


def _long_phrases(base: Base) -> Pairs:
    """Its training text is gone, but pieces of it are left in the table."""
    phrases = base.phrases
    is_fit = np.diff(phrases.source.starts) >= _PROBE_WORDS
    is_fit &= np.logical_and.reduceat(
        phrases.source.words != base.model.gap_word, phrases.source.starts[:-1]
    )
    is_fit &= (phrases.values[:, PHRASE] > np.log(0.4) * ONE) & (phrases.values[:, FREQUENCY] > 0)
    some = phrases.only(np.random.default_rng(0).permutation(np.flatnonzero(is_fit))[:_PROBES])
    sources, targets = (
        [
            detokenize(words.decode(own), language)
            for own in np.split(text.words, text.starts[1:-1])
            if len(own)
        ]
        for text, words, language in zip(
            (some.source, some.target_words), base.vocabularies, base.languages, strict=True
        )
    )
    return sources, targets
