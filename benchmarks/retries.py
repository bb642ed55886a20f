"""How late a worker that answers is called, and how much memory the host takes, while many runs wait to be retried."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.results import Figure
from benchmarks.seed import MIDNIGHT, seed
from benchmarks.usage import peak_megabytes
from benchmarks.worker import nginx
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.schema import runs
from tests.support.api import ENDPOINT, NOWHERE
from tests.support.hosts import Fleet
from tests.support.settings import put_settings

WAITING = 10_000
_MINUTES = (0, 1, 10, 20)
"""The first minute, which has the most tries, passes in real time. Each jump after it makes every run due at once."""


def retries(folder: Path, rounds: int) -> Iterator[Figure]:
    url = f"sqlite:///{folder}/host.db"
    seed(url, [f"{NOWHERE}/{number}" for number in range(100)], WAITING, endpoints=True)
    fleet, late = Fleet(url, folder, MIDNIGHT - 3600), []
    with nginx(folder, 1) as workers, fleet.replica() as host:
        for down in host.resources(form=ENDPOINT):
            put_settings(host, down["uid"], [down["spec"]["url"]], retryFor=7200).raise_for_status()
        worker = host.add_worker("api", workers.urls[0])
        for minute in _MINUTES:
            host.add_trigger(f"at-{minute}", worker, f"{minute} 0 * * *")
        for minute in _MINUTES:
            workers.forget()
            match = MIDNIGHT + 60 * minute
            if minute != 1:
                fleet.set_clock(match - 2.5)  # A host reads the clock at each beat.
            due = time.time() + match - fleet.now()
            late.append(workers.last_arrival(1) - due)
        megabytes = peak_megabytes(host)
    _require_all_retried_and_waiting(url)
    beside_first_tries, beside_retries = late[0], max(late[1:])
    measured = (
        f"called {beside_retries:.2f} s late ({beside_first_tries:.2f} s in their own minute); {megabytes:.0f} MB"
    )
    work = "A worker that answers, beside 10,000 runs that wait to be retried"
    yield Figure(work, measured, "2 s, 400 MB", beside_retries <= 2 and megabytes < 400)


def _require_all_retried_and_waiting(database_url: str) -> None:
    kind = (runs.c.outcome, runs.c.tries > 1)
    with closing(Database(database_url)) as database, database.engine.connect() as connection:
        counts = [tuple(row) for row in connection.execute(select(*kind, func.count()).group_by(*kind))]
    if ("running", True, WAITING) not in counts:
        raise RuntimeError(f"Not every run was retried and still waits. By outcome, and whether retried: {counts}")
