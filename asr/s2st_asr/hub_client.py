"""Downloads one pinned file from the Hugging Face hub: resumed, retried and verified.

huggingface_hub supplies the URL, the stored token and the HTTP session, so `HF_ENDPOINT`,
`HF_HUB_OFFLINE` and proxy settings apply. Its `hf_hub_download` is not used: it restarts a partial
file in each run, checks no digest, and reports the environment in its request headers.
"""

import hashlib
import re
import time
from collections.abc import Iterator
from contextlib import closing
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from huggingface_hub import constants, get_session, get_token, hf_hub_url
from huggingface_hub.errors import OfflineModeIsEnabled

from s2st_asr.hub_models import HubModel
from s2st_models.progress import notice, task

RETRY_DELAYS_SECONDS = (1, 2, 4, 8, 16, 32)  # between attempts that make no progress
MAX_RETRY_AFTER_SECONDS = 300  # the length of the hub's rate limit window
MIN_TIMEOUT_SECONDS = 30  # for connecting and for each read

_TRANSIENT_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_ACCESS_DENIED_STATUSES = {401, 403}


class DownloadError(Exception):
    """A failed download. The message is the cause; `remedy` is empty if trying later may help."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause)
        self.remedy = remedy


class _TransientError(DownloadError):
    """A failure that is retried, after at least `retry_after_seconds`."""

    def __init__(self, cause: str, retry_after_seconds: float = 0) -> None:
        super().__init__(cause)
        self.retry_after_seconds = retry_after_seconds


class _ConnectError(_TransientError):
    """No connection was established."""


class _AccessDeniedError(DownloadError):
    """HTTP 401 or 403."""


def download_file(hub_model: HubModel, path: str, destination: Path, title: str) -> None:
    """Write the file `path` of `hub_model` to `destination`, showing progress under `title`.

    A partial `destination` is resumed. On return it has the pinned digest.
    """
    destination.parent.mkdir(parents=True, exist_ok=True)
    if destination.exists() and _has_pinned_digest(hub_model, path, destination):
        return
    url = hf_hub_url(hub_model.repository, path, revision=hub_model.revision)
    for _ in range(2):  # the second download starts at offset 0, in case the prefix was corrupt
        try:
            _download_with_retries(url, destination, title, token=None)
        except _AccessDeniedError as error:
            if not hub_model.allows_token:
                raise
            _download_with_token(url, destination, title, anonymous_error=error)
        if _has_pinned_digest(hub_model, path, destination):
            return
        destination.unlink()
    raise DownloadError(
        f"{path} from {_get_hub_host()} does not match its pinned checksum",
        "check whether a proxy, a sign-in page or HF_ENDPOINT alters downloads",
    )


def _has_pinned_digest(hub_model: HubModel, path: str, local_path: Path) -> bool:
    with local_path.open("rb") as file:
        digest = hashlib.file_digest(file, hub_model.digest_algorithm)
    return digest.hexdigest() == hub_model.digests[path]


def _download_with_token(
    url: str, destination: Path, title: str, anonymous_error: DownloadError
) -> None:
    """Repeat with the user's stored token a download that failed with `anonymous_error`."""
    remedy = "check the model's name, run `hf auth login` with an account that has access to it"
    if not (token := get_token()):
        raise DownloadError(f"{anonymous_error}, and no token is stored", remedy)
    try:
        _download_with_retries(url, destination, title, token)
    except _AccessDeniedError as error:
        raise DownloadError(f"{error} to the stored token", remedy) from error


def _download_with_retries(url: str, destination: Path, title: str, token: str | None) -> None:
    """Complete `destination`; an attempt that extends it restarts `RETRY_DELAYS_SECONDS`."""
    destination.touch()
    max_size, failure_count, has_connected = destination.stat().st_size, 0, False
    while True:
        try:
            return _download_remainder(url, destination, title, token)
        except _TransientError as error:
            if (size := destination.stat().st_size) > max_size:
                max_size, failure_count = size, 0
            has_connected |= not isinstance(error, _ConnectError)
            # A computer with no network gets its error after one retry.
            max_retry_count = len(RETRY_DELAYS_SECONDS) if has_connected else 1
            if failure_count >= max_retry_count:
                raise
            if error.retry_after_seconds > MAX_RETRY_AFTER_SECONDS:
                remedy = f"try again in {error.retry_after_seconds / 60:.0f} minutes"
                raise DownloadError(str(error), remedy) from error
            delay_seconds = max(RETRY_DELAYS_SECONDS[failure_count], error.retry_after_seconds)
            if has_connected:
                notice(f"{title}: {error}; retrying in {delay_seconds:.0f} s.")
            time.sleep(delay_seconds)
            failure_count += 1


