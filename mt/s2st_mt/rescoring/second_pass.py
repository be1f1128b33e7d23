"""The scorers that a translator has, their weights, and ranking n-best lists anew by them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from s2st_models.bundles import Arrays, part, prefixed, require
from s2st_mt.rescoring.hypotheses import Hypotheses
from s2st_mt.rescoring.joint import Joint
from s2st_mt.rescoring.lexicon import Ibm1
from s2st_mt.rescoring.long_ngrams import LongNgrams
from s2st_mt.rescoring.posteriors import Posteriors
from s2st_mt.rescoring.risk import Risk
from s2st_mt.rescoring.scorer import Scorer
from s2st_mt.search.decoded import Decoded

SCORERS: dict[str, type[Scorer]] = {
    "joint": Joint,
    "ibm1": Ibm1,
    "posteriors": Posteriors,
    "mbr": Risk,
    "long-lm": LongNgrams,
}
LENGTH = "length"  # every scorer has its own opinion of long translations, which this offsets


@dataclass(frozen=True, eq=False)
class SecondPass:
    scorers: Mapping[str, Scorer]
    weights: Mapping[str, float]  # in the unit of the first pass's
    depth: int  # translations that it chooses among

    @classmethod
    def untuned(cls, scorers: Mapping[str, Scorer], depth: int) -> "SecondPass":
        names = [LENGTH, *(name for scorer in scorers.values() for name in scorer.features)]
        return cls(scorers, dict.fromkeys(names, 0.0), depth)

    def rescore(self, decoded: Decoded, unit: float, count: int) -> Decoded:
        if not len(decoded.derivations.score):
            return decoded
        hypotheses = Hypotheses.of(decoded, unit)
        scores = [scorer.score(hypotheses) for scorer in self.scorers.values()]
        features = np.vstack([hypotheses.lengths, *scores]).T
        total = decoded.derivations.score + unit * (features * list(self.weights.values())).sum(1)
        return replace(decoded, rescored=features).ranked(total, count)

    def describe(self) -> dict[str, Any]:
        return {"scorers": list(self.scorers), "depth": self.depth, "weights": dict(self.weights)}

    def to_arrays(self) -> Arrays:
        parts = (prefixed(name, scorer.arrays) for name, scorer in self.scorers.items())
        return {name: array for own in parts for name, array in own.items()}

    @classmethod
    def stored(cls, description: Mapping[str, Any], arrays: Arrays) -> "SecondPass":
        scorers = {name: SCORERS[name](part(name, arrays)) for name in description["scorers"]}
        untuned = cls.untuned(scorers, int(description["depth"]))
        weights = {name: float(description["weights"][name]) for name in untuned.weights}
        is_sane = 0 < untuned.depth <= 1000 and np.isfinite(list(weights.values())).all()
        require(is_sane, "its second pass is foreign")
        return replace(untuned, weights=weights)
