"""The cost of a whole process, as the operating system counts it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

S2ST = Path(sys.executable).with_name("s2st")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
KEEP_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}  # as an installed program has it
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024

# A child's peak memory starts at its parent's, so a small process stands between the two.
_MEASURE = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as report:
    cpu = usage.ru_utime + usage.ru_stime
    print(time.perf_counter() - began, cpu, usage.ru_maxrss, file=report)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    output: str
    wall: float  # seconds
    cpu: float  # seconds
    megabytes: float  # peak resident memory


def measure(*command, text=""):
    """Run a program, given by its path, with `text` on standard input."""
    with tempfile.NamedTemporaryFile("r") as report:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _MEASURE, report.name, *map(str, command)],
            input=text,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | ONE_THREAD | KEEP_BYTECODE,
        )
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stderr}")
        wall, cpu, peak = map(float, report.read().split())
    return Run(done.stdout, wall, cpu, peak * BYTES_PER_RSS_UNIT / 1e6)
