"""A match that went wrong is owed until it is done or given up. The clock starts at noon on Monday 2027-01-04."""

import asyncio

import pytest

from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.pruning import prune
from pulumi_takoform.host.store.scheduling import claims
from pulumi_takoform.protocol import ACCEPTED, Outcome, Promise, Verdict, failed
from tests.support.api import STANDARD
from tests.support.clocks import at

pytestmark = pytest.mark.anyio
MATCH, TICKET = at("2027-01-05 03:00"), "t" * 22
FAULT = Verdict(Outcome.FAULT, "No disk.")
DOWN = Attempt(failed("No connection."), Reach.NO_CONNECTION)


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


@pytest.fixture
async def rig(rig):
    """With a daily trigger "t"."""
    await rig.add("t", "0 3 * * *")
    rig.start()
    return rig


async def meet(rig, verdict, time="05 03:00"):
    rig.verdict = verdict
    await rig.step_at(f"2027-01-{time}")


async def fire(rig, verdict, name="t", **how):
    """Returns the run, once its try has ended."""
    rig.verdict = verdict
    rig.clock.advance(1)
    await rig.step()
    run_id = await rig.fire(name, **how)
    await rig.step()
    return next(run for run in await rig.runs() if run.id == run_id)


async def test_a_gap_owes_its_last_match_until_a_run_for_it_is_accepted(rig):
    await rig.step_at("2027-01-07 03:07")
    for verdict, failing in ((FAULT, {"t": "fault"}), (ACCEPTED, {})):
        run = await fire(rig, verdict)
        assert (run.manual, run.scheduled_for, run.makes_good) == (True, at("2027-01-07 03:00"), 1)
        assert await rig.failing() == failing
    assert (await fire(rig, ACCEPTED)).makes_good is None


async def test_a_new_run_or_an_older_match_does_not_pay_what_is_owed(rig):
    await meet(rig, FAULT)
    await meet(rig, FAULT, "06 03:00")
    assert (await fire(rig, ACCEPTED, new=True)).makes_good is None
    assert (await fire(rig, ACCEPTED, None, run=1)).scheduled_for == MATCH
    await fire(rig, FAULT, new=True)
    assert (await fire(rig, ACCEPTED)).makes_good == 2
    assert await rig.failing() == {}


async def test_a_fire_is_the_next_try_of_a_run_that_waits_also_in_a_pause(rig):
    await rig.set_retry_for("t", 7200)
    await meet(rig, DOWN._replace(retry_after=300))
    await rig.pause("t")
    run = await fire(rig, DOWN._replace(retry_after=300))
    assert (run.id, run.state, run.tries) == (1, "waiting", 2)
    await rig.resume("t")
    await meet(rig, ACCEPTED, "05 03:06")
    assert (await rig.outcomes(), len(rig.calls), await rig.failing()) == (["accepted"], 3, {})


async def test_a_fire_beside_a_call_in_flight_is_skipped_unless_it_is_new(rig):
    rig.hung = {"t"}
    await meet(rig, ACCEPTED)
    skipped = await fire(rig, ACCEPTED)
    assert (skipped.outcome, "Run 1" in skipped.detail, len(rig.calls)) == ("skipped", True, 1)
    await fire(rig, ACCEPTED, new=True)
    async with asyncio.timeout(30):  # A worker gets a further lane only once its first has been slow, in real time.
        while len(rig.calls) < 2:
            await asyncio.sleep(0.01)


async def test_a_late_word_from_a_run_whose_match_was_made_good_changes_nothing(rig):
    await meet(rig, Verdict(Outcome.RUNNING, "", Promise(TICKET, 60)))
    await rig.step_at("2027-01-05 03:02")
    await fire(rig, ACCEPTED)
    await rig.report(TICKET, FAULT)
    assert await rig.failing() == {}
    with pytest.raises(ApiError, match="has been accepted"):
        await rig.fire(run=1)


async def test_a_fire_for_a_run_that_is_no_longer_owed_does_nothing(rig):
    await meet(rig, FAULT)
    await fire(rig, ACCEPTED, only_for=1)
    with pytest.raises(ApiError, match="no longer owes"):
        await rig.fire("t", only_for=1)
    assert len(rig.calls) == 2
    assert rig.replicas[0].scheduler.ready


