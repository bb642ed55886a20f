"""An owed match, where it meets a second feature. The clock starts at noon on Monday 2027-01-04."""

import pytest

from pulumi_takoform.form.operator_models import FireRequest
from pulumi_takoform.host.access import Principal, Role
from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.firing.marker import Marker
from pulumi_takoform.host.store.db.schema import resources, schedules
from pulumi_takoform.host.store.runs import retention
from pulumi_takoform.host.store.runs.call import Call
from pulumi_takoform.protocol import ACCEPTED, Outcome, Promise, Verdict, failed
from tests.host.store.test_owed import DOWN, FAULT, MATCH, TICKET, fire, meet
from tests.support.clocks import StillClock

pytestmark = pytest.mark.anyio
REFUSED = Attempt(failed("HTTP 503."), status=503, retry_after=20)


@pytest.fixture
async def rig(rig):
    """With a daily trigger "t", whose worker has `retry_for`."""
    await rig.add("t", "0 3 * * *")
    await rig.set_retry_for("t", 7200)
    rig.start()
    return rig


def in_background(time_limit=60, *, beats=False):
    return Verdict(Outcome.RUNNING, "", Promise(TICKET, time_limit, beats=beats))


@pytest.mark.sqlite_only
async def test_a_fire_by_any_run_of_a_match_that_waits_is_its_next_try(rig):
    await meet(rig, DOWN)
    rig.hung = {"t"}
    await meet(rig, REFUSED, "05 03:00:02")
    skipped = await fire(rig, REFUSED)
    rig.hung = set()
    await rig.step()
    assert (skipped.outcome, skipped.makes_good) == ("skipped", 1)
    assert (await fire(rig, ACCEPTED, None, run=skipped.id)).id == 1


@pytest.mark.parametrize("reply", [REFUSED, FAULT])
@pytest.mark.sqlite_only
async def test_a_dismissal_also_gives_up_a_fire_for_that_match(rig, reply):
    await meet(rig, FAULT)
    await rig.step_at("2027-01-05 03:07")
    rig.hung = {"t"}
    await fire(rig, reply)
    await rig.dismiss("t")
    rig.hung = set()
    await rig.step_for(24)
    assert (len(rig.calls), await rig.failing()) == (2, {})


@pytest.mark.sqlite_only
async def test_a_late_fault_for_a_match_that_was_dismissed_changes_nothing(rig):
    await meet(rig, in_background())
    await rig.step_at("2027-01-05 03:02")
    await fire(rig, FAULT)
    await rig.dismiss("t")
    await rig.report(TICKET, FAULT)
    assert await rig.failing() == {}


@pytest.mark.parametrize("reply", [REFUSED, FAULT])
async def test_a_late_report_of_success_settles_a_fire_for_that_match(rig, reply):
    await meet(rig, in_background())
    await rig.step_at("2027-01-05 03:02")
    rig.hung = {"t"}
    await fire(rig, reply)
    await rig.report(TICKET)
    rig.hung = set()
    await rig.step_for(24)
    assert (len(rig.calls), await rig.failing()) == (2, {})
    assert "dismissed" not in (await rig.runs())[-1].detail


@pytest.mark.sqlite_only
async def test_a_retry_that_is_accepted_ends_the_failure_of_a_new_run_between_its_tries(rig):
    await meet(rig, REFUSED)
    await fire(rig, DOWN, new=True)
    assert await rig.failing() == {"t": "failed"}
    await meet(rig, ACCEPTED, "05 03:01")
    assert await rig.failing() == {}


@pytest.mark.parametrize("old_worker_is_deleted", [False, True])
async def test_a_reported_fault_is_repeated_on_the_worker_that_the_trigger_has_now(rig, old_worker_is_deleted):
    await rig.add("other", "0 9 1 6 *")
    for worker in ("t", "other"):
        await rig.set_settings(worker, retry_for=7200, retries=1)
    await meet(rig, in_background(600))
    await rig.move("t", "0 3 * * *", "other")
    if old_worker_is_deleted:
        await rig.remove("t.w")
    await rig.report(TICKET, FAULT)
    await meet(rig, ACCEPTED, "05 03:01")
    assert ([worker for worker, _ in rig.calls], await rig.outcomes()) == (["t", "other"], ["accepted"])


async def test_a_match_that_was_made_good_is_refused_for_as_long_as_its_first_run_is_kept(rig):
    await rig.add("z", "0 4 * * *", zone="UTC")
    await rig.remove("t")
    await meet(rig, FAULT, "05 04:00")
    await fire(rig, ACCEPTED, "z")
    await meet(rig, ACCEPTED, "06 04:00")
    await rig.database.write(retention.trim, 1, 0, 10)
    with pytest.raises(ApiError, match="has been accepted"):
        await rig.fire(run=1)


