"""A real Dask scheduler and workers on loopback. The workers have empty caches and no hub."""

import subprocess
import sys
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path

import pytest
import soundfile

from dask_cluster import DaskCluster
from s2st.chain.isolation import WorkerCrash
from sound_server import until
from synthesised import talk


def test_workers_get_the_model_and_one_may_die(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for number in range(20):
        soundfile.write(f"in/{number}.wav", talk()[400 * number :], 16_000)
    command = [sys.executable, "-m", "s2st", "transcribe", "in", "--from=en", "--format=srt,json"]
    command += ["--recognizer=whisper-tiny", "--scheduler"]
    with closing(DaskCluster(tmp_path)) as cluster:
        doomed = cluster.add_worker("first")
        with subprocess.Popen([*command, cluster.address, "--out=far"]) as process:
            until(lambda: list(Path("far").glob("*.srt")), 300, "an output")
            doomed.kill()
            cluster.add_worker("second")
        assert process.returncode == 0
        assert Path("second/models/whisper-tiny/model.bin").exists()

        with subprocess.Popen(
            [*command, cluster.address, "--out=lost"], stderr=subprocess.PIPE, text=True
        ) as process:
            until(lambda: list(Path("lost").glob("*.srt")), 300, "an output")
            cluster.scheduler.kill()
            errors = process.communicate(timeout=120)[1]
        assert errors.splitlines()[-1].startswith(f"error: the cluster at {cluster.address} failed")
        assert "Traceback" not in errors

    subprocess.run([*command[:-1], "--out=near"], check=True)
    far, near = (
        {f.name: f.read_text() for f in Path(out).glob("*.en.*")} for out in ("far", "near")
    )
    assert (len(far), far) == (40, near)


def test_killed_workers_raise_worker_crash():
    from distributed import KilledWorker

    from s2st.chain.cluster import Cluster

    cluster, work = Cluster.__new__(Cluster), Future()
    cluster._address = "tcp://scheduler"
    work.set_exception(KilledWorker("task", None, allowed_failures=3))
    with pytest.raises(WorkerCrash, match="killed 4 workers"):
        cluster.result(work)
