"""The disk cache of compiled kernels."""

import os
import subprocess
import sys

CALLEE = """from s2st_models.kernels import step

@step
def value():
    return {}
"""
CALLER = """from s2st_models.kernels import kernel
from s2st_callee import value

@kernel
def ask():
    return value()

print(ask(), len(ask.stats.cache_hits))
"""


def test_a_kernel_is_reused_until_a_step_in_another_file_changes(tmp_path):
    def run(value):
        (tmp_path / "s2st_callee.py").write_text(CALLEE.format(value))
        command = [sys.executable, "-B", "-c", "import s2st_caller"]
        environment = os.environ | {"S2ST_CACHE": str(tmp_path / "cache")}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    (tmp_path / "s2st_caller.py").write_text(CALLER)
    assert [run(1), run(1), run(2)] == ["1 0", "1 1", "2 0"]
