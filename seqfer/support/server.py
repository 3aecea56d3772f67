"""Serves a page to this user's own browser, and to nobody else.

- Other machines cannot reach it: it listens on loopback.
- Other users of this machine lack the random token that every address starts with.
- Other sites are told by the Host, Origin and Sec-Fetch-Site headers, and are refused even with the token.
- It serves the files that were in the page's folder when it started, and never turns a request into a path.
"""

import json
import os
import secrets
import socketserver
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from seqfer.support.errors import SeqferError

_LOOPBACK = "127.0.0.1"
_MOST_BODY_BYTES = 2**20  # far more than any answer from a page
_HTML = "text/html; charset=utf-8"
# Not `mimetypes`: on Windows that reads the registry, where scripts are often listed as plain text.
_TYPES = {".html": _HTML, ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8"}
_SAFEGUARDS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; media-src blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Request(NamedTuple):
    query: dict[str, str]
    body: bytes


class Response(NamedTuple):
    body: bytes
    content_type: str
    status: int = HTTPStatus.OK

    @classmethod
    def of_json(cls, value: Any) -> "Response":
        return cls(json.dumps(value).encode(), "application/json")

    @classmethod
    def refusal(cls, status: HTTPStatus, why: str) -> "Response":
        return cls(f"{why}\n".encode(), "text/plain; charset=utf-8", status)


Route = Callable[[Request], Response]


class LocalServer:
    """Takes its port at once, and answers for as long as the `with` block lasts."""

    def __init__(self, page: Path, routes: Mapping[str, Route], port: int = 0) -> None:
        """`page` is a folder with an index.html, and `routes` have names such as "GET moment" or "POST answer".

        Each request runs on a thread of its own. A route that raises ValueError has been asked wrongly.
        """
        self._files = {
            f"GET {path.name}".removesuffix("index.html"): Response(path.read_bytes(), _TYPES[path.suffix])
            for path in page.iterdir()
            if path.suffix in _TYPES
        }
        self._routes = routes
        self._token, self._door = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        try:
            self._listener = _Listener((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise SeqferError(f"port {port} cannot be used: {error.strerror}") from None
        self._listener.answer = self._answer
        self.port: int = self._listener.server_address[1]
        self.url = f"http://{_LOOPBACK}:{self.port}/{self._token}/"
        self._cleanup = ExitStack()

    def __enter__(self) -> "LocalServer":
        threading.Thread(target=self._listener.serve_forever, args=(0.05,), daemon=True).start()
        self._cleanup.callback(self._listener.server_close)
        self._cleanup.callback(self._listener.shutdown)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def private_link(self) -> Path:
        """A file that leads a browser to the page, and that this user alone can read."""
        path = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="seqfer-"))) / "open.html"
        path.write_bytes(_forwarding(f"http://{_LOOPBACK}:{self.port}/{self._door}/"))
        return path

    def open_in_browser(self) -> None:
        """Through a private file, because every user can read a browser's command line."""
        command = [sys.executable, "-I", "-m", "webbrowser", "-t", self.private_link().as_uri()]
        # A process of its own keeps the browser's chatter out of our output, and our Ctrl-C away from the browser.
        # Without TERM, no text browser is chosen.
        environment = {name: value for name, value in os.environ.items() if name != "TERM"}
        nowhere = subprocess.DEVNULL
        subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=environment, start_new_session=True
        )

    def _answer(self, method: str, target: str, headers: Message, read: Callable[[int], bytes]) -> Response:
        host = headers.get("Host", "")
        # A site that points its own name at this machine gives itself away here. Browsers leave port 80 out.
        if host not in {f"{name}:{self.port}".removesuffix(":80") for name in (_LOOPBACK, "localhost")}:
            return Response.refusal(HTTPStatus.FORBIDDEN, "This server answers only to its own address.")
        path, _, query = target.partition("?")
        token, slash, name = path.removeprefix("/").partition("/")
        # To a browser the private file is another site, so it has a secret of its own, good for this step alone.
        if _same(token, self._door):
            return Response(_forwarding(self.url), _HTML)
        own_origin = headers.get("Origin", f"http://{host}") == f"http://{host}"
        if not own_origin or headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            why = "Other sites may not use this server. Paste its address into the address bar."
            return Response.refusal(HTTPStatus.FORBIDDEN, why)
        if not _same(token, self._token):
            return Response.refusal(HTTPStatus.FORBIDDEN, "Open the whole address that seqfer printed.")
        if not slash:
            return Response(_forwarding(f"/{self._token}/"), _HTML)
        if (route := self._routes.get(f"{method} {name}")) is None:
            return self._files.get(f"{method} {name}") or Response.refusal(HTTPStatus.NOT_FOUND, "Nothing is here.")
        try:
            if not 0 <= (length := int(headers.get("Content-Length", 0))) <= _MOST_BODY_BYTES:
                return Response.refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The request is too large.")
            return route(Request(dict(parse_qsl(query)), read(length)))
        except ValueError as error:
            return Response.refusal(HTTPStatus.BAD_REQUEST, str(error))


class _Listener(socketserver.ThreadingTCPServer):
    """Not `HTTPServer`, which asks the network for this machine's name."""

    daemon_threads = True
    allow_reuse_address = os.name != "nt"  # there it would let two programs share the port
    request_queue_size = 64
    answer: Callable[[str, str, Message, Callable[[int], bytes]], Response]


class _Handler(BaseHTTPRequestHandler):
    server: _Listener
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def do_GET(self) -> None:
        response = self.server.answer(self.command, self.path, self.headers, self.rfile.read)
        self.send_response_only(response.status)
        described = {"Content-Type": response.content_type, "Content-Length": str(len(response.body))}
        for name, value in (described | _SAFEGUARDS).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """A log would hold the token."""


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def _forwarding(url: str) -> bytes:
    return f'<!doctype html><title>seqfer</title><meta http-equiv="refresh" content="0;url={url}">'.encode()
