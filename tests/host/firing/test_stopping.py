"""What a replica does between being told to stop and leaving. The clock starts at noon on Monday 2027-01-04."""

import asyncio
from unittest import mock

import pytest
from sqlalchemy.exc import OperationalError

from pulumi_takoform.host.firing import scheduler
from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.protocol import ACCEPTED, Outcome, Promise, Verdict, failed
from tests.support.api import STANDARD

pytestmark = pytest.mark.anyio


async def stop_during_a_slow_call(rig, **limits):
    """Return a replica that was told to stop at 12:01, with a call in flight whose time-out is 5 minutes."""
    await rig.add("slow", "1 12 * * *")
    await rig.add("often", "* * * * *", form=STANDARD)
    rig.hung.add("slow")
    leaving = rig.start(**limits)
    await rig.step_at("2027-01-04 12:01")
    leaving.scheduler.stop()
    return leaving


async def step_minutes(rig, minutes):
    for _ in range(minutes):
        rig.clock.advance(60)
        await rig.step()


async def runs_of(rig, name):
    return [run for run in await rig.runs() if run.trigger_name == name]


async def leave(rig, replica):
    await replica.settle()
    await asyncio.wait_for(replica.scheduler.run(), 30)
    rig.replicas.remove(replica)


@pytest.mark.slow
async def test_alone_it_goes_on_firing_until_no_call_is_in_flight(rig):
    leaving = await stop_during_a_slow_call(rig)
    await step_minutes(rig, 2)
    assert not leaving.scheduler.ready
    rig.hung.clear()
    await leave(rig, leaving)
    assert await rig.outcomes() == ["accepted"] * 4


@pytest.mark.slow
async def test_it_starts_no_call_once_the_longest_time_out_has_passed(rig):
    await rig.add("slower", "5 12 * * *")
    rig.hung.add("slower")
    leaving = await stop_during_a_slow_call(rig)
    await step_minutes(rig, 4)
    rig.hung.remove("slow")
    await step_minutes(rig, 3)
    assert len(await runs_of(rig, "often")) == 5, "12:01 to 12:05"
    rig.hung.clear()
    await leave(rig, leaving)
    assert [run.outcome for run in await runs_of(rig, "slower")] == ["accepted"]


async def test_it_leaves_the_firing_to_a_replica_that_is_in_service(rig):
    leaving = await stop_during_a_slow_call(rig)
    await step_minutes(rig, 1)
    staying = rig.start()
    await staying.step()
    await step_minutes(rig, 1)
    fired_by = [run.replica for run in await runs_of(rig, "often")]
    assert fired_by == [leaving.scheduler.replica, leaving.scheduler.replica, staying.scheduler.replica]


async def test_it_takes_the_firing_back_if_that_replica_leaves_first(rig):
    await stop_during_a_slow_call(rig)
    other = rig.start()
    await rig.step_for(4)
    other.scheduler.stop()
    await leave(rig, other)
    await step_minutes(rig, 1)
    assert [run.outcome for run in await runs_of(rig, "often")] == ["accepted"] * 2


async def test_alone_it_still_makes_the_calls_that_were_waiting_for_a_lane(rig):
    for name in "ab":
        await rig.add(name, "1 12 * * *", worker="busy")
    rig.hung.add("busy")
    await stop_during_a_slow_call(rig, cap=1)
    await rig.step()
    rig.hung.remove("busy")
    await rig.step_for(4)
    assert [worker for worker, _ in rig.calls].count("busy") == 2


async def test_a_run_between_two_tries_does_not_hold_it_up(rig):
    await rig.add("t", "1 12 * * *")
    await rig.set_retry_for("t", 7200)
    rig.verdict = Attempt(failed("No connection."), Reach.NO_CONNECTION)
    leaving = rig.start()
    await rig.step_at("2027-01-04 12:01")
    leaving.scheduler.stop()
    await leave(rig, leaving)
    assert await rig.outcomes() == ["running"]


@pytest.mark.slow
async def test_it_cannot_hear_background_work_so_it_does_not_count_silence(rig):
    await rig.add("background", "1 12 * * *")
    started = Verdict(Outcome.RUNNING, "", Promise("t" * 22, 7200, beats=True))
    rig.verdict = lambda worker: started if worker == "background" else ACCEPTED
    leaving = await stop_during_a_slow_call(rig)
    for _ in range(25):  # Longer steps would pass for a host that stood still, which excuses silence anyway.
        rig.clock.advance(8)
        await rig.step()
    rig.hung.clear()
    await leave(rig, leaving)
    rig.start()
    await rig.step_for(10)
    assert [run.outcome for run in await runs_of(rig, "background")] == ["running"]


async def test_the_stop_ends_though_the_database_goes_while_a_call_waits_for_it(rig):
    leaving = await stop_during_a_slow_call(rig)
    rig.clock.advance(60)
    await leaving.scheduler.step()  # It claims a match, whose call must be marked before it is sent.
    outage = OperationalError("", None, Exception("the database is away"))
    with (
        mock.patch.object(rig.database, "write", side_effect=outage),
        mock.patch.object(scheduler, "_RETRY_SECONDS", 0.001),
    ):
        rig.hung.clear()
        await asyncio.wait_for(leaving.scheduler.run(), 30)
    assert not leaving.dispatcher.calling
