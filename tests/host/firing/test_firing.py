"""The rules of firing, on a clock that starts at noon on Monday 2027-01-04."""

from unittest import mock

import pytest
from sqlalchemy import func, select
from sqlalchemy.exc import OperationalError

from pulumi_takoform.host.pruning import prune
from pulumi_takoform.host.store.db.schema import operations
from pulumi_takoform.host.store.queries import status
from pulumi_takoform.host.store.scheduling import claims
from tests.support.clocks import at

pytestmark = pytest.mark.anyio
OUTAGE = OperationalError("", None, Exception("the database is away"))


async def test_the_window_is_the_whole_minute_and_no_more(rig):
    await rig.add("t", "0 3 * * *")
    replica = rig.start()
    await rig.step_at("2027-01-05 02:59:59.500")
    assert (rig.calls, await replica.scheduler.step()) == ([], 0.5)
    await rig.step_at("2027-01-05 03:00:00")
    await rig.step_at("2027-01-05 03:00:30")
    await rig.step_at("2027-01-06 03:00:59.900")
    await rig.step_at("2027-01-07 03:01:00")
    assert [when for _, when in rig.calls] == [at("2027-01-05 03:00"), at("2027-01-06 03:00:59.900")]
    assert await rig.outcomes() == ["accepted", "accepted", "missed"]


async def test_a_gap_is_one_row_and_an_open_window_after_it_still_fires(rig):
    await rig.add("t", "0 3 * * *")
    await rig.add("never", "0 0 30 2 *")
    rig.start()
    await rig.step_at("2029-03-01 03:00:10")
    gap, run = await rig.runs()
    assert (gap.outcome, gap.scheduled_for, gap.missed_until) == (
        "missed",
        at("2027-01-05 03:00"),
        at("2029-02-28 03:00"),
    )
    assert (run.outcome, run.scheduled_for) == ("accepted", at("2029-03-01 03:00"))


async def test_a_create_or_an_edit_applies_to_later_matches_only(rig):
    rig.start()
    await rig.add("made-in-its-minute", "0 12 * * *")
    await rig.add("moved-earlier", "30 11 * * 5")
    await rig.add("moved-later", "5 12 * * *")
    await rig.add("deleted", "5 12 * * *")
    await rig.edit("moved-earlier", "0 11 * * 5")
    await rig.edit("moved-later", "6 12 * * *")
    await rig.remove("deleted")
    for time in ("12:00:02", "12:05", "12:06"):
        await rig.step_at(f"2027-01-04 {time}")
    assert rig.calls == [("moved-later", at("2027-01-04 12:06"))]


async def test_a_run_that_is_due_survives_an_edit_but_not_a_delete(rig):
    for name in ("same", "edited", "deleted"):
        await rig.add(name, "0 3 * * *")
    rig.clock.advance_to("2027-01-05 03:00:01")
    await rig.edit("same", "0 3 * * *")
    await rig.edit("edited", "0 4 * * *")
    await rig.remove("deleted")
    await rig.start().step()
    assert {run.trigger_name: run.outcome for run in await rig.runs()} == {
        "same": "accepted",
        "edited": "accepted",
        "deleted": "missed",
    }
    assert sorted(name for name, _ in rig.calls) == ["edited", "same"]


@pytest.mark.slow
async def test_a_restart_a_replica_and_a_clock_that_steps_back_cause_no_second_run(rig):
    await rig.add("t", "0 3 * * *")
    first, _ = rig.start(), rig.start()
    await rig.step_at("2027-01-05 03:00")
    await first.crash()
    rig.start()
    rig.clock.wall = at("2027-01-05 02:58")
    await rig.edit("t", "1 3 * * *")
    await rig.edit("t", "0 3 * * *")
    await rig.step_for(200)
    assert (len(rig.calls), await rig.outcomes()) == (1, ["accepted"])


async def test_when_a_clock_that_jumped_ahead_is_put_right_triggers_fire_again(rig):
    await rig.add("t", "0 3 * * *")
    rig.start()
    await rig.step_at("2030-01-01 00:00")
    assert await rig.outcomes() == ["missed"]
    rig.clock.wall = at("2027-01-04 12:01")
    await rig.step_for(2)
    await rig.step_at("2027-01-05 03:00")
    assert (rig.calls, await rig.outcomes()) == ([("t", at("2027-01-05 03:00"))], ["accepted"])


