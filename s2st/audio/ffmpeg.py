"""Demuxing and decoding with FFmpeg, through PyAV 18 or 19."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

import av
import numpy as np
from av.stream import Disposition

from s2st.audio.blocks import (
    BLOCK_FRAMES,
    Block,
    TruncationError,
    convert_to_float,
    guess_center_index,
)
from s2st.audio.tracks import Track, get_track, rank_tracks
from s2st_models.errors import S2stError

MIN_GAP_SECONDS, MAX_GAP_SECONDS = 0.05, 3600.0  # a timestamp jump in this range is silence
PREROLL_SECONDS = 1.0  # decoded before a seek target, since a frame depends on earlier ones
DURATION_TOLERANCE_SECONDS = 0.5

# PyAV 19 always decodes metadata this way and has no parameter; PyAV 18 is strict by default.
_METADATA_OPTIONS: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if int(av.__version__.split(".")[0]) < 19 else {}
)
_EXACT_SEEK_FORMATS = ("mov", "matroska", "flac", "mp3", "ogg", "wav")
_EXACT_DURATION_FORMATS = ("mov", "matroska", "asf", "flv", "mxf", "wv", "tta", "ape")
_COMMENTARY = Disposition.comment | Disposition.visual_impaired | Disposition.descriptions
_TAG = re.compile(rb"ID3[\2-\4]\0.([\0-\x7f]{4})|APETAGEX|TAG", re.DOTALL)


def open_container(file: Any, source_name: object) -> Any:
    """Open `file`, which must have a decodable audio track; errors name `source_name`."""
    if file.seekable():
        file.seek(0)
    try:
        # With no protocol allowed, a playlist cannot open the files or URLs that it lists.
        options = {"protocol_whitelist": "none"}
        container = av.open(file, "r", options=options, **_METADATA_OPTIONS)
    except (av.FFmpegError, OSError) as error:
        raw_hint = "" if os.path.lexists(str(source_name)) else ", or add rate= for raw 16-bit PCM"
        raise S2stError(
            f"{source_name} is not audio, or is cut short; give a whole WAV, FLAC, MP3, Ogg or "
            f"M4A file{raw_hint}"
        ) from error
    if not any(track.channel_count for track in list_tracks(container)):
        container.close()
        raise S2stError(f"{source_name} has no sound in it that can be read; give a recording")
    return container


def open_output(url: str, format_name: str, options: dict[str, str]) -> Any:
    """Open a muxer that accepts the metadata which `open_container` decodes."""
    return av.open(url, "w", format_name, options, **_METADATA_OPTIONS)


def list_tracks(container: Any) -> tuple[Track, ...]:
    return tuple(
        Track(
            number,
            stream.codec_context.channels if stream.codec_context else 0,
            stream.language,
            bool(stream.disposition & Disposition.default),
            bool(stream.disposition & _COMMENTARY),
        )
        for number, stream in enumerate(container.streams.audio, 1)
    )


def find_center_index(layout: Any) -> int | None:
    """Return the index of the centre channel of a layout with more than two channels."""
    if layout.nb_channels <= 2:
        return None
    names = [channel.name for channel in layout.channels]
    if "FC" in names:
        return names.index("FC")
    return guess_center_index(len(names)) if set(names) == {"NONE"} else None


def convert_frame(frame: Any) -> Block:
    samples = convert_to_float(frame.to_ndarray())
    samples = samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)
    return Block(samples, frame.sample_rate, find_center_index(frame.layout))


def decode_track(file: Any, source_name: str, track: int | None, start: float) -> Iterator[Block]:
    """Decode `track` from `start` seconds or earlier; raise `TruncationError` if data is missing.

    Audio that begins after the video, or has gaps, keeps its position on the timeline.
    """
    with open_container(file, source_name) as container:
        tracks = list_tracks(container)
        selected = get_track(tracks, track, source_name) if track else rank_tracks(tracks, None)[0]
        decoder = _TrackDecoder(container, container.streams.audio[selected.number - 1])
        blocks = decoder.decode_blocks(start)
        yield from _join_blocks(blocks) if file.seekable() else blocks
        if decoder.is_corrupt or (
            file.seekable() and _ends_early(file, container, decoder.position)
        ):
            raise TruncationError


def find_end_time(container: Any, streams: Iterable[Any]) -> float:
    """Return the end of the last packet of `streams`, in seconds on the file's clock."""
    end_time = 0.0
    with suppress(av.FFmpegError):
        for packet in container.demux(*streams):
            if packet.pts is not None:
                packet_end = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
                end_time = max(end_time, packet_end)
    return end_time


