"""`list`, `runs`, `fire` and `status`."""

from functools import partial

import pytest

from pulumi_takoform import WorkerCronTrigger
from scripts.sandbox import wait_for
from tests.support.api import NOWHERE
from tests.support.clocks import at
from tests.support.command import takoform_cron
from tests.support.engine import Engine
from tests.support.hosts import host_in_thread
from tests.support.outside import any_host
from tests.support.servers import Response

MATCH = at("2027-01-05 03:00")


@pytest.fixture
def host(database_url, service):
    with host_in_thread(database_url) as api:
        api.worker = api.add_worker("api", service.url)
        api.uid = api.add_trigger("nightly", api.worker)
        yield api


@pytest.fixture
def cli(host):
    return partial(takoform_cron, **host.environment)


def test_list(cli, host):
    host.add_trigger("weekly", host.add_worker("billing", space="prod"), "30 6 * * 1", "prod")
    host.clock.set(MATCH)
    wait_for(lambda: host.finished_runs(1))
    assert cli("list").out.splitlines() == [
        "NAME     SPACE    WORKER   CRON        NEXT RUN (UTC)       LAST OUTCOME  OWNER  SCHEDULE",
        "nightly  default  api      0 3 * * *   2027-01-06 03:00:00  accepted      -      At 03:00 UTC every day",
        "weekly   prod     billing  30 6 * * 1  2027-01-11 06:30:00  -             -      At 06:30 UTC every Monday",
    ]
    assert [trigger["name"] for trigger in cli("list", "--format", "json", TAKOFORM_SPACE="prod").json] == ["weekly"]
    assert cli("list", "--space", "empty").out == "No triggers.\n"


def test_a_manual_run_uses_up_no_match_and_history_pages(cli, host, service):
    for _ in range(3):
        assert cli("fire", "nightly").code == 0
    host.clock.set(MATCH)
    wait_for(lambda: host.finished_runs(4))
    host.delete(host.uid).raise_for_status()
    first = cli("runs", "nightly", "--limit", 3, "--format", "json")
    assert [run["manual"] for run in first.json] == [False, True, True]
    assert first.json[0]["scheduled_for"] == "2027-01-05T03:00:00Z"
    rest = cli("runs", "nightly", *first.err.split()[-2:], "--format", "json")
    assert (first.json + rest.json, rest.err, len(service.requests)) == (host.runs(), "", 4)


def test_a_fault_is_shown_as_text(cli, service):
    hostile = "\x1b[2J[bold red]gone[/]\r\n::error::owned\u202e\x9b ##[error]"
    service.respond = lambda request: Response(body={"fault": hostile})
    for command, code in [(["fire", "nightly"], 1), (["runs"], 0), (["status"], 1)]:
        ran = cli(*command)
        assert ran.code == code
        assert "\\x1b[2J[bold red]gone[/]\\r\\n::error::owned\\u202e\\x9b" in ran.out
        assert ran.out.replace("\n", "").isprintable()
        assert "##[" not in ran.out + cli(*command, "--format", "json").out
    assert cli("runs", "--format", "json").json[0]["detail"] == hostile


def test_status_follows_the_latest_finished_run(cli, host, service):
    assert (cli("status").code, cli("status").out) == (0, "OK: 0 of 1 triggers failing; the scheduler is on time.\n")
    host.clock.set(MATCH + 3600)
    wait_for(lambda: host.finished_runs(1))
    missed = cli("status", "--format", "json")
    assert (missed.code, [run["outcome"] for run in missed.json["failing"]]) == (1, ["missed"])
    other = cli("status", "--space", "other")
    assert (other.code, 'space "other" has no triggers' in other.out) == (0, True)
    assert (cli("fire", "nightly").code, cli("status").code) == (0, 0)
    service.respond = lambda request: Response(500)
    assert (cli("fire", "nightly").code, cli("status").code) == (1, 1)
    host.delete(host.uid).raise_for_status()
    assert cli("status").code == 0
    host.clock.set(MATCH + 3 * 3600)
    host.add_trigger("nightly", host.worker)  # Another trigger, which does not answer for its namesake.
    [listed] = cli("list", "--format", "json").json
    assert (listed["failing"], listed["last_outcome"]) == (False, None)


@pytest.mark.parametrize("command", ["fire", "runs"])
def test_an_unknown_name_exits_2(cli, command):
    ran = cli(command, "nihgtly")
    assert (ran.code, "takoform-cron list" in ran.err, "Did you mean" in ran.err) == (2, True, False)


@pytest.mark.parametrize("command", ["fire", "runs"])
def test_the_name_in_the_program_leads_to_the_name_on_the_host(cli, host, command):
    host.add_trigger("digest-3dfe01a2b4", host.add_worker("billing", space="prod"), "30 6 * * 1", "prod")
    assert 'Did you mean "digest-3dfe01a2b4" with --space prod?' in cli(command, "digest").err


@pytest.mark.parametrize(
    ("environment", "words"),
    [
        ({}, "takoform-cron serve"),
        ({}, "--endpoint"),
        ({"TAKOFORM_ENDPOINT": NOWHERE}, "Is the host running?"),
        ({"TAKOFORM_ENDPOINT": "localhost:8787"}, "http(s) URL"),
    ],
)
def test_status_exits_2_with_no_host(environment, words, waits):
    ran = takoform_cron("status", **environment)
    assert (ran.code, ran.out, words in ran.err) == (2, "", True)


def test_list_works_on_any_v2_host_and_the_others_say_what_they_need(waits):
    names = [f"t{number:02}" for number in range(12)]
    with any_host("v2") as v2, any_host("v1") as v1:
        Engine(v2.environment).up(
            lambda: [WorkerCronTrigger(n, name=n, worker="good", cron="0 3 * * *") for n in names]
        )
        listed = takoform_cron("list", "--format", "json", **v2.environment).json
        assert [(t["name"], t["worker"], t["last_outcome"]) for t in listed] == [(n, "good", None) for n in names]
        for command in (["runs"], ["fire", "t00"], ["status"]):
            ran = takoform_cron(*command, **v2.environment)
            assert (ran.code, "needs the embedded host" in ran.err) == (2, True)
        assert "cannot list" in takoform_cron("list", **v1.environment).err
