"""When a trigger is failing, and what a crash makes of a run. The clock starts at noon on Monday 2027-01-04."""

import pytest

from pulumi_takoform.host.pruning import prune
from pulumi_takoform.host.store.runs import calls
from pulumi_takoform.host.store.runs.calls import Call, CallResult
from pulumi_takoform.protocol import ACCEPTED, Outcome, Promise, Verdict
from tests.support.clocks import at

pytestmark = pytest.mark.anyio
FAULT, SKIPPED = Verdict(Outcome.FAULT, "No disk."), Verdict(Outcome.SKIPPED, "Busy.")
TICKET = "t" * 22
STARTED = Verdict(Outcome.RUNNING, "", Promise(TICKET, 7 * 86_400))


async def on_days(rig, *verdicts, first=5):
    """What is failing after each day's run."""
    seen = []
    for day, rig.verdict in enumerate(verdicts, first):
        await rig.step_at(f"2027-01-{day:02} 03:00")
        seen.append((await rig.failing()).get("t"))
    return seen


@pytest.fixture
async def replica(rig):
    await rig.add("t", "0 3 * * *")
    return rig.start()


async def test_a_skip_is_neither_a_success_nor_a_failure_until_it_lasts(rig, replica):
    assert await on_days(rig, FAULT, SKIPPED, ACCEPTED) == ["fault", "fault", None]
    assert await on_days(rig, SKIPPED, SKIPPED, SKIPPED, ACCEPTED, first=8) == [None, None, "skipped", None]


async def test_three_skips_must_last_twelve_hours_and_manual_ones_do_not_count(rig, replica):
    rig.verdict = SKIPPED
    await rig.step()
    for _ in range(3):
        await replica.scheduler.fire("default", "t", "ana")
    await rig.step()
    for minute in range(3):
        await rig.edit("t", f"{minute} 3 * * *")
        await rig.step_at(f"2027-01-05 03:0{minute}")
    for time, failing in [("14:59:59", {}), ("15:00", {"t": "skipped"})]:
        await rig.step_at(f"2027-01-05 {time}")
        assert await rig.failing() == failing


async def test_skips_are_no_failure_while_a_run_awaits_its_report_which_survives_a_crash(rig, replica):
    assert await on_days(rig, STARTED, SKIPPED, SKIPPED, SKIPPED) == [None] * 4
    await replica.crash()
    rig.start()
    await rig.step_for(16)
    assert await rig.outcomes() == ["running", "skipped", "skipped", "skipped"]
    await rig.report(TICKET, FAULT)
    assert await rig.failing() == {"t": "fault"}


@pytest.mark.parametrize(("later", "reported", "failing"), [(ACCEPTED, FAULT, {"t": "fault"}), (FAULT, ACCEPTED, {})])
async def test_the_run_that_finished_last_decides_and_is_never_pruned(rig, replica, later, reported, failing):
    await on_days(rig, STARTED, *[later] * 6)
    await rig.report(TICKET, reported)
    await prune(rig.database, 1)
    assert await rig.failing() == failing


async def test_a_result_that_is_recorded_late_or_twice_undoes_nothing(rig, replica):
    await on_days(rig, STARTED, ACCEPTED)
    await rig.report(TICKET, FAULT)
    again = [
        CallResult(Call(run.id, 0, None, 0), verdict, "http://t", run.started_at, run.started_at - 1)
        for run, verdict in zip(await rig.runs(), (STARTED, ACCEPTED), strict=True)
    ]
    await rig.database.write(calls.record, replica.scheduler.replica, again)
    assert (await rig.outcomes(), await rig.failing()) == (["fault", "accepted"], {"t": "fault"})


@pytest.mark.parametrize(("away", "failing"), [(3599, {"t": "fault"}), (3600, {})])
async def test_a_failure_lasts_through_a_replacement_and_lapses_after_an_hour(rig, replica, away, failing):
    await on_days(rig, FAULT)
    rig.clock.advance(7200)
    await prune(rig.database, 90)
    await rig.remove("t")
    assert await rig.failing() == {}
    rig.clock.advance(away)
    await rig.add("t", "0 3 * * *", worker="renamed")
    assert await rig.failing() == failing


@pytest.mark.parametrize(("verdict", "failing"), [(ACCEPTED, {}), (FAULT, {"t": "fault"})])
async def test_a_miss_by_a_clock_that_jumped_ahead_is_taken_back(rig, replica, verdict, failing):
    await on_days(rig, verdict)
    await rig.step_at("2030-01-01 00:00")
    assert await rig.failing() == {"t": "missed"}
    rig.clock.wall = at("2027-01-05 04:00")
    await rig.step_for(2)
    assert await rig.failing() == failing


@pytest.mark.parametrize(
    ("seconds", "outcomes", "calls"), [(0, ["interrupted", "skipped"], 3), (60, ["interrupted", "missed"], 1)]
)
async def test_after_a_crash_only_a_call_that_was_sent_is_interrupted(rig, seconds, outcomes, calls):
    for name in ("sent", "queued"):
        await rig.add(name, "0 3 * * *", worker="slow")
    doomed = rig.start(cap=1)
    doomed.answering.clear()
    await rig.step_at("2027-01-05 03:00")
    await doomed.crash()
    rig.clock.advance(seconds)
    rig.verdict = SKIPPED
    rig.start()
    await rig.step_for(16)
    assert (await rig.outcomes(), len(rig.calls)) == (outcomes, calls)


async def test_a_manual_run_is_not_repeated_after_a_crash(rig, replica):
    replica.answering.clear()
    await rig.step()
    await replica.scheduler.fire("default", "t", "ana")
    await rig.step()
    await replica.crash()
    rig.start()
    await rig.step_for(16)
    assert (await rig.outcomes(), len(rig.calls)) == (["interrupted"], 1)
