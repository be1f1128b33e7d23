"""Any recording, array or stream as mono blocks at the recognisers' rate."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import soxr
from numpy.typing import NDArray

from s2st.audio.blocks import Block, convert_to_float
from s2st.audio.decoding import Header, Span, decode_blocks, read_header
from s2st.audio.downmix import average_channels, mix_surround
from s2st.audio.errors import DeferredError
from s2st.audio.pcm import SampleArray, convert_stream, split_sample_array
from s2st.audio.sources import EncodedSource, is_encoded_stream
from s2st.audio.tracks import Track, get_track, rank_tracks
from s2st_asr.recognizer import SAMPLE_RATE
from s2st_models.arrays import FloatArray
from s2st_models.errors import S2stError

RATES = range(2_000, 768_001)
MAX_CHANNEL_COUNT = 1024  # as in libsndfile; mixing takes memory in its square


class BlockStream(NamedTuple):
    """A caller's blocks of raw samples, which can be read once."""

    items: Iterator[Any]
    rate: int | None
    name: str

    def __str__(self) -> str:
        return self.name


Source: TypeAlias = EncodedSource | SampleArray | BlockStream


def describe_source(source: Source) -> Header:
    """Return the header of `source`; empty for a stream, which can be read only once."""
    if isinstance(source, SampleArray):
        frame_count, channel_count = source.samples.shape
        return Header(frame_count / max(source.rate, 1), (Track(channel_count=channel_count),))
    if isinstance(source, BlockStream) or is_encoded_stream(source):
        return Header()
    return read_header(source)


def read_audio(
    source: Source,
    channel: int | None = None,
    *,
    track: int | None = None,
    language: str | None = None,
    span: Span | None = None,
) -> Iterator[FloatArray]:
    """Yield the channel with index `channel`, or all channels mixed.

    `track` is the number of an audio track; by default it is the best one for `language`.
    `span` applies to encoded sources. A damaged file raises `CutShort` after its last block.
    """
    if isinstance(source, SampleArray | BlockStream):
        get_track([Track()], track or 1, str(source))
    if isinstance(source, SampleArray):
        blocks = split_sample_array(source)
    elif isinstance(source, BlockStream):
        blocks = convert_stream(source.items, source.rate)
    else:
        if track is None and language and (tracks := describe_source(source).tracks):
            track = rank_tracks(tracks, language)[0].number
        blocks = decode_blocks(source, track, span)
    blocks = (_check_channel_count(block, str(source)) for block in blocks)
    if channel is not None:
        blocks = (_extract_channel(block, channel) for block in blocks)
    yield from _convert_to_mono(blocks, str(source))


def block_audio(blocks: Iterable[tuple[NDArray[Any], int]], name: str) -> Iterator[FloatArray]:
    """Convert a device's (frames, channels) arrays, each paired with its rate."""
    nonempty_blocks = (
        Block(convert_to_float(samples).reshape(len(samples), -1), rate)
        for samples, rate in blocks
        if samples.size
    )
    return _convert_to_mono(nonempty_blocks, name)


def _check_channel_count(block: Block, source_name: str) -> Block:
    if (channel_count := block.samples.shape[1]) > MAX_CHANNEL_COUNT:
        raise S2stError(
            f"{source_name} declares {channel_count:,} channels, so its header is damaged; "
            "copy or export it again"
        )
    return block


def _extract_channel(block: Block, channel: int) -> Block:
    """The channel count may drop within a file; the last channel then stands for the rest."""
    return Block(block.samples[:, [min(channel, block.samples.shape[1] - 1)]], block.rate)


def _convert_to_mono(blocks: Iterable[Block], source_name: str) -> Iterator[FloatArray]:
    deferred = DeferredError()
    return deferred.raise_after(_mix_and_resample(deferred.capture(blocks), source_name))


def _mix_and_resample(blocks: Iterable[Block], source_name: str) -> Iterator[FloatArray]:
    """Concatenated files and broadcasts may change their rate and layout."""
    for (rate, channel_count, center_index), group in groupby(blocks, lambda block: block.format):
        if rate not in RATES:
            raise S2stError(f"{source_name} has {rate} samples a second; give 2,000 to 768,000")
        arrays = (np.nan_to_num(block.samples, posinf=0, neginf=0) for block in group)
        if center_index is None:
            yield from _resample(average_channels(arrays, channel_count), rate, 1)
        else:
            yield from mix_surround(_resample(arrays, rate, channel_count), center_index)


def _resample(blocks: Iterable[FloatArray], rate: int, channel_count: int) -> Iterator[FloatArray]:
    resampler = soxr.ResampleStream(rate, SAMPLE_RATE, channel_count)
    for block in blocks:
        yield resampler.resample_chunk(np.ascontiguousarray(block))
    empty_shape = (0,) if channel_count == 1 else (0, channel_count)
    yield resampler.resample_chunk(np.zeros(empty_shape, np.float32), last=True)
