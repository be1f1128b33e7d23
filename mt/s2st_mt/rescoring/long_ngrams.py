"""A language model of a higher order than the search's, and not pruned as hard."""

from typing import TYPE_CHECKING, Self

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_models.bundles import Arrays
from s2st_models.ngram.estimation import estimate
from s2st_models.ngram.model import automaton_from_arrays, score_text
from s2st_models.vocabulary import UNKNOWN
from s2st_mt.rescoring.hypotheses import Hypotheses
from s2st_mt.rescoring.scorer import Scorer

if TYPE_CHECKING:
    from s2st_mt.adaptation.corpus import Corpus

ORDER, MOST_NGRAMS = 7, 12_000_000


class LongNgrams(Scorer):
    features = ("long_lm",)

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self._model = automaton_from_arrays(arrays)

    @classmethod
    def train(cls, corpus: "Corpus") -> Self:
        model = estimate(corpus.stream(0), corpus.vocabularies[1], ORDER, MOST_NGRAMS)
        return cls(model.automaton._asdict())

    def score(self, hypotheses: Hypotheses) -> FloatArray:
        words, starts = hypotheses.target
        known = np.where(words < self._model.states["first"][1], words, np.int32(UNKNOWN))
        scores = score_text(self._model, hypotheses.target._replace(words=known))
        return np.add.reduceat(scores, starts[:-1] + np.arange(len(starts) - 1))[None]
