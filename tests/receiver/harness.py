"""Start real uvicorn and real gunicorn, and read a receiver's reply."""

import os
import sys
from contextlib import contextmanager

import httpx

from scripts import sandbox

GO = "/.well-known/cyclic-trigger/go"
FAILED = "The work failed. See the service's log."
STOPPED = "The server was stopped before the work had finished."


def said(future):
    """A reply's fault and its Cyclic-Trigger header, each None if it has none."""
    reply = future.result(60)
    assert reply.status_code == 200
    assert reply.content == b"{}" or list(reply.json()) == ["fault"]
    return reply.json().get("fault"), reply.headers.get("Cyclic-Trigger")


@contextmanager
def served(server, app, folder, *options, cwd=sandbox.ROOT, **environment):
    """Yields a client, with the server's `process` and `log` on it."""
    port = sandbox.free_port()
    address = {
        "uvicorn": ["--port", port, "--lifespan", "on"],
        "gunicorn": ["--bind", f"127.0.0.1:{port}", "--no-control-socket"],
    }[server]
    command, log = [sys.executable, "-m", server, *address, *options, app], folder / f"{server}-{port}.log"
    with (
        sandbox.server(command, port, log, cwd=cwd, env=os.environ | environment) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
    ):
        http.process, http.log = process, log
        yield http
