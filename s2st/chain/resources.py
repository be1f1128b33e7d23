"""Owning a resource that has threads: created on first use, recreated after a fork, closable."""

import ctypes
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar
from weakref import WeakSet

from s2st_models.errors import S2stError

Resource = TypeVar("Resource")

_instances: WeakSet["ProcessLocal"] = WeakSet()
_is_forked_child = False


class ProcessLocal(Generic[Resource]):
    """Holds one resource for each process.

    A forked child inherits a thread pool or an inference engine without its threads, and would
    wait for them for ever. `owner_name` is the class named in the error after `close`.
    """

    def __init__(self, owner_name: str) -> None:
        self._owner_name, self._lock, self._is_closed = owner_name, threading.Lock(), False
        self._resource: Resource | None = None
        _instances.add(self)

    def get_or_create(self, create: Callable[[], Resource]) -> Resource:
        with self._lock:
            self.check_open()
            if self._resource is None:
                self._resource = create_fork_safely(create)
            return self._resource

    def check_open(self) -> None:
        if self._is_closed:
            raise S2stError(f"this {self._owner_name} is closed; create a new one")

    def close(self) -> Resource | None:
        """Refuse further use, and return the resource if this process created one."""
        with self._lock:
            resource, self._resource, self._is_closed = self._resource, None, True
        return resource

    def abandon_after_fork(self) -> None:
        if self._resource is not None:
            # Its destructor would join the missing threads, so it must not run, even at exit.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._resource))
        self._resource, self._lock = None, threading.Lock()


def create_fork_safely(create: Callable[[], Resource]) -> Resource:
    """Call `create`; in a forked child, on a new thread.

    OpenMP keeps a team of threads for each calling thread, and loading a model on the thread that
    forked would wait for the parent's team.
    """
    if not _is_forked_child:
        return create()
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(create).result()


def _abandon_inherited_resources() -> None:
    global _is_forked_child
    _is_forked_child = True
    for instance in _instances:
        instance.abandon_after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_inherited_resources)
