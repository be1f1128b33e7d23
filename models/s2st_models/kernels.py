"""The decorators that compile with Numba.

`kernel` marks what Python calls: it may allocate, releases the GIL and is cached on disk.
`step`, `inline` and `view` mark what kernels call. They cannot allocate, and in return count no
references, which makes passing a named tuple of twenty arrays free.
"""

import re
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import xxhash
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from s2st_models.cache import cache_folder
from s2st_models.progress import notice

Function = TypeVar("Function", bound=Callable[..., Any])

_OWN_IMPORT = re.compile(rb"^from (s2st_[\w.]+) import", re.MULTILINE)
_REORDERED = {"reassoc", "contract", "nsz", "arcp"}
_cache_setting = threading.Lock()


@cache
def _fingerprint(module: str) -> str:
    """Hash a module with all of ours that it imports: Numba misses edits to other files."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    imported = {name.decode() for name in _OWN_IMPORT.findall(source)} & sys.modules.keys()
    below = "".join(_fingerprint(name) for name in sorted(imported) if not _is_above(name, module))
    checked = numba.config.BOUNDSCHECK  # type: ignore[attr-defined]
    return xxhash.xxh3_64_hexdigest(source + f"{below}{checked}".encode())


def _is_above(package: str, module: str) -> bool:
    return f"{module}.".startswith(f"{package}.")


def kernel(function: Function) -> Function:
    return _cached_kernel(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they vectorise; infinities stay safe."""
    return _cached_kernel(function, fastmath=_REORDERED)


class _QuickCache(FunctionCache):
    """Loads machine code without first importing Numba's whole compiler, and SciPy with it."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def _cached_kernel(function: Function, fastmath: bool | set[str]) -> Function:
    module = function.__module__
    folder = cache_folder() / "kernels" / f"{module}-{_fingerprint(module)}"
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(fastmath=fastmath, **options)(function)
    with _cache_setting:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)  # type: ignore[attr-defined]
        try:
            compiled._cache = _QuickCache(function)
        finally:
            numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]
    return cast(Function, compiled)


def step(function: Function) -> Function:
    return register_jitable(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)(function)


def vector_step(function: Function) -> Function:
    """A step whose sums may be reordered, in any kernel."""
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "fastmath": _REORDERED}
    return register_jitable(_nrt=False, **options)(function)


def inline(function: Function) -> Function:
    """A step for the innermost loops, always compiled into its caller."""
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "forceinline": True}
    return register_jitable(_nrt=False, **options)(function)


def view(function: Function) -> Function:
    """A step that returns a slice of its arguments, which Numba allows only when inlined early."""
    return cast(Function, numba.njit(inline="always")(function))


class _FirstCompilation(event.Listener):
    announced = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.announced and compilation.data["dispatcher"].__module__.startswith("s2st"):
            self.announced = True
            notice("Compiling for this computer. This takes up to a minute and happens once.")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompilation())
