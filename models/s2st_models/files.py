"""Reading users' text files, and writing so that no reader ever sees half a result."""

import errno
import gzip
import lzma
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from s2st_models.drafts import BACKUP_NAME, open_draft_directory
from s2st_models.errors import S2stError

OPENERS: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".xz": lzma.open}
MEGABYTE = 2**20
LARGEST_FILE, LONGEST_LINE = 2048, 64  # megabytes
SMALL_FILE = 16  # of what people type: subtitles, word lists and settings

# By errno: the cause (None for the system's own text) and the remedy.
_WRITE_ERRORS: dict[int | None, tuple[str | None, str]] = {
    errno.ENOSPC: ("the disk is full", "free some space"),
    errno.EDQUOT: ("the disk quota is exceeded", "free some space"),
    errno.EFBIG: (
        "it exceeds the file size limit",
        "raise `ulimit -f`, or write to a file system that allows larger files (FAT32 allows 4 GB)",
    ),
    errno.EACCES: (None, "check the permissions, or choose another output path"),
    errno.ENAMETOOLONG: (None, "use a shorter name"),
}


def open_file(path: Path, mode: str, **options: Any) -> IO[Any]:
    """Open a plain, gzip or xz file, as its name says."""
    return OPENERS.get(path.suffix.lower(), open)(path, mode, **options)


@contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    """Open a user's file, and turn whatever goes wrong in reading it into one message."""
    try:
        with open_file(path, "rb") as file:
            yield file
    except (EOFError, lzma.LZMAError, zlib.error, gzip.BadGzipFile) as error:
        raise S2stError(
            f"{path} is cut short or is not a {path.suffix} file; copy or compress it again"
        ) from error
    except OSError as error:
        raise S2stError(f"cannot read {path}: {error.strerror}; check the path") from error


def read_bytes(path: Path, most_megabytes: int = LARGEST_FILE) -> bytes:
    """A compressed file or a pipe is read only until it passes the limit."""
    blocks: list[bytes] = []
    with reading(path) as file:
        fits = path.stat().st_size <= most_megabytes * MEGABYTE
        while fits and (block := file.read(MEGABYTE)):
            blocks.append(block)
            fits = len(blocks) <= most_megabytes
    if not fits:
        raise S2stError(
            f"{path} holds over {most_megabytes:,} MB; give a smaller file, or divide it"
        )
    return b"".join(blocks)


def read_text(path: Path, most_megabytes: int = LARGEST_FILE) -> str:
    return decode_text(read_bytes(path, most_megabytes), str(path))


def overlong_line(name: str, line: int) -> S2stError:
    """A file that is read as a stream has no limit but this."""
    return S2stError(f"{name}, line {line}: over {LONGEST_LINE} MB; divide it with line feeds")


def decode_text(data: bytes, name: str, first_line: int = 1) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + first_line
        raise S2stError(f"{name}, line {line}: not UTF-8 text; save it as UTF-8") from error


def split_lines(text: str) -> list[str]:
    """Split at line feeds only, so that a stray CR or U+2028 cannot shift a corpus."""
    lines = text.replace("\r\n", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def read_lines(path: Path) -> list[str]:
    return split_file(read_text(path))


def split_file(text: str) -> list[str]:
    """A whole file's lines, which in one with no line feed end as on old Macs."""
    return split_lines(text if "\n" in text else text.replace("\r", "\n"))


def describe_write_error(path: Path, error: OSError) -> str:
    """Return the message for `error`, raised while writing `path`: its cause and the remedy."""
    cause, remedy = _WRITE_ERRORS.get(error.errno, (None, "choose another output path"))
    return f"cannot write {path}: {cause or error.strerror or error}; {remedy}"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Create the parent directory of `path`, and convert an OSError into an S2stError."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise S2stError(describe_write_error(path, error)) from error


def copy_permissions(source_path: Path, target_path: Path) -> None:
    """Give `target_path` the owner, group and mode of `source_path`, if that exists."""
    try:
        status = source_path.stat()
    except FileNotFoundError:
        return
    mode = stat.S_IMODE(status.st_mode)
    if sys.platform != "win32":
        with suppress(OSError):  # only root can change the owner
            os.chown(target_path, status.st_uid, -1)
        try:
            os.chown(target_path, -1, status.st_gid)
        except OSError:  # another group must not gain the permissions of the original group
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    with suppress(OSError):  # FAT and some network file systems have no modes
        target_path.chmod(mode)


def restrict_to_owner(path: Path) -> None:
    """Remove all group and other permissions from `path` and from everything below it."""
    for entry in path, *path.rglob("*"):
        with suppress(OSError):  # FAT and some network file systems have no modes
            entry.chmod(entry.stat().st_mode & stat.S_IRWXU)


def replace_file(draft_path: Path, path: Path) -> None:
    """Rename `draft_path` to `path`, keeping the permissions of the file that it replaces."""
    copy_permissions(path, draft_path)
    draft_path.replace(path)


@contextmanager
def atomic_file(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a draft path with the name of `path`, which replaces `path` unless the block raises.

    With `private`, only the owner can access the result.
    """
    with writing(path), open_draft_directory(path.parent) as draft_directory:
        draft_path = draft_directory / path.name
        yield draft_path
        if private:
            restrict_to_owner(draft_path)
            draft_path.replace(path)
        else:
            replace_file(draft_path, path)


@contextmanager
def atomic_folder(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield an empty draft directory, which replaces `path` unless the block raises.

    With `private`, only the owner can access the result.
    """
    path = path.resolve()
    with writing(path), open_draft_directory(path.parent) as draft_directory:
        draft_path, backup_directory = draft_directory / "new", draft_directory / BACKUP_NAME
        draft_path.mkdir(0o700 if private else 0o777)
        yield draft_path
        if private:
            restrict_to_owner(draft_path)
        else:
            copy_permissions(path, draft_path)
        if path.exists():
            backup_directory.mkdir()
            path.rename(backup_directory / path.name)
        draft_path.rename(path)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as draft, open_file(draft, "wb") as file:
        file.write(text.encode())