class _TrackDecoder:
    def __init__(self, container: Any, stream: Any) -> None:
        self._container, self._stream = container, stream
        self._origin = (container.start_time or 0) / av.time_base
        self._tag_stop = 0  # byte offset at which the latest embedded tag ends
        self._has_output = False
        self.position = 0.0  # seconds from the origin
        self.is_corrupt = False

    def decode_blocks(self, start: float) -> Iterator[Block]:
        has_seeked = self._seek(start - PREROLL_SECONDS)
        is_flac = self._container.format.name == "flac"  # has no gaps, except for corrupt frames
        for frame in self._decode_frames():
            block = convert_frame(frame)
            timestamp = self.position if frame.time is None else frame.time - self._origin
            if has_seeked and not self._has_output:
                self.position = min(timestamp, start)
            self._has_output = True
            if MIN_GAP_SECONDS < (gap := timestamp - self.position) < MAX_GAP_SECONDS:
                self.is_corrupt |= is_flac
                for remaining in range(round(gap * block.rate), 0, -BLOCK_FRAMES):
                    shape = min(remaining, BLOCK_FRAMES), block.samples.shape[1]
                    yield self._advance(block._replace(samples=np.zeros(shape, np.float32)))
            yield self._advance(block)

    def _seek(self, seconds: float) -> bool:
        if seconds <= 0 or not self._container.format.name.startswith(_EXACT_SEEK_FORMATS):
            return False
        with suppress(av.FFmpegError):  # decoding from the start gives the same samples
            self._container.seek(round((self._origin + seconds) * av.time_base))
            return True
        return False

    def _advance(self, block: Block) -> Block:
        block = block._replace(start=self.position)
        self.position = block.end
        return block

    def _decode_frames(self) -> Iterator[Any]:
        try:
            for packet in self._container.demux(self._stream):
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    self.is_corrupt |= not self._is_error_harmless(packet)
                    continue
                if not self._is_inside_tag(packet):
                    yield from (frame for frame in frames if frame.samples)
        except av.FFmpegError:
            self.is_corrupt = True

    def _is_error_harmless(self, packet: Any) -> bool:
        """Concatenated MP3s have tags between frames, and AMR marks silence with empty frames."""
        if self._container.format.name in ("mp3", "aac") and (
            tags := list(_TAG.finditer(bytes(packet)))
        ):
            for tag in filter(lambda tag: tag[1], tags):
                self._tag_stop = (packet.pos or 0) + tag.end() + _parse_syncsafe(tag[1])
            return True
        is_amr = self._stream.codec_context.name.startswith("amr")
        return is_amr or not self._has_output or self._is_inside_tag(packet)

    def _is_inside_tag(self, packet: Any) -> bool:
        return packet.pos is not None and packet.pos < self._tag_stop


def _join_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Join codec frames, which cost more to process one by one than to decode."""
    for _, group in groupby(blocks, lambda block: block.format):
        for first in group:
            arrays, frame_count = [first.samples], len(first.samples)
            while frame_count < BLOCK_FRAMES and (block := next(group, None)):
                arrays.append(block.samples)
                frame_count += len(block.samples)
            yield first._replace(samples=np.concatenate(arrays))


def _ends_early(file: Any, container: Any, decoded_seconds: float) -> bool:
    """Compare `decoded_seconds` with the header's duration, where that is not an estimate."""
    format_name, duration = container.format.name, (container.duration or 0) / av.time_base
    if format_name == "flac":
        return decoded_seconds < duration - MIN_GAP_SECONDS
    expected_seconds = duration - DURATION_TOLERANCE_SECONDS
    if decoded_seconds >= expected_seconds:
        return False
    if format_name == "mp3":
        return _is_mp3_truncated(file, container)
    if not format_name.startswith(_EXACT_DURATION_FORMATS):
        return False
    with open_container(file, "") as reopened:  # another track may last longer
        return find_end_time(reopened, ()) < expected_seconds


def _is_mp3_truncated(file: Any, container: Any) -> bool:
    """Return whether an MP3 has fewer bytes than its Xing header declares.

    FFmpeg only estimates the duration of one that has more, as concatenated files do.
    """
    if not container.start_time:  # set from the header's encoder delay
        return False
    tag = _TAG.match(file.read_at(0, 10))
    offset = tag.end() + _parse_syncsafe(tag[1]) if tag and tag[1] else 0
    xing = re.search(rb"(?:Xing|Info)\0\0\0.{5}(.{4})", file.read_at(offset, 64), re.DOTALL)
    return not xing or file.size - offset < int.from_bytes(xing[1])


def _parse_syncsafe(data: bytes) -> int:
    """Parse an ID3 size, which has seven bits in each byte."""
    return sum(byte << 7 * index for index, byte in enumerate(reversed(data)))
