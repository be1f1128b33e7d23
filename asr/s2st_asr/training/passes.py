"""Passes over the training speech: each aligns every clip, and gathers something from them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import add
from typing import Any, NamedTuple, TypeVar

import numpy as np

from s2st_asr.alignment.aligner import BEAMS, Aligned, Hmms, align
from s2st_asr.alignment.graph import phone_graph
from s2st_asr.estimation.counts import Counts
from s2st_asr.estimation.transforms import mapped
from s2st_asr.pronunciation.variation import Variant
from s2st_asr.training.corpus import Clip, Corpus
from s2st_models.arrays import FloatArray, IntArray
from s2st_models.collection import garbage_collection_paused
from s2st_models.errors import S2stError
from s2st_models.threads import in_parallel

Result = TypeVar("Result")

_CHUNK_FRAMES, _FEWEST_CHUNKS = 60_000, 8  # chunks never depend on the number of cores


class Heard(NamedTuple):
    number: int  # of the clip
    cepstra: FloatArray
    aligned: Aligned


class Passes:
    @garbage_collection_paused()
    def __init__(
        self,
        corpus: Corpus,
        numbers: Iterable[int],
        warps: IntArray,
        variants: Mapping[str, Sequence[Variant]],
        phones: Sequence[str],
        fillers: Mapping[str, float],
        jobs: int,
    ) -> None:
        self.corpus, self.warps, self.variants, self.jobs = corpus, warps, variants, jobs
        self.graphs = {
            number: phone_graph(
                [variants[word] for word in self.clip(number).words], phones, fillers
            )
            for number in numbers
        }
        self.maps: Mapping[str, FloatArray] = {}  # of the features, by speaker
        self.likelihoods: list[float] = []  # of a frame, in each pass of Baum-Welch
        frames = np.cumsum([self.clip(number).frames for number in self.graphs])
        self.frames = int(frames[-1])
        chunk = (frames - 1) // min(_CHUNK_FRAMES, self.frames // _FEWEST_CHUNKS + 1)
        self._chunks = np.split(np.array(list(self.graphs)), 1 + np.flatnonzero(np.diff(chunk)))

    def clip(self, number: int) -> Clip:
        return self.corpus.clips[number]

    def cepstra(self, number: int) -> FloatArray:
        return self.corpus.cepstra(self.clip(number), int(self.warps[number]))

    def by_speaker(self) -> list[list[int]]:
        def speaker(number: int) -> str:
            return self.clip(number).speaker

        return [list(own) for _, own in groupby(sorted(self.graphs, key=speaker), speaker)]

    def heard(
        self, hmms: Hmms, numbers: Iterable[int], summed: bool, beams: Sequence[float] = BEAMS
    ) -> Iterator[Heard]:
        """Without the clips that cannot be aligned."""
        for number in map(int, numbers):
            cepstra = self.cepstra(number)
            features = hmms.scorer.features(cepstra)
            if (own := self.maps.get(self.clip(number).speaker)) is not None:
                features = mapped(features, own)
            if aligned := align(hmms, self.graphs[number], features, summed, beams):
                yield Heard(number, cepstra, aligned)

    def each(self, hmms: Hmms, look: Callable[[Heard], Result]) -> dict[int, Result]:
        """Something of each clip's best path."""

        def work(chunk: IntArray) -> dict[int, Result]:
            return {heard.number: look(heard) for heard in self.heard(hmms, chunk, summed=False)}

        chunks = in_parallel(work, self._chunks, self.jobs)
        return {number: result for chunk in chunks for number, result in chunk.items()}

    def total(
        self, hmms: Hmms, gather: Callable[[list[Heard]], Sequence[Any]], every: int = 1
    ) -> list[Any]:
        """The sums of several things, from the best paths of one clip in `every`."""

        def work(chunk: IntArray) -> Sequence[Any]:
            heard = list(self.heard(hmms, chunk[::every], summed=False))
            return gather(heard) if heard else ()

        return self._summed(work)

    def counts(self, hmms: Hmms, beams: Sequence[float] = BEAMS) -> Counts:
        """The expectation step."""

        def work(chunk: IntArray) -> Sequence[Any]:
            counts, likelihood, frames = Counts.empty(hmms), 0.0, 0
            for _, cepstra, aligned in self.heard(hmms, chunk, True, beams):
                counts.add(aligned)
                likelihood += aligned.occupation.likelihood
                frames += len(cepstra)
            return (*counts, likelihood, frames) if frames else ()

        *counts, likelihood, frames = self._summed(work)
        self.likelihoods.append(likelihood / frames)
        return Counts(*counts)

    def _summed(self, work: Callable[[IntArray], Sequence[Any]]) -> list[Any]:
        totals: list[Any] = []
        for more in filter(len, in_parallel(work, self._chunks, self.jobs)):
            totals = list(map(add, totals, more)) if totals else list(more)
        if not totals:
            raise S2stError("no recording fits its transcript; check that each row has its own")
        return totals
