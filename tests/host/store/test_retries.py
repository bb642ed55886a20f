"""Runs that wait to be tried again. The clock starts at noon on Monday 2027-01-04."""

import pytest

from pulumi_takoform.host.firing.outbound.caller import Attempt
from pulumi_takoform.host.store.queries import runs
from pulumi_takoform.protocol import ACCEPTED, failed
from tests.support.clocks import at

pytestmark = pytest.mark.anyio
REFUSED = Attempt(failed("No connection."), replied=False, retry_after=0)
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
    assert run.document["tries"] == len(rig.calls) > 5
    assert run.took == rig.calls[-1][1] - MATCH


async def test_tries_end_with_the_minute(rig):
    await rig.step_at("2027-01-05 03:00")
    await rig.step_for(70)
    assert (await first_run(rig)).detail == "No connection. No time was left for another try."
    assert MATCH + 55 < rig.calls[-1][1] < MATCH + 60
    assert await rig.failing() == {"t": "failed"}


@pytest.mark.parametrize("in_flight", [False, True], ids=["between tries", "during a try"])
@pytest.mark.parametrize(("change", "word"), [("pause", "paused"), ("remove", "deleted")])
async def test_a_pause_or_a_delete_ends_the_tries(rig, change, word, in_flight):
    rig.hung = {"t"} if in_flight else set()
    await rig.step_at("2027-01-05 03:00")
    await getattr(rig, change)("t")
    rig.hung = set()
    await rig.step_for(10)
    run = await first_run(rig)
    assert len(rig.calls) == 1
    assert run.outcome == "failed"
    assert run.detail == f"No connection. It was not tried again, because the trigger was {word}."


async def test_an_interrupted_run_has_no_duration(rig):
    rig.hung = {"t"}
    await rig.step_at("2027-01-05 03:00")
    await rig.replicas[0].crash()
    await rig.step_at("2027-01-05 09:00")
    await rig.step_for(16)
    run = await first_run(rig)
    assert run.outcome == "interrupted"
    assert run.took is None
