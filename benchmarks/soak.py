"""Every-minute triggers for 20 minutes, with a short history and alerts on. The clock skips the idle seconds."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from sqlalchemy import Connection, func, select, text

from benchmarks.results import Figure
from benchmarks.seed import MIDNIGHT, seed
from benchmarks.usage import peak_megabytes
from benchmarks.worker import Workers, nginx
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.schema import IS_CALLING, runs
from scripts import sandbox
from scripts.postgres import running_postgres
from tests.support.api import OWN, STANDARD
from tests.support.hosts import Fleet
from tests.support.servers import serving

TRIGGERS = int(os.environ.get("SOAK_TRIGGERS", 50_000))
_MINUTES = 20
_KEEP = 5


def soak(folder: Path, rounds: int) -> Iterator[Figure]:
    with nginx(folder, 100) as workers, running_postgres() as postgres:
        for name, url in (("SQLite", f"sqlite:///{folder}/host.db"), ("PostgreSQL", postgres.new_database())):
            yield from _soak(folder, workers, name, url)


def _soak(folder: Path, workers: Workers, name: str, url: str) -> Iterator[Figure]:
    seed(url, workers.urls, TRIGGERS, cron="* * * * *", form=STANDARD)
    times, sizes = [], []
    with tempfile.TemporaryDirectory(dir=folder) as scratch, serving() as channel, closing(Database(url)) as database:
        fleet, notify = Fleet(url, Path(scratch), MIDNIGHT - 30), channel.url.replace("http", "json")
        with fleet.replica("--keep-runs", _KEEP, "--notify", notify) as host, database.engine.connect() as connection:
            connection = connection.execution_options(isolation_level="AUTOCOMMIT")
            for match in range(MIDNIGHT, MIDNIGHT + _MINUTES * 60, 60):
                times.append(_minute(fleet, workers, connection, match))
                sizes.append(_megabytes(connection))
            rows, memory = connection.scalar(select(func.count()).select_from(runs)), peak_megabytes(host)
            if host.runs(outcome="missed") or host.http.get(f"{OWN}/status").json()["failing"] or channel.requests:
                raise RuntimeError("A run was not accepted.")
    work, ratio = f"{TRIGGERS:,} every-minute triggers for {_MINUTES} minutes, {name}", times[-1] / times[1]
    measured = f"last call after {median(times):.1f} s ({min(times):.1f} to {max(times):.1f}); last minute {ratio:.2f}x"
    yield Figure(
        f"{work}, none missed", f"{measured} the second; {memory:.0f} MB", "1.2x, 400 MB", ratio <= 1.2 and memory < 400
    )
    grown = f"{sizes[4]:.0f}, {sizes[9]:.0f}, {sizes[14]:.0f} and {sizes[19]:.0f} MB; {rows:,} runs at the end"
    yield Figure(
        "Its database after 5, 10, 15 and 20 minutes", grown, "5% in the last five", sizes[19] <= 1.05 * sizes[14]
    )


def _minute(fleet: Fleet, workers: Workers, connection: Connection, match: int) -> float:
    workers.forget()
    fleet.set_clock(max(fleet.now(), match - 2.5))
    minute = time.time() + match - fleet.now()
    taken = workers.last_arrival(TRIGGERS) - minute
    sandbox.wait_for(lambda: connection.scalar(select(runs.c.id).where(IS_CALLING).limit(1)) is None, every=0.2)
    if workers.count() != TRIGGERS:
        raise RuntimeError(f"{workers.count()} calls arrived for {TRIGGERS} triggers.")
    fleet.set_clock(max(fleet.now(), match + 30))  # When the host trims the history.
    kept = select(func.count() <= _KEEP * TRIGGERS).select_from(runs)
    sandbox.wait_for(lambda: connection.scalar(kept) or fleet.now() > match + 55, every=1)
    if connection.dialect.name == "postgresql":  # Autovacuum comes once a real minute.
        connection.execute(text("VACUUM (ANALYZE)"))
    return taken


def _megabytes(connection: Connection) -> float:
    if connection.dialect.name == "postgresql":
        return connection.scalar(text("SELECT pg_database_size(current_database())")) / 1e6
    return connection.scalar(text("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")) / 1e6
