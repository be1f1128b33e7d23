"""Private working directories that a later process deletes if their own process was killed.

A draft directory has a sibling lock file, which its process holds. The operating system releases
the lock on any exit, so a directory whose lock can be acquired is abandoned.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT_PREFIX = ".s2st-draft-"
# Subdirectory for an entry of the parent directory that is being replaced. If the replacement
# never arrives, the entry is moved back.
BACKUP_NAME = "backup"
_LOCK_SUFFIX = ".lock"
# On Windows, mode 0o700 sets an access list that files keep when they are moved out.
_DRAFT_MODE = 0o700 if os.name == "posix" else 0o777


@contextmanager
def open_draft_directory(parent: Path | None = None, prefix: str = DRAFT_PREFIX) -> Iterator[Path]:
    """Yield a new directory in `parent` (default: the temporary directory), deleted on exit.

    Abandoned directories in `parent` whose names start with `prefix` are deleted first.
    """
    from filelock import FileLock

    parent = parent or Path(tempfile.gettempdir())
    _remove_abandoned_drafts(parent, prefix)
    while True:
        directory = parent / f"{prefix}{os.urandom(6).hex()}"
        lock_path = _get_lock_path(directory)
        with FileLock(lock_path):
            if not lock_path.exists():  # a concurrent cleanup deleted it before it was locked
                continue
            try:
                directory.mkdir(_DRAFT_MODE)
                yield directory
            finally:
                _remove_draft(directory)
            return


def _get_lock_path(directory: Path) -> Path:
    return directory.with_name(directory.name + _LOCK_SUFFIX)


def _remove_abandoned_drafts(parent: Path, prefix: str) -> None:
    from filelock import FileLock

    for path in list(parent.glob(f"{prefix}{'[0-9a-f]' * 12}*")):
        directory = path.with_name(path.name.removesuffix(_LOCK_SUFFIX))
        with suppress(OSError):  # includes filelock.Timeout: the draft's process is running
            if path.is_symlink() or (os.name == "posix" and path.stat().st_uid != os.geteuid()):
                continue
            with FileLock(_get_lock_path(directory), blocking=False):
                _remove_draft(directory)


def _remove_draft(directory: Path) -> None:
    """Delete `directory` and its lock file, unless a backup in it cannot be restored."""
    with suppress(OSError):
        for backup in directory.glob(f"{BACKUP_NAME}/*"):
            if not os.path.lexists(original_path := directory.parent / backup.name):
                backup.rename(original_path)
        shutil.rmtree(directory, ignore_errors=True)
        _get_lock_path(directory).unlink()
