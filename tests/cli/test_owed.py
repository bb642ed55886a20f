"""`fire` and `dismiss`, for a match that is owed."""

from functools import partial

import pytest

from scripts.sandbox import wait_for
from tests.support.api import ENDPOINT, OWN
from tests.support.clocks import at
from tests.support.command import takoform_cron
from tests.support.servers import Response
from tests.support.settings import put_settings

pytestmark = pytest.mark.slow


@pytest.fixture
def cli(host, service):
    """With a trigger "payroll" whose match is about to come, just before midnight."""
    host.worker = host.post(ENDPOINT, "api", {"url": service.url}).raise_for_status().json()["resourceUid"]
    host.add_trigger("payroll", host.worker, "58 23 * * *")
    return partial(takoform_cron, **host.environment)


def meet_the_match(host, service, response):
    service.respond = lambda request: response
    host.clock.set(at("2027-01-04 23:58"))
    wait_for(lambda: any(run["finished_at"] or run["next_try_at"] for run in host.runs()))
    host.wait_for_the_scheduler()


def test_fire_after_midnight_calls_for_the_day_that_failed_under_its_key(cli, host, service):
    meet_the_match(host, service, Response(500, headers={"X-Request-Id": "req-7"}))
    host.clock.set(at("2027-01-05 00:07"))
    service.respond = lambda request: Response()
    fired = cli("fire", "payroll", "--format", "json")
    assert (fired.code, fired.json["makes_good"], fired.json["status"]) == (0, 1, 200)
    assert "the match at 2027-01-04 23:58" in fired.err
    first, second = (request.headers for request in service.requests)
    assert first["takoform-cron-scheduled-for"] == second["takoform-cron-scheduled-for"] == "2027-01-04T23:58:00Z"
    assert first["idempotency-key"] == second["idempotency-key"] == fired.json["idempotency_key"]
    assert [host.runs()[1][key] for key in ("status", "request_id", "settled")] == [500, "req-7", True]
    assert cli("runs").out.count("(made good or dismissed)") == 1
    assert cli("status", "--format", "json").json["failing"] == []

    again = cli("fire", "payroll", "--new", "--format", "json").json
    assert again["scheduled_for"].startswith("2027-01-05T00:07")
    for arguments, words in [
        (["--run", 1], "has been accepted"),
        (["--run", again["id"]], "has no match"),
        (["--run", 99], "no run 99"),
        (["--run", 2**63], "run"),
        (["--run", "one"], "--run"),
        (["payroll", "--run", 1], "either"),
        (["--new", "--run", 1], "either"),
        ([], "either"),
    ]:
        refused = cli("fire", *arguments)
        assert (refused.code, words in refused.err) == (2, True), refused
    assert len(service.requests) == len(host.runs()) == 3


def test_fire_for_a_run_that_waits_is_one_try_and_says_when_the_next_is(cli, host, service):
    put_settings(host, host.worker, [service.url], retryFor=7200).raise_for_status()
    meet_the_match(host, service, Response(503, headers={"Retry-After": "600"}))
    fired = cli("fire", "payroll")
    assert (fired.code, "next try of run 1" in fired.err, "The next try is due at" in fired.out) == (1, True, True)
    service.respond = lambda request: Response()
    assert cli("fire", "--run", 1).code == 0
    assert [(run["outcome"], run["tries"]) for run in host.runs()] == [("accepted", 3)]


def test_dismiss_needs_a_reason_and_the_role_and_is_recorded(cli, host, service):
    meet_the_match(host, service, Response(500))
    reader, operator = (host.add_token(role, role) for role in ("read", "operate"))
    assert cli("dismiss", "payroll", "--reason", "Paid by hand", TAKOFORM_TOKEN=reader).code == 2
    assert cli("dismiss", "payroll").code == cli("dismiss", "payroll", "--reason", " ").code == 2
    assert cli("status").code == 1
    dismissed = cli("dismiss", "payroll", "--reason", "Paid by hand", TAKOFORM_TOKEN=operator)
    assert dismissed.out.startswith("Dismissed the match at 2027-01-04 23:58")
    assert (cli("status").code, len(service.requests)) == (0, 1)
    change = host.pages(f"{OWN}/changes", {"name": "payroll"})[0]
    assert (change["by"], change["action"], change["fields"]["reason"]["to"]) == (
        "operate",
        "dismissed",
        "Paid by hand",
    )
    assert cli("dismiss", "payroll", "--reason", "Again").out.startswith("Nothing to dismiss")


def test_a_token_for_another_space_cannot_fire_a_run_by_its_id(cli, host, service):
    meet_the_match(host, service, Response(500))
    refused = cli("fire", "--run", 1, TAKOFORM_TOKEN=host.add_token("elsewhere", "operate", "dev"))
    assert (refused.code, "no run 1" in refused.err, len(service.requests)) == (2, True, 1)
