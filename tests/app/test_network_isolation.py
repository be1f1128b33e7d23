"""With the models cached, s2st connects to nothing and writes only where it is told to.

strace records the system calls of each process tree, so native libraries are observed too.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import soundfile

from s2st.inventory import fetch_models
from s2st_models.cache import cache_folder
from synthesised import SECOND, said

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")

PIPER_VOICE = "en_US-ljspeech-medium"
TRACED_CALLS = "connect,sendto,sendmsg,sendmmsg,openat,mkdirat,?open,?creat,?mkdir"
ENDPOINT_PATTERN = re.compile(r'sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"')
WRITE_PATTERN = re.compile(
    r'^\d+ +(?:(?:mkdir|creat)\w*\(|open\w*\((?=.*O_(?:WRONLY|RDWR|CREAT))).*?"(.*?)"', re.M
)
CLUSTER_SCRIPT = """
import contextlib, dask_cluster

# The cluster starts before s2st is imported, so its processes inherit no opt-out variables.
with contextlib.closing(dask_cluster.DaskCluster(".")) as cluster:
    cluster.add_worker({cache!r})
    import s2st

    segments = s2st.transcribe("speech.wav", "en", recognizer="hybrid", scheduler=cluster.address)
    print(segments[0].text)
"""


class Trace(NamedTuple):
    stdout: str
    endpoints: set[tuple[str, int]]  # each IP address and port that was connected or sent to
    written_paths: set[Path]  # files opened for writing, and directories created


@pytest.fixture
def work_directory(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "work/tmp").mkdir(parents=True)
    soundfile.write(tmp_path / "work/speech.wav", said(SECOND), 16_000)
    return tmp_path / "work"


def trace_python(work_directory, *arguments, allow_connections=False):
    """Run Python with `arguments` in a new user's environment, and return its `Trace`.

    Unless `allow_connections`, each connect call is recorded but fails, so nothing is sent.
    """
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": os.pathsep.join(sys.path),
        "PYTHONDONTWRITEBYTECODE": "1",
        "HOME": str(work_directory.parent / "home"),
        "TMPDIR": str(work_directory / "tmp"),
        "S2ST_CACHE": str(cache_folder()),
    }
    log_path = work_directory.parent / "strace.log"
    command = [
        "strace",
        "--follow-forks",
        "--seccomp-bpf",
        f"--trace={TRACED_CALLS}",
        "-o",
        log_path,
    ]
    command += [] if allow_connections else ["--inject=connect:error=ENETUNREACH"]
    process = subprocess.run(
        [*command, sys.executable, *arguments],
        cwd=work_directory,
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert process.returncode == 0, process.stderr
    log = log_path.read_text()
    return Trace(
        process.stdout,
        {(address, int(port)) for port, address in ENDPOINT_PATTERN.findall(log)},
        {work_directory / path for path in WRITE_PATTERN.findall(log)},
    )


def find_unexpected_writes(trace, work_directory):
    # Dask calls uuid.uuid1, for which libuuid tries to update its clock file.
    allowed_directories = work_directory, cache_folder(), "/dev", "/proc", "/var/lib/libuuid"
    return {
        path
        for path in trace.written_paths
        if not any(map(path.is_relative_to, allowed_directories))
    }


def test_trace_records_native_connections_and_writes(work_directory):
    stray_path = work_directory.parent / "home/device-id"
    with socket.create_server(("127.0.0.1", 0)) as server:
        address, port = server.getsockname()
        shell_command = f"echo 1 > {stray_path}; echo 1 > /dev/tcp/{address}/{port}"
        script = f"import subprocess; subprocess.run(['bash', '-c', {shell_command!r}])"
        trace = trace_python(work_directory, "-c", script)
    assert trace.endpoints == {(address, port)}
    assert find_unexpected_writes(trace, work_directory) == {stray_path}


def test_command_line_makes_no_connection(work_directory):
    list(fetch_models(["whisper-tiny"]))
    arguments = "translate speech.wav --from=en --to=es --recognizer=whisper-tiny --jobs=1"
    trace = trace_python(
        work_directory, "-m", "s2st", *arguments.split(), "--format=txt,wav", "--out=out"
    )
    assert "agua" in (work_directory / "out/speech.es.txt").read_text("utf-8")
    assert trace.endpoints == set()
    assert find_unexpected_writes(trace, work_directory) == set()


def test_python_api_makes_no_connection(work_directory):
    list(fetch_models([PIPER_VOICE]))
    script = f"import s2st; print(s2st.speak('Yes.', 'en', voice={PIPER_VOICE!r}).seconds)"
    trace = trace_python(work_directory, "-c", script)
    assert float(trace.stdout) > 0.2
    assert trace.endpoints == set()
    assert find_unexpected_writes(trace, work_directory) == set()


def test_dask_worker_connects_only_to_cluster(work_directory):
    list(fetch_models(["hybrid"]))
    script = CLUSTER_SCRIPT.format(cache=str(cache_folder()))
    trace = trace_python(work_directory, "-c", script, allow_connections=True)
    assert "We need" in trace.stdout
    assert {address for address, _ in trace.endpoints} == {"127.0.0.1"}
    assert 53 not in {port for _, port in trace.endpoints}  # a DNS query to a local resolver
    assert find_unexpected_writes(trace, work_directory) == set()
