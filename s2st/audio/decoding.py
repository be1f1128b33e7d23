"""Decoding recordings: libsndfile for the PCM containers, FFmpeg for all others."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import soundfile

from s2st.audio import ffmpeg
from s2st.audio.blocks import BLOCK_FRAMES, Block, TruncationError, guess_center_index
from s2st.audio.containers import MAX_CHUNK_SIZE, UNKNOWN_SIZE, Part, split_container
from s2st.audio.sources import EncodedSource, FileView, is_encoded_stream, open_source
from s2st.audio.tracks import Track, get_track
from s2st_models.errors import CutShort, S2stError

Span: TypeAlias = tuple[float, float | None]  # start and end in seconds; None is the file's end

SPAN_TOLERANCE_SECONDS = 0.5  # by which a span may extend past the end of its recording
MAX_HEADER_SECONDS = 1e6
# FLAC, Ogg and MP3 are left to FFmpeg: libsndfile stops where a second file was appended.
_LIBSNDFILE_MAGIC = b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"NIST", b".snd", b"caff"
_SIZE_MISMATCH = re.compile(r"(?:data|riff|Data Size) +: (\d+) \(should be (\d+)\)")


class Header(NamedTuple):
    seconds: float = 0.0  # may be an estimate
    tracks: tuple[Track, ...] = ()  # empty if unknown


def read_header(source: EncodedSource) -> Header:
    """Return an empty header for an unreadable `source`; `decode_blocks` reports the cause."""
    with suppress(S2stError), open_source(source) as file:
        headers = [_read_part_header(part.file, str(source)) for part in split_container(file)]
        widest = max(headers, key=lambda header: sum(t.channel_count for t in header.tracks))
        seconds = sum(header.seconds for header in headers)
        return Header(min(seconds, MAX_HEADER_SECONDS), widest.tracks)
    return Header()


def measure_duration(source: EncodedSource) -> float:
    """Return the seconds up to the end of the longest audio track, measured from the data."""
    if len(read_header(source).tracks) > 1:
        with open_source(source) as file, ffmpeg.open_container(file, source) as container:
            origin = (container.start_time or 0) / 1e6
            return ffmpeg.find_end_time(container, container.streams.audio) - origin
    seconds = 0.0
    with suppress(CutShort):
        for block in decode_blocks(source):
            seconds = block.end
    return seconds


def decode_blocks(
    source: EncodedSource, track: int | None = None, span: Span | None = None
) -> Iterator[Block]:
    """Yield `span` of `track`; a damaged file raises `CutShort` after its last block."""
    start, end = span or (0.0, None)
    position, decoded_seconds, is_truncated = 0.0, 0.0, False
    try:
        for block in _decode_source(source, track, start):
            position = block.end
            first_index = max(round((start - block.start) * block.rate), 0)
            stop_index = None if end is None else max(round((end - block.start) * block.rate), 0)
            if len(samples := block.samples[first_index:stop_index]):
                decoded_seconds += len(samples) / block.rate
                yield block._replace(samples=samples, start=max(start, block.start))
            if end is not None and position >= end:
                return
    except TruncationError:
        is_truncated = True
    if is_truncated and decoded_seconds:
        raise CutShort(
            f"{source} is cut short or damaged, so the result covers only the "
            f"{decoded_seconds:.1f} s that can be read; copy or export it again"
        )
    if is_truncated or not (span or decoded_seconds):
        cause = "is cut short or damaged" if is_truncated else "holds no samples"
        raise S2stError(f"{source} {cause}; record or copy it again")
    if not decoded_seconds or (end is not None and end > position + SPAN_TOLERANCE_SECONDS):
        limit = f"end={end:g}" if decoded_seconds else f"start={start:g}"
        error_type = CutShort if decoded_seconds else S2stError
        raise error_type(f"{source} ends before {limit} s; give the span in seconds within it")


def _decode_source(source: EncodedSource, track: int | None, start: float) -> Iterator[Block]:
    if is_encoded_stream(source):
        yield from ffmpeg.decode_track(source.file, str(source), track, 0)
        return
    with open_source(source) as file:
        parts = split_container(file)
        yield from _decode_parts(parts, str(source), track, start if len(parts) == 1 else 0)


def _decode_parts(
    parts: Iterable[Part], source_name: str, track: int | None, start: float
) -> Iterator[Block]:
    position, is_truncated = 0.0, False
    for part in parts:
        part_start = position
        try:
            for block in _decode_file(part.file, source_name, track, start):
                position = part_start + block.end
                yield block._replace(start=part_start + block.start)
        except TruncationError:
            is_truncated = True
        except S2stError:
            if not position:
                raise
            is_truncated = True
        is_truncated |= part.is_truncated
    if is_truncated:
        raise TruncationError


def _decode_file(
    file: FileView, source_name: str, track: int | None, start: float
) -> Iterator[Block]:
    if not (sound_file := _open_sound_file(file)):
        yield from ffmpeg.decode_track(file, source_name, track, start)
        return
    with sound_file:
        get_track([Track()], track or 1, source_name)
        rate, center_index = sound_file.samplerate, _read_center_index(file, sound_file.channels)
        try:
            frame_index = 0
            if start and sound_file.seekable():
                frame_index = sound_file.seek(min(math.floor(start * rate), sound_file.frames))
            while len(samples := sound_file.read(BLOCK_FRAMES, "float32", always_2d=True)):
                yield Block(samples, rate, center_index, frame_index / rate)
                frame_index += len(samples)
        except soundfile.LibsndfileError as error:
            raise TruncationError from error
        # libsndfile shortens a truncated file without an error, and reports it only in its log.
        sizes = _SIZE_MISMATCH.findall(sound_file.extra_info)
        if any(int(actual) + 1 < int(declared) < UNKNOWN_SIZE for declared, actual in sizes):
            raise TruncationError


def _open_sound_file(file: FileView) -> soundfile.SoundFile | None:
    """Return None for a container, codec or size that libsndfile does not support."""
    if file.read_at(0, 4) in _LIBSNDFILE_MAGIC and file.size < MAX_CHUNK_SIZE:
        file.seek(0)
        with suppress(soundfile.LibsndfileError):
            return soundfile.SoundFile(file, "r")
    return None


def _read_center_index(file: FileView, channel_count: int) -> int | None:
    """Read the channel layout, which soundfile does not expose, with FFmpeg."""
    if channel_count > 2:
        with suppress(S2stError), ffmpeg.open_container(file.slice(0, file.size), "") as container:
            return ffmpeg.find_center_index(container.streams.audio[0].codec_context.layout)
    return guess_center_index(channel_count)


def _read_part_header(file: FileView, source_name: str) -> Header:
    if sound_file := _open_sound_file(file):
        with sound_file:
            seconds = sound_file.frames / sound_file.samplerate
            return Header(seconds, (Track(channel_count=sound_file.channels),))
    with ffmpeg.open_container(file, source_name) as container:
        return Header(max(container.duration or 0, 0) / 1e6, ffmpeg.list_tracks(container))
