"""Encoded audio on disk or in a file object, opened as one kind of binary stream.

Decoders receive an open file and never a name, which they might interpret as a URL.
"""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeGuard

from s2st_models.errors import S2stError

SIGNATURE_BYTES = 16
_SIGNATURE = re.compile(
    rb"(RIFF|RIFX|RF64|BW64)....(WAVE|AVI )|FORM....AIF[FC]|riff\x2e\x91|fLaC|OggS\0|caff\0"
    rb"|\.snd\0|NIST_1A|#!AMR|ID3[\2-\4]\0|....(ftyp|moov)|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75"
    rb"|FLV\1|\0\0\1\xba|\x06\x0e\x2b\x34|wvpk|TTA1|MAC .\x0f|\.RMF\0|nut/multimedia",
    re.DOTALL,
)


class FileSource(NamedTuple):
    """Encoded audio in a caller's binary file object, which is never closed here."""

    file: Any
    name: str

    def __str__(self) -> str:
        return self.name


EncodedSource: TypeAlias = Path | FileSource


class FileView(io.RawIOBase):
    """Bytes `[start, stop)` of a seekable `file`, with a read position of their own.

    `patch` is an (offset in the view, bytes) pair that replaces the stored bytes when read.
    FFmpeg uses the suffix of `name` to identify formats that have no header.
    """

    def __init__(
        self, file: Any, name: str, start: int, stop: int, patch: tuple[int, bytes] = (0, b"")
    ) -> None:
        self._file, self._start, self._patch, self._position = file, start, patch, 0
        self.name, self.size = name, stop - start

    def slice(self, start: int, stop: int, patch: tuple[int, bytes] = (0, b"")) -> "FileView":
        return FileView(self._file, self.name, self._start + start, self._start + stop, patch)

    def read_at(self, offset: int, byte_count: int) -> bytes:
        byte_count = min(byte_count, self.size - offset)
        if offset < 0 or byte_count <= 0:
            return b""
        self._file.seek(self._start + offset)
        data = self._file.read(byte_count)
        patch_offset, replacement = self._patch
        if offset < patch_offset + len(replacement) and patch_offset < offset + len(data):
            prefix = (
                data[: max(patch_offset - offset, 0)] + replacement[max(offset - patch_offset, 0) :]
            )
            return (prefix + data[len(prefix) :])[: len(data)]
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """Move to any offset without raising: decoders call this from C, with corrupt offsets."""
        self._position = (0, self._position, self.size)[whence] + offset
        return self._position

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


class ChunkReader(io.RawIOBase):
    """A non-seekable file over an iterator of byte strings; reads return partial data."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._unread = filter(None, chunks), memoryview(b"")

    def readinto(self, buffer: Any) -> int:
        unread = self._unread or memoryview(next(self._chunks, b""))
        byte_count = min(len(buffer), len(unread))
        buffer[:byte_count], self._unread = unread[:byte_count], unread[byte_count:]
        return byte_count

    def readable(self) -> bool:
        return True


def is_encoded_stream(source: object) -> TypeGuard[FileSource]:
    return isinstance(source, FileSource) and isinstance(source.file, ChunkReader)


def has_media_signature(prefix: bytes) -> bool:
    """Return whether `prefix`, the first `SIGNATURE_BYTES` of a file, starts a media container."""
    return bool(_SIGNATURE.match(prefix))


@contextmanager
def open_source(source: EncodedSource) -> Iterator[FileView]:
    """Open a seekable `source`; an empty or unreadable one raises `S2stError`."""
    try:
        if isinstance(source, FileSource):
            yield _create_view(source.file, source)
            return
        if source.is_fifo():
            raise S2stError(f"{source} is a pipe; save the recording to a file first")
        with source.open("rb") as file:
            yield _create_view(file, source)
    except OSError as error:
        cause = error.strerror or error
        raise S2stError(f"cannot read {source}: {cause}; check the path") from error


def _create_view(file: Any, source: EncodedSource) -> FileView:
    file.seek(0, io.SEEK_END)
    if not (size := file.tell()):
        raise S2stError(f"{source} is empty; record or copy it again")
    suffix = Path(str(source)).suffix
    return FileView(file, f"input{suffix if suffix.isascii() else ''}", 0, size)
