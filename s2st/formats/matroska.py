"""Writing a Matroska track's display size, which FFmpeg takes from a field that PyAV 18 lacks.

The muxer is given a track title with padding. That padding is then replaced, in place, with
the display size, so that no offset in the file changes. Element IDs are those of RFC 9559.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, NamedTuple

TITLE_PADDING = "\x7f" * 64
PIXELS, ASPECT_RATIO = 0, 3  # values of DisplayUnit; WebM allows only pixels

_SEGMENT, _TRACKS, _TRACK_ENTRY = b"\x18\x53\x80\x67", b"\x16\x54\xae\x6b", b"\xae"
_NAME, _VIDEO, _VOID = b"\x53\x6e", b"\xe0", b"\xec"
_DISPLAY_ELEMENTS = b"\x54\xb0", b"\x54\xba", b"\x54\xb2"  # width, height and unit
_SIZE_BYTES = 4


class DisplaySize(NamedTuple):
    width: int
    height: int
    unit: int  # `PIXELS` or `ASPECT_RATIO`


def write_display_sizes(path: Path, display_sizes: Mapping[int, DisplaySize]) -> None:
    """Set the display size of tracks, by index, whose titles end in `TITLE_PADDING`.

    The file must have been muxed with `write_crc32=0`.
    """
    with path.open("r+b") as file:
        file_size = path.stat().st_size
        segment = next(span for id_, *span in _walk_elements(file, 0, file_size) if id_ == _SEGMENT)
        tracks = next(span for id_, *span in _walk_elements(file, *segment) if id_ == _TRACKS)
        entries = [span for id_, *span in _walk_elements(file, *tracks) if id_ == _TRACK_ENTRY]
        for index, display_size in display_sizes.items():
            start, stop = entries[index]
            entry = b"".join(_rewrite_track_entry(file, start, stop, display_size))
            padding = bytes(stop - start - len(entry) - len(_VOID) - _SIZE_BYTES)
            file.seek(start)
            file.write(entry + _encode_element(_VOID, padding))


def _rewrite_track_entry(
    file: BinaryIO, entry_start: int, entry_stop: int, display_size: DisplaySize
) -> Iterator[bytes]:
    offset = entry_start
    for element_id, start, stop in _walk_elements(file, entry_start, entry_stop):
        if element_id == _NAME:
            if title := _read_range(file, start, stop).removesuffix(TITLE_PADDING.encode()):
                yield _encode_element(_NAME, title)
        elif element_id == _VIDEO:
            yield _encode_element(_VIDEO, b"".join(_rewrite_video(file, start, stop, display_size)))
        else:
            yield _read_range(file, offset, stop)
        offset = stop


def _rewrite_video(
    file: BinaryIO, video_start: int, video_stop: int, display_size: DisplaySize
) -> Iterator[bytes]:
    offset = video_start
    for element_id, _, stop in _walk_elements(file, video_start, video_stop):
        if element_id not in _DISPLAY_ELEMENTS:
            yield _read_range(file, offset, stop)
        offset = stop
    for element_id, value in zip(_DISPLAY_ELEMENTS, display_size, strict=True):
        yield _encode_element(element_id, value.to_bytes(4))


def _walk_elements(file: BinaryIO, offset: int, stop: int) -> Iterator[tuple[bytes, int, int]]:
    """Yield the ID and the payload's start and stop offsets of each element in the range."""
    while offset < stop:
        file.seek(offset)
        element_id, size_field = _read_variable_integer(file), _read_variable_integer(file)
        start = file.tell()
        offset = start + int.from_bytes(size_field) - (1 << 7 * len(size_field))
        yield element_id, start, offset


def _read_variable_integer(file: BinaryIO) -> bytes:
    """The leading zero bits of the first byte count the bytes that follow it."""
    first_byte = file.read(1)
    return first_byte + file.read(8 - first_byte[0].bit_length())


def _read_range(file: BinaryIO, start: int, stop: int) -> bytes:
    file.seek(start)
    return file.read(stop - start)


def _encode_element(element_id: bytes, payload: bytes) -> bytes:
    return element_id + (len(payload) | 1 << 7 * _SIZE_BYTES).to_bytes(_SIZE_BYTES) + payload
