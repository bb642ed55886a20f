"""The pages of a host with 10,000 triggers and a million runs, against one with a tenth of each."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from sqlalchemy import func, select, text

from benchmarks.results import Figure
from benchmarks.seed import MIDNIGHT, seed
from benchmarks.usage import cpu_seconds
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.schema import runs
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import health
from scripts.postgres import running_postgres
from tests.support.api import OWN, TOKEN, Api
from tests.support.hosts import Fleet

_NOW = MIDNIGHT - 3600
_SIZES = (1000, 10_000)
_RUNS_EACH = 100
_REQUESTS_A_ROUND = 5
_IDLE_SHARE = 0.03
# Page: its address, and what a true answer has in it.
_PAGES = {
    "The overview": ("/", "triggers are failing"),
    "Its last page": ("/?page=200", "Previous"),
    "A search that fills a page": ("/?q=t1", 'id="next-page"'),
    "A search that finds few": ("/?q=t999", "/t999"),
    "One space": ("/?space=team0", "in team0"),
    "A trigger's page": ("/triggers/team1/t7", "Older runs"),
    "The timeline": ("/timeline", "Longest quiet stretch"),
}
_IN_AN_OUTAGE = {
    "The overview": ("/", "problems"),
    "A search for a cause": ("/?q=upstream", "problems"),
    "One service": ("/?service=http://127.0.0.1:2", "100 triggers are failing"),
    "A trigger's page": ("/triggers/team1/t7", "Dismiss"),
}
_SPREAD = [
    # Ten spaces, and a daily time for each trigger: 1,440 different ones.
    "UPDATE resources"
    " SET space = 'team' || (coalesce((SELECT worker_id FROM schedules WHERE trigger_id = id), id) % 10)",
    "UPDATE schedules SET cron = (trigger_id % 60) || ' ' || (trigger_id / 60 % 24) || ' * * *',"
    " next_at = next_at + trigger_id % 1440 * 60",
]
_RUNS = """
    INSERT INTO runs (trigger_id, trigger_uid, trigger_name, space, worker_id, worker_name, manual, outcome, detail,
                      scheduled_for, claimed_match, started_at, finished_at)
    SELECT t.id, t.uid, t.name, t.space, w.id, w.name, false,
           CASE WHEN (t.id + :age) % 50 = 0 THEN 'fault' ELSE 'accepted' END, '', :match, :match, :match, :match + 1
    FROM schedules JOIN resources t ON t.id = trigger_id JOIN resources w ON w.id = worker_id
"""
_OUTAGE = """
    INSERT INTO runs (trigger_id, trigger_uid, trigger_name, space, worker_id, worker_name, manual, outcome, status,
                      detail, scheduled_for, claimed_match, started_at, finished_at)
    SELECT t.id, t.uid, t.name, t.space, w.id, w.name, false, 'failed', 503,
           'HTTP 503. The reply was: no healthy upstream for request ' || t.uid, :match, :match, :match, :match + 1
    FROM schedules JOIN resources t ON t.id = trigger_id JOIN resources w ON w.id = worker_id
"""


def pages(folder: Path, rounds: int) -> Iterator[Figure]:
    with running_postgres() as postgres:
        databases = {
            "SQLite": [f"sqlite:///{folder}/{size}.db" for size in _SIZES],
            "PostgreSQL": [postgres.new_database() for _ in _SIZES],
        }
        for name, urls in databases.items():
            for url, size in zip(urls, _SIZES, strict=True):
                _fill(url, size)
            with ExitStack() as stack:
                hosts = [stack.enter_context(Fleet(url, folder, _NOW).replica()) for url in urls]
                for host in hosts:
                    host.http.post(f"{OWN}/pauses", json={"space": "team2", "worker": "w1"}).raise_for_status()
                    host.http.post("/sign-in", data={"token": TOKEN}, headers={"Origin": host.url})
                    _let_settle(host)
                for page, asked in _PAGES.items():
                    yield _figure(f"{page} with 10,000 triggers and a million runs, {name}", asked, hosts, rounds)
                for url in urls:
                    _fail_all(url)
                for page, asked in _IN_AN_OUTAGE.items():
                    yield _figure(f"{page} when all fail, on 100 services, {name}", asked, hosts, rounds)


def _let_settle(host: Api) -> None:
    """A host that has just started goes through its whole history once, to prune it."""
    while True:
        before = cpu_seconds(host)
        time.sleep(1)
        if cpu_seconds(host) - before < _IDLE_SHARE:
            return


def _figure(work: str, asked: tuple[str, str], hosts: list[Api], rounds: int) -> Figure:
    turns = [[_milliseconds(host, *asked) for host in hosts] for _ in range(rounds * _REQUESTS_A_ROUND)]
    small, large = zip(*turns, strict=True)
    ratio = median(large) / median(small)
    measured = f"{median(large):.0f} ms ({min(large):.0f} to {max(large):.0f}), {ratio:.1f}x the 1,000"
    if work.startswith("The timeline"):
        return Figure(work, measured)
    return Figure(work, measured, "300 ms, 3x", median(large) < 300 and ratio <= 3)


def _milliseconds(host: Api, address: str, expected: str) -> float:
    started = time.perf_counter()
    page = host.http.get(address).raise_for_status().text
    taken = time.perf_counter() - started
    if expected not in page:
        raise RuntimeError(f"{address} lacks {expected!r}")
    return taken * 1000


def _fill(url: str, triggers: int) -> None:
    """One run in 50 is a fault, so one trigger in 50 is failing. Nothing is due, so no service is called."""
    seed(url, [f"http://127.0.0.1:{port + 1}" for port in range(triggers // 100)], triggers)
    with closing(Database(url)) as database, database.engine.begin() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA cache_size = -500000")
            connection.exec_driver_sql("BEGIN")
        for statement in _SPREAD:
            connection.execute(text(statement))
        for age in range(_RUNS_EACH, 0, -1):
            connection.execute(text(_RUNS), {"age": age, "match": _NOW - age * 3600})
        tx = Transaction(connection, database.clock, database.keys)
        health.take_in(tx, runs.c.id > triggers * (_RUNS_EACH - 1), _NOW)
        if connection.dialect.name == "postgresql":  # As autovacuum would have by now.
            connection.execute(text("ANALYZE"))


def _fail_all(url: str) -> None:
    """Each reply differs, as it does from a service that puts a request's id in it."""
    with closing(Database(url)) as database, database.transaction() as tx:
        newest = tx.scalar(select(func.max(runs.c.id)))
        tx.execute(text(_OUTAGE), {"match": _NOW - 60})
        health.take_in(tx, runs.c.id > newest, _NOW)
        if database.url.drivername != "sqlite":
            tx.execute(text("ANALYZE trigger_health"))
