"""Signs of life from background work. The clock starts at noon on Monday 2027-01-04."""

from functools import partial

import pytest

from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.firing.attempts import Attempt
from pulumi_takoform.host.pruning import prune, trim
from pulumi_takoform.protocol import ACCEPTED, Outcome, Promise, Verdict, failed
from tests.support.api import STANDARD

pytestmark = pytest.mark.anyio
TICKET = "t" * 22


async def start_work(rig, time_limit=7200, beats=True):
    """Start background work at 12:01. Its worker has a second trigger, which matches each minute from then on."""
    await rig.add("t", "1 12 * * *", worker="shared")
    rig.start()
    rig.verdict = Verdict(Outcome.RUNNING, "", Promise(TICKET, time_limit, beats))
    await rig.step_at("2027-01-04 12:01")
    rig.verdict = ACCEPTED
    await rig.add("often", "* * * * *", worker="shared", form=STANDARD)


async def wait(rig, seconds, *, beating):
    for _ in range(seconds // 6):
        rig.clock.advance(6)
        if beating:
            await rig.beat(TICKET)
        await rig.step()


async def test_while_work_beats_no_trigger_of_its_worker_is_called(rig):
    await start_work(rig)
    await wait(rig, 240, beating=True)
    assert await rig.outcomes() == ["running", *["skipped"] * 4]
    assert len(rig.calls) == 1
    await rig.report(TICKET)
    await rig.step_at("2027-01-04 12:06")
    assert len(rig.calls) == 2
    with pytest.raises(ApiError, match="reported already"):
        await rig.beat(TICKET)


async def test_three_minutes_of_silence_fail_the_run_until_it_beats_again(rig):
    await start_work(rig)
    await wait(rig, 174, beating=False)
    assert await rig.failing() == {}
    await wait(rig, 6, beating=False)
    assert await rig.failing() == {"t": "failed"}
    assert "no sign of life" in (await rig.runs())[0].detail
    assert len(rig.calls) == 2, "the worker's matches are called again"
    await rig.beat(TICKET)
    assert (await rig.outcomes())[0] == "running"
    assert await rig.failing() == {}


@pytest.mark.parametrize("time_limit", [300, 7200])
@pytest.mark.parametrize("restarts", [True, False], ids=["stopped", "frozen"])
async def test_silence_counts_only_while_a_host_is_up(rig, restarts, time_limit):
    await start_work(rig, time_limit)
    await rig.step_for(10)
    if restarts:
        await rig.replicas[0].crash()
        rig.start()
    await rig.step_at("2027-01-04 12:11")
    await wait(rig, 168 if time_limit > 600 else 54, beating=False)
    assert (await rig.outcomes())[0] == "running"
    assert len(rig.calls) == 1
    await wait(rig, 6, beating=False)
    assert (await rig.outcomes())[0] == "failed"


async def test_silence_adds_up_over_a_host_that_keeps_restarting(rig):
    await start_work(rig)
    for outcome in ("running", "failed"):
        await rig.replicas[0].crash()
        rig.start()
        await rig.step()
        await wait(rig, 96, beating=False)
        assert (await rig.outcomes())[0] == outcome


async def test_a_manual_run_is_skipped_too(rig):
    await start_work(rig)
    assert await rig.replicas[0].fire("often") == 2
    await rig.step()
    assert await rig.outcomes() == ["running", "skipped"]
    assert len(rig.calls) == 1


async def test_work_that_beats_past_its_time_limit_stays_failed_and_fails_the_matches_that_it_holds_back(rig):
    await start_work(rig, time_limit=200)
    await wait(rig, 300, beating=True)
    assert await rig.outcomes() == ["failed", *["skipped"] * 3, "failed", "failed"]
    assert await rig.failing() == {"t": "failed", "often": "failed"}
    assert len(rig.calls) == 1


async def test_overdue_work_that_beats_again_after_a_match_was_served_fails_the_next(rig):
    await rig.add("t", "* * * * *", form=STANDARD)
    rig.start()
    rig.verdict = Verdict(Outcome.RUNNING, "", Promise(TICKET, 60, True))
    await rig.step_at("2027-01-04 12:01")
    rig.verdict = ACCEPTED
    await wait(rig, 246, beating=False)
    assert await rig.failing() == {}
    await wait(rig, 60, beating=True)
    assert await rig.failing() == {"t": "failed"}
    assert "past its time limit" in (await rig.runs())[-1].detail


@pytest.mark.parametrize("cut", [partial(prune, keep_days=0), partial(trim, keep_runs=1)], ids=["by age", "by number"])
async def test_a_failed_run_whose_work_still_beats_is_kept(rig, cut):
    """Nothing else keeps it: it is not the newest, and a later run makes its trigger failing."""
    await rig.add("t", "* * * * *", form=STANDARD)
    rig.start()
    rig.verdict = Verdict(Outcome.RUNNING, "", Promise(TICKET, 30, True))
    await rig.step_at("2027-01-04 12:01")
    await wait(rig, 36, beating=True)
    for minute in range(2, 9):
        rig.clock.advance_to(f"2027-01-04 12:0{minute}:01")
        await rig.beat(TICKET)
        await rig.step()
    await cut(rig.database)
    assert (ids := [run.id for run in await rig.runs()])[0] == 1
    assert 2 not in ids


async def test_work_that_promises_no_beats_holds_back_nothing_and_has_its_whole_time_limit(rig):
    await start_work(rig, beats=False)
    await wait(rig, 240, beating=False)
    assert await rig.outcomes() == ["running", *["accepted"] * 4]


async def test_a_clock_that_jumps_ahead_does_not_hide_a_call_in_flight(rig):
    await rig.add("t", "* * * * *", form=STANDARD)
    rig.start()
    rig.hung = {"t"}
    await rig.step_at("2027-01-04 12:01")
    rig.clock.wall += 60
    await rig.step()
    assert await rig.outcomes() == ["running", "skipped"]


@pytest.mark.parametrize(("time_limit", "outcome"), [(7200, "skipped"), (120, "accepted")])
async def test_a_deleted_triggers_work_holds_back_its_worker_only_within_its_time_limit(rig, time_limit, outcome):
    await start_work(rig, time_limit)
    await rig.remove("t")
    await wait(rig, 240, beating=True)
    assert (await rig.outcomes())[-1] == outcome


async def test_work_holds_back_its_trigger_on_the_worker_that_replaces_its_own(rig):
    await start_work(rig)
    await rig.add("other", "0 0 1 1 *", worker="renamed")
    await rig.move("t", "2 12 * * *", "renamed")
    await wait(rig, 60, beating=True)
    assert [run.outcome for run in await rig.runs() if run.trigger_name == "t"] == ["running", "skipped"]
    assert len(rig.calls) == 1


@pytest.mark.parametrize(("retry_for", "outcome", "calls"), [(7200, "accepted", 3), (180, "failed", 2)])
async def test_a_retry_waits_for_its_workers_work_as_long_as_it_may(rig, retry_for, outcome, calls):
    await rig.add("retried", "1 12 * * *", worker="shared")
    await rig.add("long", "2 12 * * *", worker="shared")
    await rig.set_retry_for("shared", retry_for)
    rig.start()
    rig.verdict = Attempt(failed("HTTP 503."), status=503, retry_after=90)
    await rig.step_at("2027-01-04 12:01")
    rig.verdict = Verdict(Outcome.RUNNING, "", Promise(TICKET, 7200, True))
    await rig.step_at("2027-01-04 12:02")
    rig.verdict = ACCEPTED
    await wait(rig, 150, beating=True)
    assert len(rig.calls) == 2
    await rig.report(TICKET)
    await rig.step_for(20)
    assert await rig.outcomes() == [outcome, "accepted"]
    assert len(rig.calls) == calls
