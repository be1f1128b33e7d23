"""How much each general sentence pair is like the field's. Above 0, it is likelier in it."""

import numpy as np
from scipy.special import expit

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.ngram.estimation import estimate
from s2st_models.vocabulary import UNKNOWN, Sentences, select_sentences
from s2st_mt.adaptation.corpus import Corpus

_ORDER = 3
_ROUNDS = 3
_PRIOR = 1.0  # sightings of a word's translations in all the text, for those in one domain


def cross_entropy_difference(
    corpus: Corpus, side: int, field: IntArray, general: IntArray, unlike: IntArray | None = None
) -> FloatArray:
    """In nats a word (Moore and Lewis 2010), against as many `unlike` or general sentences."""
    text = corpus.stream(0) if side else corpus.source
    seen = np.bincount(
        select_sentences(text, field).words, minlength=len(corpus.vocabularies[side])
    )
    text = Sentences(np.where(seen[text.words] > 1, text.words, np.int32(UNKNOWN)), text.starts)
    sample = np.random.default_rng(0).permutation(general if unlike is None else unlike)[
        : len(field)
    ]
    scored = select_sentences(text, general)
    inside, outside = (
        estimate(select_sentences(text, own), corpus.vocabularies[side], _ORDER).word_scores(scored)
        for own in (field, sample)
    )
    firsts = scored.starts[:-1] + np.arange(len(general))
    return np.add.reduceat(inside - outside, firsts) / (np.diff(scored.starts) + 1)


def bilingual_difference(
    corpus: Corpus, field: IntArray, general: IntArray, unlike: IntArray | None = None
) -> FloatArray:
    """The mean of both sides' (Axelrod, He and Gao 2011)."""
    return np.mean([cross_entropy_difference(corpus, s, field, general, unlike) for s in (0, 1)], 0)


def invitation(corpus: Corpus, field: IntArray, general: IntArray) -> FloatArray:
    """The log odds of the latent domain (Hoang and Sima'an 2014), with the word links held fixed.

    Each domain has language models, and word translation tables that EM learns from every pair,
    as far as it belongs there.
    """
    first = bilingual_difference(corpus, field, general)
    unlike = general[first <= np.median(first)]
    lengths = np.diff(corpus.source.starts)[general] + 1
    fluency = bilingual_difference(corpus, field, general, unlike) * lengths
    source, target = corpus.bitext
    words = source.words[source.linked], target.words[target.linked]
    pair = np.unique(words[0].astype(np.int64) << 32 | words[1], return_inverse=True)[1]
    sentence = np.repeat(np.arange(len(source.starts) - 1), np.diff(corpus.links.starts))
    belonging = np.zeros(len(source.starts) - 1)
    belonging[field], prior = 1, 0.0

    def likelihoods(weights: FloatArray, given: IntArray) -> FloatArray:
        """Of each link, under a table that has not seen that very link."""
        overall = np.bincount(pair)[pair] / np.bincount(given)[given]
        together, alone = (np.bincount(key, weights)[key] - weights for key in (pair, given))
        return np.log((together + _PRIOR * overall) / (alone + _PRIOR))

    for _ in range(_ROUNDS):
        inside = belonging[sentence]
        ratios = sum(likelihoods(inside, own) - likelihoods(1 - inside, own) for own in words) / 2
        odds = prior + fluency + np.bincount(sentence, ratios, len(belonging))[general]
        belonging[general] = expit(odds)
        share = (belonging[general].sum() + 1) / (len(general) + 2)
        prior = np.log(share / (1 - share))
    return odds