async def test_a_gap_that_a_wrong_clock_made_too_long_owes_its_last_true_match(rig):
    await rig.step_at("2027-01-07 10:00")
    rig.clock.wall -= 2 * 86_400
    await rig.step_for(2)
    assert (await fire(rig, ACCEPTED)).scheduled_for == MATCH
    assert await rig.failing() == {}


async def test_a_match_that_was_made_good_is_not_called_again_when_the_clock_is_put_back(rig):
    await rig.step_at("2027-01-05 03:07")
    await fire(rig, ACCEPTED)
    for _ in range(2):
        rig.clock.wall = MATCH - 120
        await rig.step_for(2)
        await rig.step_at("2027-01-05 03:00")
    assert (len(rig.calls), await rig.failing()) == (1, {})


@pytest.mark.sqlite_only
async def test_a_slow_refusal_is_not_quick_because_the_clock_was_put_back(rig):
    def refuse_slowly(*_):
        rig.clock.advance(30)
        rig.clock.wall -= 28
        return Attempt(failed("HTTP 502."), status=502)

    rig.service = refuse_slowly
    await rig.step_at("2027-01-05 03:00")
    assert await rig.outcomes() == ["failed"]


@pytest.mark.sqlite_only
async def test_work_that_beats_again_brings_back_nothing_from_before_a_skip_was_dismissed(rig):
    await meet(rig, FAULT)
    await meet(rig, DOWN, "06 03:00")
    await meet(rig, Verdict(Outcome.SKIPPED, "Busy."), "06 03:11")
    await rig.dismiss("t")
    await meet(rig, in_background(7200, beats=True), "07 03:00")
    for _ in range(23):
        rig.clock.advance(8)
        await rig.step()
    assert await rig.failing() == {"t": "failed"}
    await rig.beat(TICKET)
    assert await rig.failing() == {}


@pytest.mark.sqlite_only
async def test_a_schedule_that_cannot_be_read_owes_its_match_and_not_the_minute_of_the_news(rig):
    await rig.database.write(lambda tx: tx.execute(schedules.update().values(zone="Gone/Away")))
    await rig.step_at("2027-01-05 03:06")
    assert (await fire(rig, ACCEPTED)).scheduled_for == MATCH


@pytest.mark.parametrize("reach", [Reach.NO_CONNECTION, Reach.NOT_CALLED])
@pytest.mark.sqlite_only
async def test_a_repeat_that_does_not_leave_still_says_that_work_may_have_started(rig, reach):
    await rig.set_settings("t", retry_for=120, retries=1)
    await meet(rig, Attempt(failed("The connection broke."), Reach.NO_REPLY))
    await meet(rig, DOWN._replace(reach=reach), "05 03:01:58")
    await rig.step_for(4)
    [run] = await rig.runs()
    assert (run.outcome, "may have started work" in run.detail) == ("failed", True)


@pytest.mark.sqlite_only
async def test_a_fire_for_an_old_run_does_not_name_the_space_that_its_trigger_has_moved_to(rig):
    await meet(rig, FAULT)
    await rig.database.write(lambda tx: tx.execute(resources.update().values(space="layoffs")))
    outsider = Principal("2", "other-team", Role.OPERATE, frozenset(["default"]))
    with pytest.raises(ApiError, match="has moved") as refusal:
        await rig.replicas[0].scheduler.fire(outsider, FireRequest(run=1))
    assert "layoffs" not in str(refusal.value)


async def test_a_call_that_was_lost_stays_lost_when_its_run_comes_back():
    clock, answers, call = StillClock(), [{1}, set()], Call(1, 1, None, MATCH, MATCH + 60)

    async def mark(_):
        return answers.pop(0)

    marker = Marker(clock, mark)
    for _ in range(2):
        await marker.request([call])
        clock.advance(10)
    assert (answers, call.lost) == ([], True)


async def test_a_match_waits_for_a_call_that_is_catching_up_and_is_not_skipped(rig):
    await rig.add("z", "0 * * * *", zone="UTC", catch_up=7200)
    rig.hung = {"z"}
    await rig.step_at("2027-01-04 13:59:50")
    await rig.step_for(20)
    rig.hung = set()
    await rig.step_for(4)
    assert await rig.outcomes() == ["accepted", "accepted"]


@pytest.mark.sqlite_only
async def test_a_fire_for_a_match_that_is_in_the_future_again_is_refused(rig):
    await meet(rig, FAULT, "06 03:00")
    rig.clock.wall = MATCH - 3600
    with pytest.raises(ApiError, match="clock has been put back"):
        await fire(rig, ACCEPTED)
    assert (await fire(rig, ACCEPTED, new=True)).outcome == "accepted"
