"""A binary min-heap of integer items in a record array whose first entry holds its size."""

import numpy as np

from s2st_models.arrays import Records, int64
from s2st_models.kernels import inline, step

ENTRY = np.dtype([("key", "f8"), ("item", "i8")], align=True)


@inline
def size(heap: Records) -> int:
    return heap[0].item


@inline
def clear(heap: Records) -> None:
    heap[0].key, heap[0].item = -np.inf, 0


@step
def push(heap: Records, key: float, item: int) -> None:
    heap[0].item += 1
    at = size(heap)
    while at > 1 and heap[at >> 1].key > key:
        heap[at].key, heap[at].item = heap[at >> 1].key, heap[at >> 1].item
        at >>= 1
    heap[at].key, heap[at].item = key, item


@step
def _sink(heap: Records, at: int, key: float, item: int) -> None:
    while 2 * at <= size(heap):
        below = 2 * at + (2 * at < size(heap) and heap[2 * at + 1].key < heap[2 * at].key)
        if heap[below].key >= key:
            break
        heap[at].key, heap[at].item = heap[below].key, heap[below].item
        at = below
    heap[at].key, heap[at].item = key, item


@inline
def pop(heap: Records) -> tuple[float, int]:
    least, last = (heap[1].key, heap[1].item), heap[size(heap)]
    heap[0].item -= 1
    _sink(heap, int64(1), last.key, last.item)
    return least


@inline
def offer(heap: Records, key: float, item: int, margin: float) -> None:
    """Keep as many of the highest keys as fit, and none that is `margin` below an earlier one."""
    if key < heap[0].key - margin:
        return
    heap[0].key = max(heap[0].key, key)
    if size(heap) < len(heap) - 1:
        push(heap, key, item)
    elif key > heap[1].key:
        _sink(heap, int64(1), key, item)


@step
def negate(heap: Records) -> None:
    """Negate every key, so that what was offered comes out highest first."""
    for at in range(size(heap), 0, -1):
        _sink(heap, at, -heap[at].key, heap[at].item)
