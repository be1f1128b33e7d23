"""Downloads from a stand-in hub on the loopback interface."""

import hashlib
import json
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from s2st import voices
from s2st_asr import catalogue, downloads, hub_client
from s2st_asr.downloads import REVISION_FILE, fetch_model, get_model_directory
from s2st_asr.hub_models import PIPER_INDEX, RECOGNIZER_MODELS, HubModel
from s2st_models.errors import OutOfMemoryError, S2stError

WEIGHTS = bytes(range(256)) * 4000
REVISION = "a" * 40
MODEL = HubModel("maker/model", REVISION, {"weights": hashlib.sha256(WEIGHTS).hexdigest()})
PRIVATE_MODEL = MODEL._replace(allows_token=True)
TOKEN = "hf_test_token"
PREFIX_SIZE = 1000
FETCH_SCRIPT = f"""
import os, sys
from s2st_asr.downloads import fetch_model
from s2st_asr.hub_models import HubModel

def convert(download_directory, output_directory):
    (output_directory / "model").write_bytes((download_directory / "weights").read_bytes()[::-1])
    if "--crash" in sys.argv:
        os._exit(9)
    print("converted")

fetch_model("toy", {MODEL!r}, convert)
"""


class HubHandler(BaseHTTPRequestHandler):
    """Serves `server.files`, after injecting the next of `server.failures`, if any."""

    def do_GET(self):
        hub = self.server
        hub.requests.append(SimpleNamespace(path=self.path, headers=self.headers))
        failure = hub.failures.pop(0) if hub.failures else None
        if failure == "disconnect":
            return None
        if isinstance(failure, tuple):
            return self.send_head(*failure)
        if hub.authorization not in (None, self.headers["Authorization"]):
            return self.send_head(401, {})
        if hub.redirect_url:
            return self.send_head(302, {"Location": hub.redirect_url + self.path})
        if (content := hub.files.get(self.path)) is None:
            return self.send_head(404, {})
        byte_range = hub.supports_ranges and self.headers["Range"]
        body = content[int(byte_range[6:-1]) :] if byte_range else content
        if not body:
            return self.send_head(416, {})
        self.send_head(206 if byte_range else 200, {}, len(body))
        self.wfile.write(bytes(PREFIX_SIZE) if failure == "corrupt" else body[:PREFIX_SIZE])
        hub.transfer_started.set()
        if failure != "truncate" and hub.transfer_allowed.wait(30):
            self.wfile.write(body[PREFIX_SIZE:])
        return None

    def send_head(self, status, headers, content_length=0):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": content_length}).items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *arguments):
        pass


class StandInHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {f"/maker/model/resolve/{REVISION}/weights": WEIGHTS}
        self.requests, self.failures = [], []
        self.authorization = self.redirect_url = None
        self.supports_ranges = True
        self.transfer_started, self.transfer_allowed = threading.Event(), threading.Event()
        self.transfer_allowed.set()

    def get_header_values(self, name):
        return [request.headers[name] for request in self.requests]

    def handle_error(self, request, address):
        """Ignore the broken connection of a killed client."""


@contextmanager
def start_hub():
    with StandInHub() as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.transfer_allowed.set()
        server.shutdown()


def set_endpoint(monkeypatch, url):
    """Direct this process and its children to the hub at `url`."""
    monkeypatch.setenv("HF_ENDPOINT", url)
    monkeypatch.setattr(constants, "ENDPOINT", url)
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture
def retry_delays(monkeypatch):
    """The delays that the client requested, in seconds; none is actually waited for."""
    delays = []
    monkeypatch.setattr(hub_client, "time", SimpleNamespace(sleep=delays.append))
    return delays


