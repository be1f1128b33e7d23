"""Where compiled kernels, unpacked bundles and downloaded models are kept."""

import os
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from s2st_models.files import atomic_folder


def cache_folder() -> Path:
    return Path(os.environ.get("S2ST_CACHE") or user_cache_path("s2st"))


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, filled by `build` on first use.

    It appears whole or not at all, and of several processes only one builds it.
    """
    folder = cache_folder() / name
    if not folder.is_dir():
        from filelock import FileLock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                with atomic_folder(folder) as draft:
                    build(draft)
    return folder
