"""Questions that people ask of an n-gram model: how well it fits a text, and what comes next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.kernels import kernel
from s2st_models.ngram.automaton import Automaton, advance
from s2st_models.ngram.counts import with_markers
from s2st_models.ngram.model import NgramModel
from s2st_models.vocabulary import BEGIN, UNKNOWN, Sentences


@dataclass(frozen=True)
class Perplexity:
    """Each sentence's end is predicted, and so counts in the perplexities."""

    perplexity: float
    perplexity_of_known: float  # leaves out unknown words, whose probability is a convention
    sentences: int
    tokens: int
    unknown: int


def perplexity(model: NgramModel, text: Sentences) -> Perplexity:
    scores, tokens = model.word_scores(text), with_markers(text)
    known = tokens[tokens != BEGIN] != UNKNOWN
    return Perplexity(
        perplexity=float(np.exp(-scores.mean())),
        perplexity_of_known=float(np.exp(-scores[known].mean())),
        sentences=len(text.starts) - 1,
        tokens=len(text.words),
        unknown=int((~known).sum()),
    )


def next_word_probabilities(model: NgramModel, beginning: Sequence[str]) -> FloatArray:
    """The probability of each word of the vocabulary after the beginning of a sentence."""
    words = model.vocabulary.encode(beginning)
    return np.exp(_next_scores(model.automaton, model.start, words, len(model.vocabulary)))


@kernel
def _next_scores(model: Automaton, state: int, history: IntArray, words: int) -> FloatArray:
    scores = np.empty(words)
    for word in history:
        _, state = advance(model, state, word)
    for word in range(words):
        scores[word], _ = advance(model, state, word)
    return scores