async def test_a_run_that_is_still_retried_after_ten_minutes_makes_its_trigger_failing(rig):
    await rig.set_retry_for("t", 86_400)
    refused = Attempt(failed("HTTP 503."), status=503)
    for time, failing in (("03:00", {}), ("03:09:58", {}), ("03:10", {"t": "running"}), ("09:00", {"t": "running"})):
        await meet(rig, refused, f"05 {time}")
        assert await rig.failing() == failing
    await meet(rig, ACCEPTED, "05 09:05")
    assert (await rig.outcomes(), await rig.failing()) == (["accepted"], {})


async def test_a_match_waits_for_the_last_try_of_the_one_before_and_then_has_its_own(rig):
    await rig.set_retry_for("t", 86_400)
    await meet(rig, DOWN)
    rig.hung = {"t"}
    await rig.step_at("2027-01-06 02:59:55")
    await rig.step_for(70)
    assert ([run.state for run in await rig.runs()], len(rig.calls)) == (["sent", "waiting"], 2)
    rig.hung = set()
    await rig.step_for(2)
    await meet(rig, ACCEPTED, "06 04:00")
    assert (await rig.outcomes(), await rig.failing()) == (["failed", "accepted"], {})


@pytest.mark.parametrize(
    ("last_try", "calls"),
    [
        (Attempt(failed("HTTP 500."), status=500), 3),
        (Attempt(failed("HTTP 408."), status=408), 3),
        (Attempt(failed("The connection broke."), Reach.NO_REPLY), 3),
        (Attempt(FAULT, status=200), 3),
        (Attempt(failed("HTTP 404."), status=404), 1),
        (Attempt(failed("Not called."), Reach.NOT_CALLED), 1),
    ],
)
async def test_retries_repeats_what_may_have_started_work_a_minute_apart(rig, last_try, calls):
    await rig.set_settings("t", retry_for=7200, retries=2)
    for time in ("03:00", "03:00:59", "03:01", "03:01:59", "03:02", "03:09"):
        await meet(rig, last_try, f"05 {time}")
    assert [when - MATCH for _, when in rig.calls] == [0, 60, 120][:calls]
    assert await rig.failing() == {"t": last_try.verdict.outcome}


async def test_retries_repeats_a_fault_that_background_work_reports(rig):
    await rig.set_settings("t", retry_for=7200, retries=1)
    await meet(rig, Verdict(Outcome.RUNNING, "", Promise(TICKET, 600)))
    await rig.report(TICKET, FAULT)
    with pytest.raises(ApiError, match="reported already"):
        await rig.report(TICKET, FAULT)
    await meet(rig, ACCEPTED, "05 03:01")
    assert (await rig.outcomes(), len(rig.calls)) == (["accepted"], 2)


@pytest.mark.parametrize(
    ("resumed_at", "outcome"), [("03:00:01", "accepted"), ("04:59", "accepted"), ("05:00", "failed")]
)
@pytest.mark.parametrize("in_program", [False, True])
async def test_a_pause_holds_a_run_that_waits(rig, in_program, resumed_at, outcome):
    await rig.set_retry_for("t", 7200)
    await meet(rig, DOWN)
    await (rig.edit("t", "0 3 * * *", paused=True) if in_program else rig.pause("t"))
    await meet(rig, ACCEPTED, f"05 {resumed_at}")
    assert len(rig.calls) == 1
    await (rig.edit("t", "0 3 * * *", paused=False) if in_program else rig.resume("t"))
    await rig.step_for(2)
    assert await rig.outcomes() == [outcome]


async def test_a_pause_of_many_lies_beside_a_triggers_own(rig):
    await rig.add("other", "0 3 * * *")
    await rig.pause("t")
    await rig.pause(seconds=1800, all=True)
    await meet(rig, ACCEPTED)
    assert [worker for worker, _ in rig.calls] == ["other"]
    await rig.pause(all=True)
    resumed = await rig.resume(all=True)
    assert (resumed.names, resumed.still_paused) == (["other"], ["t"])
    await rig.pause(worker="t.w")
    await meet(rig, ACCEPTED, "06 03:00")
    assert (await rig.resume("t")).names == ["t"]
    await meet(rig, ACCEPTED, "07 03:00")
    assert sorted(worker for worker, _ in rig.calls) == ["other", "other", "other", "t"]


