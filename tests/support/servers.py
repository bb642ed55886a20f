"""A small HTTP server on loopback, to play a worker, an outside host or a proxy."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    status: int = 200
    body: object = b"{}"
    """Bytes, a generator of bytes, or a value to send as JSON."""
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        response = self.server.respond(request)
        if response is None:
            return
        body = json.dumps(response.body).encode() if isinstance(response.body, dict | list) else response.body
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in ({"Content-Type": "application/json"} | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 2048


@contextmanager
def serving(respond=lambda request: Response(), port=0, tls=None):
    """Yields a server with `url` and `requests`. If `respond` returns None, the connection closes with no reply."""
    with _Server(("127.0.0.1", port), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.respond, server.requests = respond, []
        server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def holding_replies(server):
    """The server answers nothing until the event that this yields is set, or the block ends."""
    release, respond = threading.Event(), server.respond
    server.respond = lambda request: release.wait() and respond(request)
    try:
        yield release
    finally:
        release.set()


@contextmanager
def stuck_service(port=0):
    """A new server that holds its replies until its `release` is set, or the block ends."""
    with serving(port=port) as server, holding_replies(server) as server.release:
        yield server
