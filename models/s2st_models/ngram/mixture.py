"""Linear interpolation of n-gram models, as one back-off model with the n-grams of them all."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.kernels import kernel
from s2st_models.ngram.automaton import ROOT, Automaton, Level, advance, build_automaton
from s2st_models.ngram.counts import with_markers
from s2st_models.ngram.estimation import NEVER, backoff_weights
from s2st_models.ngram.model import NgramModel, score_text
from s2st_models.vocabulary import BEGIN, MARKERS, UNKNOWN, Sentences, Vocabulary

_EM_ROUNDS = 50


def mix(models: Sequence[NgramModel], shares: Sequence[float]) -> NgramModel:
    """Its words are the first model's, in their order, and then the others'."""
    words = chain.from_iterable(model.vocabulary.words[len(MARKERS) :] for model in models)
    vocabulary = Vocabulary(dict.fromkeys(words))
    numbers = [vocabulary.renumbering(model.vocabulary) for model in models]
    return NgramModel(
        vocabulary,
        mix_automata([(model.automaton, model.levels()) for model in models], numbers, shares),
        max(model.order for model in models),
    )


def mix_automata(
    models: Sequence[tuple[Automaton, Sequence[Level]]],
    numbers: Sequence[IntArray],
    shares: Sequence[float],
) -> Automaton:
    """`numbers` has the mixture's number for each word of each model."""
    size, levels = max(int(own.max()) for own in numbers) + 1, list[Level]()
    parts = [_Part(*model, own, size) for model, own in zip(models, numbers, strict=True)]
    for order in range(max(len(part.levels) for part in parts)):
        keys = [part.keys(order) for part in parts]
        ngrams = np.arange(size) if order == 0 else np.unique(np.concatenate(keys))
        history, word = (ngrams >> 32).astype(np.int32), ngrams.astype(np.int32)
        own, lower = mixed = np.zeros((2, len(ngrams)))
        for part, listed, share in zip(parts, keys, shares, strict=True):
            mixed += share / sum(shares) * part.step(np.searchsorted(ngrams, listed), history, word)
        if levels:
            levels[-1].backoff[:] = backoff_weights(history, own, lower, len(levels[-1].word))
        score = np.maximum(np.log(own + 1e-300), NEVER).astype(np.float32)
        levels.append(Level(history, word, score, np.zeros(len(word), np.float32)))
    return build_automaton(levels)


class _Part:
    """One model, as it follows the mixture from each order to the next."""

    def __init__(
        self, automaton: Automaton, levels: Sequence[Level], numbers: IntArray, size: int
    ) -> None:
        self.automaton, self.levels, self.numbers = automaton, levels, numbers
        self.own_word = np.full(size, UNKNOWN, np.int32)
        self.own_word[numbers] = np.arange(len(numbers))
        self.rows: IntArray = np.zeros(1, np.int64)  # in the mixture, of its latest n-grams
        # After each of the mixture's latest n-grams, and after that without its first word.
        self.states: IntArray | None = None

    def keys(self, order: int) -> IntArray:
        if order >= len(self.levels):
            return np.zeros(0, np.int64)
        return self.rows[self.levels[order].history] << 32 | self.numbers[self.levels[order].word]

    def step(self, rows: IntArray, history: IntArray, word: IntArray) -> FloatArray:
        """(2, ngrams) each n-gram's probability, and that with its history one word shorter."""
        before = np.full((2, 1), ROOT, np.int32) if self.states is None else self.states
        own_word = self.own_word[word]
        probabilities, states = _follow(self.automaton, before.take(history, axis=1), own_word)
        if self.states is None:
            states[1] = ROOT
        self.rows, self.states = rows, states
        return probabilities * ((own_word != UNKNOWN) | (word == UNKNOWN))


@kernel
def _follow(model: Automaton, states: IntArray, words: IntArray) -> tuple[FloatArray, IntArray]:
    probabilities = np.empty(states.shape)
    for row in range(len(states)):
        for ngram, word in enumerate(words):
            score, states[row, ngram] = advance(model, states[row, ngram], word)
            probabilities[row, ngram] = np.exp(score)
    return probabilities, states


def token_probabilities(model: Automaton, text: Sentences) -> FloatArray:
    """Of each word and sentence end. One that is unknown, or beyond the model's, has none."""
    known = text._replace(
        words=np.where(text.words < model.states["first"][1], text.words, UNKNOWN)
    )
    tokens = with_markers(known)
    return np.exp(score_text(model, known)) * (tokens[tokens != BEGIN] != UNKNOWN)


def best_shares(
    probabilities: FloatArray, counts: FloatArray | IntArray | None = None
) -> FloatArray:
    """The mixture of least perplexity, by EM, from (models, events) and how often each was seen."""
    possible = probabilities.any(axis=0)
    shares = np.full(len(probabilities), 1 / len(probabilities))
    counts = None if counts is None else counts[possible]
    for _ in range(_EM_ROUNDS if possible.any() else 0):
        joint = shares[:, None] * probabilities[:, possible]
        shares = np.average(joint / joint.sum(axis=0), axis=1, weights=counts)
    return shares
