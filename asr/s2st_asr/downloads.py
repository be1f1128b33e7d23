"""Models from the Hugging Face hub, downloaded and converted once into the cache."""

import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from s2st_asr.hub_models import UNRECORDED_REVISIONS, HubModel
from s2st_models.cache import cache_folder, cached
from s2st_models.errors import S2stError
from s2st_models.memory import raise_if_out_of_memory, report_load_errors
from s2st_models.progress import task

REVISION_FILE = "revision.txt"
_RECOGNIZER_ALTERNATIVE = "use `--recognizer gmm`, which is built in, for English"


def get_model_directory(name: str) -> Path:
    """Return the cache directory of the model `name`; it exists only when complete."""
    return cache_folder() / "models" / name


def list_downloaded_models() -> list[str]:
    directories = (cache_folder() / "models").glob("[!.]*")
    return sorted(directory.name for directory in directories if directory.is_dir())


def is_model_cached(name: str, revision: str) -> bool:
    """Return whether the cache holds the model `name`, converted from `revision`."""
    directory = get_model_directory(name)
    if not directory.is_dir():
        return False
    try:
        return (directory / REVISION_FILE).read_bytes().strip() == revision.encode()
    except FileNotFoundError:
        return revision in UNRECORDED_REVISIONS


def fetch_model(
    name: str,
    hub_model: HubModel,
    convert: Callable[[Path, Path], None],
    alternative: str = _RECOGNIZER_ALTERNATIVE,
) -> Path:
    """Return the cache directory of the model `name`, making no request if it is up to date.

    Otherwise `convert(download_directory, output_directory)` fills it from the verified files of
    `hub_model`. `alternative` ends an error message: what the user can do without this model.
    """

    def build_model(draft_directory: Path) -> None:
        # The downloads outlive a failed attempt, so that the next one resumes from them.
        download_directory = _get_download_directory(name)
        download_model(name, hub_model, download_directory, alternative)
        try:
            with task(f"Preparing {name}"):
                convert(download_directory, draft_directory)
        except Exception as error:
            raise_if_out_of_memory(error, name)
            raise
        (draft_directory / REVISION_FILE).write_text(f"{hub_model.revision}\n", encoding="ascii")
        shutil.rmtree(download_directory)

    if not is_model_cached(name, hub_model.revision):
        _remove_outdated_model(name, hub_model.revision)
    return cached(f"models/{name}", build_model)


def download_model(name: str, hub_model: HubModel, directory: Path, alternative: str) -> None:
    """Download and verify the files of `hub_model`, called `name` in messages, in `directory`."""
    from s2st_asr.hub_client import DownloadError, download_file

    try:
        for path in hub_model.digests:
            download_file(hub_model, path, directory / path, f"Downloading {name}")
    except DownloadError as error:
        remedy = error.remedy or f"run `s2st models fetch {name}` once the hub can be reached"
        raise S2stError(f"cannot download {name}: {error}; {remedy}, or {alternative}") from error
    except OSError as error:
        raise S2stError(
            f"cannot download {name} to {directory}: {error.strerror}; free some space, or set "
            "S2ST_CACHE to another directory"
        ) from error


def report_model_errors(directory: Path) -> AbstractContextManager[None]:
    """Report a failure to load the cached model in `directory` as low memory or as damage."""
    remedy = f"run `s2st models remove {directory.name}` and try again"
    return report_load_errors(directory.name, f"{directory} is damaged; {remedy}")


def remove_model(name: str) -> bool:
    """Delete the model `name` and any partial download of it; return whether either existed."""
    candidates = get_model_directory(name), _get_download_directory(name)
    directories = [directory for directory in candidates if directory.is_dir()]
    for directory in directories:
        _remove_directory(directory)
    return bool(directories)


def _remove_outdated_model(name: str, revision: str) -> None:
    """Delete the cached model `name` if it is from another revision than `revision`."""
    from filelock import FileLock

    directory = get_model_directory(name)
    if directory.is_dir():
        with FileLock(f"{directory}.lock"):  # another process may be replacing it
            if directory.is_dir() and not is_model_cached(name, revision):
                _remove_directory(directory)


def _remove_directory(directory: Path) -> None:
    """Rename `directory` before deleting it, so that an interruption leaves no partial model."""
    renamed_directory = directory.with_name(f".removed-{directory.name}")
    shutil.rmtree(renamed_directory, ignore_errors=True)
    shutil.rmtree(directory.rename(renamed_directory))


def _get_download_directory(name: str) -> Path:
    return cache_folder() / "downloads" / name
