"""What a scorer of the second pass must do."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, Self

from s2st_models.arrays import FloatArray
from s2st_models.bundles import Arrays
from s2st_mt.rescoring.hypotheses import Hypotheses

if TYPE_CHECKING:
    from s2st_mt.adaptation.corpus import Corpus


class Scorer(ABC):
    """All that it knows is in its arrays. Words beyond those it was trained on may come."""

    features: ClassVar[tuple[str, ...]]

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    @classmethod
    def train(cls, corpus: "Corpus") -> Self:
        return cls({})

    @abstractmethod
    def score(self, hypotheses: Hypotheses) -> FloatArray:
        """(features, hypotheses)"""
