"""`fire --failing` and `dismiss --failing`."""

import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from functools import partial

import pytest

from benchmarks.seed import MIDNIGHT, seed
from scripts import sandbox
from scripts.sandbox import wait_for
from tests.support.api import ENDPOINT, NOWHERE, OWN
from tests.support.clocks import RunningClock, at
from tests.support.command import takoform_cron
from tests.support.hosts import host_in_thread
from tests.support.servers import Response
from tests.support.settings import put_settings


def status(host):
    return host.http.get(f"{OWN}/status").json()


@pytest.fixture
def host(database_url):
    with host_in_thread(database_url) as api:
        yield api


@pytest.fixture
def cli(host, service):
    """After an outage at 03:00: a, b and c of one service, d of another, and that service's e in the space shop."""
    urls = {name: f"{service.url}/{name}" for name in "abce"} | {"d": NOWHERE}
    for name, url in urls.items():
        space = "shop" if name == "e" else "default"
        worker = host.post(ENDPOINT, f"{name}-route", {"url": url}, space).json()["resourceUid"]
        host.add_trigger(name, worker, space=space)
    host.clock.set(at("2027-01-05 04:00"))
    wait_for(lambda: status(host)["failing_count"] == 5)
    return partial(takoform_cron, **host.environment)


def failing(host):
    return "".join(sorted(run["trigger"] for run in status(host)["failing"]))


def test_it_lists_asks_leaves_out_the_paused_and_calls_each_for_its_match(host, cli, service):
    cli("pause", "c")
    fire = partial(cli, "fire", "--failing", "--service", service.url)
    for refused in (fire(stdin=b"y\n"), fire(terminal=True, stdin=b"\n")):
        assert refused.code == 2
        assert [line.split()[:3] for line in refused.err.splitlines()[1:3]] == [
            [name, "2027-01-05", "03:00:00"] for name in "ab"
        ]
        assert 'because they are paused: "c"' in refused.err
    assert service.requests == []
    done = fire(terminal=True, stdin=b"y\n")
    assert (done.code, done.out) == (0, "2 of 2 accepted.\n")
    assert "\r2 of 2 done" in done.err
    assert sorted((r.path, r.headers["takoform-cron-scheduled-for"]) for r in service.requests) == [
        (f"/{name}", "2027-01-05T03:00:00Z") for name in "ab"
    ]
    assert (fire("--yes").code, len(service.requests), failing(host)) == (0, 2, "cde")


@pytest.mark.sqlite_only
def test_it_exits_1_unless_all_are_accepted_and_shows_no_progress_in_a_pipe(host, cli, service):
    service.respond = lambda request: Response(500 if request.path == "/b" else 200)
    done = cli("fire", "--failing", "--service", service.url, "--yes", "--format", "json")
    assert (done.code, [run["outcome"] for run in done.json]) == (1, ["accepted", "failed", "accepted"])
    assert "\r" not in done.err


def test_the_list_says_how_each_run_ended_so_that_work_which_may_be_done_stands_out(host, cli, service):
    service.respond = lambda request: Response(504, b"The ledger took too long")
    host.fire("a")
    rows = {line.split()[0]: line for line in cli("fire", "--failing").err.splitlines()}
    assert " failed " in rows["a"]
    assert "HTTP 504" in rows["a"]
    assert " missed " in rows["b"]


@pytest.mark.sqlite_only
def test_a_gap_does_not_pass_for_made_good_when_only_its_last_match_was_called(host, cli):
    host.clock.set(at("2027-01-08 04:00"))
    wait_for(lambda: "The gap lasts" in cli("runs", "a").out)
    assert cli("fire", "a").code == 0
    (gap,) = (line for line in cli("runs", "a").out.splitlines() if "The gap lasts" in line)
    assert "(only its last match is made good or dismissed)" in gap


def test_a_run_that_is_being_retried_gets_its_next_try_now(host, service):
    service.respond = lambda request: Response(503, headers={"Retry-After": "300"})
    put_settings(host, worker := host.add_worker("api", service.url), [], retryFor=7200)
    host.add_trigger("t", worker)
    host.clock.set(at("2027-01-05 03:00"))
    wait_for(lambda: status(host)["retrying_count"])
    fire = partial(takoform_cron, "fire", "--failing", "--yes", **host.environment)
    assert fire().code == 1
    service.respond = lambda request: Response()
    assert fire().code == 0
    assert [(run["outcome"], run["tries"]) for run in host.runs()] == [("accepted", 3)]


