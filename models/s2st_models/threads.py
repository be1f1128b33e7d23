"""Work spread over threads; the kernels release the GIL, so threads use every core."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from s2st_models.errors import S2stError

Item = TypeVar("Item")
Result = TypeVar("Result")


def check_jobs(jobs: int | None) -> int:
    """The number of threads to use; None asks for one on each core."""
    if jobs is not None and jobs < 1:
        raise S2stError(f"the number of jobs cannot be {jobs}; give 1 or more")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return jobs or cores or 1


def in_parallel(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[Result]:
    """Results in the order of the items, so that they do not depend on `jobs`."""
    if jobs <= 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(jobs)
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


def together(jobs: int, *work: Callable[[], Any]) -> list[Any]:
    """The results of unlike pieces of work, done side by side."""
    return list(in_parallel(lambda piece: piece(), work, jobs))
