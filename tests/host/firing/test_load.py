"""Real host processes with workers that hang, names that hang, too few files, and time that they lose."""

import json
import logging
import random
import signal
import time
from collections import Counter

import pytest
from sqlalchemy import select, update

from benchmarks.seed import MIDNIGHT, seed
from pulumi_takoform.host.logs import JsonFormatter, LimitedHandler
from pulumi_takoform.host.store.db.schema import resources, schedules
from pulumi_takoform.host.store.workers import versions
from pulumi_takoform.host.store.workers.versions import CallableWorker, CallTarget
from scripts.sandbox import wait_for
from tests.support.api import OWN, TOKEN, Api
from tests.support.hardships import FEW_FILES, HANGING_NAMES, full_port, silent_port
from tests.support.hosts import Fleet, host_in_thread
from tests.support.servers import serving, stuck_service

pytestmark = pytest.mark.slow


def run_of(host, name, outcome):
    return wait_for(lambda: host.runs(name=name, outcome=outcome), seconds=40)[0]


@pytest.mark.parametrize(("hung", "calls", "by_name"), [(1100, 1, False), (20, 64, False), (50, 1, True)])
def test_what_hangs_holds_up_neither_a_worker_that_answers_nor_the_api(
    sqlite_url, tmp_path, service, hung, calls, by_name
):
    with silent_port() as silent:
        urls = [f"http://w{number}.invalid" if by_name else f"{silent}/{number}" for number in range(hung)]
        seed(sqlite_url, urls, hung * calls)
        fleet = Fleet(sqlite_url, tmp_path, MIDNIGHT - 3600)
        with fleet.replica(before=f"{FEW_FILES}\n{HANGING_NAMES}") as host:
            worker = host.add_worker("api", service.url.replace("127.0.0.1", "localhost"))
            for name, cron in (("before", "59 23 * * *"), ("beside", "0 0 * * *"), ("after", "1 0 * * *")):
                host.add_trigger(name, worker, cron)
            for name, minute in (("before", -1), ("beside", 0), ("after", 1)):
                fleet.set_clock(MIDNIGHT + minute * 60)
                run_of(host, name, "accepted")
            clients = [Api(host.url, TOKEN) for _ in range(100)]
            assert all(client.http.get(f"{OWN}/status").is_success for client in clients)
            for client in clients:
                client.http.close()
            host.process.kill()
    assert len(service.requests) == 3
    assert "open files" not in host.log.read_text().replace("1,024 open files", "")
    assert len(host.log.read_text().splitlines()) < 250


@pytest.mark.parametrize(("answers", "outcome"), [(True, "accepted"), (False, "interrupted")])
def test_a_host_that_is_frozen_past_a_time_out_does_not_blame_the_worker(sqlite_url, tmp_path, answers, outcome):
    fleet = Fleet(sqlite_url, tmp_path, MIDNIGHT - 3600)
    with stuck_service() as service, fleet.replica() as host:
        host.add_trigger("t", host.add_worker("api", service.url, timeoutSeconds=5))
        host.http.post(f"{OWN}/runs", json={"space": "default", "name": "t"}).raise_for_status()
        wait_for(lambda: service.requests, every=0.01)
        host.process.send_signal(signal.SIGSTOP)
        if answers:
            service.release.set()
        time.sleep(5.5 if answers else 7.5)
        host.process.send_signal(signal.SIGCONT)
        assert [run["outcome"] for run in wait_for(lambda: host.finished_runs(1))] == [outcome]


def test_a_connection_that_is_never_made_is_tried_again_even_with_a_short_time_out(sqlite_url):
    with host_in_thread(sqlite_url) as host:
        with full_port() as port:
            host.add_trigger("t", host.add_worker("api", f"http://127.0.0.1:{port}", timeoutSeconds=1), "0 0 * * *")
            host.clock.set(MIDNIGHT)
            wait_for(host.runs)
            time.sleep(2)
        with serving(port=port):
            assert [run["outcome"] for run in wait_for(lambda: host.finished_runs(1))] == ["accepted"]


@pytest.mark.parametrize("spec", ["{", '{"versions": []}'])
def test_a_stored_cron_or_worker_that_does_not_parse_fails_only_its_own_trigger(database_url, service, spec):
    with host_in_thread(database_url) as host:
        for name in ("cron", "worker", "well"):
            host.add_trigger(name, host.add_worker(f"{name}.w", service.url), "0 0 * * *")
        with host.database.engine.begin() as connection:
            connection.execute(update(resources).where(resources.c.name == "worker.w").values(spec=spec))
            damaged = select(resources.c.id).where(resources.c.name == "cron").scalar_subquery()
            connection.execute(update(schedules).where(schedules.c.trigger_id == damaged).values(cron="0 0 * *"))
        host.clock.set(MIDNIGHT)
        runs = {run["trigger"]: run for run in wait_for(lambda: host.finished_runs(3))}
        assert {name: (run["outcome"], "cannot read" in run["detail"]) for name, run in runs.items()} == {
            "cron": ("failed", True),
            "worker": ("failed", True),
            "well": ("accepted", False),
        }
        assert {run["trigger"] for run in host.http.get(f"{OWN}/status").json()["failing"]} == {"cron", "worker"}
        assert len(host.http.get(f"{OWN}/triggers").json()["items"]) == 3


def test_a_call_goes_through_no_proxy(sqlite_url, tmp_path, service):
    with serving() as proxy:
        proxies = {"HTTP_PROXY": proxy.url, "http_proxy": proxy.url, "NO_PROXY": "", "no_proxy": ""}
        with Fleet(sqlite_url, tmp_path, MIDNIGHT).replica(**proxies) as host:
            host.add_trigger("t", host.add_worker("api", service.url))
            host.http.post(f"{OWN}/runs", json={"space": "default", "name": "t"}).raise_for_status()
            run_of(host, "t", "accepted")
    assert (len(service.requests), proxy.requests) == (1, [])


def test_versions_are_picked_by_their_weights(monkeypatch):
    monkeypatch.setattr(versions, "random", random.Random(1))
    worker = CallableWorker([CallTarget("most"), CallTarget("few")], [9000, 1000])
    assert 900 < Counter(worker.pick().url for _ in range(10_000))["few"] < 1100


def test_a_line_that_repeats_is_limited_and_counted(capsys):
    handler = LimitedHandler()
    handler.setFormatter(JsonFormatter())
    for created, event in [*[(5, "again")] * 1000, (6, "other"), (65, "again")]:
        handler.handle(logging.makeLogRecord({"msg": event, "created": created, "levelno": 30, "levelname": "WARNING"}))
    lines = [json.loads(line) for line in capsys.readouterr().err.splitlines()]
    assert [(line["event"], line.get("count")) for line in lines] == [
        *[("again", None)] * 100,
        ("no more such lines this minute", None),
        ("other", None),
        ("lines left out", 900),
        ("again", None),
    ]
