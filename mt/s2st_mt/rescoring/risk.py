"""Minimum Bayes risk: BLEU against the n-grams that the list expects (DeNero et al. 2009)."""

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_mt.rescoring.hypotheses import ORDER, Hypotheses
from s2st_mt.rescoring.scorer import Scorer


class Risk(Scorer):
    features = ("expected_bleu",)

    def score(self, hypotheses: Hypotheses) -> FloatArray:
        """Times the sentence's length, so that it weighs alike in all."""
        lengths, sentence = hypotheses.lengths, hypotheses.sentence
        expected = np.bincount(sentence, hypotheses.posterior * lengths)[sentence]
        ngrams = np.maximum(lengths - np.arange(ORDER)[:, None], 0)
        precision = np.log((hypotheses.agreement.matches + 1) / (ngrams + 1)).mean(axis=0)
        brevity = np.minimum(1 - expected / np.maximum(lengths, 1), 0)
        return (expected * np.exp(precision + brevity))[None]
