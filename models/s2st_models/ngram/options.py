"""The choices in training a language model; importing this loads nothing heavy."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from s2st_models.errors import S2stError

Smoothing: TypeAlias = Literal["kneser-ney", "add-k", "good-turing", "witten-bell", "interpolation"]

HIGHEST_ORDER = 9


@dataclass(frozen=True)
class LanguageModelOptions:
    order: int = 4
    smoothing: Smoothing = "kneser-ney"
    k: float = 0.001  # what add-k adds; Laplace's 1 swamps the counts of any real vocabulary
    most_ngrams: int | None = None  # above unigrams; None prunes nothing

    def __post_init__(self) -> None:
        if not 1 <= self.order <= HIGHEST_ORDER:
            raise S2stError(f"the order cannot be {self.order}; give 1 to {HIGHEST_ORDER}")
        if self.smoothing not in get_args(Smoothing):
            choices = ", ".join(get_args(Smoothing))
            raise S2stError(f"there is no smoothing {self.smoothing!r}; choose from {choices}")
        if not 1e-9 <= self.k <= 1e9:
            raise S2stError(f"k cannot be {self.k}; give a positive number, such as 0.01 or 1")
        if self.most_ngrams is not None and self.most_ngrams < 1:
            raise S2stError(f"cannot keep {self.most_ngrams} n-grams; give a positive number")
