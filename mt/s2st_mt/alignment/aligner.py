"""EM training of the alignment models, each starting from the one before."""

from functools import partial
from itertools import chain
from typing import Protocol

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.kernels import kernel
from s2st_models.progress import task
from s2st_models.text.folding import fold
from s2st_models.threads import in_parallel
from s2st_models.vocabulary import MARKERS, Sentences, Vocabulary
from s2st_mt.alignment.fertility import Ibm3, Ibm4
from s2st_mt.alignment.hmm import Hmm
from s2st_mt.alignment.lexicon import (
    Batch,
    add_counts,
    filled,
    find_pairs,
    look_up,
    matrix_of,
    maximize,
    new_batch,
)
from s2st_mt.alignment.links import Links
from s2st_mt.alignment.positional import Ibm1, Ibm2
from s2st_mt.alignment.symmetrization import symmetrize
from s2st_mt.options import AlignmentModel, AlignmentOptions

PASSES: dict[AlignmentModel, int] = {"ibm1": 2, "ibm2": 1, "hmm": 3, "ibm3": 2, "ibm4": 3}
STEM = 5  # letters; inflected forms pool their evidence
_BATCH_CELLS = 400_000
_MOST_WORKERS = 4  # each has its own table of counts


class PositionModel(Protocol):
    def expect(self, batch: Batch, seed: int) -> FloatArray:
        """Replace the batch's emissions by posteriors, and return this model's counts."""

    def maximize(self, counts: FloatArray) -> None: ...


def align(
    source: tuple[Sentences, Vocabulary],
    target: tuple[Sentences, Vocabulary],
    options: AlignmentOptions,
    jobs: int,
) -> Links:
    """Link the words of sentence pairs, none of which may be empty or over the length limit."""
    if not len(source[0].words):
        return Links(np.zeros(0, np.int16), np.zeros(0, np.int16), source[0].starts)
    aligner = Aligner(_stemmed(*source), _stemmed(*target), jobs)
    names = list(PASSES)[: list(PASSES).index(options.model) + 1]
    with task("Aligning words", sum(PASSES[name] for name in names) + 1) as advance:
        for name in names:
            models = aligner.new_models(name)
            for _ in range(PASSES[name]):
                aligner.maximize(models, aligner.expect(models))
                advance(1)
        aligner.expect(models)
    return symmetrize(aligner.origins[0], aligner.origins[1], options.symmetrization)


def _stemmed(text: Sentences, vocabulary: Vocabulary) -> tuple[Sentences, Vocabulary]:
    """The text as folded stems, numbered by falling frequency."""
    stems = [fold(word)[:STEM] if word.isalpha() else word.lower() for word in vocabulary.words]
    distinct = Vocabulary(dict.fromkeys(stems))
    counts = np.bincount(distinct.encode(stems)[text.words], minlength=len(distinct))
    by_frequency = np.argsort(-counts[len(MARKERS) :], kind="stable") + len(MARKERS)
    ranked = Vocabulary(distinct.decode(by_frequency))
    return Sentences(ranked.encode(stems)[text.words], text.starts), ranked


class Aligner:
    def __init__(
        self, source: tuple[Sentences, Vocabulary], target: tuple[Sentences, Vocabulary], jobs: int
    ) -> None:
        self.source, self.target, self.jobs = source[0], target[0], min(jobs, _MOST_WORKERS)
        self.words = len(source[1]), len(target[1])
        self.twin = target[1].encode(source[1].words)
        self.pairs = find_pairs(self.source, self.target, self.words)
        self.lexicon = filled(self.pairs, self.words, np.float32(1), columns=2)
        self.counts = [filled(self.pairs, self.words, np.int64(0), 1) for _ in range(self.jobs)]
        self.origins = [
            Sentences(np.zeros(len(text.words), np.int16), text.starts)
            for text in (self.target, self.source)
        ]
        cuts = np.flatnonzero(np.diff(self.pairs.first_cell[:-1] // _BATCH_CELLS, prepend=-1))
        self.batches = list(zip(cuts, [*cuts[1:], len(self.source.starts) - 1], strict=True))
        self.passes = 0

    def new_models(self, name: AlignmentModel) -> list[PositionModel]:
        """A model for the forward direction, and one for the backward."""
        if name in ("ibm3", "ibm4"):
            kind = Ibm3 if name == "ibm3" else Ibm4
            return [kind(self.origins[way].words.copy(), self.words[way]) for way in (0, 1)]
        return [Hmm() if name == "hmm" else Ibm2() if name == "ibm2" else Ibm1() for _ in (0, 1)]

    def expect(self, models: list[PositionModel]) -> list[FloatArray]:
        """Gather the lexicon's counts and the likeliest links; return each model's counts."""
        self.passes += 1
        totals: list[FloatArray] = []
        for seen in in_parallel(partial(self._expect_batch, models), self.batches, self.jobs):
            totals = list(map(np.add, totals, seen)) if totals else seen
        return totals

    def _expect_batch(self, models: list[PositionModel], span: tuple[int, int]) -> list[FloatArray]:
        forward = new_batch(self.source, self.target, *span)
        backward = new_batch(self.target, self.source, *span)
        look_up(self.pairs, self.lexicon, span[0], forward, backward)
        seen = []
        for model, batch, origins in zip(models, (forward, backward), self.origins, strict=True):
            seen.append(model.expect(batch, seed=int(span[0]) + 7919 * self.passes))
            _likeliest_origins(batch, origins.words)
        counts = self.counts.pop()  # there is one for each thread
        add_counts(self.pairs, counts, span[0], forward, backward)
        self.counts.append(counts)
        return seen

    def maximize(self, models: list[PositionModel], seen: list[FloatArray]) -> None:
        for model, counts in zip(models, seen, strict=True):
            model.maximize(counts)
        for total, *others in zip(*self.counts, strict=True):
            for other in others:
                total += other
        maximize(self.pairs, self.counts[0], self.twin, self.lexicon)
        for table in chain.from_iterable(self.counts):
            table.fill(0)


@kernel
def _likeliest_origins(batch: Batch, origins: IntArray) -> None:
    for sentence in range(len(batch.first_cell) - 1):
        for j, row in enumerate(matrix_of(batch, sentence)):
            best, highest = len(row) - 1, row[len(row) - 1]
            for i in range(len(row) - 1):
                if row[i] > highest:
                    best, highest = i, row[i]
            origins[batch.observed.starts[sentence] + j] = best
