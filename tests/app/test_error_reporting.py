"""Each model loader under a real address space limit, and the command line's messages."""

import errno
import subprocess
import sys
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from s2st.__main__ import _describe_error
from s2st.commands import app
from s2st_asr.hybrid.acoustics import Wav2Vec2
from s2st_models.errors import S2stError
from s2st_models.memory import is_out_of_memory

# Defines a loader for each kind of model; calls each with 8 MB of address space to spare.
LOADER_SCRIPT = """
import resource
import piper, psutil
from s2st.voices import fetch_piper_voice
from s2st_asr.embedded import english_trigrams
from s2st_asr.hybrid.acoustics import Wav2Vec2
from s2st_asr.hybrid.conversion import hybrid_folder
from s2st_asr.whisper.conversion import whisper_folder
from s2st_asr.whisper.network import Network
from s2st_models.bundles import load_bundle, read_manifest
from s2st_models.errors import S2stError
from s2st_mt.shipped import shipped_translator
from s2st_tts.piper import PiperVoice

english_trigrams()
translator = shipped_translator("en", "es")
loaders = {
    "trigrams": (english_trigrams,),
    "translator": (load_bundle, translator, read_manifest(translator)["kind"]),
    "whisper": (Network, whisper_folder("whisper-tiny"), "en"),
    "hybrid": (Wav2Vec2, hybrid_folder()),
    "piper": (PiperVoice, fetch_piper_voice("en_US-ljspeech-medium")),
}
for name, (load, *arguments) in loaders.items():
    limit = psutil.Process().memory_info().vms + 8 * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
    try:
        load(*arguments)
    except S2stError as error:
        print(f"{name}: {error}")
    resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
"""


@pytest.fixture(scope="module")
def loader_messages():
    if sys.platform != "linux":
        pytest.skip("needs Linux's RLIMIT_AS")
    process = subprocess.run([sys.executable, "-c", LOADER_SCRIPT], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return dict(line.split(": ", 1) for line in process.stdout.splitlines())


@pytest.mark.parametrize("name", ["trigrams", "translator", "whisper", "hybrid", "piper"])
def test_loader_reports_low_memory(loader_messages, name):
    assert loader_messages[name].startswith("out of memory while loading ")


def test_damaged_hybrid_model_is_reported_as_damaged(tmp_path):
    (tmp_path / "probe.onnx").write_bytes(b"not a graph")
    with pytest.raises(S2stError, match="is damaged; run `s2st models remove"):
        Wav2Vec2(tmp_path)


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        OSError(errno.ENOMEM, "Cannot allocate memory", "weights.npy"),
        ImportError("libctranslate2.so: failed to map segment from shared object"),
        RuntimeError("mkl_malloc: failed to allocate memory"),
        RuntimeError("can't start new thread"),
    ],
)
def test_command_line_reports_failed_allocation(error):
    assert _describe_error(error).startswith("out of memory; close other programs")


@pytest.mark.parametrize(
    "error",
    [
        S2stError("out of memory.wav is not audio"),
        FileNotFoundError(errno.ENOENT, "No such file or directory", "out of memory.wav"),
        BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable"),
        RuntimeError("File model.bin is incomplete"),
    ],
)
def test_other_errors_are_not_low_memory(error):
    assert not is_out_of_memory(error)


def test_command_line_reports_file_size_limit():
    assert "limit" in _describe_error(OSError(errno.EFBIG, "File too large"))


def test_version_option_prints_installed_version():
    result = CliRunner().invoke(app, ["--version"])
    assert (result.exit_code, result.output) == (0, f"s2st {version('s2st')}\n")
