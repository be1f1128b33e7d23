"""A Dask scheduler and workers as processes on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

from sound_server import until

DASK = Path(sys.executable).with_name("dask")
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class DaskCluster:
    def __init__(self, folder):
        self.folder, self.processes = Path(folder), []
        file = self.folder / "scheduler.json"
        self.scheduler = self._spawn("scheduler", "--port", "0", "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().strip().endswith("}"), 60, "the scheduler")
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, cache):
        """With a cache of its own and no way to download, as on another machine."""
        apart = {"S2ST_CACHE": str(self.folder / cache), "HF_HUB_OFFLINE": "1"}
        return self._spawn("worker", self.address, "--nthreads", "1", "--no-nanny", **apart)

    def _spawn(self, *arguments, **variables):
        self.processes.append(
            subprocess.Popen(
                [DASK, *arguments, *LOCAL],
                env=os.environ | variables,
                cwd=self.folder,
                stderr=subprocess.DEVNULL,
            )
        )
        return self.processes[-1]

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
