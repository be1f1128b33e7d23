"""Names for the array types used everywhere; shapes and units are given where declared."""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

IntArray: TypeAlias = NDArray[np.integer[Any]]
FloatArray: TypeAlias = NDArray[np.floating[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]
Records: TypeAlias = NDArray[Any]  # a structured array: one cache line serves a whole row
Record: TypeAlias = Any  # one row of such an array, whose fields kernels read as attributes

# Casts for kernels, whose scalars are annotated as plain int and float whatever their width.
int32 = cast(Callable[[Any], int], np.int32)
int64 = cast(Callable[[Any], int], np.int64)
float32 = cast(Callable[[Any], float], np.float32)


def offsets_of(lengths: IntArray | list[int]) -> IntArray:
    """Where each run starts when runs of these lengths lie end to end, then the total."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Give a built array the Numba type of a memory-mapped one, so kernels compile once."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


def within(values: IntArray, low: int, high: int) -> bool:
    """Whether every value is in [low, high): what a kernel needs of an index array."""
    return values.size == 0 or bool(low <= values.min() and values.max() < high)


def moderate(values: FloatArray) -> bool:
    """Whether they are numbers, and so small that sums and products of them stay finite."""
    return values.size == 0 or bool(values.min() > -1e9 and values.max() < 1e9)
