"""Scoring phrase pairs word by word, with translation probabilities counted from the links.

The standard weight (Koehn, Och and Marcu 2003) asks how likely each word is, given the words that
it is linked to. The noisy-or (Zens and Ney 2004) asks whether any word on the other side causes it.
"""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, offsets_of
from s2st_models.kernels import kernel
from s2st_models.vocabulary import Sentences
from s2st_mt.options import LONGEST_PHRASE
from s2st_mt.phrases.bitext import UNLINKED, Bitext, Side
from s2st_mt.phrases.table import ABSENT, find_in_run

_UNSEEN = 1.0  # added to each word's count, so that one sighting does not make a certainty
_CONTENT_PRIOR = 20.0  # linked sightings that every word is credited with: rare words matter
_LEAK = 1e-4  # the chance that a word appears with no cause


class Lexicon(NamedTuple):
    first: IntArray  # (source words + 1,)
    target: IntArray  # (linked pairs,)
    probability: FloatArray  # (linked pairs, 2) of the target word, and of the source word


class RunningTotals(NamedTuple):
    """Sums over a side's tokens up to each position, so that a phrase's is a difference."""

    weight: FloatArray  # (tokens + 1,) log lexical weight
    unlinked: IntArray  # (tokens + 1,)
    content: FloatArray  # (tokens + 1,) minus log p(no link | word), of the unlinked


def count_links(bitext: Bitext) -> tuple[Lexicon, RunningTotals, RunningTotals]:
    """The lexicon, and the totals for the source and the target side."""
    source, target = bitext
    keys = source.words[source.linked].astype(np.int64) << 32 | target.words[target.linked]
    pairs, pair_of_link, counts = np.unique(keys, return_inverse=True, return_counts=True)
    source_words, target_words = pairs >> 32, pairs & 0xFFFFFFFF
    forward = counts / _word_counts(source)[source_words]
    backward = counts / _word_counts(target)[target_words]
    first = offsets_of(np.bincount(source_words, minlength=source.words.max() + 1))
    probability = np.column_stack([forward, backward]).astype(np.float32)
    lexicon = Lexicon(first, target_words.astype(np.int32), probability)
    return lexicon, _totals(source, backward[pair_of_link]), _totals(target, forward[pair_of_link])


def _word_counts(side: Side) -> FloatArray:
    """Each word's links, those to the empty word included."""
    linked, unlinked = side.words[side.linked], side.words[side.low == UNLINKED]
    return np.bincount(np.concatenate([linked, unlinked])) + _UNSEEN


def _totals(side: Side, link_probability: FloatArray) -> RunningTotals:
    unlinked = side.low == UNLINKED
    weight = np.bincount(side.linked, link_probability, len(side.words)).astype(np.float64)
    weight /= np.maximum(np.bincount(side.linked, minlength=len(side.words)), 1)
    words = side.words[unlinked]
    often, content = np.bincount(words)[words], np.zeros(len(side.words))
    weight[unlinked] = often / (len(words) + _UNSEEN)
    content[unlinked] = -np.log(often / (np.bincount(side.words)[words] + _CONTENT_PRIOR))
    return RunningTotals(
        np.cumulative_sum(np.log(weight), include_initial=True),
        np.cumulative_sum(unlinked, dtype=np.int32, include_initial=True),
        np.cumulative_sum(content, include_initial=True),
    )


@kernel
def noisy_or(lexicon: Lexicon, source: Sentences, target: Sentences, out: FloatArray) -> None:
    """Fill in each pair's log probability of its target words, and of its source words."""
    uncaused = np.empty(LONGEST_PHRASE)
    for pair in range(len(out)):
        words = source.words[source.starts[pair] : source.starts[pair + 1]]
        for i in range(len(words)):
            uncaused[i] = 1 - _LEAK
        forward = backward = 1.0
        for partner in target.words[target.starts[pair] : target.starts[pair + 1]]:
            missed = 1 - _LEAK
            for i, word in enumerate(words):
                entry = find_in_run(lexicon.first, lexicon.target, word, partner)
                if entry != ABSENT:
                    missed *= 1 - lexicon.probability[entry, 0]
                    uncaused[i] *= 1 - lexicon.probability[entry, 1]
            forward *= 1 - missed
        for i in range(len(words)):
            backward *= 1 - uncaused[i]
        out[pair, 0], out[pair, 1] = np.log(forward), np.log(backward)
