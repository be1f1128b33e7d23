"""Training the scorers of a second pass."""

from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from s2st_mt.adaptation.corpus import Corpus
from s2st_mt.adaptation.numbering import Base
from s2st_mt.model import Model
from s2st_mt.options import RescoringOptions
from s2st_mt.rescoring.second_pass import SCORERS, SecondPass
from s2st_mt.training.preparation import tokenize_pairs


def train_second_pass(
    model: Model, lines: tuple[Sequence[str], Sequence[str]], options: RescoringOptions, jobs: int
) -> SecondPass:
    base = Base(model)
    corpus = Corpus.of(base, *tokenize_pairs(lines, base.languages)[:2], [], jobs)
    with threadpool_limits(1, "blas"):
        scorers = {name: SCORERS[name].train(corpus) for name in options.scorers}
    return SecondPass.untuned(scorers, options.depth)
