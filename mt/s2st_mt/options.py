"""The choices that users have, each with its default; importing this loads nothing heavy."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from s2st_models.errors import S2stError

Reordering: TypeAlias = Literal["distance", "ibm", "local", "itg", "monotone"]
AlignmentModel: TypeAlias = Literal["ibm1", "ibm2", "hmm", "ibm3", "ibm4"]
Symmetrization: TypeAlias = Literal["intersection", "union", "refined", "grow-diag-final-and"]
TranslationModel: TypeAlias = Literal["phrases", "hierarchical"]
ScorerName: TypeAlias = Literal["joint", "ibm1", "posteriors", "mbr", "long-lm"]
Optimizer: TypeAlias = Literal["risk", "mert"]
Metric: TypeAlias = Literal["bleu", "chrf", "ter"]
AdaptationMethod: TypeAlias = Literal[
    "auto", "field", "concatenation", "linear", "perplexity", "log-linear", "paths", "fill-up",
    "weighting", "provenance", "select-source", "select-both", "invitation", "language-model",
    "self-training", "topics",
]  # fmt: skip

LONGEST_PHRASE = 15  # words; a target word's links fit in sixteen bits


def _check_range(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise S2stError(f"the {name} cannot be {value}; give a number from {low} to {high:,}")


def _check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise S2stError(f"there is no {name} {value!r}; choose from {', '.join(get_args(choices))}")


@dataclass(frozen=True)
class Options:
    """How to search, and what to report."""

    beam: int = 16  # hypotheses kept for each number of source words translated
    reordering: Reordering = "distance"
    distortion_limit: int = 6  # words
    nbest: int = 0
    details: bool = False
    second_pass: bool = True  # if the translator has one

    def __post_init__(self) -> None:
        _check_range("beam", self.beam, 1, 2000)
        _check_range("distortion limit", self.distortion_limit, 0, 60)
        _check_range("n-best size", self.nbest, 0, 10_000)
        _check_choice("reordering", self.reordering, Reordering)


@dataclass(frozen=True)
class AlignmentOptions:
    model: AlignmentModel = "hmm"
    symmetrization: Symmetrization = "grow-diag-final-and"

    def __post_init__(self) -> None:
        _check_choice("alignment model", self.model, AlignmentModel)
        _check_choice("symmetrisation", self.symmetrization, Symmetrization)


@dataclass(frozen=True)
class TrainingOptions:
    alignment: AlignmentOptions = AlignmentOptions()
    longest_phrase: int = 5  # 7 trains a third slower, for no gain
    significant_from: int | None = None  # source words; None chooses by the corpus's size
    most_ngrams: int = 12_000_000  # in the word model; the others get a share of this
    inflections: bool = True  # whether a dictionary's entries are expanded into their forms
    swaps: bool | None = None  # whether local reorderings are learned; None chooses by the size
    model: TranslationModel = "phrases"

    def __post_init__(self) -> None:
        _check_choice("model", self.model, TranslationModel)
        _check_range("longest phrase", self.longest_phrase, 1, LONGEST_PHRASE)
        _check_range("number of n-grams", self.most_ngrams, 100, 500_000_000)
        if self.significant_from is not None:
            _check_range("length to prune from", self.significant_from, 1, LONGEST_PHRASE + 1)


@dataclass(frozen=True)
class RescoringOptions:
    scorers: tuple[str, ...] = ("joint", "posteriors", "mbr")
    depth: int = 30  # translations to choose among

    def __post_init__(self) -> None:
        _check_range("depth", self.depth, 2, 1000)
        for name in self.scorers or ("",):
            _check_choice("scorer", name, ScorerName)


@dataclass(frozen=True)
class TuningOptions:
    optimizer: Optimizer = "risk"
    metric: Metric = "bleu"
    rounds: int = 5
    seed: int = 1
    punctuation: bool = True  # whether the metric counts it

    def __post_init__(self) -> None:
        _check_choice("optimiser", self.optimizer, Optimizer)
        _check_choice("metric", self.metric, Metric)
        _check_range("number of rounds", self.rounds, 0, 100)
        _check_range("seed", self.seed, 0, 2**32 - 1)
