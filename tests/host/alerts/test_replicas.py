"""Replicas that send, and write alerts, at the same moment."""

import asyncio
import threading
from contextlib import asynccontextmanager

import pytest
from sqlalchemy import text

from pulumi_takoform.host.store.runs import reports
from pulumi_takoform.protocol import ACCEPTED, Outcome, Promise, Verdict
from scripts.sandbox import wait_for
from tests.host.alerts.alerting import FAILING, FAULT, RECOVERED
from tests.support.webhook import webhook_server

pytestmark = pytest.mark.anyio
on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


def someone_waits_for_a_lock(rig):
    waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
    with rig.database.engine.connect() as connection:
        return connection.scalar(text(waiting))


@asynccontextmanager
async def held_send(rig, alerting, webhook):
    """Have the first replica send what is due, and keep the reply back until the block ends."""
    release, working, before = threading.Event(), webhook.respond, len(webhook.requests)
    webhook.respond = lambda request: (len(webhook.requests) > before + 1 or release.wait()) and working(request)
    await rig.step_for(30)
    sending = asyncio.create_task(alerting.look_from(rig.replicas[0]))
    try:
        await asyncio.to_thread(wait_for, lambda: len(webhook.requests) > before)
        yield
    finally:
        release.set()
        await sending


@pytest.mark.slow
async def test_a_send_that_takes_over_30_seconds_is_not_repeated_by_another_replica(rig, alerting, webhook):
    await alerting.restart(webhook.notify_url, replicas=2)
    await alerting.fire(FAULT)
    async with held_send(rig, alerting, webhook):
        await rig.step_for(40)
        await alerting.look_from(rig.replicas[1])
        assert len(webhook.requests) == 1
    await alerting.wait(40)
    assert webhook.titles() == [FAILING]


async def test_a_failure_that_begins_while_a_recovery_is_on_its_way_is_told(rig, alerting, webhook):
    await alerting.run_at("05 03:00", FAULT)
    await alerting.fire(ACCEPTED)
    async with held_send(rig, alerting, webhook):
        await alerting.fire(FAULT)
    await alerting.wait(40)
    assert webhook.titles() == [FAILING, RECOVERED, FAILING]


async def test_a_recovery_while_its_failure_is_on_its_way_is_told(rig, alerting, webhook):
    await alerting.fire(FAULT)
    async with held_send(rig, alerting, webhook):
        await alerting.fire(ACCEPTED)
    await alerting.wait(40)
    assert webhook.titles() == [FAILING, RECOVERED]


async def start_background_work(rig):
    rig.verdict = lambda worker: Verdict(Outcome.RUNNING, "", Promise(worker.ljust(22, "-"), 3600))
    await rig.step_at("2027-01-05 03:00")


@on_postgres
async def test_a_message_waits_for_a_failure_that_is_being_written(rig, alerting, webhook):
    await rig.add("other", "0 3 * * *")
    await start_background_work(rig)
    run_of = {run.trigger_name: run.id for run in await rig.runs()}
    await rig.database.write(reports.record, run_of["other"], FAULT)
    with rig.database.transaction() as slow:
        reports.record(slow, run_of["t"], FAULT)
        rig.clock.advance(10)
        sending = asyncio.create_task(alerting.look_from(rig.replicas[0], tidy=False))
        await asyncio.to_thread(wait_for, lambda: sending.done() or someone_waits_for_a_lock(rig))
    await sending
    await alerting.wait(40)
    assert webhook.titles() == ["2 triggers are failing"]


@on_postgres
async def test_a_channel_that_is_added_while_a_failure_is_being_written_hears_of_it(rig, alerting):
    await start_background_work(rig)
    [run] = await rig.runs()
    with webhook_server() as new:
        with rig.database.transaction() as slow:
            reports.record(slow, run.id, FAULT)
            starting = asyncio.create_task(alerting.restart(new.notify_url))
            await asyncio.to_thread(wait_for, lambda: starting.done() or someone_waits_for_a_lock(rig))
        await starting
        await alerting.wait(10)
        assert new.titles() == [FAILING]
