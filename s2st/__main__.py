"""The `s2st` program."""

import errno
import gc
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path

from s2st.terminal import TerminalReporter
from s2st_models.errors import OutOfMemoryError, S2stError
from s2st_models.memory import is_out_of_memory
from s2st_models.progress import report_to


def main() -> None:
    run(_command)


def _command() -> None:
    from s2st.commands import app

    app(prog_name="s2st")


def run(program: Callable[[], None]) -> None:
    """Give a program the terminal: progress on standard error, and errors as one line."""
    # --jobs decides how many cores work; a pool inside BLAS would only compete with it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage; collecting among them slows the start.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    report_to(TerminalReporter())
    try:
        program()
    except Exception as error:
        if message := _describe_error(error):
            sys.exit(f"error: {message}")
        raise
    finally:
        if "soxr" not in sys.modules:  # which complains of streams that are never collected
            gc.freeze()  # spares the last collection, of a heap that is about to go


def _describe_error(error: Exception) -> str | None:
    """Return the one-line message for `error`, or None if it is a bug that needs a traceback."""
    if is_out_of_memory(error) and not isinstance(error, OutOfMemoryError):
        return "out of memory; close other programs, give less input, or use --jobs 1"
    if isinstance(error, S2stError):
        return str(error)
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        from s2st_models.files import describe_write_error

        return describe_write_error(Path(error.filename or "the output"), error)
    if isinstance(error, OSError):  # errors in users' own files are raised as S2stError
        return (
            f"cannot use {error.filename or 'the output'}: {error.strerror or error}; free some "
            "space, or if it is in the cache, set S2ST_CACHE to another directory"
        )
    return None


if __name__ == "__main__":
    main()
