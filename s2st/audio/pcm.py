"""Uncompressed samples as callers hold them: arrays, raw bytes, and streams of either."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from s2st.audio.blocks import BLOCK_FRAMES, Block, convert_to_float, guess_center_index
from s2st_models.arrays import FloatArray
from s2st_models.errors import S2stError

MAX_CHANNELS = 64
MAX_SURROUND_CHANNELS = 8
MAX_FLOAT_PEAK = 64.0  # larger floats are integer PCM that was cast without scaling
MIN_LARGE_SAMPLE_COUNT = 16


class SampleArray(NamedTuple):
    """A whole recording in memory."""

    samples: NDArray[Any]  # (frames, channels), floats or integer PCM
    rate: int

    def __str__(self) -> str:
        return "the array"


def create_sample_array(samples: Any, rate: int | None) -> SampleArray:
    """Accept (frames,), channels on either axis, or mono audio reshaped to (blocks, frames)."""
    array, rate = _convert_to_array(samples), _require_rate(rate)
    if not array.size:
        raise S2stError("the array holds no samples; record or copy it again")
    if array.ndim == 2 and array.shape[1] > MAX_CHANNELS:
        row_count, row_length = array.shape
        has_short_rows = row_count > MAX_SURROUND_CHANNELS and row_length < rate // 2
        if has_short_rows or row_count > MAX_CHANNELS:
            array = array.ravel()
    return SampleArray(_orient_frames(array, None), rate)


def split_sample_array(array: SampleArray) -> Iterator[Block]:
    scaler = _Scaler()
    scaler.observe(array.samples)
    center_index = guess_center_index(array.samples.shape[1])
    for start in range(0, len(array.samples), BLOCK_FRAMES):
        yield Block(
            scaler.scale(array.samples[start : start + BLOCK_FRAMES]), array.rate, center_index
        )


def convert_stream(items: Iterable[Any], rate: int | None) -> Iterator[Block]:
    """Convert arrays, 16-bit little-endian mono bytes, `Audio`s and PyAV frames as they arrive."""
    scaler, odd_byte, channel_count = _Scaler(), b"", None
    for item in items:
        if hasattr(item, "to_ndarray") and hasattr(item, "sample_rate"):
            from s2st.audio.ffmpeg import convert_frame

            yield Block(convert_frame(item).samples, item.sample_rate or _require_rate(rate))
            continue
        samples, item_rate = (item.samples, item.rate) if hasattr(item, "rate") else (item, rate)
        if is_byte_buffer(samples):
            data = odd_byte + bytes(samples)
            samples, odd_byte = np.frombuffer(data, "<i2", len(data) // 2), data[len(data) & ~1 :]
        if (array := _convert_to_array(samples)).size:
            frames = _orient_frames(array, channel_count)
            channel_count = frames.shape[1]
            scaler.observe(frames)
            yield Block(scaler.scale(frames), _require_rate(item_rate))


def is_byte_buffer(value: object) -> bool:
    """A memoryview with a wider item type is an array of samples instead."""
    if isinstance(value, memoryview):
        return value.format in ("B", "c")
    return isinstance(value, bytes | bytearray)


def _require_rate(rate: int | None) -> int:
    if rate is None:
        raise S2stError("an array of samples needs their rate; add rate=16000, or what it is")
    return rate


def _convert_to_array(samples: Any) -> NDArray[Any]:
    try:
        array = np.asarray(samples)
    except (ValueError, TypeError) as error:
        raise S2stError(f"{type(samples).__name__} is not an array of samples ({error})") from error
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu":
        raise S2stError(
            f"{type(samples).__name__} with dtype {array.dtype} and shape {array.shape} is not "
            "audio; give numbers shaped (frames,), (frames, channels) or (channels, frames)"
        )
    return array


def _orient_frames(array: NDArray[Any], channel_count: int | None) -> NDArray[Any]:
    """Return `array` as (frames, channels); `channel_count` is that of the previous block."""
    if array.ndim == 1:
        return array[:, None]
    if channel_count is None or channel_count not in array.shape:
        channel_count = min(array.shape)
    if channel_count > MAX_CHANNELS:
        raise S2stError(
            f"an array with shape {array.shape} has more than {MAX_CHANNELS} channels; "
            "give (frames,), (frames, channels) or (channels, frames)"
        )
    return array if array.shape[1] == channel_count else array.T


class _Scaler:
    """Scales samples to [-1, 1].

    int32, int64 and unscaled floats may hold 16-, 24- or 32-bit PCM. The bit depth is the
    smallest that fits the peak so far; int32 whose low byte is always 0 is left-justified.
    """

    def __init__(self) -> None:
        self._peak, self._has_low_bits = 0.0, False

    def observe(self, samples: NDArray[Any]) -> None:
        if samples.dtype.kind == "f":
            # A few corrupt samples must not rescale the others.
            large_samples = samples[np.abs(samples) > MAX_FLOAT_PEAK]
            samples = large_samples[np.isfinite(large_samples)]
            if len(samples) < MIN_LARGE_SAMPLE_COUNT:
                return
        elif self._is_wide_integer(samples) and not self._has_low_bits:
            self._has_low_bits = bool(np.bitwise_or.reduce(samples, axis=None) & 0xFF)
        self._peak = max(self._peak, float(samples.max(initial=0)), -float(samples.min(initial=0)))

    def scale(self, samples: NDArray[Any]) -> FloatArray:
        if samples.dtype.kind == "f":
            has_integer_range = self._peak > MAX_FLOAT_PEAK
        else:
            has_integer_range = self._is_wide_integer(samples)
        if not has_integer_range:
            return convert_to_float(samples)
        depths = (16, 24, 32) if self._has_low_bits or samples.dtype.kind == "f" else (32,)
        bit_depth = next((depth for depth in depths if self._peak <= 2 ** (depth - 1)), 64)
        return (samples / 2.0 ** (bit_depth - 1)).astype(np.float32)

    @staticmethod
    def _is_wide_integer(samples: NDArray[Any]) -> bool:
        return samples.dtype.kind == "i" and samples.itemsize > 2
