"""Time one minute's calls, by the host or by a peer: from the minute to the last call's arrival."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.seed import MIDNIGHT, SECRET_KEY, seed
from benchmarks.usage import peak_megabytes
from benchmarks.worker import REPORT_PATH, Workers
from pulumi_takoform.form.call_settings import CallSettings
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.schema import runs
from scripts import sandbox
from tests.support.api import OWN, V2, Api
from tests.support.hosts import Fleet

API_AND_PAGE = (f"{OWN}/triggers", "/")


@dataclass
class Fired:
    seconds: float
    megabytes: float
    reads: list[float]
    """How long each look-up took while the calls were being made."""


def fire(
    folder: Path,
    workers: Workers,
    calls: int,
    database_url: str = "",
    replicas: int = 1,
    *,
    endpoints: bool = False,
    settings: CallSettings | None = None,
    reading: bool = False,
    polled: tuple[str, ...] = (),
) -> Fired:
    """Raises unless each trigger was called once, and its run recorded. Endpoints answer with 2 KB of JSON."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=folder)))
        database_url = database_url or f"sqlite:///{scratch}/host.db"
        urls = [url + REPORT_PATH * endpoints for url in workers.urls]
        seed(database_url, urls, calls, endpoints=endpoints, settings=settings)
        fleet = Fleet(database_url, scratch, MIDNIGHT - 3600)
        hosts = [stack.enter_context(fleet.replica(**workers.environment, **SECRET_KEY)) for _ in range(replicas)]
        for path in polled:
            stack.enter_context(_polling(hosts[0], path))
        workers.forget()
        fleet.set_clock(MIDNIGHT - 2.5)  # A host reads the clock at each beat.
        minute = time.time() + MIDNIGHT - fleet.now()
        reads = []
        while reading and workers.count() < calls and time.time() < minute + 60:
            took = _read(hosts[0])
            reads += [took] * (time.time() > minute)
            time.sleep(0.005)
        taken = workers.last_arrival(calls) - minute
        database = stack.enter_context(closing(Database(database_url)))
        accepted = select(func.count()).where(runs.c.outcome == "accepted")
        with database.engine.connect() as connection:
            sandbox.wait_for(lambda: connection.scalar(accepted) == calls, every=0.2)
        if workers.count() != calls:
            raise RuntimeError(f"{workers.count()} calls arrived for {calls} triggers.")
        return Fired(taken, peak_megabytes(hosts[0]), reads)


def peer(folder: Path, workers: Workers, calls: int, name: str) -> float:
    workers.forget()
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        command = [sys.executable, "-m", "benchmarks.peers", name, str(calls), scratch, *workers.urls]
        env = os.environ | workers.environment
        with subprocess.Popen(command, cwd=sandbox.ROOT, env=env, stdout=subprocess.PIPE) as process:
            try:
                minute = float(process.stdout.readline())
                return workers.last_arrival(calls) - minute
            finally:
                process.terminate()


def _read(host: Api) -> float:
    started = time.perf_counter()
    host.http.get(f"{V2}/resources", params={"space": "default", "name": "t5000"}).raise_for_status()
    return time.perf_counter() - started


@contextmanager
def _polling(host: Api, path: str) -> Iterator[None]:
    command = [sys.executable, "-m", "benchmarks.poller", host.url, path]
    with subprocess.Popen(command, cwd=sandbox.ROOT, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.read(1)
            yield
            if process.poll() is not None:
                raise RuntimeError(f"The client that polls {path} has failed.")
        finally:
            process.terminate()
