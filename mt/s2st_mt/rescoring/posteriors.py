"""N-gram and sentence-length posteriors (Zens and Ney 2006)."""

import numpy as np

from s2st_models.arrays import FloatArray
from s2st_mt.rescoring.hypotheses import ORDER, Hypotheses
from s2st_mt.rescoring.scorer import Scorer


class Posteriors(Scorer):
    features = (*(f"posterior_{n + 1}" for n in range(ORDER)), "length_posterior")

    def score(self, hypotheses: Hypotheses) -> FloatArray:
        same = np.unique(hypotheses.sentence << 32 | hypotheses.lengths, return_inverse=True)[1]
        length = np.log(np.bincount(same, hypotheses.posterior)[same] + 1e-4)
        return np.vstack([hypotheses.agreement.posteriors, length])
