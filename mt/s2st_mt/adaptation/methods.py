"""The methods of adaptation. A new one is a function, and an entry here and in `options.py`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from s2st_models.arrays import FloatArray
from s2st_mt.adaptation import selection, tables
from s2st_mt.adaptation.materials import EVEN, Draft, Given, Materials
from s2st_mt.adaptation.topics import find_topics
from s2st_mt.features import FIRST_NGRAM, RELEVANCE
from s2st_mt.options import Options
from s2st_mt.phrases.table import Phrases
from s2st_mt.translator import Translator

SELECTED = 0.1  # of the general pairs
CONFIDENT = 0.6  # of a text's own translations
_LEAST_WEIGHT, _SHARPNESS = 0.01, 2.0


class Method(NamedTuple):
    make: Callable[[Materials], Draft]
    needs: tuple[str, ...] = ("pairs",)  # fields of `Given`

    def lacks(self, given: Given) -> list[str]:
        own = {name: getattr(given, name) for name in self.needs}
        return [
            name for name, it in own.items() if not (it[0] if isinstance(it, tuple) and it else it)
        ]


def _plain(phrases: Phrases) -> tables.Table:
    return tables.Table(phrases, dict(RELEVANCE) if phrases.values.shape[1] > FIRST_NGRAM else {})


def _mixing(m: Materials, table: tables.Table) -> Draft:
    return Draft(m.corpus, table, m.mixed_streams)


def _field(m: Materials) -> Draft:
    return Draft(m.corpus, _plain(m.field_phrases), m.field_streams)


def _concatenation(m: Materials) -> Draft:
    both = np.concatenate([m.field, m.general])
    return Draft(m.corpus, _plain(m.phrases(both)), m.corpus.only(both).streams())


def _linear(m: Materials) -> Draft:
    table = tables.interpolated(m.overlap, [EVEN] * 2)
    return Draft(m.corpus, table, m.mixed(m.field_streams, EVEN))


def _perplexity(m: Materials) -> Draft:
    return _mixing(m, tables.interpolated(m.overlap, m.table_shares(m.overlap)))


def _provenance(m: Materials) -> Draft:
    return _mixing(m, tables.with_provenance(m.overlap, m.table_shares(m.overlap)))


def _weighting(m: Materials) -> Draft:
    likeness = selection.bilingual_difference(m.corpus, m.field, m.general)
    weights = np.append(
        np.ones(len(m.field)), np.maximum(expit(_SHARPNESS * likeness), _LEAST_WEIGHT)
    )
    return _mixing(m, _plain(m.phrases(np.concatenate([m.field, m.general]), weights)))


def _selecting(likeness: Callable[..., FloatArray], m: Materials) -> Draft:
    """The likest general pairs count as the field's."""
    ranking = np.argsort(-likeness(m.corpus, field=m.field, general=m.general), kind="stable")
    chosen = np.append(m.field, m.general[np.sort(ranking[: round(SELECTED * len(ranking))])])
    overlap = tables.Overlap.of(m.base.phrases, m.phrases(chosen))
    table = tables.with_provenance(overlap, m.table_shares(overlap))
    return Draft(m.corpus, table, m.mixed(m.corpus.only(chosen).streams()))


def _self_training(m: Materials) -> Draft:
    """The translator's surest translations of the field's text count as pairs (Ueffing 2007)."""
    translator, lines = Translator(_provenance(m).model()), m.given.source_text
    found = translator.translate(lines, Options(), m.jobs)
    ranked = sorted(found, key=lambda one: -one.score / (len(one.source.split()) + 1))
    sure = [one for one in ranked[: round(CONFIDENT * len(ranked))] if one.text]
    sources, targets = m.given.pairs
    pairs = [*sources, *(one.source for one in sure)], [*targets, *(one.text for one in sure)]
    return _provenance(Materials(m.base, m.given._replace(pairs=pairs, general=((), ())), m.jobs))


def _topics(m: Materials) -> Draft:
    """With general text, nothing is told of which pairs are the field's."""
    draft = _concatenation(m) if len(m.general) else _perplexity(m)
    topics = find_topics(m.corpus.only(np.concatenate([m.field, m.general])))
    return replace(draft, table=topics.added_to(draft.table), topics=topics.source)


_WITH_GENERAL = ("pairs", "general")
METHODS = {
    "field": Method(_field),
    "concatenation": Method(_concatenation, _WITH_GENERAL),
    "linear": Method(_linear),
    "perplexity": Method(_perplexity, ("pairs", "dev")),
    "log-linear": Method(lambda m: _mixing(m, tables.log_linear(m.overlap))),
    "paths": Method(
        lambda m: _mixing(m, tables.alternative_paths(m.base.phrases, m.field_phrases))
    ),
    "fill-up": Method(lambda m: _mixing(m, tables.filled_up(m.overlap))),
    "weighting": Method(_weighting, _WITH_GENERAL),
    "provenance": Method(_provenance, ()),
    "select-source": Method(
        partial(_selecting, partial(selection.cross_entropy_difference, side=0)), _WITH_GENERAL
    ),
    "select-both": Method(partial(_selecting, selection.bilingual_difference), _WITH_GENERAL),
    "invitation": Method(partial(_selecting, selection.invitation), _WITH_GENERAL),
    "language-model": Method(lambda m: _mixing(m, _plain(m.base.phrases)), ("target_text",)),
    "self-training": Method(_self_training, ("source_text",)),
    "topics": Method(_topics),
}
