"""A worker's retry_statuses, over real connections."""

import time

import pytest

from scripts.sandbox import wait_for
from tests.support.clocks import RunningClock, at
from tests.support.hosts import host_in_thread
from tests.support.servers import Response
from tests.support.settings import put_settings

MATCH = at("2027-01-05 03:00")
BUSY = Response(headers={"Cyclic-Trigger": "skipped;reason=busy"})


def add(host, name, url, statuses=(502, 503)):
    host.add_trigger(name, uid := host.add_worker(f"{name}.w", url))
    put_settings(host, uid, [url], retryStatuses=statuses).raise_for_status()


def after(text):
    return Response(503, headers={"Retry-After": text})


@pytest.mark.slow
def test_a_listed_status_is_tried_again_in_the_same_run(database_url, service):
    cases = {
        "listed": ([Response(503), Response(502), Response()], "accepted"),
        "no-list": ([Response(503)], "failed"),
        "not-listed": ([Response(500)], "failed"),
        "then-busy": ([Response(502), BUSY], "interrupted"),
        "waits": ([after("2"), Response()], "accepted"),
        "nonsense": ([after("soon"), Response()], "accepted"),
        "too-long": ([after("60")], "failed"),
        "too-late": ([after("Fri, 31 Dec 2100 23:59:59 GMT")], "failed"),
    }
    arrivals = {name: [] for name in cases}

    def respond(request):
        arrivals[name := request.path.split("/")[1]].append(time.monotonic())
        return cases[name][0][len(arrivals[name]) - 1]

    service.respond = respond
    with host_in_thread(database_url) as host:
        for name in cases:
            add(host, name, f"{service.url}/{name}", [] if name == "no-list" else [502, 503])
        host.clock.set(MATCH)
        runs = wait_for(lambda: host.finished_runs(len(cases)))
    assert sorted((run["trigger"], len(arrivals[run["trigger"]]), run["outcome"]) for run in runs) == sorted(
        (name, len(replies), outcome) for name, (replies, outcome) in cases.items()
    )
    assert arrivals["waits"][1] - arrivals["waits"][0] >= 1.99


@pytest.mark.parametrize(("second", "outcome"), [(Response(), "accepted"), (BUSY, "interrupted")])
@pytest.mark.slow
def test_a_host_that_stops_between_tries_hands_the_run_on_as_a_repeat(sqlite_url, service, second, outcome):
    service.respond = lambda request: after("40") if len(service.requests) == 1 else second
    with host_in_thread(sqlite_url) as host:
        add(host, "t", service.url)
        host.clock.set(MATCH)
        wait_for(lambda: service.requests)
    with host_in_thread(sqlite_url, RunningClock(MATCH + 41)) as host:
        assert [run["outcome"] for run in wait_for(lambda: host.finished_runs(1))] == [outcome]
