"""Every example in the README and the docs runs, from a wheel installed outside the checkout.

`make examples` runs this. It starts from an empty cache, and so downloads 1.4 GB of models.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from manual.samples import write_samples
from sound_server import SoundServer

ROOT = Path(__file__).parents[2]
# The page on models comes last, because it removes one.
PAGES = sorted(
    [ROOT / "README.md", *ROOT.glob("docs/*.md")], key=lambda page: page.stem == "models"
)
# Installing is done here already, clusters have tests of their own, and Moses is not ours.
NOT_RUN = re.compile(r"^(sudo|pip|dask|models/recipes)|--scheduler|moses2")


def examples(page, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    if language == "python":
        return ["\n".join(blocks)] * bool(blocks)
    return [
        line for block in blocks for line in block.splitlines() if line and not NOT_RUN.search(line)
    ]


def files_in(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The environment's programs. Set S2ST_PYTHON or S2ST_SOURCE to try another Python or a URL."""
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run(
        [os.environ.get("S2ST_PYTHON", sys.executable), "-m", "venv", folder], check=True
    )
    wanted = f"s2st[japanese,piper] @ {os.environ.get('S2ST_SOURCE', ROOT.as_uri())}"
    constraints = "--constraint", ROOT / "requirements.lock"
    subprocess.run([folder / "bin/pip", "install", "--quiet", *constraints, wanted], check=True)
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    before = files_in(folder)
    yield folder / "bin"
    is_unchanged = files_in(folder) == before  # root can write there all the same
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    shutil.rmtree(folder)
    assert is_unchanged


@pytest.fixture(scope="session")
def environment(installed):
    """With a virtual microphone and loudspeaker, and an empty cache."""
    with tempfile.TemporaryDirectory() as folder, closing(SoundServer(folder)) as server:
        with open(server.env["ALSA_CONFIG_PATH"], "a") as devices:  # noqa: PTH123
            devices.write("pcm.usb { type pulse }\n")
        path = f"{installed}{os.pathsep}{os.defpath}"
        yield {"S2ST_CACHE": f"{folder}/cache"} | server.env | {"PATH": path}


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    write_samples(folder := tmp_path_factory.mktemp("samples"))
    return folder


def run(command, **settings):
    """`live` is ended with Ctrl-C once it listens."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes, **settings) as process:
        said = ""
        for line in process.stderr:
            said += line
            if line.startswith("Listening."):
                process.send_signal(signal.SIGINT)
    return [f"{command[-1]}\n{said}"] * bool(process.returncode or "Traceback" in said)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_of_a_page_run(page, environment, samples, tmp_path):
    folder = shutil.copytree(samples, tmp_path / "work", symlinks=True)
    commands = [["bash", "-o", "pipefail", "-c", line] for line in examples(page, "sh")]
    commands += [["python", "-c", script] for script in examples(page, "python")]
    if not commands:
        pytest.skip("has no examples")
    failures = [fault for one in commands for fault in run(one, cwd=folder, env=environment)]
    assert not failures, "\n".join(failures)
