"""Which changes give a message. The clock starts at noon on Monday 2027-01-04."""

import uuid

import pytest
from sqlalchemy import true, update

from pulumi_takoform.host.pruning import prune
from pulumi_takoform.host.store.db.schema import runs
from pulumi_takoform.host.store.runs import health, reports
from pulumi_takoform.protocol import ACCEPTED, Outcome, Promise, Verdict
from tests.host.alerts.alerting import FAILING, FAULT, ORIGIN, RECOVERED, add_many
from tests.support.api import STANDARD

pytestmark = [pytest.mark.anyio, pytest.mark.sqlite_only]

DELETED = "Trigger t in space default was deleted before any run succeeded"
CLEARED = "Trigger t in space default no longer counts as failing, but has had no success yet"


@pytest.mark.slow
async def test_a_failure_gives_one_message_and_its_recovery_one_more(alerting, webhook):
    counts = []
    for day, verdict in enumerate([ACCEPTED, FAULT, FAULT, ACCEPTED, ACCEPTED], 5):
        await alerting.run_at(f"{day:02} 03:00", verdict)
        counts.append(len(webhook.messages))
    assert counts == [0, 1, 1, 2, 2]
    link = f"{ORIGIN}/triggers/default/t"
    assert [(message["type"], message["title"], message["message"]) for message in webhook.messages] == [
        ("failure", FAILING, f"At 2027-01-06T03:00:00Z, fault: No disk.\n{link}"),
        ("success", RECOVERED, f"At 2027-01-08T03:00:00Z. The cause had been fault: No disk.\n{link}"),
    ]


async def test_a_failure_that_is_over_before_anyone_looks_is_still_told(rig, alerting, webhook):
    await rig.step_at("2027-01-06 03:00")
    assert (await rig.outcomes(), await rig.failing()) == (["missed", "accepted"], {})
    await alerting.wait(50)
    assert webhook.titles() == [FAILING, RECOVERED]
    assert "missed: " in webhook.messages[0]["message"]


async def test_failed_runs_in_a_row_are_one_failure_however_late_they_are_seen(rig, alerting, webhook):
    for minute in (0, 10):
        await rig.edit("t", f"{minute} 3 * * *")
        rig.verdict = FAULT
        await rig.step_at(f"2027-01-05 03:{minute:02}")
        await rig.replicas[0].fire("t")
        await rig.step()
        await alerting.wait(50)
        rig.verdict = ACCEPTED
        await rig.replicas[0].fire("t")
        await alerting.wait(50)
    assert webhook.titles() == [FAILING, RECOVERED] * 2


async def test_twelve_hours_of_skips_are_a_failure(rig, alerting, webhook):
    for hour in (13, 14, 15):
        await rig.edit("t", f"0 {hour} * * *")
        await alerting.run_at(f"04 {hour}:00", Verdict(Outcome.SKIPPED, "Busy."))
    await rig.edit("t", "0 3 * * *")
    assert webhook.messages == []
    await alerting.run_at("05 01:00", ACCEPTED)
    assert "nothing has been accepted for 12 hours" in webhook.messages[0]["message"]
    await alerting.run_at("05 03:00", ACCEPTED)
    assert webhook.titles() == [FAILING, RECOVERED]


async def test_an_overdue_report_is_a_failure_and_its_arrival_a_recovery(rig, alerting, webhook):
    ticket = "t" * 22
    await alerting.run_at("05 03:00", Verdict(Outcome.RUNNING, "", Promise(ticket, 60)))
    assert webhook.messages == []
    await alerting.wait(50)
    await rig.report(ticket)
    await alerting.wait(50)
    assert webhook.titles() == [FAILING, RECOVERED]


async def test_a_replacement_is_no_recovery_and_neither_is_a_delete(rig, alerting, webhook):
    await alerting.run_at("05 03:00", FAULT)
    await rig.remove("t")
    await alerting.wait(50)
    await rig.add("t", "0 3 * * *", worker="renamed")
    await alerting.run_at("06 03:00", FAULT)
    assert webhook.titles() == [FAILING]
    await rig.remove("t")
    rig.clock.advance(3600)
    await prune(rig.database, 90)
    await alerting.wait(50)
    assert webhook.titles() == [FAILING, DELETED]