def test_what_changes_while_it_asks_is_left_alone(host, cli, service, monkeypatch):
    def meanwhile(_question):
        host.fire("a")
        host.http.post(f"{OWN}/pauses", json={"name": "b"}).raise_for_status()

    monkeypatch.setattr("pulumi_takoform.cli.failing._ask", meanwhile)
    done = cli("fire", "--failing", "--service", service.url)
    assert 'changed since they were listed: "a", "b"' in done.err
    assert [request.path for request in service.requests] == ["/a", "/c"]


def test_dismiss_gives_up_those_of_a_worker_or_of_the_space_and_a_token_only_its_share(host, cli, service):
    dismiss = partial(cli, "dismiss", "--failing", "--reason", "Done by hand")
    assert (dismiss().code, failing(host)) == (2, "abcde")
    as_shop = dismiss("--service", service.url, "--yes", TAKOFORM_TOKEN=host.add_token("kim", "operate", "shop"))
    assert (as_shop.out, failing(host)) == ('Dismissed 1 in space "shop".\n', "abcd")
    assert (dismiss("--worker", "a-route", "--yes").code, failing(host)) == (0, "bcd")
    cli("pause", "c")
    assert [each["trigger"] for each in dismiss("--yes", "--format", "json").json["dismissed"]] == ["b", "d"]
    assert (failing(host), service.requests) == ("c", [])


@pytest.mark.sqlite_only
def test_bad_input_names_its_cause_and_calls_nothing(host, cli, service):
    for arguments, cause in [
        ("fire a --failing", "Give either"),
        ("fire --failing --new", "Give either"),
        ("fire a --yes", "go with --failing"),
        ("fire --failing --yes --no-wait", "always waits"),
        ("fire --failing --yes --service 127.0.0.1 --worker a-route", "either --service or --worker"),
        ("fire --failing --yes --service typo", service.url),
        ("fire --failing --yes --space typo", "has no triggers"),
        ("dismiss --reason x", "Give either"),
        ("dismiss --failing --yes --reason=", "needs a reason"),
    ]:
        refused = cli(*arguments.split())
        assert (refused.code, cause in refused.err) == (2, True), refused.err
    assert (failing(host), service.requests) == ("abcde", [])


@pytest.mark.slow
@pytest.mark.parametrize("count", [60, pytest.param(1000, marks=pytest.mark.extended)])
def test_many_keep_to_the_limit_and_after_an_interrupt_none_is_doubled(sqlite_url, service, count):
    limit, in_flight, counts, answering = 8, set(), [], threading.Event()

    def respond(request):
        in_flight.add(request.path)
        counts.append(len(in_flight))
        if len(service.requests) > count // 2:
            answering.wait(60)
        time.sleep(0.01)
        in_flight.remove(request.path)
        return Response()

    service.respond = respond
    seed(sqlite_url, [f"{service.url}/{number}" for number in range(count)], count, endpoints=True)
    with host_in_thread(sqlite_url, RunningClock(MIDNIGHT + 3600), max_calls_per_worker=limit) as host:
        wait_for(lambda: status(host)["failing_count"] == count)
        command = [sys.executable, "-m", "pulumi_takoform.cli", "fire", "--failing", "--yes"]
        with subprocess.Popen(
            command, env=sandbox.clean_environment() | host.environment, stderr=subprocess.DEVNULL
        ) as first:
            wait_for(lambda: len(service.requests) >= count // 2 + limit)
            first.send_signal(signal.SIGINT)
        assert first.returncode == 130
        threading.Timer(1, answering.set).start()
        assert takoform_cron("fire", "--failing", "--yes", **host.environment).code == 0
        assert status(host)["failing_count"] == 0
    assert max(counts) == limit
    assert Counter(request.path for request in service.requests) == {f"/{number}": 1 for number in range(count)}
    assert {request.headers["takoform-cron-scheduled-for"] for request in service.requests} == {"2027-01-05T00:00:00Z"}
