"""An n-gram model with its words: what Python code holds, stores and asks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, int32
from s2st_models.bundles import Arrays, require
from s2st_models.kernels import kernel
from s2st_models.ngram.automaton import (
    ROOT,
    SLOT,
    STATE,
    Automaton,
    Level,
    advance,
    build_automaton,
    is_sound,
    list_levels,
)
from s2st_models.vocabulary import BEGIN, END, Sentences, Vocabulary, encode_sentences


@dataclass(frozen=True, eq=False)
class NgramModel:
    vocabulary: Vocabulary
    automaton: Automaton
    order: int

    @classmethod
    def from_levels(cls, vocabulary: Vocabulary, levels: Sequence[Level]) -> "NgramModel":
        return cls(vocabulary, build_automaton(levels), len(levels))

    def levels(self) -> list[Level]:
        return list_levels(self.automaton, self.order)

    @property
    def start(self) -> int:
        """The state at the beginning of a sentence."""
        return int(self.automaton.slots["next"][BEGIN])

    def word_scores(self, text: Sentences) -> FloatArray:
        """The natural-log probability of each word and, after each sentence, of its end."""
        return score_text(self.automaton, text)

    def score(self, words: Sequence[str]) -> float:
        """The natural-log probability of a whole sentence."""
        return float(self.word_scores(encode_sentences([words], self.vocabulary)[0]).sum())

    def to_arrays(self) -> Arrays:
        return {
            "words": self.vocabulary.to_array(),
            "order": np.array([self.order]),
            **self.automaton._asdict(),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "NgramModel":
        vocabulary = Vocabulary.from_array(arrays["words"])
        automaton = automaton_from_arrays(arrays)
        require(automaton.states["first"][1] == len(vocabulary), "its n-grams have other words")
        order = int(arrays["order"][0])
        require(0 < order < 100, "its n-grams have no order")
        return cls(vocabulary, automaton, order)


def automaton_from_arrays(arrays: Arrays) -> Automaton:
    """The stored automaton, after checking all that the kernels take on trust."""
    states, slots = arrays["states"], arrays["slots"]
    layout = [(array.dtype, array.ndim) for array in (states, slots)]
    require(layout == [(STATE, 1), (SLOT, 1)], "its n-gram arrays have a foreign layout")
    automaton, words = Automaton(states.view(STATE), slots.view(SLOT)), int(states["first"][1])
    require(words > END and is_sound(automaton, words), "its n-gram arrays do not fit together")
    return automaton


def sort_into_levels(
    ngrams: Sequence[IntArray], scores: Sequence[FloatArray], backoffs: Sequence[FloatArray]
) -> list[Level]:
    """Arrange n-grams listed in any order, as (count, n) arrays of word ids for n = 1, 2, ...

    The unigrams must list each word once. A history that is not itself listed is added.
    """
    histories = [np.zeros(len(table), np.int64) for table in ngrams]
    levels = []
    for n, (score, backoff) in enumerate(zip(scores, backoffs, strict=True)):
        keys = [histories[m] << 32 | ngrams[m][:, n] for m in range(n, len(ngrams))]
        distinct, rows = np.unique(np.concatenate(keys), return_inverse=True)
        histories[n:] = np.split(rows, np.cumsum([len(key) for key in keys])[:-1])
        level = Level(
            history=(distinct >> 32).astype(np.int32),
            word=distinct.astype(np.int32),
            score=np.full(len(distinct), np.nan, np.float32),
            backoff=np.zeros(len(distinct), np.float32),
        )
        level.score[histories[n]], level.backoff[histories[n]] = score, backoff
        levels.append(level)
    return levels


@kernel
def score_text(model: Automaton, text: Sentences) -> FloatArray:
    scores = np.empty(len(text.words) + len(text.starts) - 1)
    for sentence in range(len(text.starts) - 1):
        _, state = advance(model, int32(ROOT), int32(BEGIN))
        for position in range(text.starts[sentence], text.starts[sentence + 1]):
            scores[position + sentence], state = advance(model, state, text.words[position])
        scores[text.starts[sentence + 1] + sentence], _ = advance(model, state, int32(END))
    return scores
