"""Recognises failed allocations, which each native library reports with its own exception type."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

from s2st_models.errors import OutOfMemoryError, S2stError

_ALLOCATION_FAILURE_PATTERN = re.compile(
    "|".join(
        [
            "bad_alloc|bad allocation",  # C++ with GCC or Clang; with MSVC
            "failed to allocate|cannot allocate memory|unable to allocate|out of memory",
            "failed to map segment",  # the dynamic loader
            "paging file is too small|not enough memory",  # Windows
            "can't start new thread",  # no address space for a thread's stack, in Python
            "^resource temporarily unavailable$",  # the same from std::thread
        ]
    ),
    re.IGNORECASE,
)


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether `error`, or an exception that it was raised from, is a failed allocation."""
    if isinstance(error, MemoryError):
        return True
    if isinstance(error, OSError) and error.errno == errno.ENOMEM:
        return True
    # The message of these types can quote a user's file name or text, so it is not matched.
    has_user_text = isinstance(error, S2stError | LookupError | ValueError) or bool(
        getattr(error, "filename", None)
    )
    if not has_user_text and _ALLOCATION_FAILURE_PATTERN.search(str(error)):
        return True
    return error.__cause__ is not None and is_out_of_memory(error.__cause__)


def raise_if_out_of_memory(error: BaseException, model_name: object) -> None:
    """Raise `OutOfMemoryError` naming `model_name` if `error` is a failed allocation.

    A model loader calls this before it reports `error` as a damaged model.
    """
    if is_out_of_memory(error):
        raise OutOfMemoryError(
            f"out of memory while loading {model_name}; close other programs, use --jobs 1, "
            "or choose a smaller model"
        ) from error


@contextmanager
def report_load_errors(model_name: object, damaged_message: str) -> Iterator[None]:
    """Report an exception in the block as low memory or else as `damaged_message`."""
    try:
        yield
    except Exception as error:  # the native libraries' exceptions share no narrower base class
        raise_if_out_of_memory(error, model_name)
        raise S2stError(damaged_message) from error
