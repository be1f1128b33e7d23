"""Decoded samples, as every decoder and in-memory source delivers them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from s2st_models.arrays import FloatArray

BLOCK_FRAMES = 1 << 16


class Block(NamedTuple):
    samples: FloatArray  # (frames, channels)
    rate: int
    center_index: int | None = None  # the centre channel of a surround layout
    start: float = 0.0  # seconds from the start of the file

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / self.rate

    @property
    def format(self) -> tuple[int, int, int | None]:
        return self.rate, self.samples.shape[1], self.center_index


class TruncationError(Exception):
    """Raised by a decoder after the last block of a truncated or corrupt file."""


def convert_to_float(samples: NDArray[Any]) -> FloatArray:
    """Scale integer PCM, by the full range of its type, to [-1, 1]."""
    if samples.dtype.kind == "f":
        return samples.astype(np.float32)
    full_scale = 2.0 ** (8 * samples.itemsize - 1)
    return samples.astype(np.float32) / full_scale - (samples.dtype.kind == "u")


def guess_center_index(channel_count: int) -> int | None:
    """Without a declared layout, take 6 and 8 channels as 5.1 and 7.1 in WAV order."""
    return 2 if channel_count in (6, 8) else None
