"""Recognising on a Dask cluster, whose workers share no disk with this computer.

Speech and the model are sent to them, and utterances come back. Dask itself repeats the work of a
worker that dies.
"""

import logging
import threading
import time
from concurrent.futures import CancelledError, Future, wait
from importlib.metadata import version
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from s2st.chain.isolation import WorkerCrash
from s2st.chain.workers import Choice, Workers
from s2st_asr.catalogue import RECOGNIZERS, edition_of, family_of
from s2st_asr.coverage import CoverageRecognizer
from s2st_asr.recognizer import Speech, Utterance
from s2st_models.cache import cache_folder, cached
from s2st_models.errors import S2stError
from s2st_models.files import restrict_to_owner
from s2st_models.progress import notice, task

try:
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker
except ImportError as missing:
    raise S2stError("--scheduler needs the dask extra; run `pip install distributed`") from missing

CONNECTING, RECOUNTING = 10, 5  # seconds

_loading = threading.Lock()
_loaded: dict[Choice, CoverageRecognizer] = {}  # on a worker, the latest


class Cluster(Workers):
    def __init__(self, address: str, choice: Choice) -> None:
        self._address, self._choice = address, choice
        self._threads, self._counted = 1, 0.0
        try:
            self._client = Client(address, timeout=CONNECTING, set_as_default=False)
        except (OSError, ValueError) as error:
            raise S2stError(
                f"no Dask scheduler answers at {address}; start one with `dask scheduler`, and "
                "give its address as tcp://HOST:PORT"
            ) from error
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # faults get one line from us
        self._pool = self._client.get_executor(pure=False)
        models = []
        if (entry := RECOGNIZERS.get(family_of(choice.name))) and entry.fetch:
            folder = entry.fetch()
            models.append(_Model(folder, folder.relative_to(cache_folder()).as_posix()))
        if choice.name not in RECOGNIZERS:
            self._choice = choice._replace(name=f"recognisers/{edition_of(choice.name)}")
            models.append(_Model(Path(choice.name), self._choice.name, is_private=True))
        for model in models:
            with task(f"Sending {choice.name} to the workers"):
                self._on_cluster(self._client.register_plugin, model)

    @property
    def capacity(self) -> int:
        if time.monotonic() - self._counted > RECOUNTING:
            threads = sum(self._on_cluster(self._client.nthreads).values())
            if self._threads and not threads:
                notice(f"Waiting for workers; start some with `dask worker {self._address}`.")
            self._threads, self._counted = threads, time.monotonic()
        return 3 * self._threads + 1

    def submit(self, batch: list[Speech]) -> Future[list[list[Utterance]]]:
        return self._on_cluster(self._pool.submit, _recognize, version("s2st"), self._choice, batch)

    def result(self, work: Future[list[list[Utterance]]]) -> list[list[Utterance]]:
        while not wait([work], RECOUNTING).done:
            self.capacity  # noqa: B018 (says so if the workers or the scheduler have gone)
        return self._on_cluster(work.result)

    def close(self) -> None:
        self._client.close()

    def _on_cluster(self, function: Any, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except S2stError:
            raise
        except KilledWorker as error:
            raise WorkerCrash(
                f"recognising it killed {error.allowed_failures + 1} workers of the cluster at "
                f"{self._address}; check their logs and memory limits"
            ) from error
        except (Exception, CancelledError) as error:  # a worker's error arrives as whatever it was
            cause = (str(error).splitlines() or [type(error).__name__])[0]
            raise S2stError(
                f"the cluster at {self._address} failed ({cause}); check that its scheduler and "
                "workers are running and have s2st, then run the command again"
            ) from error


class _Model(WorkerPlugin):
    """Puts a model into the cache of each worker, now and whenever one joins."""

    idempotent = True

    def __init__(self, folder: Path, place: str, is_private: bool = False) -> None:
        self._place, self._is_private = place, is_private
        self._files = {file.name: file.read_bytes() for file in folder.iterdir()}
        self.name = f"s2st-{version('s2st')}-{place}"

    def setup(self, worker: Any) -> None:
        def write(folder: Path) -> None:
            for name, content in self._files.items():
                (folder / name).write_bytes(content)
            if self._is_private:
                restrict_to_owner(folder)

        cached(self._place, write)
        self._files = {}


def _recognize(wanted: str, choice: Choice, batch: list[Speech]) -> list[list[Utterance]]:
    if wanted != version("s2st"):
        raise S2stError(f"a worker has s2st {version('s2st')}; install {wanted} on all of them")
    with _loading:
        if choice not in _loaded:
            threadpool_limits(1, "blas")  # the worker's own threads fill its cores
            _loaded.clear()
            name = choice.name if choice.name in RECOGNIZERS else str(cache_folder() / choice.name)
            _loaded[choice] = choice._replace(name=name).load(get_worker().state.nthreads)
        recognizer = _loaded[choice]
    return list(recognizer.recognize(batch))