def _download_remainder(url: str, destination: Path, title: str, token: str | None) -> None:
    """Make one request for the bytes of `url` that `destination` lacks, and append them."""
    offset = destination.stat().st_size
    with closing(_send_request(url, offset, token)) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and offset:
            return  # nothing remains; the digest decides whether the file is valid
        _check_status(response)
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            offset = 0  # the server ignored the range
        content_length = int(response.headers.get("Content-Length", 0))
        with (
            destination.open("ab" if offset else "wb") as file,
            task(title, offset + content_length if content_length else None) as advance,
        ):
            advance(offset)
            for chunk in _read_chunks(response):
                advance(file.write(chunk))


def _send_request(url: str, offset: int, token: str | None) -> Any:
    """Return the streaming response for `url` from byte `offset`.

    The session drops the Authorization header when it follows a redirect to another host.
    """
    headers = {"User-Agent": "s2st", "Accept-Encoding": "identity"}
    if offset:
        headers["Range"] = f"bytes={offset}-"
    if token:
        headers["Authorization"] = f"Bearer {token}"
    timeout_seconds = max(constants.HF_HUB_DOWNLOAD_TIMEOUT, MIN_TIMEOUT_SECONDS)
    try:
        session = get_session()
        request = session.build_request("GET", url, headers=headers, timeout=timeout_seconds)
        return session.send(request, stream=True, follow_redirects=True)
    except OfflineModeIsEnabled as error:
        raise DownloadError("HF_HUB_OFFLINE is set") from error
    except Exception as error:  # from httpx or httpx2, depending on the huggingface_hub version
        cause = f"no response from {_get_hub_host()} ({str(error) or type(error).__name__})"
        if type(error).__name__ in ("ConnectError", "ConnectTimeout"):
            raise _ConnectError(cause) from error
        raise _TransientError(cause) from error


def _read_chunks(response: Any) -> Iterator[bytes]:
    try:
        yield from response.iter_bytes()
    except Exception as error:  # from httpx or httpx2, as in `_send_request`
        raise _TransientError(f"the connection to {_get_hub_host()} was interrupted") from error


def _check_status(response: Any) -> None:
    """Raise the `DownloadError` that corresponds to the status of `response`, unless it is 2xx."""
    if response.is_success:
        return
    cause = f"{_get_hub_host()} answered HTTP {response.status_code} {response.reason_phrase}"
    if response.status_code in _TRANSIENT_STATUSES:
        raise _TransientError(cause, _parse_retry_after(response.headers))
    if response.status_code in _ACCESS_DENIED_STATUSES:
        raise _AccessDeniedError(
            cause,
            "the model is public and no token was sent, so check whether a proxy or HF_ENDPOINT "
            "requires credentials",
        )
    raise DownloadError(cause, "check that HF_ENDPOINT, if set, serves the pinned revision")


def _parse_retry_after(headers: Any) -> float:
    """Return the delay in seconds from `Retry-After` or the hub's `RateLimit`; 0 if absent."""
    if (retry_after := headers.get("Retry-After", "")).isdecimal():
        return float(retry_after)
    # For example `"resolvers";r=0;t=55`: no requests remain until the window resets in 55 s.
    rate_limit = re.search(r"\br=0;\s*t=(\d+)", headers.get("RateLimit", ""))
    return float(rate_limit[1]) if rate_limit else 0


def _get_hub_host() -> str:
    """Return the host of `HF_ENDPOINT`, without any credentials in its URL."""
    return urlsplit(constants.ENDPOINT).netloc.rpartition("@")[2]
