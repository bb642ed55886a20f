"""When a trigger is failing, and what a crash makes of a run. The clock starts at noon on Monday 2027-01-04."""

import pytest
from sqlalchemy import update

from pulumi_takoform import protocol
from pulumi_takoform.host.pruning import prune
from pulumi_takoform.host.store.db.schema import schedules
from pulumi_takoform.host.store.runs import tries
from pulumi_takoform.host.store.runs.call import Call, CallResult
from pulumi_takoform.protocol import ACCEPTED, Outcome, Promise, Verdict
from tests.support.api import STANDARD
from tests.support.clocks import at

pytestmark = pytest.mark.anyio
FAULT, SKIPPED = Verdict(Outcome.FAULT, "No disk."), Verdict(Outcome.SKIPPED, "Busy.")
TICKET = "t" * 22
STARTED = Verdict(Outcome.RUNNING, "", Promise(TICKET, 7 * 86_400))
THROTTLED = Verdict(Outcome.SKIPPED, protocol.THROTTLED)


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


async def test_a_skip_clears_no_failure(rig, replica):
    assert await on_days(rig, FAULT, SKIPPED, ACCEPTED) == ["fault", "fault", None]


async def test_one_skip_of_a_monthly_job_is_a_failure_after_twelve_hours(rig):
    await rig.add("t", "0 3 5 * *")
    replica, rig.verdict = rig.start(), SKIPPED
    for time, failing in [("03:00", {}), ("14:59:58", {}), ("15:00", {"t": "skipped"})]:
        await rig.step_at(f"2027-01-05 {time}")
        assert await rig.failing() == failing
    rig.verdict = ACCEPTED
    await replica.fire("t")
    await rig.step()
    assert await rig.failing() == {}


async def test_a_skipped_manual_run_is_no_failure(rig, replica):
    rig.verdict = SKIPPED
    await rig.step()
    await replica.fire("t")
    await rig.step()
    await rig.step_at("2027-01-05 02:00")
    assert await rig.outcomes() == ["skipped"]
    assert await rig.failing() == {}


@pytest.mark.parametrize(
    ("other_cron", "other_worker", "skip", "failing"),
    [
        pytest.param("0 3 * * *", "shared", SKIPPED, {}, id="work in the same minute"),
        pytest.param("0 9 * * *", "shared", SKIPPED, {}, id="work since"),
        pytest.param("30 2 * * *", "shared", THROTTLED, {}, id="throttled by earlier work"),
        pytest.param("30 2 * * *", "shared", SKIPPED, {"t": "skipped"}, id="busy long after known work"),
        pytest.param("0 3 * * *", "another", SKIPPED, {"t": "skipped"}, id="another worker's work"),
    ],
)
async def test_a_run_of_the_same_worker_explains_a_skip(rig, other_cron, other_worker, skip, failing):
    await rig.add("other", other_cron, worker=other_worker)
    await rig.add("t", "0 3 * * *", worker="shared")
    rig.start(cap=1)
    verdicts = [skip, ACCEPTED] if other_cron == "0 9 * * *" else [ACCEPTED, skip]
    rig.verdict = lambda worker: ACCEPTED if worker == "another" else verdicts.pop(0 if other_worker == "shared" else 1)
    for time in ("02:30", "03:00", "09:00", "15:00"):
        await rig.step_at(f"2027-01-05 {time}")
    assert sorted(await rig.outcomes()) == ["accepted", "skipped"]
    assert await rig.failing() == failing


async def test_an_explained_skip_does_not_hide_a_later_one(rig):
    await rig.add("other", "59 2 * * *", worker="shared")
    await rig.add("t", "0 3,9 * * *", worker="shared", form=STANDARD)
    rig.start()
    rig.verdict = lambda worker: ACCEPTED if len(rig.calls) == 1 else SKIPPED
    for time, failing in [("02:59", {}), ("03:00", {}), ("09:00", {}), ("15:00", {}), ("21:00", {"t": "skipped"})]:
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


@pytest.mark.parametrize(("later", "reported"), [(ACCEPTED, FAULT), (FAULT, ACCEPTED)])
async def test_a_failure_outlasts_the_success_of_a_run_that_began_before_it_and_is_never_pruned(
    rig, replica, later, reported
):
    await on_days(rig, STARTED, *[later] * 6)
    rig.clock.advance(1)
    await rig.report(TICKET, reported)
    await prune(rig.database, 1)
    assert await rig.failing() == {"t": "fault"}


@pytest.mark.parametrize(("meanwhile", "failing"), [(SKIPPED, {}), (FAULT, {"t": "fault"})])
async def test_a_late_report_takes_back_only_its_own_runs_failure(rig, replica, meanwhile, failing):
    await on_days(rig, Verdict(Outcome.RUNNING, "", Promise(TICKET, 25 * 3600)), meanwhile)
    await rig.step_at("2027-01-06 04:00")
    assert await rig.failing() == (failing or {"t": "failed"})
    await rig.report(TICKET)
    assert await rig.failing() == failing


async def test_a_trigger_with_no_schedule_stays_failing_after_a_manual_run(rig, replica):
    await rig.database.write(lambda tx: tx.execute(update(schedules).values(cron="damaged")))
    assert await on_days(rig, ACCEPTED) == ["failed"]
    await replica.fire("t")
    await rig.step()
    assert await rig.outcomes() == ["failed", "accepted"]
    assert await rig.failing() == {"t": "failed"}


async def test_a_result_that_is_recorded_late_or_twice_undoes_nothing(rig, replica):
    await on_days(rig, STARTED, ACCEPTED)
    rig.clock.advance(1)
    await rig.report(TICKET, FAULT)
    again = [
        CallResult(Call(run.id, 0, None, 0, 60), verdict, "http://t", run.started_at, run.started_at - 1)
        for run, verdict in zip(await rig.runs(), (STARTED, ACCEPTED), strict=True)
    ]
    await rig.database.write(tries.record, replica.scheduler.replica, again)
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
    await replica.fire("t")
    await rig.step()
    await replica.crash()
    rig.start()
    await rig.step_for(16)
    assert (await rig.outcomes(), len(rig.calls)) == (["interrupted"], 1)
