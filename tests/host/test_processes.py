"""Real host processes: replicas, kills, signals and a database that goes away."""

import itertools
import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest

from scripts.postgres import running_postgres
from scripts.sandbox import wait_for
from tests.support.api import OWN, STANDARD, TOKEN, V2
from tests.support.clocks import MONDAY_NOON, at
from tests.support.hosts import Fleet, host_in_thread
from tests.support.servers import Response, serving, stuck_service

pytestmark = pytest.mark.slow
MATCH = at("2027-01-05 03:00")


def test_three_replicas_fire_1000_triggers_once_each_and_two_can_be_killed(postgres_url, tmp_path):
    fleet, flowing = Fleet(postgres_url, tmp_path, MONDAY_NOON), threading.Event()
    names = [f"t{number}" for number in range(1000)]

    def respond(request):
        if int(request.path.split("/")[1][1:]) % 4 == 0:  # A quarter of the calls can be held in flight.
            flowing.wait(120)
        return Response()

    def calls():
        return Counter(request.path.split("/")[1] for request in service.requests)

    def finished(day):
        return sum(run["scheduled_for"].startswith(day) for run in replicas[-1].finished_runs(0) or ())

    with ExitStack() as stack:
        service = stack.enter_context(serving(respond))
        replicas = [stack.enter_context(fleet.replica()) for _ in range(3)]
        stack.callback(flowing.set)

        def add(number):
            api, name = replicas[number % 3], names[number]
            api.add_trigger(name, api.add_worker(f"{name}.w", f"{service.url}/{name}"))

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(add, range(1000)))
        flowing.set()
        fleet.set_clock(MATCH - 3)
        wait_for(lambda: finished("2027-01-05") == 1000, every=0.5)
        assert calls() == Counter(names)

        service.requests.clear()
        flowing.clear()
        fleet.set_clock(MATCH + 86_400 - 3)
        wait_for(lambda: finished("2027-01-06") == 750 and len(service.requests) == 1000, every=0.5)
        fleet.wait_until_calls_have_left()
        with psycopg.connect(postgres_url) as connection:
            in_flight = connection.execute(
                "SELECT replica, trigger_name FROM runs WHERE outcome = 'running'"
            ).fetchall()
        load = Counter(replica for replica, _ in in_flight)
        replicas.sort(key=lambda api: -load[replica_id(api)])
        for doomed in replicas[:2]:
            doomed.process.kill()
            doomed.process.wait()
        flowing.set()
        wait_for(lambda: finished("2027-01-06") == 1000, every=0.5)
        lost = [name for replica, name in in_flight if replica != replica_id(replicas[2])]
        assert lost
        assert calls() == Counter(names)
        outcomes = Counter(run["outcome"] for run in replicas[2].runs())
        assert outcomes == {"accepted": 2000 - len(lost), "interrupted": len(lost)}


def test_a_pause_a_retry_a_report_and_a_call_in_flight_hold_on_every_replica(postgres_url, tmp_path):
    fleet, ticket, release = Fleet(postgres_url, tmp_path, MONDAY_NOON), "t" * 22, threading.Event()
    statuses = itertools.cycle([503, 200])
    replies = {
        "paused": Response,
        "retried": lambda: Response(next(statuses)),
        "reported": lambda: Response(headers={"Cyclic-Trigger": f'started;ticket="{ticket}";time-limit=600'}),
        "slow": lambda: release.wait() and Response(),
    }

    def outcomes(api):
        return {name: [run["outcome"] for run in api.runs(name=name)] for name in replies}

    with ExitStack() as stack:
        service = stack.enter_context(serving(lambda request: replies[request.path.split("/")[1]]()))
        one = stack.enter_context(fleet.replica())
        stack.callback(release.set)
        for name in replies:
            worker = one.add_worker(f"{name}.w", url := f"{service.url}/{name}")
            one.add_trigger(name, worker, "0 3 * * *" if name == "reported" else "0,1 3 * * *", form=STANDARD)
            settings = {"urls": [url], "token": None, "headers": {}, "retryStatuses": [503]}
            one.http.put(f"{OWN}/workers/{worker}/settings", json=settings).raise_for_status()
        one.http.post(f"{OWN}/pauses", json={"space": "default", "name": "paused"}).raise_for_status()
        fleet.set_clock(MATCH + 40)
        wait_for(lambda: one.finished_runs(2) and len(service.requests) == 4)

        two = stack.enter_context(fleet.replica())
        one.process.terminate()  # It claims no more, and stays for its call in flight.
        wait_for(lambda: '"stopping"' in one.log.read_text())
        fleet.set_clock(max(fleet.now(), MATCH + 60))
        two.http.post(f"{OWN}/reports", json={"ticket": ticket, "fault": "No disk."}).raise_for_status()
        wait_for(lambda: two.finished_runs(5))
        release.set()
        wait_for(lambda: two.finished_runs(6))
        assert outcomes(two) == {
            "paused": ["skipped"],
            "retried": ["accepted", "accepted"],
            "reported": ["fault"],
            "slow": ["skipped", "accepted"],
        }
    assert Counter(request.path.split("/")[1] for request in service.requests) == {
        "retried": 4,
        "reported": 1,
        "slow": 1,
    }