@pytest.fixture
def hub(tmp_path, monkeypatch, retry_delays):
    """A stand-in hub, an empty cache, and a user with the stored token `TOKEN`."""
    monkeypatch.setenv("S2ST_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with start_hub() as server:
        set_endpoint(monkeypatch, server.url)
        yield server


def reverse_weights(download_directory, output_directory):
    (output_directory / "model").write_bytes((download_directory / "weights").read_bytes()[::-1])


def fetch_weights(hub_model=MODEL):
    """Fetch the toy model and return the weights that it was converted from."""
    return (fetch_model("toy", hub_model, reverse_weights) / "model").read_bytes()[::-1]


def start_fetch_process(*arguments):
    return subprocess.Popen(
        [sys.executable, "-c", FETCH_SCRIPT, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def wait_for_result(process):
    output, _ = process.communicate(timeout=120)
    return process.returncode, output


def test_concurrent_first_runs_convert_once(hub):
    processes = [start_fetch_process(), start_fetch_process()]
    assert sorted(map(wait_for_result, processes)) == [(0, ""), (0, "converted\n")]
    assert fetch_weights() == WEIGHTS
    assert len(hub.requests) == 1


def test_killed_download_leaves_no_model(hub):
    hub.transfer_allowed.clear()
    process = start_fetch_process()
    assert hub.transfer_started.wait(60)
    process.kill()
    wait_for_result(process)
    assert not get_model_directory("toy").exists()
    hub.transfer_allowed.set()
    assert fetch_weights() == WEIGHTS


def test_killed_conversion_is_repeated_and_its_draft_removed(hub, tmp_path):
    assert wait_for_result(start_fetch_process("--crash"))[0] == 9
    assert not get_model_directory("toy").exists()
    assert fetch_weights() == WEIGHTS
    assert len(hub.requests) == 1
    cache_size = sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())
    assert len(WEIGHTS) <= cache_size < 1.1 * len(WEIGHTS)


def test_conversion_out_of_memory_keeps_download(hub):
    def fail_allocation(download_directory, output_directory):
        raise RuntimeError("std::bad_alloc")

    with pytest.raises(OutOfMemoryError, match="out of memory while loading toy"):
        fetch_model("toy", MODEL, fail_allocation)
    assert fetch_weights() == WEIGHTS
    assert len(hub.requests) == 1


def test_offline_mode_error_explains_how_to_prefetch(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(S2stError, match=r"OFFLINE.*`s2st models fetch toy`.*`--recognizer gmm`"):
        fetch_weights()
    assert not hub.requests


def test_refused_connection_fails_after_one_retry(hub, monkeypatch, retry_delays):
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        set_endpoint(monkeypatch, f"http://127.0.0.1:{non_listening_socket.getsockname()[1]}")
        with pytest.raises(S2stError, match=r"no response from 127.*`s2st models fetch toy`"):
            fetch_weights()
    assert retry_delays == [1]


@pytest.mark.parametrize(
    ("failures", "expected_delays"),
    [
        ([(429, {})] * 3, [1, 2, 4]),
        ([(429, {"Retry-After": 17})], [17]),
        ([(429, {"RateLimit": '"resolvers";r=0;t=55'})], [55]),
        ([(503, {"RateLimit": '"resolvers";r=2999;t=55', "Retry-After": "soon"})], [1]),
        ([(500, {}), (502, {}), "disconnect", (504, {}), (408, {})], [1, 2, 4, 8, 16]),
        (["truncate"] * 10, [1] * 10),
        (["corrupt"], []),
    ],
)
def test_download_survives_transient_failures(hub, retry_delays, failures, expected_delays):
    hub.failures += failures
    assert fetch_weights() == WEIGHTS
    assert retry_delays == expected_delays


@pytest.mark.parametrize("supports_ranges", [True, False])
def test_partial_download_is_resumed_by_next_run(hub, supports_ranges):
    hub.supports_ranges = supports_ranges
    hub.failures += ["truncate", *[(503, {})] * 6]
    with pytest.raises(S2stError, match="HTTP 503 Service Unavailable"):
        fetch_weights()
    assert fetch_weights() == WEIGHTS
    assert hub.get_header_values("Range") == [None, *[f"bytes={PREFIX_SIZE}-"] * 7]


@pytest.mark.parametrize("size", [10, len(WEIGHTS), 2 * len(WEIGHTS)])
def test_corrupt_partial_download_is_replaced(hub, tmp_path, size):
    (tmp_path / "downloads/toy").mkdir(parents=True)
    (tmp_path / "downloads/toy/weights").write_bytes(b"x" * size)
    assert fetch_weights() == WEIGHTS


@pytest.mark.parametrize(
    ("failures", "expected_message", "expected_request_count"),
    [
        ([(429, {})] * 20, "HTTP 429 Too Many Requests; run `s2st models fetch toy`", 7),
        ([(429, {"Retry-After": 3600})], "HTTP 429 Too Many Requests; try again in 60 minutes", 1),
        ([(404, {})], "HTTP 404 Not Found", 1),
        (["corrupt"] * 2, "weights from 127.* does not match its pinned checksum", 2),
    ],
)
def test_persistent_failure_names_cause(hub, failures, expected_message, expected_request_count):
    hub.failures += failures
    with pytest.raises(S2stError, match=expected_message):
        fetch_weights()
    assert len(hub.requests) == expected_request_count
    assert not get_model_directory("toy").exists()


@pytest.mark.parametrize("hub_model", [MODEL, PRIVATE_MODEL])
def test_public_download_sends_no_token_or_environment(hub, hub_model):
    fetch_weights(hub_model)
    assert hub.get_header_values("Authorization") == [None]
    assert hub.get_header_values("User-Agent") == ["s2st"]


@pytest.mark.parametrize("name", [*RECOGNIZER_MODELS, "en_US-ljspeech-medium"])
def test_built_in_model_reports_401_without_sending_token(hub, name):
    from s2st.inventory import fetch_models

    hub.authorization = f"Bearer {TOKEN}"
    with pytest.raises(S2stError, match=r"HTTP 401 Unauthorized; .* no token was sent"):
        list(fetch_models([name]))
    assert hub.get_header_values("Authorization") == [None]
    assert f"/resolve/{RECOGNIZER_MODELS.get(name, PIPER_INDEX).revision}/" in hub.requests[0].path


def test_private_model_sends_token_after_401_and_only_to_hub(hub):
    with start_hub() as content_server:
        hub.authorization, hub.redirect_url = f"Bearer {TOKEN}", content_server.url
        assert fetch_weights(PRIVATE_MODEL) == WEIGHTS
    assert hub.get_header_values("Authorization") == [None, f"Bearer {TOKEN}"]
    assert content_server.get_header_values("Authorization") == [None]


@pytest.mark.parametrize(
    ("token", "expected_cause"), [(TOKEN, " to the stored token"), (None, ", and no token is")]
)
def test_private_model_401_explains_login(hub, monkeypatch, token, expected_cause):
    monkeypatch.setattr(hub_client, "get_token", lambda: token)
    hub.authorization = "Bearer another_token"
    with pytest.raises(S2stError, match=f"HTTP 401 Unauthorized{expected_cause}.*hf auth login"):
        fetch_weights(PRIVATE_MODEL)


def test_mirror_credentials_are_sent_but_not_printed(hub, monkeypatch):
    set_endpoint(monkeypatch, hub.url.replace("//", "//user:secret@"))
    hub.authorization = "Basic dXNlcjpzZWNyZXQ="
    hub.failures.append((403, {}))
    with pytest.raises(S2stError, match="HTTP 403") as raised:
        fetch_weights()
    assert "secret" not in str(raised.value)
    assert fetch_weights() == WEIGHTS


@pytest.mark.parametrize("has_revision_file", [True, False])
def test_new_revision_replaces_cached_model(hub, monkeypatch, has_revision_file):
    """A model that 0.3.0 cached has no revision file."""
    monkeypatch.setattr(downloads, "UNRECORDED_REVISIONS", {REVISION})
    fetch_weights()
    if not has_revision_file:
        (get_model_directory("toy") / REVISION_FILE).unlink()
    assert fetch_weights() == WEIGHTS
    assert len(hub.requests) == 1
    hub.files[f"/maker/model/resolve/{'b' * 40}/weights"] = b"new weights"
    digests = {"weights": hashlib.sha256(b"new weights").hexdigest()}
    assert fetch_weights(MODEL._replace(revision="b" * 40, digests=digests)) == b"new weights"


@pytest.mark.parametrize("name", RECOGNIZER_MODELS)
def test_edition_changes_with_pinned_revision(monkeypatch, name):
    edition = catalogue.edition_of(name)
    monkeypatch.setitem(RECOGNIZER_MODELS, name, MODEL)
    assert catalogue.edition_of(name) != edition


@pytest.fixture
def piper_hub(hub, monkeypatch):
    """`hub` with a pinned index that lists the voice es_ES-ana-low."""
    contents = {"es/es_ES-ana-low.onnx": WEIGHTS, "es/es_ES-ana-low.onnx.json": b"{}"}
    files = {path: {"md5_digest": hashlib.md5(data).hexdigest()} for path, data in contents.items()}
    contents["voices.json"] = json.dumps({"es_ES-ana-low": {"files": files}}).encode()
    digests = {"voices.json": hashlib.sha256(contents["voices.json"]).hexdigest()}
    monkeypatch.setattr(voices, "PIPER_INDEX", MODEL._replace(digests=digests))
    for path, data in contents.items():
        hub.files[f"/maker/model/resolve/{REVISION}/{path}"] = data
    return hub


def test_piper_voice_is_verified_against_index(piper_hub):
    piper_hub.failures += [None, "corrupt", "corrupt"]
    with pytest.raises(S2stError, match=r"ana-low\.onnx from .* pinned checksum"):
        voices.fetch_piper_voice("es_ES-ana-low")
    assert voices.fetch_piper_voice("es_ES-ana-low").read_bytes() == WEIGHTS
    piper_hub.requests.clear()
    assert voices.fetch_piper_voice("es_ES-ana-low").with_suffix(".onnx.json").is_file()
    assert not piper_hub.requests


def test_unknown_piper_voice_lists_closest_names(piper_hub):
    with pytest.raises(S2stError, match=r"no Piper voice es_MX-ana-high; .* are es_ES-ana-low"):
        voices.fetch_piper_voice("es_MX-ana-high")
