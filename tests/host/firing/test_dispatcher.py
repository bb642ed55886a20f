"""Who is called when lanes are short, and what a replica may still do after the others have given it up."""

import asyncio
import time

import pytest

from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.firing.lanes import TURN_SECONDS, Backlog, Lanes
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.store.runs import replicas
from pulumi_takoform.protocol import ACCEPTED, Outcome, Verdict, failed, timed_out
from tests.support.clocks import at

pytestmark = pytest.mark.anyio
FEW_FILES = 84  # They allow 16 lanes.
FAULT = Verdict(Outcome.FAULT, "No disk.")


def backlogs(lanes, workers, calls, *, answering=False):
    made = [Backlog(number, answering) for number in range(workers)]
    for backlog in made:
        backlog.waiting.extend([None] * calls)
        lanes.ask(backlog)
    return made


def take_turns(lanes, turns):
    for turn in range(turns):
        lanes.grant(turn * TURN_SECONDS)


@pytest.mark.parametrize(("workers", "calls", "each"), [(1100, 1, {0, 1}), (20, 64, {14, 15, 16}), (2, 300, {64})])
def test_workers_that_hang_share_their_lanes_evenly_and_leave_some(workers, calls, each):
    lanes = Lanes(Limits(64, 1024))
    hung = backlogs(lanes, workers, calls)
    take_turns(lanes, 1000)
    assert {backlog.lanes for backlog in hung} <= each
    assert lanes.open == {1100: 432, 20: 288, 2: 128}[workers]
    [unknown], [answering] = backlogs(lanes, 1, 1), backlogs(lanes, 1, 1, answering=True)
    lanes.grant(10)
    assert (answering.lanes, unknown.lanes) == (1, workers < 1100)


@pytest.mark.parametrize(
    ("workers", "calls", "took", "each"),
    [(320, 20, 0.1, 1), (200, 20, 2, 20), (320, 390, 0.1, 4), (1, 1000, 0.08, 64), (1, 5, 0.01, 1), (1, 5, 0.1, 5)],
)
def test_a_worker_gets_further_lanes_only_if_its_calls_would_take_a_while(workers, calls, took, each):
    lanes = Lanes(Limits(64))
    made = backlogs(lanes, workers, calls)
    for _ in range(20):
        lanes.grant(0)
    for backlog in made:
        backlog.moved_at, backlog.last_took = 10, took
    for _ in range(2000):
        lanes.grant(10)
    assert {backlog.lanes for backlog in made} == {each}


def test_calls_that_are_slow_because_the_host_is_busy_get_no_further_lanes():
    lanes = Lanes(Limits(64))
    *quick, slow = backlogs(lanes, 100, 1000)
    for _ in range(20):
        lanes.grant(0)
    for backlog in (*quick, slow):
        backlog.moved_at, backlog.last_took = 10, 0.1 if backlog is slow else 0.02
    for _ in range(200):
        lanes.grant(10, late_by=0.01)
    assert ({backlog.lanes for backlog in quick}, slow.lanes > 5) == ({1}, True)
    for _ in range(200):
        lanes.grant(10)
    assert min(backlog.lanes for backlog in quick) > 1


def test_a_worker_whose_lane_waits_for_the_database_gets_no_further_one():
    lanes = Lanes(Limits(64))
    waiting, hung = backlogs(lanes, 2, 100)
    waiting.awaits_database = True
    take_turns(lanes, 100)
    assert waiting.lanes == 1 < hung.lanes


def test_further_lanes_come_gradually_and_first_ones_do_not_wait_for_them():
    lanes = Lanes(Limits(64))
    backlogs(lanes, 10, 5000)
    take_turns(lanes, 50)
    assert 100 < lanes.open <= 10 + 49 * 4
    late = backlogs(lanes, 1000, 1)
    take_turns(lanes, 63)
    assert {backlog.lanes for backlog in late} == {1}


async def hang(rig, workers, cron="0 3 * * *"):
    for number in range(workers):
        await rig.add(f"hung{number}", cron)
        rig.hung.add(f"hung{number}")


