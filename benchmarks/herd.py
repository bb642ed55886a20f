"""Many triggers due in one minute: the time from the minute to the last call's arrival."""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

from sqlalchemy import func, select

from benchmarks.results import Figure, seconds
from benchmarks.seed import MIDNIGHT, seed
from benchmarks.usage import peak_megabytes
from benchmarks.worker import Workers, nginx
from pulumi_takoform.host.store.database import Database
from pulumi_takoform.host.store.tables import runs
from scripts import sandbox
from scripts.postgres import running_postgres
from tests.support.api import V2, Api
from tests.support.hosts import Fleet

CALLS = 10_000
_SHORT_REPEATS = 3  # What takes a second or two varies most from run to run.
PEERS = {
    "gathered": "a bare aiohttp loop, all at once",
    "lanes": "a bare aiohttp loop, one task a worker",
    "apscheduler": "APScheduler",
}


@dataclass
class Herd:
    seconds: float
    megabytes: float
    idle_reads: list[float]
    busy_reads: list[float]


def herd(folder: Path, rounds: int) -> Iterator[Figure]:
    times = defaultdict(list)
    with nginx(folder, 100) as workers:
        for _ in range(rounds):
            for _ in range(_SHORT_REPEATS):
                times["host"].append(_fire(folder, workers, CALLS).seconds)
                for peer in ("gathered", "lanes"):
                    times[peer].append(_peer(folder, workers, peer))
            times["apscheduler"].append(_peer(folder, workers, "apscheduler"))
        ours = median(times["host"])
        yield Figure("10,000 triggers on 100 workers, SQLite", seconds(times["host"]))
        for peer, words in PEERS.items():
            ratio, work = ours / median(times[peer]), f"The same by {words}"
            if peer == "apscheduler":
                yield Figure(work, f"{seconds(times[peer])}; the host is {1 / ratio:.1f}x faster", "4x", ratio <= 1 / 4)
            else:
                yield Figure(work, f"{seconds(times[peer])}; the host takes {ratio:.2f}x", "1.3x", ratio <= 1.3)

        large = _fire(folder, workers, 10 * CALLS)
        yield Figure(
            "100,000 triggers, none missed",
            f"{large.seconds:.2f} s, {large.seconds / ours:.1f}x the 10,000; {large.megabytes:.0f} MB",
            "12x, 500 MB",
            large.seconds <= 12 * ours and large.megabytes < 500,
        )

        read = [_fire(folder, workers, CALLS, reading=True) for _ in range(rounds)]
        busy = _p99([each for one in read for each in one.busy_reads])
        idle = _p99([each for one in read for each in one.idle_reads])
        yield Figure("API reads during the 10,000, p99", f"{busy:.0f} ms; idle, {idle:.0f} ms", "250 ms", busy < 250)

        with running_postgres() as postgres:
            for replicas, words in ((1, "one replica"), (2, "two replicas")):
                taken = [
                    _fire(folder, workers, CALLS, postgres.new_database(), replicas).seconds for _ in range(rounds)
                ]
                yield Figure(
                    f"The 10,000 on PostgreSQL, {words}", f"{seconds(taken)}; {median(taken) / ours:.2f}x SQLite"
                )


def _fire(
    folder: Path, workers: Workers, calls: int, database_url: str = "", replicas: int = 1, *, reading: bool = False
) -> Herd:
    """Raises unless each trigger was called once, and its run recorded."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=folder)))
        database_url = database_url or f"sqlite:///{scratch}/host.db"
        seed(database_url, workers.urls, calls)
        fleet = Fleet(database_url, scratch, MIDNIGHT - 3600)
        hosts = [stack.enter_context(fleet.replica()) for _ in range(replicas)]
        workers.forget()
        fleet.set_clock(MIDNIGHT - 3)
        minute = time.time() + MIDNIGHT - fleet.now()
        idle, busy = [], []
        while reading and workers.count() < calls and time.time() < minute + 60:
            took = _read(hosts[0])
            (idle if time.time() < minute else busy).append(took)
            time.sleep(0.005)
        taken = workers.last_arrival(calls) - minute
        database = stack.enter_context(closing(Database(database_url)))
        accepted = select(func.count()).where(runs.c.outcome == "accepted")
        with database.engine.connect() as connection:
            sandbox.wait_for(lambda: connection.scalar(accepted) == calls, every=0.2)
        if workers.count() != calls:
            raise RuntimeError(f"{workers.count()} calls arrived for {calls} triggers.")
        return Herd(taken, peak_megabytes(hosts[0]), idle, busy)


def _read(host: Api) -> float:
    started = time.perf_counter()
    host.http.get(f"{V2}/resources", params={"space": "default", "name": "t5000"}).raise_for_status()
    return time.perf_counter() - started


def _p99(samples: list[float]) -> float:
    return quantiles(samples, n=100, method="inclusive")[98] * 1000


def _peer(folder: Path, workers: Workers, peer: str) -> float:
    workers.forget()
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        command = [sys.executable, "-m", "benchmarks.peers", peer, str(CALLS), scratch, *workers.urls]
        with subprocess.Popen(command, cwd=sandbox.ROOT, stdout=subprocess.PIPE) as process:
            try:
                minute = float(process.stdout.readline())
                return workers.last_arrival(CALLS) - minute
            finally:
                process.terminate()
