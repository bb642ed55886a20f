"""Runs that wait to be tried again. The clock starts at noon on Monday 2027-01-04."""

from itertools import pairwise

import pytest

from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.store.queries import runs
from pulumi_takoform.host.store.scheduling import waiting
from pulumi_takoform.protocol import ACCEPTED, failed
from tests.support.clocks import at

pytestmark = pytest.mark.anyio
REFUSED = Attempt(failed("No connection."), Reach.NO_CONNECTION)
MATCH = at("2027-01-05 03:00")


@pytest.fixture
async def rig(rig):
    """With two replicas, and a daily trigger "t" whose service is down."""
    await rig.add("t", "0 3 * * *")
    rig.start(), rig.start()
    rig.verdict = REFUSED
    return rig


async def first_run(rig):
    return await rig.database.read(runs.get, None, 1)


async def test_a_run_shows_its_tries_and_is_timed_from_the_first(rig):
    await rig.step_at("2027-01-05 03:00")
    await rig.step_for(20)
    rig.verdict = ACCEPTED
    await rig.step_for(4)
    run = await first_run(rig)
    assert run.outcome == "accepted"
    assert run.document.tries == len(rig.calls) > 5
    assert run.took == rig.calls[-1][1] - MATCH


@pytest.mark.slow
async def test_tries_end_with_the_minute(rig):
    await rig.step_at("2027-01-05 03:00")
    await rig.step_for(70)
    assert (await first_run(rig)).detail == "No connection. No time was left for another try."
    assert MATCH + 55 < rig.calls[-1][1] < MATCH + 60
    assert await rig.failing() == {"t": "failed"}


@pytest.mark.parametrize("in_flight", [False, True], ids=["between tries", "during a try"])
async def test_a_delete_ends_the_tries(rig, in_flight):
    rig.hung = {"t"} if in_flight else set()
    await rig.step_at("2027-01-05 03:00")
    await rig.remove("t")
    rig.hung = set()
    await rig.step_for(10)
    run = await first_run(rig)
    assert len(rig.calls) == 1
    assert run.outcome == "failed"
    assert run.detail == "No connection. It was not tried again, because the trigger was deleted."


async def test_an_interrupted_run_has_no_duration(rig):
    rig.hung = {"t"}
    await rig.step_at("2027-01-05 03:00")
    await rig.replicas[0].crash()
    await rig.step_at("2027-01-05 09:00")
    await rig.step_for(16)
    run = await first_run(rig)
    assert run.outcome == "interrupted"
    assert run.took is None


async def step_to_each_retry(rig, until):
    """Step as a host would, but leave out the times at which nothing is due."""
    while (due_at := await rig.database.read(waiting.next_due_at)) and due_at < until:
        rig.clock.advance(max(due_at - rig.clock.wall, 0))
        await rig.step()


async def test_with_retry_for_a_service_that_is_down_for_twenty_minutes_gets_its_run_once(rig):
    await rig.set_retry_for("t", 7200)
    await rig.step_at("2027-01-05 03:00")
    await step_to_each_retry(rig, MATCH + 600)
    for replica in list(rig.replicas):
        assert replica.dispatcher.empty, "a run that waits holds nothing in a replica"
        await replica.crash()
    rig.start(), rig.start()
    await step_to_each_retry(rig, MATCH + 1200)
    assert await rig.outcomes() == ["running"]
    refused, rig.verdict = len(rig.calls), ACCEPTED
    await step_to_each_retry(rig, MATCH + 7200)
    assert await rig.outcomes() == ["accepted"]
    assert len(rig.calls) == refused + 1
    waits = [later - earlier for (_, earlier), (_, later) in pairwise(rig.calls)]
    assert waits == [0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300, 300]


@pytest.mark.slow
async def test_the_last_try_comes_just_before_the_end_and_none_before_retry_after(rig):
    await rig.set_retry_for("t", 1000)
    rig.verdict = Attempt(failed("HTTP 429."), status=429, retry_after=100)
    await rig.step_at("2027-01-05 03:00")
    await step_to_each_retry(rig, MATCH + 7200)
    assert [when - MATCH for _, when in rig.calls] == [*range(0, 801, 100), 928]
    assert await rig.failing() == {"t": "failed"}

    rig.verdict = REFUSED
    await rig.step_at("2027-01-06 03:00")
    await step_to_each_retry(rig, MATCH + 2 * 86_400)
    assert rig.calls[-1][1] == MATCH + 86_400 + 995


async def test_the_next_match_ends_the_tries(rig):
    await rig.set_retry_for("t", 7200)
    await rig.step_at("2027-01-05 03:00")
    await rig.edit("t", "5 3 * * *")
    await step_to_each_retry(rig, MATCH + 300)
    rig.verdict = ACCEPTED
    await rig.step_at("2027-01-05 03:05")
    assert await rig.outcomes() == ["failed", "accepted"]
    assert "next match came" in (await first_run(rig)).detail
    assert await rig.failing() == {}


@pytest.mark.parametrize(
    ("got_to", "retries", "outcome", "calls"),
    [
        ("taken", 0, "accepted", 2),
        ("marked", 0, "accepted", 3),
        ("left", 0, "interrupted", 2),
        ("left", 1, "accepted", 3),
    ],
)
async def test_after_a_crash_a_call_that_is_known_to_have_left_needs_retries(rig, got_to, retries, outcome, calls):
    await rig.set_settings("t", retry_for=7200, retries=retries)
    await rig.step_at("2027-01-05 03:00")
    doomed, _ = rig.replicas
    rig.clock.advance(120)
    rig.verdict = ACCEPTED
    doomed.answering.clear()
    if got_to == "taken":
        await rig.database.write(waiting.take_due, doomed.scheduler.replica, 1, [])
    else:
        await doomed.step()
    if got_to == "left":
        await rig.step_for(2)
    await doomed.crash()
    await rig.step_for(20)
    await step_to_each_retry(rig, MATCH + 7200)
    assert await rig.outcomes() == [outcome]
    assert len(rig.calls) == (await first_run(rig)).tries == calls


@pytest.mark.parametrize(
    ("status", "seconds", "listed", "is_repeated"),
    [
        *[(status, 5, None, True) for status in (429, 502, 503, 521)],
        (504, 0, None, False),
        (500, 0, None, False),
        (502, 6, None, False),
        (504, 30, [504], True),
        (503, 0, [], False),
    ],
)
async def test_retry_for_alone_repeats_only_a_quick_refusal(rig, status, seconds, listed, is_repeated):
    def answer(_worker):
        rig.clock.advance(seconds)
        return Attempt(failed(f"HTTP {status}."), status=status)

    await rig.set_retry_for("t", 86_400, listed)
    rig.verdict = answer
    await rig.step_at("2027-01-05 03:00")
    await rig.step_for(4)
    assert (len(rig.calls) > 1) == is_repeated
    assert await rig.failing() == ({} if is_repeated else {"t": "failed"})
