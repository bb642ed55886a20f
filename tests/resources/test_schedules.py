"""Real schedules, under the real Pulumi CLI."""

from datetime import datetime

import pytest

from pulumi_takoform.host.store.db.clock import Clock
from scripts.sandbox import wait_for
from tests.support.api import NOWHERE
from tests.support.command import takoform_cron
from tests.support.crons import REAL
from tests.support.hosts import host_in_thread
from tests.support.stacks import Stack


@pytest.mark.extended
def test_every_real_cron_is_one_trigger_as_it_stands(stack, host):
    host.add_worker("api")
    stack.write(
        f"for number, cron in enumerate({REAL!r}):\n"
        '    WorkerCronTrigger(f"t{number}", name=f"t{number}", worker="api", cron=cron, grammar="standard")'
    )
    stack.apply()
    made = host.resources()
    assert len(made) == 1 + len(REAL)
    stack.run("up", "--yes", "--skip-preview", "--refresh", "--expect-no-changes")
    assert [resource["generation"] for resource in host.resources()] == [1] * len(made)


@pytest.mark.extended
def test_an_every_minute_trigger_is_called_in_two_real_minutes_running(tmp_path, sqlite_url, service):
    with host_in_thread(sqlite_url, Clock()) as host:
        Stack(tmp_path, host.environment).apply(f"""
            api = HttpWorker("api", url="{service.url}", handlers=["scheduled"])
            WorkerCronTrigger("poll", worker=api, cron="* * * * *", grammar="standard")
        """)
        second, first = wait_for(lambda: host.finished_runs(2), 180, 0.5)[-2:]
    gap = datetime.fromisoformat(second["scheduled_for"]) - datetime.fromisoformat(first["scheduled_for"])
    assert (first["outcome"], second["outcome"], gap.total_seconds()) == ("accepted", "accepted", 60)


@pytest.mark.extended
def test_a_zoned_schedule_follows_its_worker_and_is_checked_and_read(stack, host):
    def program(api, cron):
        return f"""
            api = HttpWorker("api", name="{api}", url="{NOWHERE}", handlers=["scheduled"])
            TimezoneSchedule("report", name="report", worker=api, cron="{cron}", timezone="Europe/London")
        """

    stack.apply(program("api", "0 9 * * MON-FRI"))
    plan = stack.plan(program("api-2", "30 1 * * *"), "--show-sames", "--show-replacement-steps")
    report = takoform_cron("check", "--format", "json", "--now", "2027-01-04T12:00:00Z", stdin=plan.encode()).json
    assert "clock-change" in [finding["rule"] for finding in report["findings"]]
    stack.apply()
    assert [resource["name"] for resource in host.resources() if resource["spec"].get("timezone")] == ["report"]
    read = 'pulumi.export("zone", TimezoneSchedule.get("same", "report").timezone)'
    assert "Europe/London" in stack.up(program("api-2", "30 1 * * *") + f"    {read}")
