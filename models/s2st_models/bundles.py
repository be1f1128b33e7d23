"""A model on disk: a folder with `manifest.json` and flat, memory-mapped `.npy` arrays."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
import xxhash
from numpy.typing import NDArray

from s2st_models.errors import S2stError
from s2st_models.files import atomic_folder
from s2st_models.memory import raise_if_out_of_memory
from s2st_models.progress import notice

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_MALFORMED = (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, OverflowError)

# What can be recovered from a model of each kind.
TRAINING_DATA_BY_KIND = {
    "translator": "phrases of its training text in both languages, names and numbers included",
    "language model": "word sequences of its training text, names and numbers included",
    "recogniser": (
        "word sequences of its transcripts and training text, names included, and statistics of "
        "the speakers' voices"
    ),
}

Arrays: TypeAlias = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Bundle:
    manifest: dict[str, Any]
    arrays: Arrays


def prefixed(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """The arrays that were stored `prefixed`."""
    head = f"{prefix}."
    return {name[len(head) :]: array for name, array in arrays.items() if name.startswith(head)}


def _checksum(array: NDArray[Any]) -> str:
    return xxhash.xxh3_64_hexdigest(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)


def check_replaceable(folder: Path, kind: str | None = None) -> None:
    """Raise unless `folder` is missing, empty, or holds only a bundle (of `kind`, if given)."""
    if not folder.exists():
        return
    existing_kind = kind
    try:
        strays = {file.name for file in folder.iterdir()} - {".DS_Store"}
        if strays:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            strays -= {MANIFEST, *(f"{name}.npy" for name in manifest["arrays"])}
            existing_kind = manifest["kind"]
    except (OSError, ValueError, KeyError, TypeError):
        raise S2stError(f"{folder} exists and is not a bundle; choose a new folder") from None
    if kind and existing_kind != kind:
        raise S2stError(
            f"{folder} holds a {existing_kind}, which a {kind} would replace; "
            "delete it or choose a new folder"
        )
    if strays:
        raise S2stError(
            f"{folder} holds {min(strays)}, which is no part of the bundle and would be lost; "
            "move it or choose a new folder"
        )


def write_bundle(folder: Path, bundle: Bundle) -> None:
    """Fill an empty folder."""
    for name, array in bundle.arrays.items():
        with (folder / f"{name}.npy").open("wb") as file:
            # Given a real file, NumPy writes through C stdio and drops the errno of a failure.
            stream: Any = SimpleNamespace(write=file.write)
            np.lib.format.write_array(stream, np.ascontiguousarray(array), allow_pickle=False)
    checksums = {name: _checksum(array) for name, array in bundle.arrays.items()}
    manifest = {"format": FORMAT_VERSION, **bundle.manifest, "arrays": checksums}
    text = json.dumps(manifest, indent=2, ensure_ascii=False)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def save_bundle(folder: Path, bundle: Bundle) -> None:
    """Write `bundle` to `folder` with owner-only permissions, and report what it contains.

    An existing bundle of the same kind is replaced atomically.
    """
    kind = bundle.manifest["kind"]
    check_replaceable(folder, kind)
    with atomic_folder(folder, private=True) as draft:
        write_bundle(draft, bundle)
    if kind in TRAINING_DATA_BY_KIND:
        report_training_data(folder, kind)


def report_training_data(path: Path, kind: str) -> None:
    """Tell the user what training data `path`, a private model of `kind`, contains."""
    notice(
        f"{path} contains {TRAINING_DATA_BY_KIND[kind]}. It is readable by its owner only; "
        "share it only with people who may see that data."
    )


def require(condition: object, fault: str) -> None:
    """State, inside `reading_bundle`, something that the kernels rely on."""
    if not condition:
        raise ValueError(fault)


@contextmanager
def reading_bundle(folder: Path) -> Iterator[None]:
    """Turn whatever is missing or malformed in a bundle into one message."""
    try:
        yield
    except _MALFORMED as error:
        raise_if_out_of_memory(error, folder)
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise S2stError(f"{folder} is damaged ({cause}); copy or train it again") from error


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.exists() else "there is no such folder"
        raise S2stError(f"{folder} is not a bundle: {cause}; give a folder made by `s2st train`")
    with reading_bundle(folder):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        require(isinstance(manifest["kind"], str), "its kind is not a name")
        if manifest["format"] > FORMAT_VERSION:
            raise S2stError(f"{folder} was made by a newer s2st; upgrade s2st to open it")
        return manifest


def _map_array(folder: Path, name: str, checksum: str) -> NDArray[Any]:
    file = folder / f"{name}.npy"
    require(file.parent == folder and file.is_file(), f"{file.name} is missing")
    try:
        array = np.asarray(np.lib.format.open_memmap(file, mode="r"))
    except Exception as error:  # NumPy's header parser raises many kinds
        raise ValueError(f"{file.name} is cut short or not an array") from error
    require(_checksum(array) == checksum, f"{file.name} fails its checksum")
    return array


def load_bundle(folder: Path, kind: str) -> Bundle:
    """Map a bundle's arrays, read-only, after checking its kind and checksums."""
    manifest = read_manifest(folder)
    if manifest["kind"] != kind:
        raise S2stError(f"{folder} holds a {manifest['kind']}; give a {kind} bundle")
    with reading_bundle(folder):
        checksums = manifest.pop("arrays")
        arrays = {name: _map_array(folder, name, value) for name, value in checksums.items()}
    del manifest["format"]
    return Bundle(manifest, arrays)
