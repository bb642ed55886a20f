"""`retry_for` from the real Pulumi CLI to real host processes, which are killed while the run waits."""

from contextlib import ExitStack

import pytest

from scripts.sandbox import free_port, wait_for
from tests.support.clocks import MONDAY_NOON, at
from tests.support.hosts import Fleet
from tests.support.servers import serving
from tests.support.stacks import Stack

MATCH = at("2027-01-05 03:00")


@pytest.mark.parametrize(
    "database_url", [pytest.param("sqlite", marks=pytest.mark.extended), "postgres"], indirect=True
)
def test_a_service_that_is_down_for_twenty_minutes_gets_its_daily_run_once(database_url, tmp_path):
    """On SQLite there is one host, and on PostgreSQL two replicas."""
    fleet, port = Fleet(database_url, tmp_path, MONDAY_NOON), free_port()

    def start_hosts():
        replica = {"TAKOFORM_SECRET_KEY": "the-hosts-secret-key-" * 2}
        return [running.enter_context(fleet.replica(**replica)) for _ in range(1 if "sqlite:" in database_url else 2)]

    def fail_until(tries, minute):
        """Move the clock on, and wait until that many tries have failed."""
        fleet.set_clock(MATCH + 60 * minute)
        wait_for(lambda: any(run["tries"] >= tries for run in hosts[-1].runs()))

    with ExitStack() as running:
        hosts = start_hosts()
        Stack(tmp_path, hosts[0].environment).apply(f"""
            api = HttpEndpoint("api", url="http://127.0.0.1:{port}/bill?key=the-key", retry_for="2h")
            WorkerCronTrigger("bill", name="bill", worker=api, cron="0 3 * * *")
        """)
        fail_until(5, minute=0)  # The next wait is 8 s, so the kill falls between two tries.
        for host in hosts:
            host.process.kill()
            host.process.wait()
        fleet.set_clock(MATCH + 60 * 10)
        hosts = start_hosts()
        for tries, minute in ((6, 10), (7, 15), (8, 20)):
            fail_until(tries, minute)
        assert [run["outcome"] for run in hosts[0].runs()] == ["running"]

        service = running.enter_context(serving(port=port))
        fleet.set_clock(MATCH + 60 * 22)
        [run] = wait_for(lambda: hosts[0].finished_runs(1))
        assert run["outcome"] == "accepted"

        fleet.set_clock(MATCH + 86_400)  # Once tomorrow's run is over, any second call for today's has had its chance.
        wait_for(lambda: hosts[0].finished_runs(2))
        days = [request.headers["takoform-cron-scheduled-for"] for request in service.requests]
        assert days == ["2027-01-05T03:00:00Z", "2027-01-06T03:00:00Z"]
        assert service.requests[0].target == "/bill?key=the-key"
