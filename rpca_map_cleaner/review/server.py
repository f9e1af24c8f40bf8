"""Serve the page and its workbench, to one user of this machine."""

import json
import secrets
import zlib
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock
from typing import Any

from ..errors import InputError, MapCleanerError
from .workbench import Workbench

PAGE = Path(__file__).with_name("page")
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
HOSTS = ("127.0.0.1", "localhost")  # on any port, which a tunnel may change
MAX_REQUEST = 2**21  # bytes
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class ReviewServer(ThreadingHTTPServer):
    """Listens on loopback, and answers only under a random path. Port 0 takes any free one."""

    def __init__(self, bench: Workbench, port: int = 0) -> None:
        self.token, self.busy = secrets.token_urlsafe(16), Lock()
        self.files = {file.name: file for file in PAGE.iterdir() if file.suffix in TYPES}
        actions = bench.describe, bench.cells, bench.summarise, bench.restore, bench.save
        self.actions: dict[str, Callable[[Any], object]] = {a.__name__: a for a in actions}
        try:
            super().__init__((HOSTS[0], port), _Handler)
        except (OSError, OverflowError) as error:
            raise InputError(f"cannot listen on port {port} ({error}); choose another") from error

    @property
    def address(self) -> str:
        """What to open in a browser."""
        return f"http://{HOSTS[0]}:{self.server_port}/{self.token}/"

    def server_close(self) -> None:
        """Let a save finish."""
        with self.busy:
            super().server_close()


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30  # seconds that a silent connection is kept

    def do_GET(self) -> None:
        if (name := self._name()) is None:
            return
        if file := self.server.files.get(name or "index.html"):
            self._send(HTTPStatus.OK, file.read_bytes(), TYPES[file.suffix])
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such file")

    def do_POST(self) -> None:
        if (name := self._name()) is None:
            return
        length = self.headers.get("Content-Length", "")
        if name not in self.server.actions:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such action")
        elif not (length.isdecimal() and float(length) <= MAX_REQUEST):
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the edits are too large")
        else:
            self._act(self.server.actions[name], self.rfile.read(int(length)))

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the token out of the log."""

    def _name(self) -> str | None:
        """Return what is asked for, or else refuse. Another host's name is another site's page."""
        token, _, name = self.path.removeprefix("/").partition("/")
        is_local = self.headers.get("Host", "").partition(":")[0] in HOSTS
        if is_local and secrets.compare_digest(token.encode(), self.server.token.encode()):
            return name
        self._refuse(HTTPStatus.FORBIDDEN, "open the address that rpca-map review has printed")
        return None

    def _act(self, action: Callable[[Any], object], body: bytes) -> None:
        try:
            with self.server.busy:
                answer = action(json.loads(body))
        except MapCleanerError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            self._refuse(HTTPStatus.BAD_REQUEST, f"the request cannot be answered: {error!r}")
        else:
            if isinstance(answer, bytes):
                self._send(HTTPStatus.OK, answer, "application/octet-stream")
            else:
                self._send(HTTPStatus.OK, json.dumps(answer).encode(), "application/json")

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(status, reason.encode(errors="replace"), "text/plain")

    def _send(self, status: HTTPStatus, body: bytes, kind: str) -> None:
        headers = HEADERS | {"Content-Type": f"{kind}; charset=utf-8"}
        if "deflate" in self.headers.get("Accept-Encoding", ""):  # a map shrinks a hundredfold
            body, headers["Content-Encoding"] = zlib.compress(body, 1), "deflate"
        self.send_response(status)
        for key, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body)
