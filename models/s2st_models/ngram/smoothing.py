"""Training an n-gram model with any of the smoothings."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_models.errors import S2stError
from s2st_models.ngram.add_k import add_k
from s2st_models.ngram.counts import Counts, count_ngrams
from s2st_models.ngram.estimation import to_levels
from s2st_models.ngram.good_turing import good_turing
from s2st_models.ngram.jelinek_mercer import jelinek_mercer, learn_weights
from s2st_models.ngram.kneser_ney import kneser_ney
from s2st_models.ngram.model import NgramModel
from s2st_models.ngram.options import LanguageModelOptions, Smoothing
from s2st_models.ngram.witten_bell import witten_bell
from s2st_models.vocabulary import Sentences, Vocabulary, select_sentences

HELD_OUT_SHARE = 10  # one sentence in so many, if no text is held out for the weights
MOST_HELD_OUT = 5_000  # sentences; more would not move a handful of weights


def train_ngrams(
    text: Sentences,
    vocabulary: Vocabulary,
    options: LanguageModelOptions,
    held_out: Sentences | None = None,
) -> tuple[NgramModel, list[float]]:
    """The model, and the weights of its orders if they are interpolated linearly."""
    orders, weights = count_ngrams(text, len(vocabulary), options.order), []
    if options.smoothing == "interpolation":
        weights = learn_weights(orders, held_out) if held_out else _weights_within(text, orders)
    smoothings: dict[Smoothing, Callable[[Sequence[Counts]], list[FloatArray]]] = {
        "kneser-ney": kneser_ney,
        "add-k": partial(add_k, k=options.k),
        "good-turing": good_turing,
        "witten-bell": witten_bell,
        "interpolation": partial(jelinek_mercer, weights=weights),
    }
    levels = to_levels(orders, smoothings[options.smoothing](orders), options.most_ngrams)
    return NgramModel.from_levels(vocabulary, levels), weights


def _weights_within(text: Sentences, orders: Sequence[Counts]) -> list[float]:
    """Learn the weights on evenly spaced sentences, from the counts of the others."""
    sentences = np.arange(len(text.starts) - 1)
    if len(sentences) < 2:
        raise S2stError("interpolation cannot hold out part of one sentence; give more text")
    is_held = sentences % max(HELD_OUT_SHARE, len(sentences) // MOST_HELD_OUT) == 0
    rest, held_out = (select_sentences(text, sentences[part]) for part in (~is_held, is_held))
    return learn_weights(count_ngrams(rest, len(orders[0].word), len(orders)), held_out)
