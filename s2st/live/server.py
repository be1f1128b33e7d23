"""The caption page, fed by server-sent events.

Every page reads one shared log at its own pace, so a page that stalls holds up nothing.
"""

import asyncio
import ipaddress
import json
import logging
import os
import secrets
import socket
import threading
from collections import deque
from contextlib import suppress
from importlib.resources import files
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from s2st.chain.segments import Segment
from s2st.live.screen import caption
from s2st_models.errors import S2stError

HISTORY = 2000  # sentences, or about three hours
MOST_PAGES = 500
HEARTBEAT, STALLED = 10.0, 30.0  # seconds

_ASSETS = {
    "/": ("index.html", "text/html"),
    "/captions.css": ("captions.css", "text/css"),
    "/captions.js": ("captions.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class CaptionServer:
    def __init__(self, host: str, port: int, languages: tuple[str, str]) -> None:
        self._host, self._run = host.lower(), secrets.token_hex(4)
        self._greeting = _event("hello", languages)
        self._log: deque[bytes] = deque(maxlen=HISTORY)
        self._count, self._pages, self._partial = 0, 0, b""
        self._news, self._is_closing = asyncio.Event(), False

        app = web.Application(middlewares=[self._guard])
        app.add_routes(web.get(path, self._asset) for path in _ASSETS)
        app.add_routes([web.get("/events", self._events, allow_head=False)])
        self._runner = web.AppRunner(
            app, access_log=None, logger=_quiet_logger(), shutdown_timeout=0.5
        )
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, port), family=family, backlog=MOST_PAGES)
        except OSError as error:
            cause = os.strerror(code) if (code := error.errno or 0) > 0 else "no such address"
            raise S2stError(
                f"cannot serve captions at {host}, port {port}: {cause}; "
                "give another with --serve PORT or --host"
            ) from error
        self.port: int = listener.getsockname()[1]
        self._loop = asyncio.new_event_loop()
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.SockSite(self._runner, listener).start())
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @property
    def url(self) -> str:
        host = socket.gethostname() if self._host in ("0.0.0.0", "::") else self._host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}/"

    def show(self, segment: Segment) -> None:
        self._loop.call_soon_threadsafe(self._publish, caption(segment))

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _shut_down(self) -> None:
        self._is_closing = True
        self._news.set()
        await self._runner.cleanup()

    def _publish(self, fields: dict[str, Any]) -> None:
        self._partial = b"" if fields["final"] else _event("partial", fields)
        if fields["final"]:
            self._count += 1
            self._log.append(f"id: {self._run}-{self._count}\n".encode() + _event("final", fields))
        news, self._news = self._news, asyncio.Event()
        news.set()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Another site must not read the captions, by a script or by pointing its name here."""
        host = request.headers.get("Host", "").lower()
        origin = request.headers.get("Origin", f"http://{host}").lower()
        if origin != f"http://{host}" or host not in self._own_hosts(request):
            raise web.HTTPForbidden(text="Open the address that s2st printed.")
        return await handler(request)

    def _own_hosts(self, request: web.Request) -> set[str]:
        address = request.get_extra_info("sockname", ["127.0.0.1"])[0]
        names = {f"[{address}]" if ":" in address else address, self._host}
        if ipaddress.ip_address(address).is_loopback:
            names.add("localhost")
        if self._host in ("0.0.0.0", "::"):
            names |= {name := socket.gethostname().lower(), f"{name}.local"}
        return {f"{name}:{self.port}" for name in names} | (names if self.port == 80 else set())

    async def _asset(self, request: web.Request) -> web.Response:
        name, kind = _ASSETS[request.path]
        text = (files("s2st.live") / "page" / name).read_text(encoding="utf-8")
        return web.Response(text=text, content_type=kind, headers=_HEADERS)

    async def _events(self, request: web.Request) -> web.StreamResponse:
        if self._pages >= MOST_PAGES:
            raise web.HTTPServiceUnavailable(text="Too many pages are open.")
        last = request.query.get("after", "")
        run, _, number = last.partition("-")
        seen = int(number[:9]) if run == self._run and number.isdecimal() else 0
        response = web.StreamResponse(headers=_HEADERS | {"Content-Type": "text/event-stream"})
        self._pages += 1
        try:
            with suppress(ConnectionError, TimeoutError):
                await response.prepare(request)
                await self._feed(response, seen)
        finally:
            self._pages -= 1
            if request.transport and request.transport.get_write_buffer_size():
                request.transport.abort()
        return response

    async def _feed(self, response: web.StreamResponse, seen: int) -> None:
        await response.write(self._greeting)
        while True:
            news, is_last = self._news, self._is_closing
            unseen = [self._log[n] for n in range(-min(self._count - seen, len(self._log)), 0)]
            seen = self._count
            async with asyncio.timeout(STALLED):
                await response.write(b"".join(unseen) + self._partial or _event("alive", None))
            if is_last:
                return
            with suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT):
                    await news.wait()


def _event(name: str, data: Any) -> bytes:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n".encode()


def _quiet_logger() -> logging.Logger:
    """A malformed request gets its status, and no traceback among the captions."""
    return logging.Logger("s2st.captions", logging.CRITICAL)
