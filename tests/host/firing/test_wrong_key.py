"""Replicas with different secret keys. The clock starts at noon on Monday 2027-01-04."""

from unittest import mock

import pytest

from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.store.runs import replicas
from pulumi_takoform.protocol import ACCEPTED, failed

pytestmark = pytest.mark.anyio
RIGHT, WRONG = "right-key-" * 4, "wrong-key-" * 4


@pytest.fixture
async def pair(rig):
    """A replica with the key to the one worker's token, and a replica with another key."""
    await rig.add("t", "1 12 * * *")
    await rig.set_token("t", RIGHT)
    made = rig.start(key=RIGHT), rig.start(key=WRONG)
    await rig.step()
    return made


async def test_a_match_is_left_to_the_replica_that_can_read_its_secrets(rig, pair):
    right, wrong = pair
    await rig.add("open", "1 12 * * *")
    rig.clock.advance_to("2027-01-04 12:01")
    await wrong.step()
    assert [worker for worker, _ in rig.calls] == ["open"]
    assert not wrong.scheduler.ready
    await right.step()
    assert await rig.outcomes() == ["accepted", "accepted"]
    assert right.scheduler.ready


async def test_so_is_a_run_that_any_replica_may_take(rig, pair):
    right, wrong = pair
    rig.clock.advance_to("2027-01-04 12:01")
    await rig.edit("t", "0 3 * * *")  # An edit claims what is due, for no replica.
    await wrong.step()
    assert await rig.outcomes() == ["running"]
    await right.step()
    assert await rig.outcomes() == ["accepted"]


async def test_so_is_a_retry(rig, pair):
    right, wrong = pair
    rig.verdict = Attempt(failed("No connection."), Reach.NO_CONNECTION)
    await rig.step_at("2027-01-04 12:01")
    rig.verdict = ACCEPTED
    rig.clock.advance(2)
    await wrong.step()
    assert await rig.outcomes() == ["running"]
    await right.step()
    assert await rig.outcomes() == ["accepted"]


async def test_once_no_live_replica_has_the_key_the_runs_fail_with_that_cause(rig, pair):
    right, wrong = pair
    await right.crash()
    await rig.step_for(60)
    [run] = await rig.runs()
    assert run.outcome == "failed"
    assert "TAKOFORM_SECRET_KEY" in run.detail
    assert wrong.scheduler.ready, "it must take the `pulumi up --refresh` that replaces a lost key"


async def test_replicas_that_each_read_what_the_other_cannot_are_not_both_unready(rig, pair):
    await rig.add("u", "1 12 * * *")
    await rig.set_token("u", WRONG)
    await rig.step_at("2027-01-04 12:01")
    assert await rig.outcomes() == ["accepted", "accepted"]
    assert all(replica.scheduler.ready for replica in pair)


async def test_newer_zone_rules_draw_no_trigger_to_a_replica_with_the_wrong_key(rig):
    await rig.add("t", "1 12 * * *", zone="Europe/London")
    await rig.set_token("t", RIGHT)
    right, wrong = rig.start(key=RIGHT), rig.start(key=WRONG)
    await right.step()
    with (
        mock.patch.object(replicas, "ZONE_RULES_VERSION", "9999a"),
        mock.patch("pulumi_takoform.host.store.scheduling.schedules.ZONE_RULES_VERSION", "9999a"),
        mock.patch("pulumi_takoform.host.store.scheduling.matches.ZONE_RULES_VERSION", "9999a"),
    ):
        await wrong.step()
    rig.clock.advance_to("2027-01-04 12:01")
    await right.step()
    assert await rig.outcomes() == ["accepted"]