@pytest.mark.parametrize("in_flight", [False, True])
async def test_a_dismissal_ends_the_tries_and_the_failure(rig, in_flight):
    await rig.set_retry_for("t", 7200)
    await meet(rig, DOWN)
    rig.hung = {"t"} if in_flight else set()
    await meet(rig, DOWN, "05 03:20")
    assert await rig.failing() == {"t": "running"}
    [dismissal] = await rig.dismiss("t")
    assert (dismissal.run, dismissal.scheduled_for) == (1, "2027-01-05T03:00:00Z")
    rig.hung = set()
    await rig.step()
    await rig.step_at("2027-01-05 03:30")
    assert (await rig.outcomes(), len(rig.calls), await rig.failing()) == (["failed"], 2, {})
    assert await rig.dismiss("t") == []


async def test_work_that_beats_again_brings_back_no_failure_that_was_dismissed_or_has_lapsed(rig):
    await meet(rig, FAULT)
    await rig.remove("t")
    await rig.step_at("2027-01-05 05:00")
    await prune(rig.database, 90)
    await rig.add("t", "0 3 * * *")
    await meet(rig, FAULT, "06 03:00")
    await rig.dismiss("t")
    await meet(rig, Verdict(Outcome.RUNNING, "", Promise(TICKET, 7200, beats=True)), "07 03:00")
    for _ in range(23):
        rig.clock.advance(8)
        await rig.step()
    assert await rig.failing() == {"t": "failed"}
    await rig.beat(TICKET)
    assert await rig.failing() == {}


@pytest.mark.parametrize(
    ("back_at", "story"),
    [
        ("05 03:08", [("05 03:00", "accepted")]),
        ("05 14:59", [("05 03:00", "accepted")]),
        ("05 15:00", [("05 03:00", "missed")]),
        ("07 04:00", [("05 03:00", "missed"), ("07 03:00", "accepted")]),
    ],
)
async def test_catch_up_calls_the_last_missed_match_if_it_is_young_enough(rig, back_at, story):
    await rig.remove("t")
    await rig.add("z", "0 3 * * *", zone="UTC", catch_up=12 * 3600)
    await rig.step_at(f"2027-01-{back_at}")
    await rig.step_for(4)
    assert [(run.scheduled_for, run.outcome) for run in await rig.runs()] == [(at(f"2027-01-{t}"), o) for t, o in story]
    assert (await rig.failing() == {}) == (len(rig.calls) == 1) == (story[-1][1] == "accepted")


async def test_a_match_that_is_caught_up_goes_before_the_one_that_is_due(rig):
    await rig.add("z", "0 * * * *", zone="UTC", catch_up=7200)
    await rig.step_at("2027-01-04 14:00")
    await rig.step()
    assert [(run.scheduled_for % 86_400 // 3600, run.outcome) for run in await rig.runs()] == [
        (13, "accepted"),
        (14, "accepted"),
    ]


async def test_a_match_in_a_pause_is_not_caught_up_and_a_worker_cron_trigger_has_no_catch_up(rig):
    await rig.add("z", "0 13 * * *", zone="UTC", catch_up=7200)
    await rig.pause("z", seconds=3700)
    await rig.step_at("2027-01-04 13:30")
    assert (await rig.outcomes(), rig.calls) == (["skipped"], [])
    with pytest.raises(ApiError, match="only a TimezoneSchedule"):
        await rig.add("s", "0 * * * *", form=STANDARD, catch_up=7200)


@pytest.mark.parametrize(("held", "failing"), [(True, {"z": "running"}), (False, {})])
async def test_a_match_to_catch_up_is_late_if_it_is_held_back_but_not_if_its_call_is_long(rig, held, failing):
    await rig.add("z", "0 13 * * *", zone="UTC", catch_up=7200)
    rig.clock.advance_to("2027-01-04 13:30")
    rig.hung = {"z"}
    if held:
        await rig.database.write(claims.claim, "another", 10, ())
        await rig.pause("z")
    for time in ("13:30", "13:40"):
        await rig.step_at(f"2027-01-04 {time}")
    assert (await rig.failing(), len(rig.calls)) == (failing, int(not held))


async def test_a_dismissal_spares_the_match_that_waits_behind_a_last_try(rig):
    await rig.set_retry_for("t", 86_400)
    await meet(rig, DOWN)
    rig.hung = {"t"}
    await rig.step_at("2027-01-06 02:59:55")
    await rig.step_for(6)
    assert [dismissal.run for dismissal in await rig.dismiss("t")] == [1]
    rig.hung = set()
    await rig.step()
    await meet(rig, ACCEPTED, "06 03:01")
    assert (await rig.outcomes(), await rig.failing()) == (["failed", "accepted"], {})
