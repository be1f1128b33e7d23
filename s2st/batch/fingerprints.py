"""Identifying files by their content, without reading unchanged ones again."""

import os
from pathlib import Path
from typing import NamedTuple

import xxhash

_BLOCK_BYTES, _SAMPLE_BYTES = 1 << 20, 1 << 14


class Fingerprint(NamedTuple):
    """One version of an input file."""

    path: Path  # absolute, without symbolic links
    stamp: str
    digest: str | None = None  # None until it is computed

    @property
    def size(self) -> int:
        return get_stamp_size(self.stamp)


def read_stamp(path: Path) -> str:
    """Return a cheap key that changes whenever the content of `path` does.

    It includes a sample of the content, because a recorder without a clock gives recordings of
    equal length the same metadata.
    """
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        file.seek(max(0, status.st_size - _SAMPLE_BYTES) // 2)
        sample = xxhash.xxh3_64_hexdigest(file.read(_SAMPLE_BYTES))
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{sample}"


def get_stamp_size(stamp: str) -> int:
    return int(stamp.split(":")[1])


def read_fingerprint(path: Path | None) -> Fingerprint | None:
    """Return the fingerprint without its digest; None unless `path` is a readable regular file."""
    try:
        return Fingerprint(path.resolve(), read_stamp(path)) if path and path.is_file() else None
    except OSError:
        return None


def create_unique_fingerprint(path: Path) -> Fingerprint:
    """Return a fingerprint that matches no file, for content of `path` that is unknown."""
    token = os.urandom(16).hex()
    return Fingerprint(Path(os.path.realpath(path)), f"{token}:0", token)


def compute_digest(path: Path, byte_count: int) -> str:
    """Return the checksum of the first `byte_count` bytes of `path`."""
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(min(byte_count, _BLOCK_BYTES)):
            digest.update(block)
            byte_count -= len(block)
    return digest.hexdigest()


def is_extension_of(longer: Fingerprint, shorter: Fingerprint) -> bool:
    """Return whether `longer` is `shorter` with bytes appended, as after an unfinished copy."""
    try:
        return (
            shorter.size < longer.size
            and compute_digest(longer.path, shorter.size) == shorter.digest
        )
    except OSError:
        return False
