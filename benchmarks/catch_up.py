"""A host that is back after a day: how soon it catches up, and how late that makes the matches that are due."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlalchemy import func, select, update

from benchmarks.results import Figure
from benchmarks.seed import DAY, MIDNIGHT, seed
from benchmarks.worker import nginx
from pulumi_takoform.form.specs import WORKER_FORM, ZONED_FORM
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.schema import runs, schedules
from scripts import sandbox
from tests.support.hosts import Fleet

_MISSED, _WORKERS = 10_000, 100
_DUE_AT = MIDNIGHT + DAY - 120


def catch_up(folder: Path, rounds: int) -> Iterator[Figure]:
    url = f"sqlite:///{folder}/host.db"
    with nginx(folder, _WORKERS) as workers, closing(Database(url)) as database:
        seed(url, workers.urls, _MISSED, form=ZONED_FORM)
        with database.transaction() as tx:
            tx.execute(update(schedules).values(catch_up=DAY))
        fleet = Fleet(url, folder, MIDNIGHT - 60)
        with fleet.replica() as host, database.engine.connect() as connection:
            for worker in host.resources(form=WORKER_FORM):  # Each has a match that is due amid its own catching up.
                host.add_trigger(f"due-{worker['name']}", worker["uid"], "58 23 * * 2")
            fleet.set_clock(_DUE_AT - 2.5)  # A host reads the clock at each heartbeat.
            back_at = time.time()
            took = workers.last_arrival(_MISSED + _WORKERS) - back_at
            accepted = select(func.count()).where(runs.c.outcome == "accepted")
            sandbox.wait_for(lambda: connection.scalar(accepted) == _MISSED + _WORKERS, every=0.2)
            last_start = select(runs.c.scheduled_for, func.max(runs.c.started_at)).group_by(runs.c.scheduled_for)
            late = {match: started_at - _DUE_AT for match, started_at in connection.execute(last_start)}
        if workers.count() != _MISSED + _WORKERS or late[MIDNIGHT] < 0:
            raise RuntimeError(f"{workers.count()} calls arrived, or none was left to catch up when a match was due.")
    measured = f"called {late[_DUE_AT]:.2f} s late; all caught up, once each, after {took:.1f} s"
    yield Figure("100 matches that are due, beside 10,000 that are caught up", measured, "2 s", late[_DUE_AT] <= 2)
