"""A translator from two that share a language: p(t | s) = Σ p(t | pivot) p(pivot | s).

After Wu and Wang (2007).
"""

from dataclasses import replace

import numpy as np

from s2st_models.arrays import IntArray
from s2st_models.errors import S2stError
from s2st_models.vocabulary import Sentences, run_positions
from s2st_mt.features import FEATURES, FIRST_ORIENTATION
from s2st_mt.model import Model
from s2st_mt.options import LONGEST_PHRASE
from s2st_mt.phrases.fingerprints import Keys, fingerprints, pair_fingerprints
from s2st_mt.phrases.repeats import group
from s2st_mt.phrases.table import (
    ONE,
    Phrases,
    copying_phrases,
    fixed_point,
    index_phrases,
    list_phrases,
    with_estimates,
)

MOST_WAYS = 6  # translations of a phrase that are followed, at each of the two steps
_PROBABILITIES = slice(0, 6)
_FREQUENCY = FEATURES.index("frequency")
_OF_THE_SOURCE = list(map(FEATURES.index, ("dropped", "dropped_content")))
_OF_THE_RARER = list(map(FEATURES.index, ("seen_once", "rarity", "frequency")))


def triangulate(first: Model, second: Model, jobs: int) -> Model:
    """It reads as the first does, and writes as the second."""
    if first.gap_word or second.gap_word:
        raise S2stError("hierarchical translators cannot be joined; give phrase-based ones")
    there, onward = (_likeliest(list_phrases(model.table)) for model in (first, second))
    pivot = second.source_words.renumbering(first.lm.vocabulary)[there.target_words.words]
    order, starts = group(np.unique(keys := fingerprints(onward.source), return_inverse=True)[1])
    run = Keys(keys[order[starts[:-1]]]).find(fingerprints(Sentences(pivot, there.target.starts)))
    if not len(met := np.flatnonzero(run >= 0)):
        raise S2stError("the two translators have no phrase in common; give larger ones")
    positions, first_way = run_positions(starts, run[met])
    ways = _composed(there.only(met.repeat(np.diff(first_way))), onward.only(order[positions]))
    phrases = [copying_phrases(second.table.tokens[:3, 1].tolist()), _summed(ways)]
    table = with_estimates(index_phrases(phrases, len(first.source_words)), second.streams, jobs)
    return replace(
        first,
        target_language=second.target_language,
        table=table,
        lm=second.lm,
        class_lm=second.class_lm,
        bilingual_lm=second.bilingual_lm,
        weights={name: second.weights[name] for name in FEATURES},
        about={"through": first.target_language, "first": first.about, "second": second.about},
        topics=None,
        second_pass=None,
    )


def _likeliest(phrases: Phrases) -> Phrases:
    source = np.unique(fingerprints(phrases.source), return_inverse=True)[1]
    order = np.lexsort([-phrases.values[:, :2].sum(axis=1), source])
    rank = np.arange(len(order)) - np.searchsorted(source[order], source[order])
    return phrases.only(order[rank < MOST_WAYS])


def _composed(there: Phrases, onward: Phrases) -> Phrases:
    """Row by row."""
    a, b = there.values.astype(np.int32), onward.values.astype(np.int32)
    values = b.copy()
    values[:, _PROBABILITIES] += a[:, _PROBABILITIES]
    values[:, _OF_THE_SOURCE] += a[:, _OF_THE_SOURCE]
    values[:, FIRST_ORIENTATION:] = (a + b)[:, FIRST_ORIENTATION:] // 2
    rarer = np.where(
        a[:, [_FREQUENCY]] < b[:, [_FREQUENCY]], a[:, _OF_THE_RARER], b[:, _OF_THE_RARER]
    )
    values[:, _OF_THE_RARER] = rarer
    first_pivot = there.target.starts[:-1].repeat(np.diff(onward.target.starts))
    links: IntArray = np.zeros_like(onward.links)
    for position in range(LONGEST_PHRASE):
        linked = np.flatnonzero(onward.links >> position & 1)
        links[linked] |= there.links[first_pivot[linked] + position]
    return Phrases(there.source, onward.target, links, fixed_point(values / np.float32(ONE)))


def _summed(ways: Phrases) -> Phrases:
    """Each pair once: as by its likeliest pivot, with the phrase probabilities of them all."""
    pair = np.unique(pair_fingerprints(ways.source, ways.target_words), return_inverse=True)[1]
    order = np.lexsort((-ways.values[:, 0], pair))
    best = ways.only(order[np.flatnonzero(np.diff(pair[order], prepend=-1))])
    for column in 0, 1:
        total = np.bincount(pair, np.exp(ways.values[:, column] / ONE))
        best.values[:, column] = fixed_point(np.log(total))
    return best
