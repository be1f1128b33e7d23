"""The target text as each n-gram model sees it, and the models of those views."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import IntArray
from s2st_models.ngram.automaton import Automaton, build_automaton
from s2st_models.ngram.counts import count_ngrams
from s2st_models.ngram.estimation import to_levels
from s2st_models.ngram.kneser_ney import kneser_ney
from s2st_models.vocabulary import MARKERS, Sentences, Vocabulary
from s2st_mt.phrases.bitext import Bitext
from s2st_mt.training.classes import CLASSES, word_classes

ORDERS = {"lm": 5, "class_lm": 6, "bilingual_lm": 4}
SHARES = {"lm": 1.0, "class_lm": 0.5, "bilingual_lm": 0.7}  # of the limit on n-grams
_HASH_BITS = 36


class Monolingual(NamedTuple):
    """All that is learned from the target text alone."""

    classes: IntArray  # (words,)
    copied_classes: Sequence[int]
    lm: Automaton
    class_lm: Automaton


def monolingual_models(text: Sentences, vocabulary: Vocabulary, most_ngrams: int) -> Monolingual:
    classes, copied = word_classes(text, vocabulary)
    as_classes = Sentences(classes[text.words], text.starts)
    return Monolingual(
        classes,
        copied.tolist(),
        stream_model("lm", text, len(vocabulary), most_ngrams),
        stream_model("class_lm", as_classes, CLASSES, most_ngrams),
    )


def bilingual_tokens(bitext: Bitext) -> IntArray:
    """Number each target word together with the source words it is linked to (Niehues et al. 2011).

    A word's tokens get neighbouring numbers, which lets them pack well.
    """
    source, target = bitext
    keys = bilingual_keys(target.words, target.linked, source.words[source.linked])
    return (len(MARKERS) + np.unique(keys, return_inverse=True)[1]).astype(np.int32)


def bilingual_keys(words: IntArray, linked: IntArray, partners: IntArray) -> IntArray:
    """Of target words; link i joins the one at `linked[i]` to the source word `partners[i]`."""
    codes = np.random.default_rng(0).integers(1 << _HASH_BITS, size=partners.max(initial=0) + 1)
    sums = np.zeros(len(words), np.int64)
    np.add.at(sums, linked, codes[partners])
    return words.astype(np.int64) << _HASH_BITS | sums & (1 << _HASH_BITS) - 1


def stream_model(name: str, text: Sentences, tokens: int, most_ngrams: int) -> Automaton:
    orders = count_ngrams(text, tokens, ORDERS[name])
    return build_automaton(to_levels(orders, kneser_ney(orders), int(most_ngrams * SHARES[name])))
