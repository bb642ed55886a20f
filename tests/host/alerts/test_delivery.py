"""Channels that are down, slow, new or for one space, and what alerts cost."""

import pytest
from sqlalchemy import event, func, select

from pulumi_takoform.host.store.db.schema import alert_channels, alerts
from pulumi_takoform.protocol import ACCEPTED
from scripts.sandbox import wait_for
from tests.host.alerts.alerting import FAILING, FAULT, RECOVERED, add_many
from tests.support.clocks import at
from tests.support.hosts import host_in_thread
from tests.support.servers import Response, stuck_service
from tests.support.webhook import webhook_server

pytestmark = pytest.mark.anyio


async def rows(rig, *tables):
    return await rig.database.read(lambda c: [c.scalar(select(func.count()).select_from(table)) for table in tables])


@pytest.mark.parametrize("status", [503, None])
async def test_a_dead_channel_and_a_restart_lose_nothing(alerting, webhook, status):
    webhook.status = status
    await alerting.run_at("05 03:00", FAULT)
    assert len(webhook.requests) == 2
    await alerting.run_at("06 03:00", ACCEPTED)
    await alerting.restart(webhook.notify_url)
    webhook.status = 200
    await alerting.wait(100)
    assert webhook.titles() == [FAILING, RECOVERED]


async def test_after_an_outage_a_channels_last_word_on_a_trigger_is_true(alerting, webhook):
    webhook.status = 503
    for day, verdict in enumerate([FAULT, ACCEPTED, FAULT], 5):
        await alerting.run_at(f"{day:02} 03:00", verdict)
    webhook.status = 200
    await alerting.wait(100)
    assert webhook.titles() == [FAILING]
    assert "Before this it had recovered once, and failed again." in webhook.messages[0]["message"]


async def test_a_channel_that_dies_between_two_messages_gets_neither_twice(rig, alerting, webhook):
    working = webhook.respond
    webhook.respond = lambda request: Response(503) if webhook.messages else working(request)
    await alerting.run_at("06 03:00", ACCEPTED)
    assert webhook.titles() == [FAILING]
    webhook.respond = working
    await alerting.wait(50)
    assert webhook.titles() == [FAILING, RECOVERED]


async def test_each_channel_has_its_own_space_and_its_own_place(rig, alerting, webhook):
    await add_many(rig, ["bill"], "0 3 * * *", "prod")
    with webhook_server() as prod:
        await alerting.restart(webhook.notify_url, f"prod={prod.notify_url}?team=ops")
        webhook.status = 503
        await alerting.run_at("05 03:00", FAULT)
        assert (prod.titles(), webhook.titles()) == (["Trigger bill in space prod is failing"], [])
        webhook.status = 200
        await alerting.wait(50)
        assert (len(prod.messages), webhook.titles()) == (1, ["2 triggers are failing"])


@pytest.mark.slow
async def test_a_new_channel_is_told_what_is_failing_and_not_what_is_over(rig, alerting, webhook):
    await rig.add("over", "0 2 * * *")
    await alerting.run_at("05 02:00", FAULT)
    await alerting.run_at("05 03:00", FAULT)
    await alerting.run_at("06 02:00", ACCEPTED)
    await alerting.wait(70)
    with webhook_server() as new:
        await alerting.restart(webhook.notify_url, new.notify_url)
        await alerting.wait(50)
        assert (new.titles(), len(webhook.messages)) == ([FAILING], 3)


async def test_nothing_stays_stored_once_it_is_told_and_calm(rig, alerting):
    await alerting.run_at("05 03:00", FAULT)
    await alerting.run_at("06 03:00", ACCEPTED)
    await alerting.wait(3600, every=3600)
    assert await rows(rig, alerts) == [0]


@pytest.mark.slow
async def test_a_dead_channel_keeps_one_row_for_a_trigger_however_often_it_flaps(rig, alerting, webhook):
    webhook.status = 503
    for day in (5, 6, 7):
        await alerting.run_at(f"{day:02} 03:00", ACCEPTED)
        for verdict in (FAULT, ACCEPTED) * 4:
            rig.clock.advance(1)
            await alerting.fire(verdict)
    assert await rows(rig, alerts) == [1]
    webhook.status = 200
    await alerting.wait(1800, every=1800)
    await alerting.wait(10)
    assert webhook.titles() == [f"{FAILING} again and again", RECOVERED]
    assert "Before this it had recovered 11 times" in webhook.messages[0]["message"]


async def test_a_herd_takes_one_statement_for_its_alerts_and_a_healthy_one_none(rig, alerting):
    statements, counts = [], []
    event.listen(rig.database.engine, "before_cursor_execute", lambda *event: statements.append(event[2:]))
    await add_many(rig, [f"t{number}" for number in range(30)], "0 3 * * *")
    for day, rig.verdict in enumerate([ACCEPTED, FAULT, FAULT, ACCEPTED], 5):
        statements.clear()
        await rig.step_at(f"2027-01-{day:02} 03:00")
        counts.append(sum(len(values) if many else 1 for sql, values, _, many in statements if "alerts" in sql))
    assert counts == [0, 1, 0, 1]


async def test_a_host_that_has_lost_its_channels_forgets_them_after_a_day(rig, alerting):
    await alerting.run_at("05 03:00", FAULT)
    await alerting.restart()
    for day, verdict in enumerate([ACCEPTED, FAULT, ACCEPTED, FAULT], 6):
        await alerting.run_at(f"{day:02} 03:00", verdict)
    assert await rows(rig, alert_channels, alerts) == [0, 0]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.slow
async def test_healthy_triggers_and_their_runs_cost_alerts_nothing(rig, alerting, webhook):
    executed = []
    event.listen(rig.database.engine, "checkout", lambda c, *_: c.set_progress_handler(lambda: executed.append(1), 10))

    async def instructions(day):
        """How many tens SQLite executes to tell of one failure and its recovery."""
        rig.verdict, total = ACCEPTED, 0
        await rig.step_at(f"2027-01-{day} 02:00")
        for rig.verdict in (FAULT, ACCEPTED):
            await rig.step()
            await rig.replicas[0].fire("t")
            await rig.step()
            executed.clear()
            for _ in range(4):
                rig.clock.advance(20)
                await alerting.look()
            total += len(executed)
        return total

    await rig.edit("t", "0 3 1 1 *")
    alone = await instructions("05")
    await add_many(rig, [f"t{number}" for number in range(200)], "0 2 * * *")
    assert 0 < await instructions("06") < 1.25 * alone
    assert webhook.titles() == [FAILING, RECOVERED] * 2


@pytest.mark.slow
def test_a_channel_that_hangs_delays_no_call_and_no_other_channel(sqlite_url, service, webhook):
    service.respond = lambda request: Response(500)
    with (
        stuck_service() as stuck,
        host_in_thread(sqlite_url, notify=[stuck.url.replace("http", "json"), webhook.notify_url]) as host,
    ):
        host.add_trigger("t", host.add_worker("api", service.url))
        host.clock.set(at("2027-01-05 03:00"))
        wait_for(lambda: host.finished_runs(1))
        wait_for(lambda: host.clock.set(host.clock.now() + 5) or (stuck.requests and webhook.messages), every=0.3)
        service.respond = lambda request: Response()
        host.clock.set(at("2027-01-06 03:00"))
        wait_for(lambda: host.finished_runs(2))
        wait_for(lambda: host.clock.set(host.clock.now() + 5) or len(webhook.messages) == 2, every=0.3)
        assert (webhook.titles(), len(stuck.requests)) == ([FAILING, RECOVERED], 1)
        stuck.release.set()
