"""Pauses, on a still clock that starts at noon. On PostgreSQL two replicas step; SQLite runs the same."""

import pytest
from sqlalchemy import event

from pulumi_takoform.form.operator_models import Selection, TriggerFilter
from pulumi_takoform.host import pruning
from pulumi_takoform.host.access import Principal, Role
from pulumi_takoform.host.store.operating import pause as pausing
from pulumi_takoform.host.store.queries import status, triggers
from pulumi_takoform.protocol import Outcome, Verdict
from pulumi_takoform.text import timestamp
from tests.support.api import STANDARD

pytestmark = pytest.mark.anyio
ANA = Principal("1", "ana", Role.OPERATE, None)


@pytest.fixture
async def rig(rig):
    """With an every-minute trigger "t"."""
    rig.start(), rig.start()
    await rig.add("t", "* * * * *", form=STANDARD)
    await rig.step_at("2027-01-04 12:00:30")
    return rig


async def pause(rig, name="t", seconds=None, reason=None, is_worker=False):
    target = Selection(worker=name) if is_worker else Selection(name=name)
    return (await rig.database.write(pausing.pause, ANA, target, reason, seconds))[0]


async def resume(rig, name="t", is_worker=False):
    return (
        await rig.database.write(pausing.resume, ANA, Selection(worker=name) if is_worker else Selection(name=name))
    ).names


async def step_at(rig, *times):
    for time in times:
        await rig.step_at(f"2027-01-04 {time}")


async def story(rig):
    """Each run's match and outcome. The calls that were made must be those of the runs that had one."""
    runs = await rig.runs()
    assert len(rig.calls) == sum(run.url is not None for run in runs)
    return [f"{timestamp(run.scheduled_for)[11:16]} {run.outcome}" for run in runs]


async def listed(rig):
    return (await rig.database.read(triggers.page, None, TriggerFilter(), None, 10))[0].document.model_dump()


async def test_a_pause_is_one_skipped_run_and_the_next_match_after_it_fires(rig):
    await pause(rig, reason=" db\0 move ")
    await step_at(rig, "12:01", "12:02", "12:03:10")
    assert ((await listed(rig))["next_run"], await rig.failing()) == (None, {})
    assert await resume(rig) == ["t"]
    assert await resume(rig) == []
    await step_at(rig, "12:03:20", "12:04")
    assert await story(rig) == ["12:01 skipped", "12:04 accepted"]
    skipped = (await rig.runs())[0]
    assert (skipped.asked_by, skipped.detail.endswith("Reason: db\\x00 move")) == ("ana", True)


@pytest.mark.parametrize(("seconds", "first"), [(10, 1), (90, 2), (91, 3), (120, 3)])
async def test_a_timed_pause_ends_by_itself(rig, seconds, first):
    await pause(rig, seconds=seconds)
    assert (await listed(rig))["next_run"] == f"2027-01-04T12:0{first}:00Z"
    await step_at(rig, "12:01", "12:02", "12:02:40", "12:03")
    assert await story(rig) == ["12:01 skipped"] * (first > 1) + [f"12:0{m} accepted" for m in range(first, 4)]
    assert ((await listed(rig))["paused"], await resume(rig)) == (None, [])


async def test_downtime_is_missed_only_outside_the_pause(rig):
    rig.clock.advance_to("2027-01-04 12:03:30")
    await pause(rig, seconds=180)
    rig.clock.advance_to("2027-01-04 12:10")
    await pruning.prune(rig.database, 90)
    await rig.step()
    assert sorted(await story(rig)) == ["12:01 missed", "12:03 skipped", "12:07 missed", "12:10 accepted"]
    assert [timestamp(run.missed_until)[11:16] for run in await rig.runs() if run.missed_until] == ["12:02", "12:09"]


async def test_a_timed_pause_lasts_through_a_clock_that_was_a_day_ahead(rig):
    await pause(rig, seconds=3600)
    await step_at(rig, "12:01")
    await rig.step_at("2027-01-05 12:01:30")
    await pruning.prune(rig.database, 90)
    calls = len(rig.calls)
    rig.clock.wall -= 86_400
    await rig.step_for(2)
    await step_at(rig, "12:02", "13:00")
    assert len(rig.calls) == calls
    await step_at(rig, "13:01")
    assert len(rig.calls) == calls + 1


async def test_matches_that_no_replica_saw_are_not_made_up_by_a_resume(rig):
    await pause(rig)
    rig.clock.advance_to("2027-01-04 12:05:10")
    await resume(rig)
    await step_at(rig, "12:05:20", "12:06")
    assert await story(rig) == ["12:01 skipped", "12:06 accepted"]


async def test_a_new_pause_replaces_the_old(rig):
    await pause(rig)
    await step_at(rig, "12:01:30")
    await pause(rig, seconds=60)
    await step_at(rig, "12:02", "12:03")
    assert await story(rig) == ["12:01 skipped", "12:02 skipped", "12:03 accepted"]


async def test_it_lasts_through_an_edit_a_replacement_and_a_clock_put_back_and_fire_works(rig):
    await pause(rig)
    await step_at(rig, "12:01")
    await rig.edit("t", "*/2 * * * *")
    await step_at(rig, "12:02")
    await rig.remove("t")
    await step_at(rig, "13:01")
    await pruning.prune(rig.database, 90)
    await rig.add("t", "* * * * *", form=STANDARD)
    await step_at(rig, "13:02", "15:00")
    await pruning.prune(rig.database, 90)
    rig.clock.wall -= 4 * 3600
    await rig.step_for(4)
    await step_at(rig, "11:01")
    await rig.replicas[0].fire("t")
    await rig.step()
    assert await story(rig) == ["12:01 skipped", "11:01 accepted"]
    assert (await listed(rig))["paused"]["by"] == "ana"


async def test_it_lapses_an_hour_after_the_name_is_freed(rig):
    await pause(rig)
    await rig.remove("t")
    assert (await rig.database.read(status.summary, None)).paused_count == 0
    await step_at(rig, "13:00:30")
    await rig.add("t", "* * * * *", form=STANDARD)
    await step_at(rig, "13:01")
    assert await story(rig) == ["13:01 accepted"]


async def test_a_workers_triggers_are_paused_together_and_then_cost_no_work(rig):
    for name in ("a", "b"):
        await rig.add(name, "* * * * *", worker="api", form=STANDARD)
    await rig.remove("t")
    assert await pause(rig, "api.w", is_worker=True) == ["a", "b"]
    await step_at(rig, "12:01")
    statements = []
    event.listen(rig.database.engine, "before_cursor_execute", lambda *event: statements.append(event[2]))
    await step_at(rig, "12:02", "12:03")
    assert statements
    assert [text for text in statements if text.startswith(("SELECT pauses", "UPDATE schedules"))] == []
    assert (await resume(rig, "a"), await resume(rig, "api.w", is_worker=True)) == (["a"], ["b"])
    await step_at(rig, "12:04")
    assert await story(rig) == ["12:01 skipped"] * 2 + ["12:04 accepted"] * 2


async def test_a_pause_neither_clears_a_failure_nor_turns_skips_into_one(rig):
    await rig.add("broken", "1 12 * * *", worker="t")
    await rig.edit("t", "2-5 * * * *")
    rig.verdict = Verdict(Outcome.FAULT, "no")
    await step_at(rig, "12:01")
    rig.verdict = Verdict(Outcome.SKIPPED, "busy")
    await step_at(rig, "12:02", "12:03", "12:04")
    await pause(rig, "t.w", is_worker=True)
    await rig.step_at("2027-01-05 12:00:30")
    assert await rig.failing() == {"broken": "fault"}
