"""Alerts from real host processes, about a trigger that the real Pulumi CLI made."""

import json
import threading
from contextlib import ExitStack, closing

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


def test_one_message_for_a_failure_and_one_for_its_recovery_through_an_outage_and_a_kill(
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

        service.respond = lambda request: Response()
        fleet.set_clock(at("2027-01-06 03:00"))
        wait_for(lambda: survivor.finished_runs(2))
        everything = str([stored(select(table)) for table in metadata.tables.values()])
        hurry(lambda: len(webhook.messages) == 2)
        later = fleet.now() + 120
        hurry(lambda: fleet.now() > later)

        assert webhook.titles() == [f"Trigger bill in space default {s}" for s in ("is failing", "has recovered")]
        cause, link = webhook.messages[0]["message"].splitlines()
        assert cause.endswith("fault: No disk. <!channel>")
        assert link == f"{survivor.url}/triggers/default/bill"
        metrics = survivor.http.get("/metrics").text
        assert 'takoform_cron_alert_errors_total{channel="1"}' in metrics
    assert "No disk." in everything
    assert SECRET not in everything + metrics + "".join(host.log.read_text() for host in hosts)
