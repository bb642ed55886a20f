"""Start real uvicorn and real gunicorn, and read a receiver's reply."""

import os
import re
import signal
import sys
from contextlib import contextmanager, suppress

import httpx
from sqlalchemy import select

from pulumi_takoform.host.store.db import schema
from scripts import sandbox
from tests.support.api import OWN, STANDARD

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
        sandbox.server(command, port, log, cwd=cwd, env=os.environ | environment, process_group=0) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
    ):
        http.process, http.log = process, log
        yield http


def kill(server):
    """End a server and its workers at once."""
    with suppress(ProcessLookupError):
        os.killpg(server.process.pid, signal.SIGKILL)


@contextmanager
def frozen(server):
    """Hold a server and its workers still for the length of the block."""
    os.killpg(server.process.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.killpg(server.process.pid, signal.SIGCONT)


def failing(host):
    """The names of the triggers that the host holds to be failing."""
    return {run["trigger"] for run in host.http.get(f"{OWN}/status").raise_for_status().json()["failing"]}


@contextmanager
def serving_jobs(server, folder, *options, **environment):
    """Serves jobs.py. The server is killed at the end, since a gentle stop would wait for work that hangs."""
    app, usual = {
        "uvicorn": ("tests.receiver.jobs:asgi", ["--factory"]),
        "gunicorn": ("tests.receiver.jobs:chain('wsgi')", ["--preload", "--timeout", 300, "--graceful-timeout", 300]),
    }[server]
    folder.mkdir(exist_ok=True)
    with served(server, app, folder, *usual, *options, JOBS_FOLDER=str(folder), **environment) as http:
        try:
            yield http
        finally:
            kill(http)


def add_job(host, name, server, job, cron="0 3 * * *", **worker):
    uid = host.add_worker(f"{name}.w", str(server.base_url.join(job.path)), **worker)
    host.add_trigger(name, uid, cron, form=STANDARD)


def move_clock(host, now, beating):
    """Set the host's clock, and wait for a new beat in each run of these triggers that is waiting for its report."""
    host.clock.set(now)
    runs = schema.runs.c
    ids = [run["id"] for run in host.runs() if run["trigger"] in beating]
    last_beats = select(runs.beat_at).where(runs.id.in_(ids), runs.ticket.is_not(None), runs.state != "ended")

    def all_have_beaten():
        with host.database.engine.connect() as connection:
            return all((beat_at or 0) >= now for beat_at in connection.scalars(last_beats).all())

    sandbox.wait_for(all_have_beaten, every=0.1)


def fire(host, name):
    host.http.post(f"{OWN}/runs", json={"space": "default", "name": name}).raise_for_status()


def stop_gently(server):
    server.process.terminate()
    sandbox.wait_for(lambda: re.search("Shutting down|Handling signal: term", server.log.read_text()))
