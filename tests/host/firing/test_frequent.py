"""Triggers that fire every minute. The clock starts at noon on Monday 2027-01-04."""

from unittest import mock

import pytest

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.host.pruning import trim
from pulumi_takoform.protocol import ACCEPTED, Outcome, Promise, Verdict
from scripts.sandbox import wait_for
from tests.support.api import STANDARD
from tests.support.clocks import MONDAY_NOON, at
from tests.support.hosts import host_in_thread

pytestmark = pytest.mark.anyio
FAULT, SKIPPED = Verdict(Outcome.FAULT, "No disk."), Verdict(Outcome.SKIPPED, "Busy.")
TICKET = "t" * 22
STARTED = Verdict(Outcome.RUNNING, "", Promise(TICKET, 3600))


@pytest.fixture
async def replica(rig):
    await rig.add("t", "* * * * *", form=STANDARD)
    return rig.start()


async def each_minute(rig, *verdicts):
    for rig.verdict in verdicts:
        rig.clock.advance(60)
        await rig.step()


async def test_a_match_is_skipped_on_any_replica_while_the_previous_call_is_in_flight(rig, replica):
    other = rig.start()
    replica.answering.clear()
    await rig.step_at("2027-01-04 12:01")
    for minute in (2, 3, 4):
        await rig.step_at(f"2027-01-04 12:0{minute - 1}:59")
        rig.clock.advance(1)
        await other.step()
    assert (await rig.outcomes(), len(rig.calls), await rig.failing()) == (["running"] + ["skipped"] * 3, 1, {})
    rig.clock.advance(59)
    replica.answering.set()
    await replica.settle()  # The reply has come, and is not yet recorded when the minute turns.
    await rig.step_at("2027-01-04 12:05")
    assert await rig.outcomes() == ["accepted", "skipped", "skipped", "skipped", "accepted"]


async def test_no_match_is_held_back_by_a_report_a_manual_run_or_a_dead_host(rig, replica):
    await each_minute(rig, STARTED)
    replica.answering.clear()
    await replica.fire("t")
    await rig.step()
    await each_minute(rig, ACCEPTED)
    await replica.crash()
    rig.start()
    await each_minute(rig, ACCEPTED)
    assert (len(rig.calls), (await rig.outcomes())[-1]) == (4, "accepted")


async def test_an_outage_of_years_is_one_row_from_a_few_searches(rig, replica):
    with mock.patch.object(Cron, "wall_times", autospec=True, side_effect=Cron.wall_times) as searches:
        await rig.step_at("2031-06-01 08:00:20")
    assert [(run.outcome, run.scheduled_for, run.missed_until) for run in await rig.runs()] == [
        ("missed", at("2027-01-04 12:01"), at("2031-06-01 07:59")),
        ("accepted", at("2031-06-01 08:00"), None),
    ]
    assert searches.call_count <= 3


@pytest.mark.parametrize("reported", [ACCEPTED, FAULT])
async def test_a_trim_keeps_the_newest_of_each_kind_and_the_run_that_fails_it(rig, replica, reported):
    await rig.add("closed", "0 3 * * *")
    await rig.step()
    for _ in range(4):
        await replica.fire("closed", new=True)
    await rig.step()
    await each_minute(rig, STARTED, *[ACCEPTED] * 3, FAULT, *[SKIPPED] * 3)
    await rig.report(TICKET, reported)
    await trim(rig.database, 2)
    kept = [(run.trigger_name, (run.scheduled_for - MONDAY_NOON) // 60) for run in await rig.runs()]
    assert kept == [("closed", 0)] * 4 + [("t", minute) for minute in (3, 4, 5, 7, 8)]
    assert await rig.failing() == {"t": "fault"}


@pytest.mark.slow
def test_the_host_trims_as_it_goes(sqlite_url, service):
    with host_in_thread(sqlite_url, keep_runs=1) as host:
        host.add_trigger("t", host.add_worker("api", service.url), "* * * * *", zone="Europe/London")
        for minute in (1, 2):
            host.clock.set(MONDAY_NOON + minute * 60)
            wait_for(lambda minute=minute: host.finished_runs(minute))
        host.clock.set(MONDAY_NOON + 150)
        wait_for(lambda: [run["scheduled_for"] for run in host.runs()] == ["2027-01-04T12:02:00Z"])
