"""Container structure that the decoders ignore: concatenated files, stale sizes, truncation."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from s2st.audio.sources import FileView

ByteOrder: TypeAlias = Literal["little", "big"]

UNKNOWN_SIZE = 0x7F000000  # programs that write to a pipe declare at least this many bytes
MAX_CHUNK_SIZE = 0xFFFFFFFF
CHUNK_HEADER_BYTES = 8
OGG_HEADER_BYTES, OGG_FIRST_PAGE, OGG_LAST_PAGE = 27, 2, 4
RF64_DATA_SIZE_OFFSET = 28

_CHUNK_ID = re.compile(rb"[\w(][\w() ]{3}")
_TAG = re.compile(rb"ID3[\2-\4]\0|TAG.{125}\Z|APETAGEX", re.DOTALL)
_ASF_HEADER_GUID = bytes.fromhex("3026b2758e66cf11")
_ASF_DATA_GUID = bytes.fromhex("3626b2758e66cf11")
_MAX_TRAILER_BYTES = 1 << 16  # zero padding up to this length is not counted as samples


class Part(NamedTuple):
    """A byte range that a decoder can open as a file."""

    file: FileView
    is_truncated: bool = False


def split_container(file: FileView) -> list[Part]:
    """Return the consecutive parts of `file`, with stale size fields corrected."""
    header = file.read_at(0, 12)
    if header.startswith(b"OggS"):
        return list(_split_ogg_chain(file))
    if header[8:] in (b"WAVE", b"AIFF", b"AIFC"):
        return list(_split_chunked_files(file))
    if header[8:] == b"AVI ":
        return [Part(file, _is_avi_truncated(file))]
    if header.startswith(b"caff"):
        return [Part(file, _is_caf_truncated(file))]
    return [Part(file, header.startswith(_ASF_HEADER_GUID) and _is_asf_truncated(file))]


def _split_ogg_chain(file: FileView) -> Iterator[Part]:
    """Yield each link of an Ogg chain (RFC 3533); links may differ in codec, rate and channels."""
    link_start = offset = 0
    previous_flags = OGG_FIRST_PAGE
    while len(header := file.read_at(offset, OGG_HEADER_BYTES + 255)) >= OGG_HEADER_BYTES:
        if not header.startswith(b"OggS"):
            break
        flags, segment_count = header[5], header[26]
        if flags & OGG_FIRST_PAGE and not previous_flags & OGG_FIRST_PAGE:
            yield Part(file.slice(link_start, offset))
            link_start = offset
        segment_sizes = header[OGG_HEADER_BYTES : OGG_HEADER_BYTES + segment_count]
        offset += OGG_HEADER_BYTES + segment_count + sum(segment_sizes)
        previous_flags = flags
    has_trailer = offset < file.size and bool(previous_flags & OGG_LAST_PAGE)
    yield Part(file.slice(link_start, file.size), offset != file.size and not has_trailer)


def _split_chunked_files(file: FileView) -> Iterator[Part]:
    """Yield each WAV or AIFF file in `file`.

    A recorder that is interrupted leaves the size of the sample chunk too small, or 0. The
    declared size is therefore used only if valid chunks or tags follow it.
    """
    while True:
        magic = file.read_at(0, 4)
        byte_order: ByteOrder = "big" if magic in (b"FORM", b"RIFX") else "little"
        chunks = _walk_chunks(file, 12, byte_order)
        chunk = next((chunk for chunk in chunks if chunk.id in (b"data", b"SSND")), None)
        if chunk is None:
            yield Part(file)
            return
        size_offset, size_bytes = (
            (RF64_DATA_SIZE_OFFSET, 8) if magic in (b"RF64", b"BW64") else (chunk.start - 4, 4)
        )
        declared_size = int.from_bytes(file.read_at(size_offset, size_bytes), byte_order)
        available_size = file.size - chunk.start
        stop = _find_file_end(file, chunk.start + declared_size, byte_order)
        if stop is None or declared_size > available_size:
            size = min(available_size, MAX_CHUNK_SIZE) if size_bytes == 4 else available_size
            patch = size_offset, size.to_bytes(size_bytes, byte_order)
            is_placeholder = size_bytes == 4 and declared_size >= UNKNOWN_SIZE
            is_truncated = declared_size > available_size + 1 and not is_placeholder
            yield Part(file.slice(0, file.size, patch), is_truncated)
            return
        yield Part(file.slice(0, stop))
        if stop == file.size:
            return
        file = file.slice(stop, file.size)


class _Chunk(NamedTuple):
    id: bytes
    start: int  # offsets of the payload
    stop: int


def _walk_chunks(file: FileView, offset: int, byte_order: ByteOrder) -> Iterator[_Chunk]:
    """Yield the chunks from `offset` up to the first invalid chunk ID."""
    while len(header := file.read_at(offset, CHUNK_HEADER_BYTES)) == CHUNK_HEADER_BYTES:
        if not _CHUNK_ID.match(header):
            return
        start = offset + CHUNK_HEADER_BYTES
        stop = start + int.from_bytes(header[4:], byte_order)
        yield _Chunk(header[:4], start, stop)
        offset = _skip_pad_byte(file, stop)


def _skip_pad_byte(file: FileView, offset: int) -> int:
    """Odd-sized chunks are padded with a zero byte, which some writers omit."""
    return offset + (offset % 2 == 1 and file.read_at(offset, 1) == b"\0")


def _find_file_end(file: FileView, offset: int, byte_order: ByteOrder) -> int | None:
    """Return where the file ends if only metadata follows `offset`; None if samples follow."""
    offset = _skip_pad_byte(file, offset)
    for chunk in _walk_chunks(file, offset, byte_order):
        if file.read_at(chunk.start, 4) in (b"WAVE", b"AIFF", b"AIFC"):
            return chunk.start - CHUNK_HEADER_BYTES
        if chunk.stop > file.size:
            break
        offset = _skip_pad_byte(file, chunk.stop)
    trailer = file.read_at(offset, _MAX_TRAILER_BYTES + 1)
    is_padding = len(trailer) <= _MAX_TRAILER_BYTES and not any(trailer)
    is_metadata = trailer.startswith((b"LIST", b"id3 ", b"ID3 ")) or _TAG.match(trailer)
    return file.size if is_padding or is_metadata or len(trailer) < CHUNK_HEADER_BYTES else None


def _is_avi_truncated(file: FileView) -> bool:
    """FFmpeg scales an AVI's duration to the bytes present, so only the RIFF sizes show it."""
    return any(
        chunk.id == b"RIFF" and chunk.stop > file.size and chunk.stop - chunk.start < MAX_CHUNK_SIZE
        for chunk in _walk_chunks(file, 0, "little")
    )


def _is_asf_truncated(file: FileView) -> bool:
    """Each object starts with a GUID and its 64-bit size; the data object follows the header."""
    data_start = int.from_bytes(file.read_at(16, 8), "little")
    header = file.read_at(data_start, 24)
    data_stop = data_start + int.from_bytes(header[16:], "little")
    return header.startswith(_ASF_DATA_GUID) and data_stop > file.size


def _is_caf_truncated(file: FileView) -> bool:
    """Each chunk starts with an ID and its signed 64-bit size, which is -1 if unknown."""
    offset = 8
    while len(header := file.read_at(offset, 12)) == 12:
        size = int.from_bytes(header[4:], "big", signed=True)
        offset += 12 + size
        if header.startswith(b"data") or size <= 0:
            return offset > file.size
    return False
