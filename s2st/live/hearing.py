"""From the devices' blocks to the person's sound alone."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import soxr

from s2st.audio.duplex import Block
from s2st.audio.reading import block_audio
from s2st.live.meter import Meter
from s2st_asr.echo.canceller import EchoCanceller
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_asr.segmentation import Sound
from s2st_models.arrays import FloatArray

_SLACK, _WATCHED = SAMPLE_RATE // 50, 250  # samples; blocks over which they must never be needed


class Played:
    """What the loudspeaker was given, to be taken in step with what the microphone hears."""

    def __init__(self) -> None:
        self._samples = np.zeros(0, np.float32)
        self._resampler: Any = None
        self._rate = 0
        self._spare: list[int] = []

    def add(self, block: Block) -> None:
        if self._resampler is None or block.rate != self._rate:
            self._resampler = soxr.ResampleStream(block.rate, SAMPLE_RATE, 1)
            self._rate = block.rate
        self._samples = np.concatenate(
            [self._samples, self._resampler.resample_chunk(block.samples)]
        )

    def take(self, count: int) -> FloatArray:
        taken, self._samples = self._samples[:count], self._samples[count:]
        self._spare.append(len(self._samples))
        if len(self._spare) == _WATCHED:
            if min(self._spare) > _SLACK:  # or, as clocks drift, an echo would precede its cause
                self._samples = self._samples[min(self._spare) :]
            self._spare.clear()
        return taken if len(taken) == count else np.pad(taken, (count - len(taken), 0))


def without_echo(blocks: Iterable[Block], meter: Meter) -> Iterator[Sound]:
    played, canceller = Played(), EchoCanceller()

    def heard() -> Iterator[tuple[FloatArray, int]]:
        for block in blocks:
            if block.was_played:
                played.add(block)
            else:
                meter.measure(block.samples, block.rate)
                yield block.samples, block.rate

    for samples in block_audio(heard(), "the microphone"):
        yield from canceller.clean(samples, played.take(len(samples)))