@pytest.mark.slow
async def test_work_that_was_failed_for_its_silence_and_beats_again_is_not_said_to_have_recovered(
    rig, alerting, webhook
):
    await alerting.run_at("05 03:00", Verdict(Outcome.RUNNING, "", Promise("t" * 22, 3600)))
    [run] = await rig.runs()
    await rig.database.write(reports.record_job_heartbeat, run.id)
    await alerting.wait(200, every=4)
    await rig.database.write(reports.record_job_heartbeat, run.id)
    await alerting.wait(40)
    assert webhook.titles() == [FAILING, CLEARED]


async def test_a_failure_while_no_trigger_has_the_name_is_told_only_if_one_takes_it(rig, alerting, webhook):
    ticket = "t" * 22
    await alerting.run_at("05 03:00", Verdict(Outcome.RUNNING, "", Promise(ticket, 3600)))
    await rig.remove("t")
    await rig.report(ticket, FAULT)
    await alerting.wait(40, every=40)
    assert webhook.messages == []
    await rig.add("t", "0 3 * * *")
    await alerting.wait(40, every=40)
    assert webhook.titles() == [FAILING]


async def test_a_name_that_is_taken_after_its_failure_has_lapsed_starts_afresh(rig, alerting, webhook):
    await alerting.run_at("05 03:00", FAULT)
    await rig.remove("t")
    rig.clock.advance(3600)
    await rig.add("t", "0 3 * * *")
    await alerting.wait(10)
    await alerting.run_at("06 03:00", FAULT)
    assert webhook.titles() == [FAILING, DELETED, FAILING]


async def test_a_lapsed_failure_that_was_never_told_is_not_told_of_a_new_trigger(rig, alerting, webhook):
    await alerting.fire(FAULT)
    await rig.remove("t")
    rig.clock.advance(3600)
    await rig.add("t", "0 3 * * *")
    await alerting.wait(10)
    assert webhook.messages == []


async def test_a_failure_its_recovery_and_another_in_one_transaction_are_taken_in_order(rig, alerting, webhook):
    def fail_the_first_and_the_last(tx):
        tx.execute(update(runs).where(runs.c.id != 2).values(outcome="fault", detail="No disk."))
        health.take_in(tx, true(), tx.now())

    for _ in range(3):
        await alerting.fire(ACCEPTED)
        rig.clock.advance(1)
    await rig.database.write(fail_the_first_and_the_last)
    await alerting.wait(10)
    assert webhook.titles() == [FAILING]
    assert "Before this it had recovered once" in webhook.messages[0]["message"]


@pytest.mark.slow
async def test_a_trigger_that_flaps_does_not_flood(rig, alerting, webhook):
    await rig.add("poll", "* * * * *", form=STANDARD)
    for minute in range(1, 11):
        rig.verdict = FAULT if minute % 2 else ACCEPTED
        await alerting.wait(60, every=20)
    states = ["is failing", "has recovered"] * 2 + ["is failing again and again"]
    assert webhook.titles() == [f"Trigger poll in space default {state}" for state in states]
    await rig.edit("poll", "0 3 * * *")
    await alerting.run_at("04 12:38", ACCEPTED)
    assert len(webhook.messages) == 5
    await alerting.run_at("04 12:39", ACCEPTED)
    assert webhook.titles()[5:] == ["Trigger poll in space default has recovered"]


@pytest.mark.slow
async def test_1000_failures_over_a_minute_are_three_messages_and_their_recovery_at_once_is_one(rig, alerting, webhook):
    def fail(connection, some):
        for run in some:
            reports.record(connection, run.id, FAULT)

    await add_many(rig, [f"t{number}" for number in range(999)], "0 3 * * *")
    rig.verdict = lambda _: Verdict(Outcome.RUNNING, "", Promise(uuid.uuid4().hex, 3600))
    await rig.step_at("2027-01-05 03:00")
    herd = await rig.runs()
    for start in range(0, 1000, 100):
        await rig.database.write(fail, herd[start : start + 100])
        await alerting.wait(6, every=6)
    await alerting.wait(50)
    assert len(webhook.titles()) == 3
    assert webhook.titles()[2] == "999 triggers of the service http://many are now failing"
    await alerting.run_at("06 03:00", ACCEPTED)
    assert webhook.titles()[3:] == ["1,000 triggers have recovered"]
    assert webhook.messages[3]["message"].count("No disk.") == 2
    assert "default/t9 and 989 more." in webhook.messages[3]["message"]