@pytest.mark.parametrize(
    "last",
    [
        ACCEPTED,
        FAULT,
        Attempt(timed_out(1), Reach.NO_REPLY),
        Attempt(failed("Refused."), Reach.NO_CONNECTION, retry_after=60),
    ],
)
async def test_lanes_are_kept_for_a_worker_whose_last_call_got_a_reply_on_any_replica(rig, last):
    await rig.add("t", "1 3 * * *")
    first = rig.start()
    for day, rig.verdict in ((5, ACCEPTED), (6, last)):
        await rig.step_at(f"2027-01-0{day} 03:01")
    await first.crash()
    await hang(rig, 20)
    rig.start(open_files=FEW_FILES)
    rig.verdict = ACCEPTED
    await rig.step_at("2027-01-07 03:00")
    assert len(rig.calls) == 2 + 12
    await rig.step_at("2027-01-07 03:01")
    assert (("t", at("2027-01-07 03:01")) in rig.calls) == (not isinstance(last, Attempt))
    missed = [run.detail for run in await rig.runs() if run.outcome == "missed"]
    assert len(missed) == 8
    assert "limit of 84 open files allows 16" in missed[0]


@pytest.mark.slow
async def test_busy_workers_take_turns_when_there_are_more_of_them_than_lanes(rig):
    for number in range(20 * 4):
        await rig.add(f"t{number}", "0 3 * * *", worker=f"w{number % 20}")

    def take_a_while(worker):
        rig.clock.advance(0.1)
        time.sleep(TURN_SECONDS)
        return ACCEPTED

    rig.verdict = take_a_while
    rig.start(cap=1, open_files=FEW_FILES).answering.clear()
    await rig.step_at("2027-01-05 03:00")
    rig.clock.advance(1)
    rig.replicas[0].answering.set()
    await rig.step()
    assert {worker for worker, _ in rig.calls[:48]} == {f"w{number}" for number in range(20)}
    assert await rig.outcomes() == ["accepted"] * 80


async def thaw(frozen):
    """Its lanes run before its scheduler has noticed anything."""
    frozen.answering.set()
    await asyncio.sleep(0.1)
    await frozen.step()


async def test_a_replica_that_was_frozen_starts_no_call_that_it_had_marked_and_records_nothing(rig):
    await hang(rig, 7, "59 2 * * *")
    for name in "abc":
        await rig.add(name, "0 3 * * *", worker="slow")
    frozen = rig.start(open_files=FEW_FILES)
    frozen.answering.clear()
    for minute in ("02:59", "03:00"):
        await rig.step_at(f"2027-01-05 {minute}")
    ours = (await rig.runs())[7:]
    assert ([run.started_at is not None for run in ours], len(rig.calls)) == ([True] * 3, 7 + 1)
    rig.replicas.remove(frozen)
    rig.start()
    await rig.step_for(28)
    rig.verdict = FAULT
    await thaw(frozen)
    await frozen.crash()
    assert ((await rig.outcomes())[7:], len(rig.calls)) == (["accepted"] * 3, 7 + 1 + 3)


async def test_a_replica_that_was_frozen_does_not_go_on_with_a_retry(rig):
    await rig.add("t", "0 3 * * *")
    frozen, rig.verdict = rig.start(), Attempt(failed("Refused."), Reach.NO_CONNECTION, retry_after=25)
    await rig.step_at("2027-01-05 03:00")
    rig.replicas.remove(frozen)
    rig.start()
    rig.verdict = ACCEPTED
    await rig.step_for(28)
    await thaw(frozen)
    assert (await rig.outcomes(), len(rig.calls), frozen.dispatcher.empty) == (["accepted"], 2, True)


async def test_a_replica_that_has_beaten_since_it_was_found_silent_stays(rig):
    rig.start()
    await rig.step()
    seen = (await rig.database.write(replicas.heartbeat, "watcher", (), stopping=True)).others
    await rig.step_for(2)
    await rig.database.write(replicas.remove_silent, seen)
    now = (await rig.database.write(replicas.heartbeat, "watcher", (), stopping=True)).others
    assert now.keys() == seen.keys() != set()
    await rig.database.write(replicas.remove_silent, now)
    assert (await rig.database.write(replicas.heartbeat, "watcher", (), stopping=True)).others == {}


async def test_a_claimed_call_waits_for_its_minute_when_the_clock_steps_back(rig):
    for name in "ab":
        await rig.add(name, "0 3 * * *", worker="slow")
    replica = rig.start(cap=1)
    replica.answering.clear()
    await rig.step_at("2027-01-05 03:00")
    rig.clock.wall -= 10
    replica.answering.set()
    await rig.step_for(20)
    assert [when for _, when in rig.calls] == [at("2027-01-05 03:00")] * 2
