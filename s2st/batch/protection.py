"""Keeping a command from replacing its inputs, or files that are the user's."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from s2st.batch.ledger import Ledger
from s2st_models.errors import S2stError
from s2st_models.files import describe_write_error
from s2st_models.progress import notice

STDIN_DESCRIPTOR = 0


class InputFiles:
    """The files that a command reads, under any of their names."""

    def __init__(self, files: Iterable[Path | int | None]) -> None:
        """`files` are paths or descriptors (the shell may redirect standard input from a file)."""
        self._identities = {_get_identity(file) for file in files if file is not None} - {None}

    def __contains__(self, path: Path) -> bool:
        return _get_identity(path) in self._identities


def _get_identity(file: Path | int) -> tuple[int, int] | None:
    try:
        status = os.stat(file)  # noqa: PTH116 (it may be a descriptor)
    except OSError:
        return None
    return status.st_dev, status.st_ino


class OutputGuard:
    """The ledger's protection for a command whose output paths the user names.

    Create it before any work, so that a refusal costs nothing, and write inside `record_outputs`.
    """

    def __init__(
        self,
        producer: str,
        output_paths: Iterable[Path | None],
        input_files: Iterable[Path | int | None],
        overwrite: bool,
        ledger_directory: Path | None = None,
    ) -> None:
        """Raise if an output is an input or, unless `overwrite`, is not as `producer` wrote it.

        `producer` names the kind of output, and is stored. Paths that are None are ignored.
        `ledger_directory` defaults to the directory of each output.
        """
        self._producer, self._overwrite = producer, overwrite
        self._input_files = InputFiles(input_files)
        self._ledgers = {
            path: Ledger(ledger_directory or path.parent) for path in output_paths if path
        }
        self._check_outputs()

    @contextmanager
    def record_outputs(self) -> Iterator[None]:
        """Check the outputs again, and record them once the block has written them."""
        self._check_outputs()
        yield
        for path, ledger in self._ledgers.items():
            try:
                if path.is_file():
                    outputs = {path: (ledger.get_digest(path), "")}
                    with ledger.lock():
                        ledger.append_entry(outputs, producer=self._producer)
            except OSError as error:
                message = describe_write_error(Path(error.filename or ledger.directory), error)
                notice(f"warning: {message}. Replacing {path} will need --overwrite.")

    def _check_outputs(self) -> None:
        for path, ledger in self._ledgers.items():
            if path in self._input_files:
                raise S2stError(f"{path} is also an input; choose another path for the output")
            # The methods of Path raise on a name that is too long.
            if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113
                raise S2stError(f"{path} is a directory or a device; give the path of a file")
            ledger.refresh()
            if not self._overwrite and ledger.is_user_file(path, self._producer):
                raise S2stError(
                    f"{path} exists and was edited or not written by this command; "
                    "choose another path, or replace it with --overwrite"
                )
