"""Expanding the paths that the user gives into inputs."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from s2st.batch.ledger import Ledger
from s2st.chain.inputs import Input, Kind, file_input, named_kind, standard_input
from s2st_models.errors import S2stError
from s2st_models.progress import notice


def find_inputs(
    paths: Sequence[Path],
    kinds: Sequence[Kind],
    ledger: Ledger | None,
    get_suffixes: Callable[[Input], Iterable[str]],
) -> list[Input]:
    """Return the inputs in `paths`. A directory gives its files of the first of `kinds` it has.

    Outputs are left out: those in `ledger`, and those that this run names with `get_suffixes`.
    """
    inputs = []
    for path in paths:
        if str(path) == "-":
            inputs.append(standard_input())
        elif os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            inputs += _find_directory_inputs(path, kinds, ledger, get_suffixes)
        else:
            inputs.append(file_input(path))
    return inputs


def _find_directory_inputs(
    directory: Path,
    kinds: Sequence[Kind],
    ledger: Ledger | None,
    get_suffixes: Callable[[Input], Iterable[str]],
) -> list[Input]:
    errors: list[OSError] = []
    paths = list(_walk_files(directory, errors.append))
    nested_paths: dict[Path, Path] = {}  # those in an output directory below `directory`, resolved
    if ledger:
        ledger.refresh()  # a concurrent run may have written some of `paths`
        paths = [path for path in paths if not ledger.is_batch_output(path)]
        if not directory.resolve().is_relative_to(ledger.directory):
            resolved = {path: path.parent.resolve() / path.name for path in paths}
            nested_paths = {
                path: resolved[path] for path in paths if ledger.directory in resolved[path].parents
            }
    paths_by_kind: dict[Kind | None, list[Path]] = defaultdict(list)
    for path in paths:
        paths_by_kind[named_kind(path)].append(path)
    # Files in the output directory decide the kind only if there are no others.
    present_kinds = [kind for kind in kinds if paths_by_kind[kind]]
    present_kinds.sort(key=lambda kind: all(path in nested_paths for path in paths_by_kind[kind]))
    selected_paths = sorted(paths_by_kind[present_kinds[0]]) if present_kinds else []
    inputs = [file_input(path, path.relative_to(directory)) for path in selected_paths]
    if ledger and nested_paths:  # a user's edition of an output is reported as kept instead
        output_paths = {
            ledger.directory / f"{stem}{suffix}"
            for given in inputs
            for stem in (given.name, given.name.with_suffix(""))
            for suffix in get_suffixes(given)
        }
        inputs = [
            given
            for path, given in zip(selected_paths, inputs, strict=True)
            if nested_paths.get(path) not in output_paths
        ]
    inputs += [
        _faulty(Path(error.filename), f"cannot be read: {error.strerror}; check its permissions")
        for error in errors
    ]
    return inputs or [
        _faulty(directory, "holds no recordings; give a folder of WAV, MP3 or the like")
    ]


def _walk_files(root: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """Yield the files below `root` that are not hidden, following symbolic links.

    Each directory is visited once, under its real name if it has one below `root`.
    """
    visited: set[Path] = set()
    pending = deque([root])
    while pending:
        for parent_name, directory_names, file_names in os.walk(
            pending.popleft(), onerror=on_error
        ):
            parent = Path(parent_name)
            if (real_parent := parent.resolve()) in visited:
                directory_names.clear()
                continue
            visited.add(real_parent)
            directory_names[:] = sorted(name for name in directory_names if name[0] != ".")
            for link in filter(Path.is_symlink, (parent / name for name in directory_names)):
                if link.resolve() in root.resolve().parents:
                    notice(f"Skipped {link}, a symbolic link to a directory that contains {root}.")
                else:
                    pending.append(link)
            for path in (parent / name for name in file_names if name[0] != "."):
                # A broken link that is named like an input fails as that input.
                if os.path.islink(path) and not os.path.exists(path) and not named_kind(path):  # noqa: PTH110, PTH114
                    notice(f"Skipped {path}, a symbolic link whose target does not exist.")
                else:
                    yield path


def _faulty(path: Path, fault: str) -> Input:
    def read(advance: object) -> Iterator[Any]:
        raise S2stError(f"{path} {fault}")

    return Input("audio", read, path, Path(path.resolve().name or "folder"))
