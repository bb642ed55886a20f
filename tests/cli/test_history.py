"""`list`, `runs`, `fire` and `status`."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest import mock

import pytest

from pulumi_takoform import HttpWorker, WorkerCronTrigger
from pulumi_takoform.host.store.db.schema import runs
from scripts.sandbox import wait_for
from tests.support.api import NOWHERE, OWN, STANDARD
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


@pytest.mark.slow
def test_list(cli, host, service):
    host.add_trigger("weekly", host.add_worker("billing", space="prod"), "30 6 * * 1", "prod")
    host.clock.set(MATCH)
    wait_for(lambda: host.finished_runs(1))
    assert cli("list").out.splitlines() == [
        "NAME     LAST OUTCOME  NEXT RUN (UTC)    SCHEDULE",
        "",
        f"{service.url}, in space default",
        "nightly  accepted      2027-01-06 03:00  At 03:00 UTC every day",
        "",
        f"{NOWHERE}, in space prod",
        "weekly   -             2027-01-11 06:30  At 06:30 UTC every Monday",
    ]
    assert [trigger["name"] for trigger in cli("list", "--format", "json", TAKOFORM_SPACE="prod").json] == ["weekly"]
    assert cli("list", "--space", "empty").out == "No triggers.\n"


@pytest.mark.slow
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
    assert ([run["id"] for run in first.json + rest.json], rest.err, len(service.requests)) == ([4, 3, 2, 1], "", 4)
    assert rest.json[0] == host.runs()[-1]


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


@pytest.mark.slow
def test_status_follows_the_latest_finished_run(cli, host, service):
    assert (cli("status").code, cli("status").out) == (0, "OK: 0 of 1 triggers failing; the scheduler is on time.\n")
    host.clock.set(MATCH + 3600)
    wait_for(lambda: host.finished_runs(1))
    host.wait_for_the_scheduler()
    missed = cli("status", "--format", "json")
    assert (missed.code, [run["outcome"] for run in missed.json["failing"]]) == (1, ["missed"])
    other = cli("status", "--space", "other", "--no-require-triggers")
    assert (other.code, 'space "other" has no triggers' in other.out) == (0, True)
    assert (cli("fire", "nightly").code, cli("status").code) == (0, 0)
    service.respond = lambda request: Response(500)
    assert (cli("fire", "nightly").code, cli("status").code) == (1, 1)
    host.delete(host.uid).raise_for_status()
    assert cli("status", "--no-require-triggers").code == 0
    host.clock.set(MATCH + 3 * 3600)
    host.add_trigger("nightly", host.worker)  # Another trigger, which does not answer for its namesake.
    [listed] = cli("list", "--format", "json").json
    assert (listed["failing"], listed["last_outcome"]) == (False, None)


def test_the_wider_forms_are_listed_fired_and_judged_like_any_trigger(cli, host, service):
    host.add_trigger("poll", host.worker, "*/5 * * * *", form=STANDARD)
    host.add_trigger("report", host.worker, "0 9 * * 1-5", zone="Asia/Tokyo")
    assert cli("fire", "poll").code == 0
    service.respond = lambda request: Response(500)
    assert (cli("fire", "report").code, cli("status").code) == (1, 1)
    listed = cli("list", "--format", "json").json[1:]
    assert [(t["timezone"], t["next_run"], t["failing"], t["schedule"]) for t in listed] == [
        ("UTC", "2027-01-04T12:05:00Z", False, "Every 5 minutes"),
        ("Asia/Tokyo", "2027-01-05T00:00:00Z", True, "At 09:00, Monday to Friday, Asia/Tokyo time"),
    ]
    assert "failed (failing)" in cli("list").out


def test_runs_are_picked_by_worker_and_outcome_and_a_skipped_one_clears_nothing(cli, host, service):
    host.add_trigger("other", host.add_worker("down"))
    service.respond = lambda request: Response(headers={"Cyclic-Trigger": "skipped;reason=busy"})
    assert [cli("fire", name).code for name in ("nightly", "other")] == [1, 1]
    for options, found in [
        (["--worker", "down"], ["other"]),
        (["--outcome", "skipped"], ["nightly"]),
        (["--worker", "down", "--outcome", "skipped"], []),
    ]:
        assert [run["trigger"] for run in cli("runs", *options, "--format", "json").json] == found
    assert cli("runs", "--worker", "dwon").code == 2
    assert [run["trigger"] for run in cli("status", "--format", "json").json["failing"]] == ["other"]


def test_fire_waits_for_a_report_and_shows_how_long_the_work_took(cli, host, service):
    ticket = "t" * 22
    service.respond = lambda request: Response(headers={"Cyclic-Trigger": f'started;ticket="{ticket}";time-limit=9000'})
    with ThreadPoolExecutor(1) as pool:
        firing = pool.submit(cli, "fire", "nightly")
        wait_for(lambda: any(run["detail"] for run in host.runs()))
        host.clock.set(host.clock.now() + 7500)
        host.http.post(f"{OWN}/reports", json={"ticket": ticket, "fault": "No disk."}).raise_for_status()
    assert (firing.result().code, "2 h 5 min  fault" in firing.result().out) == (1, True)
    assert 7500 <= cli("runs", "--format", "json").json[0]["duration_seconds"] < 7560


@pytest.mark.parametrize("options", [[], ["--require-triggers"], ["--format", "json"]])
def test_status_of_a_mistyped_space_exits_2_and_names_the_real_ones(cli, options):
    mistyped = cli("status", "--space", "prdo", *options)
    assert mistyped.code == 2
    assert 'These spaces have some: "default"' in mistyped.err
    assert cli("status", "--space", "default", *options).code == 0


def test_status_of_a_host_with_no_triggers_exits_2_unless_that_is_allowed(cli, host):
    host.delete(host.uid).raise_for_status()
    empty = cli("status")
    assert empty.code == 2
    assert "the host has no triggers" in empty.err
    allowed = cli("status", "--no-require-triggers")
    assert allowed.code == 0
    assert allowed.err == ""


def test_fire_asks_a_person_which_space_and_not_a_script(cli, host, service):
    assert cli("fire", "nightly", terminal=True).code == 0
    host.add_trigger("nightly", host.add_worker("api", service.url, space="dev"), space="dev")
    asked = [cli("fire", "nightly", terminal=True, stdin=typed) for typed in (b"\n", b"dev\n")]
    assert [(ran.code, '"default", "dev"' in ran.err) for ran in asked] == [(2, True), (0, True)]
    assert cli("fire", "nightly", stdin=b"dev\n").code == 0
    assert [run["space"] for run in host.runs()] == ["default", "dev", "default"]


def test_fire_asks_which_space_for_a_name_in_the_program_too(cli, host, service):
    def program(space):
        shop = HttpWorker("shop", url=service.url, handlers=["scheduled"], space=space)
        WorkerCronTrigger("digest", worker=shop, cron="0 3 1 1 *", space=space)

    for stack, space in (("dev", "default"), ("prod", "prod")):
        Engine(host.environment, stack).up(partial(program, space))
    ran = cli("fire", "digest", terminal=True, stdin=b"prod\n")
    assert '"default", "prod"' in ran.err
    assert [run["space"] for run in host.runs()] == ["prod"]


@pytest.mark.slow
def test_many_long_faults_fit_in_a_reply(cli, host, service):
    fault = "é" * 31_500
    service.respond = lambda request: Response(body=f'{{"fault": "{fault}"}}'.encode())
    for number in range(39):
        host.add_trigger(f"t{number}", host.worker)
    host.clock.set(MATCH)
    wait_for(lambda: host.http.get(f"{OWN}/status").json()["failing_count"] == 40)
    with host.database.transaction() as tx:  # Release 0.2.0 stored them whole.
        tx.execute(runs.update().values(detail=fault))
    with mock.patch("pulumi_takoform.client.transport.MAX_REPLY_BYTES", 6_500_000):  # The 40 take 7.5 MB.
        assert cli("status").code == 1
        assert [run["detail"] for run in cli("runs", "--format", "json").json] == [fault] * 40


@pytest.mark.parametrize("name", ["caf\udce9", "x" * 70_000], ids=["not-utf-8", "long"])
def test_an_impossible_name_gets_a_message(name):
    for arguments in (["fire", name], ["runs", name], ["runs", "--worker", name], ["status", "--space", name]):
        ran = takoform_cron(*arguments, TAKOFORM_ENDPOINT=NOWHERE)
        assert (ran.code, "cannot be a name" in ran.err, len(ran.err) < 400) == (2, True, True)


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