def replica_id(api):
    entries = [json.loads(line) for line in api.log.read_text().splitlines() if line.startswith("{")]
    return next(entry["replica"] for entry in entries if entry["event"] == "started")


def test_an_acknowledged_change_survives_a_kill_and_fires_in_utc(database_url, tmp_path, service):
    fleet = Fleet(database_url, tmp_path, MONDAY_NOON)
    with fleet.replica() as host:
        uid = host.add_trigger("t", host.add_worker("api", service.url))
        host.process.kill()
    fleet.set_clock(MATCH)
    with fleet.replica(TZ="Pacific/Kiritimati") as host:
        assert host.triggers() == {"t": ("api", "0 3 * * *", uid)}
        [run] = wait_for(lambda: host.finished_runs(1))
        assert (run["scheduled_for"], run["outcome"]) == ("2027-01-05T03:00:00Z", "accepted")


def test_sigterm_finishes_the_call_in_flight(database_url, tmp_path):
    fleet = Fleet(database_url, tmp_path, MONDAY_NOON)
    with stuck_service() as service, fleet.replica() as host:
        host.add_trigger("t", host.add_worker("api", service.url))
        fleet.set_clock(MATCH)
        wait_for(lambda: service.requests)
        host.process.terminate()
        wait_for(lambda: '"stopping"' in host.log.read_text())
        assert host.process.poll() is None
        service.release.set()
        assert host.process.wait(60) == 0
    assert TOKEN not in host.log.read_text()
    with host_in_thread(database_url) as host:
        assert [run["outcome"] for run in host.runs()] == ["accepted"]


def test_postgresql_stopped_for_20_seconds_across_the_minute_loses_no_run(tmp_path, service):
    with running_postgres() as postgres, stuck_service() as slow:
        fleet = Fleet(postgres.new_database(), tmp_path, MONDAY_NOON)
        with fleet.replica() as one, fleet.replica() as two:
            worker = one.add_worker("api", service.url)
            for number in range(20):
                one.add_trigger(f"t{number}", worker)
            fleet.set_clock(MATCH - 3600)
            one.add_trigger("long", one.add_worker("slow", slow.url), "59 2 * * *")
            fleet.set_clock(MATCH - 17)
            wait_for(lambda: slow.requests)
            postgres.stop()
            stopped = time.monotonic()
            assert fleet.now() < MATCH
            assert one.http.get(f"{V2}/resources").status_code == 503
            wait_for(lambda: two.http.get("/readyz").status_code == 503)
            assert two.http.get("/healthz").status_code == 200
            time.sleep(stopped + 20 - time.monotonic())
            postgres.start()
            wait_for(lambda: all(api.http.get("/readyz").is_success for api in (one, two)))
            wait_for(lambda: two.finished_runs(20))
            slow.release.set()
            assert {run["outcome"] for run in wait_for(lambda: two.finished_runs(21))} == {"accepted"}
    assert (len(service.requests), len(slow.requests)) == (20, 1)
