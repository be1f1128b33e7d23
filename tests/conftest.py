import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CORPORA = Path(os.environ.get("S2ST_CORPORA") or Path(__file__).parents[2] / "shared" / "corpora")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real speech and text, which is no part of the repository."""
    if not CORPORA.is_dir():
        pytest.skip(f"needs the corpora, and {CORPORA} does not exist (set S2ST_CORPORA)")
    return CORPORA


@pytest.fixture(scope="session")
def run_s2st():
    """Run the command as a user does: `run_s2st("models", input="...", cwd=folder)`."""

    def run(*arguments, env=None, **options):
        return subprocess.run(
            [sys.executable, "-m", "s2st", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
            timeout=600,
            **options,
        )

    return run


@pytest.fixture
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("needs Chromium and its driver")
    from browser import chromium

    with chromium() as driver:
        yield driver
