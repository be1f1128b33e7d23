"""What every way of training shares: its state, which outlasts a kill, and its common stages."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from s2st_asr.alignment.misfit import misfit, outliers
from s2st_asr.gmm.features import UNWARPED
from s2st_asr.gmm.model import AcousticModel
from s2st_asr.gmm.phones import SILENCE
from s2st_asr.gmm.warping import best_warp
from s2st_asr.training.corpus import Corpus
from s2st_asr.training.passes import Heard, Passes
from s2st_asr.training.selection import held_out, require_speech
from s2st_models.bundles import Bundle, load_bundle, reading_bundle, save_bundle
from s2st_models.progress import notice, task
from s2st_models.threads import in_parallel

Stage: TypeAlias = tuple[str, Callable[["Course"], None]]

MISFIT = "it does not fit its transcript"
RAREST_VARIANT = 0.05  # of a word's likeliest
_PAUSES = {SILENCE: -1.0}
_KIND = "unfinished recogniser"


@dataclass
class Record:
    stages: dict[str, list[float]] = field(default_factory=dict)  # each pass's log likelihood
    warps: list[int] = field(default_factory=list)
    misfits: list[int] = field(default_factory=list)
    findings: dict[str, Any] = field(default_factory=dict)


def _load_checkpoint(directory: Path) -> tuple[AcousticModel, Record]:
    """Copy the checkpoint in `directory` into memory, leaving none of its files mapped.

    The next stage replaces `directory`, and Windows cannot rename one with mapped files.
    """
    bundle = load_bundle(directory, _KIND)
    with reading_bundle(directory):
        arrays = {name: array.copy() for name, array in bundle.arrays.items()}
        return AcousticModel.from_arrays(arrays), Record(**bundle.manifest["record"])


class Course:
    """`needs` is the seconds of speech that it cannot do without, and what to say then."""

    def __init__(
        self,
        corpus: Corpus,
        model: AcousticModel,
        faults: Mapping[int, str],
        needs: tuple[float, str],
        holds_out: bool,
        jobs: int,
    ) -> None:
        self.corpus, self.model, self.jobs = corpus, model, jobs
        self._faults, self._needs, self._likelihoods = faults, needs, list[float]()
        self.record = Record(warps=[UNWARPED] * len(corpus.clips))
        require_speech(corpus.clips, faults, *needs)
        usable = {number: corpus.clips[number] for number in self.usable}
        self.held, self.holds_speakers = held_out(usable) if holds_out else ([], False)

    @property
    def faults(self) -> dict[int, str]:
        return dict.fromkeys(self.record.misfits, MISFIT) | dict(self._faults)

    @property
    def usable(self) -> list[int]:
        return sorted(set(range(len(self.corpus.clips))) - self.faults.keys())

    @property
    def training(self) -> list[int]:
        return sorted(set(self.usable) - set(self.held))

    def run(self, stages: Sequence[Stage], folder: Path) -> "Course":
        checkpoint = folder / "checkpoint"
        if checkpoint.is_dir():
            self.model, self.record = _load_checkpoint(checkpoint)
            notice(f"Resuming after: {list(self.record.stages)[-1]}.")
        for title, stage in stages[len(self.record.stages) :]:
            self._likelihoods = []
            with task(title):
                stage(self)
            self.record.stages[title] = found = [round(one, 2) for one in self._likelihoods]
            manifest = {"kind": _KIND, "record": asdict(self.record)}
            save_bundle(checkpoint, Bundle(manifest, self.model.to_arrays()))
            if found:
                notice(f"{title}: log likelihood from {found[0]} to {found[-1]} a frame.")
        return self

    def passes(self, numbers: Iterable[int], least: float = RAREST_VARIANT) -> Passes:
        numbers, phones = list(numbers), self.model.hmms.triphones.phones
        words = {word for number in numbers for word in self.corpus.clips[number].words}
        variants = self.model.pronouncer.variants(sorted(words), phones, least)
        warps = np.array(self.record.warps)
        passes = Passes(self.corpus, numbers, warps, variants, phones, _PAUSES, self.jobs)
        passes.likelihoods = self._likelihoods
        return passes

    def update(self, **parts: Any) -> None:
        self.model = replace(self.model, **parts)

    def choose_warps(self, numbers: Sequence[int]) -> None:
        def warp(number: int) -> int:
            return best_warp(
                self.corpus.every_warp(self.corpus.clips[number]), self.model.monophones
            )

        for number, best in zip(numbers, in_parallel(warp, numbers, self.jobs), strict=True):
            self.record.warps[number] = best

    def screen(self, limit: float = np.inf) -> None:
        """Leave out the clips that cannot be aligned, or only much worse than the others."""
        self.record.misfits = []
        usable = self.usable
        found = self.passes(usable).each(self.model.hmms, lambda heard: misfit(heard.aligned))
        found = {number: value for number, value in found.items() if value < limit}
        is_outlier = outliers(np.array(list(found.values()) or [0.0]))
        fitting = {number for number, bad in zip(found, is_outlier, strict=False) if not bad}
        self.record.misfits = sorted(set(usable) - fitting)
        require_speech(self.corpus.clips, self.faults, *self._needs)
        if not self.training:
            self.held = []

    def learn_pronunciations(self) -> None:
        passes = self.passes(self.training)

        def said(heard: Heard) -> list[int]:
            return heard.aligned.spans().variants().tolist()

        self.update(
            pronouncer=self.model.pronouncer.having_heard(
                (word, passes.variants[word][variant])
                for number, variants in passes.each(self.model.hmms, said).items()
                for word, variant in zip(passes.clip(number).words, variants, strict=True)
            )
        )
