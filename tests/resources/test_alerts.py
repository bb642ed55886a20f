"""Alerts from real host processes, about a trigger that the real Pulumi CLI made."""

import json
import threading
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import select

from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.schema import alert_channels, metadata
from scripts.sandbox import wait_for
from tests.support.clocks import MONDAY_NOON, at
from tests.support.hosts import Fleet
from tests.support.servers import Response
from tests.support.stacks import Stack
from tests.support.webhook import SECRET, webhook_server


def logged(host, event):
    entries = [json.loads(line) for line in host.log.read_text().splitlines() if line.startswith("{")]
    return [entry for entry in entries if entry["event"] == event]


@pytest.mark.parametrize(
    "database_url", [pytest.param("sqlite", marks=pytest.mark.extended), "postgres"], indirect=True
)
def test_nine_days_of_failure_give_a_message_a_reminder_a_day_and_a_recovery_through_an_outage_and_a_kill(
    database_url, tmp_path, service
):
    fleet, sending, killed = Fleet(database_url, tmp_path, MONDAY_NOON), threading.Event(), threading.Event()

    def hurry(condition):
        return wait_for(lambda: fleet.set_clock(fleet.now() + 10) or condition(), every=0.3)

    def hang(request):
        sending.set()
        killed.wait(60)

    def start():
        hosts.append(stack.enter_context(fleet.replica("--notify", webhook.notify_url)))

    def stored(query):
        with database.engine.connect() as connection:
            return connection.execute(query).all()

    with ExitStack() as stack:
        webhook, hosts = stack.enter_context(webhook_server()), []
        database = stack.enter_context(closing(Database(database_url)))
        for _ in range(1 if (on_sqlite := database_url.startswith("sqlite")) else 2):
            start()
        Stack(tmp_path, hosts[0].environment).apply(f"""
            api = HttpWorker("api", url="{service.url}", handlers=["scheduled"])
            WorkerCronTrigger("bill", name="bill", worker=api, cron="0 3 * * *")
        """)

        service.respond, webhook.status = lambda request: Response(body={"fault": "No disk. <!channel>"}), 503
        fleet.set_clock(at("2027-01-05 03:00"))
        wait_for(lambda: hosts[0].finished_runs(1))
        [error, *_] = hurry(lambda: [entry for host in hosts for entry in logged(host, "alert not sent")])
        assert (error["channel"], error["cause"]) == (1, "HTTP 503")

        working, webhook.respond = webhook.respond, hang
        hurry(sending.is_set)
        [(sender,)] = stored(select(alert_channels.c.replica))
        [doomed] = [host for host in hosts if logged(host, "started")[0]["replica"] == sender]
        doomed.process.kill()
        doomed.process.wait()
        webhook.respond, webhook.status = working, 200
        killed.set()
        if on_sqlite:
            start()
        [survivor] = [host for host in hosts if host is not doomed]
        hurry(lambda: webhook.messages)

        if not on_sqlite:
            start()

        for day in range(1, 9):
            fleet.set_clock(at("2027-01-05 03:00") + day * 86_400)
            wait_for(lambda day=day: survivor.finished_runs(day + 1))
            fleet.set_clock(fleet.now() + 3600)
            wait_for(lambda day=day: len(webhook.messages) > day)

        service.respond = lambda request: Response()
        fleet.set_clock(at("2027-01-14 03:00"))
        wait_for(lambda: survivor.finished_runs(10))
        everything = str([stored(select(table)) for table in metadata.tables.values()])
        hurry(lambda: len(webhook.messages) == 10)
        fleet.set_clock(fleet.now() + 3600)
        later = fleet.now() + 60
        hurry(lambda: fleet.now() > later)

        states = ["is failing", *["is still failing"] * 8, "has recovered"]
        assert webhook.titles() == [f"Trigger bill in space default {state}" for state in states]
        cause, link = webhook.messages[0]["message"].splitlines()
        assert cause.endswith("fault: No disk. <!channel>")
        assert link == f"{survivor.url}/triggers/default/bill"
        metrics = survivor.http.get("/metrics").text
        assert 'takoform_cron_alert_errors_total{channel="1"}' in metrics
    assert "No disk." in everything
    assert SECRET not in everything + metrics + "".join(host.log.read_text() for host in hosts)


def test_with_alert_after_a_blip_gives_no_message_and_a_lasting_failure_one(sqlite_url, tmp_path, service):
    def pass_minutes(minutes):
        fleet.set_clock(fleet.now() + 60 * minutes)

    def run(name, reply):
        service.respond = lambda request: reply
        wait_for(lambda: host.http.get("/readyz").is_success)
        host.fire(name)

    fleet = Fleet(sqlite_url, tmp_path, MONDAY_NOON)
    with webhook_server() as webhook, fleet.replica("--notify", webhook.notify_url, "--alert-after", "5m") as host:
        worker = host.add_worker("api", service.url)
        for name in ("blip", "lasting"):
            host.add_trigger(name, worker)
            run(name, Response(500))
        pass_minutes(1)
        run("blip", Response())
        pass_minutes(5)
        wait_for(lambda: webhook.messages)
        assert webhook.titles() == ["Trigger lasting in space default is failing"]
