"""The folder in which a run keeps its work, so that the same command can resume it."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import xxhash
from filelock import FileLock, Timeout

from s2st.evaluation.manifest import Manifest
from s2st_models.errors import S2stError
from s2st_models.files import writing

_PREFIX = "s2st-run-"


@contextmanager
def unfinished_work(out: Path, manifest: Manifest, settings: object) -> Iterator[Path]:
    """Beside the bundle. It is deleted unless the run is killed or interrupted."""
    stamps = [
        row.audio and (row.audio.stat().st_size, row.audio.stat().st_mtime_ns)
        for row in manifest.rows
    ]
    rows = [(row.id, row.speaker, row.verbatim, row.text, row.span) for row in manifest.rows]
    digest = xxhash.xxh3_64_hexdigest(
        json.dumps([version("s2st"), settings, rows, stamps]).encode()
    )
    parent = out.resolve().with_name(f"{out.resolve().name}.partial")
    folder, lock = parent / f"{_PREFIX}{digest}", FileLock(parent / "s2st.lock", timeout=0)
    with writing(folder):
        folder.mkdir(0o700, exist_ok=True)  # it holds the transcripts and the speech features
    try:
        lock.acquire()
    except Timeout:
        raise S2stError(
            f"another run is making {out}; wait for it, or choose another --out"
        ) from None
    try:
        for other in set(parent.glob(f"{_PREFIX}*")) - {folder}:
            shutil.rmtree(other)
        try:
            yield folder
        except S2stError:
            shutil.rmtree(folder)
            raise
        shutil.rmtree(folder)
    finally:
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink(missing_ok=True)
            parent.rmdir()
