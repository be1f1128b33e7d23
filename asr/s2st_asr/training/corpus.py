"""Recordings as cepstra on disk, so that memory does not grow with the hours."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from s2st_asr.gmm.features import CEPSTRA, PERIOD, WARPS, WINDOW, FrontEnd
from s2st_asr.segmentation import segment
from s2st_models.arrays import FloatArray
from s2st_models.errors import S2stError
from s2st_models.files import atomic_folder
from s2st_models.progress import task
from s2st_models.threads import in_parallel

LONGEST_RECORDING = 1800  # seconds of speech
_STORED = np.dtype("<f2")
_CEPSTRA, _INDEX = "cepstra", "clips.json"


class Example(NamedTuple):
    name: str
    speaker: str  # empty if it is not known
    words: tuple[str, ...]  # as they were said
    read: Callable[[], Iterable[FloatArray]]  # blocks of samples


class Clip(NamedTuple):
    name: str
    speaker: str
    words: Sequence[str]
    first: int  # frames before it in the file, under every warp
    segments: Sequence[int]  # the frames in each stretch of speech
    fault: str = ""  # of its recording

    @property
    def useless(self) -> str:
        """Why, if it is."""
        return self.fault or ("" if self.words else "its transcript has no words")

    @property
    def frames(self) -> int:
        return sum(self.segments)


def seconds_of(clips: Iterable[Clip]) -> float:
    return PERIOD * sum(clip.frames for clip in clips)


@dataclass(frozen=True)
class Corpus:
    folder: Path
    clips: Sequence[Clip]

    @classmethod
    def prepare(
        cls, examples: Sequence[Example], front_end: FrontEnd, folder: Path, jobs: int
    ) -> "Corpus":
        """In a folder that, if it exists, already holds these examples."""
        if not folder.is_dir():
            with atomic_folder(folder) as draft:
                clips = _write(examples, front_end, draft / _CEPSTRA, jobs)
                (draft / _INDEX).write_text(json.dumps(clips))
        return cls(folder, [Clip(*clip) for clip in json.loads((folder / _INDEX).read_text())])

    def cepstra(self, clip: Clip, warp: int) -> FloatArray:
        offset = (clip.first + warp * clip.frames) * CEPSTRA * _STORED.itemsize
        stored = np.fromfile(self.folder / _CEPSTRA, _STORED, clip.frames * CEPSTRA, offset=offset)
        return stored.reshape(-1, CEPSTRA).astype(np.float32)

    def every_warp(self, clip: Clip) -> FloatArray:
        return np.array([self.cepstra(clip, warp) for warp in range(len(WARPS))])

    def stretches(self, clip: Clip) -> list[FloatArray]:
        """Each under every warp."""
        return np.split(self.every_warp(clip), np.cumsum(clip.segments[:-1], dtype=int), axis=1)


def _write(examples: Sequence[Example], front_end: FrontEnd, path: Path, jobs: int) -> list[Clip]:
    clips, first = [], 0
    heard = in_parallel(partial(_stretches, front_end), examples, jobs)
    with task("Reading the recordings", len(examples)) as advance, path.open("wb") as file:
        for example, (stretches, fault) in zip(examples, heard, strict=True):
            clips.append(Clip(*example[:3], first, [one.shape[1] for one in stretches], fault))
            if stretches:
                file.write(np.concatenate(stretches, axis=1).tobytes())
            first += len(WARPS) * clips[-1].frames
            advance(1)
    return clips


def _stretches(front_end: FrontEnd, example: Example) -> tuple[list[FloatArray], str]:
    """Speech is found and normalised just as it is for recognition."""
    stretches, seconds = [], 0.0
    try:
        for speech in segment(example.read()):
            if (seconds := seconds + speech.end - speech.start) > LONGEST_RECORDING:
                return [], f"it has over {LONGEST_RECORDING // 60} minutes of speech"
            if len(speech.samples) >= WINDOW:
                stretches.append(front_end.warped_cepstra(speech.samples).astype(_STORED))
    except S2stError as error:
        return [], str(error)
    return stretches, "" if stretches else "no speech was heard in it"