async def test_a_manual_run_uses_up_no_match(rig):
    await rig.add("t", "0 3 * * *")
    replica = rig.start()
    await rig.step_at("2027-01-05 02:59:59")
    for _ in range(2):
        await replica.fire("t", new=True)
    rig.clock.advance(1)
    await rig.step()
    assert [(run.manual, run.outcome) for run in await rig.runs()] == [(True, "accepted")] * 2 + [(False, "accepted")]


async def test_calls_that_wait_behind_the_cap_are_missed_when_their_window_closes(rig):
    for name in "abc":
        await rig.add(name, "0 3 * * *", worker="stuck")
    rig.start(cap=1).answering.clear()
    await rig.step_at("2027-01-05 03:00")
    await rig.step_at("2027-01-05 03:01")
    assert (len(rig.calls), await rig.outcomes()) == (1, ["running", "missed", "missed"])


@pytest.mark.parametrize(("second", "calls", "outcome"), [("30", 2, "accepted"), ("55", 1, "interrupted")])
async def test_a_dead_replicas_run_is_taken_over_only_within_its_window(rig, second, calls, outcome):
    await rig.add("t", "0 3 * * *")
    doomed, _ = rig.start(), rig.start()
    doomed.answering.clear()
    await rig.step_at(f"2027-01-05 03:00:{second}")
    await doomed.crash()
    await rig.step_for(16)
    assert (len(rig.calls), await rig.outcomes()) == (calls, [outcome])


@pytest.mark.parametrize("noticed", [True, False])
@pytest.mark.slow
async def test_a_long_call_is_not_repeated_after_an_outage_longer_than_the_lease(rig, noticed):
    await rig.add("t", "0 3 * * *")
    busy, other = rig.start(), rig.start()
    busy.answering.clear()
    await rig.step_at("2027-01-05 03:00")
    rig.clock.advance(30)
    if noticed:
        for replica in rig.replicas:
            with mock.patch.object(rig.database, "write", side_effect=OUTAGE), pytest.raises(OperationalError):
                await replica.step()
            assert not replica.scheduler.ready
    for _ in range(3):  # The other replica is back first, and sees a heartbeat that is 30 s old.
        await other.step()
        rig.clock.advance(2)
    await rig.step_for(100)
    busy.answering.set()
    await rig.step()
    assert (len(rig.calls), await rig.outcomes()) == (1, ["accepted"])


async def test_a_claim_whose_commit_was_not_confirmed_is_still_called(rig):
    await rig.add("t", "0 3 * * *")
    rig.start()
    write = rig.database.write

    async def lose_the_answer(work, *arguments, **options):
        result = await write(work, *arguments, **options)
        if work is claims.claim:
            raise OUTAGE
        return result

    with mock.patch.object(rig.database, "write", lose_the_answer), pytest.raises(OperationalError):
        await rig.step_at("2027-01-05 03:00")
    await rig.step()
    assert (len(rig.calls), await rig.outcomes()) == (1, ["accepted"])


@pytest.mark.slow
async def test_a_stopping_replica_finishes_its_call_and_hands_on_the_rest(rig):
    for name in "abc":
        await rig.add(name, "0 3 * * *", worker="slow")
    leaving = rig.start(cap=1)
    leaving.answering.clear()
    await rig.step_at("2027-01-05 03:00")
    leaving.scheduler.stop()
    rig.start()
    await rig.step()
    assert await rig.outcomes() == ["running", "accepted", "accepted"]
    leaving.answering.set()
    await leaving.scheduler.run()
    assert (len(rig.calls), await rig.outcomes()) == (3, ["accepted"] * 3)


async def test_a_stalled_scheduler_is_neither_ready_nor_ok(rig):
    replica = rig.start()
    await rig.step()
    for expected in (True, False):
        assert replica.scheduler.ready == (await rig.database.read(status.summary, None)).ok == expected
        rig.clock.advance(31)


async def test_pruning_keeps_recent_runs_and_each_live_triggers_last_five(rig):
    for name, cron in [("daily", "0 3 * * *"), ("once", "0 3 5 1 *"), ("deleted", "0 3 5 1 *")]:
        await rig.add(name, cron)
    rig.start()
    for day in range(5, 15):
        await rig.step_at(f"2027-01-{day:02} 03:00")
    await rig.remove("deleted")
    for keep_days, daily, others in [(30, 10, ["deleted", "once"]), (6.5, 7, ["once"]), (1, 5, ["once"])]:
        await prune(rig.database, keep_days)
        assert sorted(run.trigger_name for run in await rig.runs()) == ["daily"] * daily + others
    kept = await rig.database.read(lambda connection: connection.scalar(select(func.count()).select_from(operations)))
    assert kept == 1
