"""This release meets the last one, which is taken from git history."""

import io
import os
import subprocess
import sys
import tarfile

import pytest

from scripts import sandbox
from tests.support.api import NOWHERE, OWN, TOKEN, Api
from tests.support.clocks import MONDAY_NOON, RunningClock, at
from tests.support.command import takoform_cron
from tests.support.hosts import Fleet, host_in_thread
from tests.support.outside import forward_to
from tests.support.servers import Response, serving
from tests.support.settings import get_settings
from tests.support.stacks import Stack

LAST_RELEASE = "46123d4"
OLDER = "runs an older release of the embedded host, so nothing was changed. Upgrade"
PROGRAM = f"""
api = HttpWorker("api", url="{NOWHERE}", handlers=["scheduled"])
WorkerCronTrigger("nightly", worker=api, cron="0 3 * * *")
WorkerCronTrigger("weekly", worker=api, cron="0 6 * * 1")
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The folder that has the last release's package."""
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.run(["git", "archive", LAST_RELEASE, "provider"], cwd=sandbox.ROOT, capture_output=True)
    assert archive.returncode == 0, f"This test needs a clone with commit {LAST_RELEASE} in it: git fetch --unshallow"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder / "provider"


@pytest.fixture(scope="module")
def released_host(released):
    folder, port = released.parent, sandbox.free_port()
    command = [sys.executable, "-m", "pulumi_takoform.cli", "serve", "--port", port]
    environment = sandbox.clean_environment() | {"PYTHONPATH": str(released), "TAKOFORM_TOKEN": TOKEN}
    api = Api(f"http://127.0.0.1:{port}")
    with sandbox.server(command, port, folder / "host.log", cwd=folder, env=environment), api.http:
        api.add_trigger("report", api.add_worker("billing"))
        yield api


@pytest.fixture
def older(released_host):
    """The released host, behind a server that records each request."""
    with serving(forward_to(released_host)) as front:
        front.environment = released_host.environment | {"TAKOFORM_ENDPOINT": front.url}
        yield front


def test_the_provider_says_that_the_host_is_older_and_changes_nothing(older, tmp_path):
    stack = Stack(tmp_path, older.environment)
    stack.write(PROGRAM)
    diagnostics = stack.refused("up", "--yes", "--skip-preview").partition("Diagnostics:")[2]
    assert diagnostics.count(OLDER) == 1
    assert {request.method for request in older.requests} == {"GET"}
    assert stack.state() == {}


@pytest.mark.parametrize("command", ["list", "runs", "status", "fire report", "pause report", "token revoke ci"])
def test_a_command_says_that_the_host_is_older_and_changes_nothing(older, command):
    ran = takoform_cron(*command.split(), **older.environment)
    assert ran.code == 2
    assert ran.err.count(OLDER) == 1
    assert {request.method for request in older.requests} == {"GET"}


def test_the_last_provider_cannot_put_back_its_default_statuses(released, host, tmp_path):
    """They have 504 among them, which this host would repeat as if the user had listed it."""
    path = os.pathsep.join([str(released), os.environ["PYTHONPATH"]])
    stack = Stack(tmp_path, host.environment | {"PYTHONPATH": path})
    stack.apply(f'HttpEndpoint("payroll", url="{NOWHERE}", retry_for="2h", retry_statuses=[503])')
    stack.write(f'HttpEndpoint("payroll", url="{NOWHERE}", retry_for="2h")')
    assert "Upgrade pulumi-takoform in this Pulumi program" in stack.refused("up", "--yes", "--skip-preview")
    [worker] = host.resources()
    assert get_settings(host, worker["uid"])["retryStatuses"] == [503]


def test_a_pause_a_failure_a_retry_and_background_work_of_the_last_release_carry_on(released, database_url, tmp_path):
    """The last release's provider deploys them, and its host is killed with them in its database."""
    ticket, match = "t" * 22, at("2027-01-05 03:00")
    replies = {
        "/paused": Response(),
        "/failed": Response(500),
        "/retried": Response(503, headers={"Retry-After": "300"}),
        "/working": Response(headers={"Cyclic-Trigger": f'started;ticket="{ticket}";time-limit=3600'}),
    }
    of_then = {"PYTHONPATH": os.pathsep.join([str(released), os.environ["PYTHONPATH"]])}
    fleet = Fleet(database_url, tmp_path, MONDAY_NOON)
    with serving(lambda request: replies[request.path]) as service:
        with fleet.replica(**of_then) as old:
            stack = Stack(tmp_path, old.environment)
            program = f"""
                for job in {[path[1:] for path in replies]}:
                    route = HttpEndpoint(f"{{job}}-route", url=f"{service.url}/{{job}}", retry_for="2h")
                    WorkerCronTrigger(job, worker=route, cron="0 3 * * *")
            """
            stack.apply(program, **of_then)
            old.http.post(f"{OWN}/pauses", json={"space": "default", "name": "paused"}).raise_for_status()
            fleet.set_clock(match)
            sandbox.wait_for(lambda: sum(bool(run["detail"]) for run in old.runs()) == 4)
            old.process.kill()
            old.process.wait()
        before = {request.path: request.headers["idempotency-key"] for request in service.requests}
        service.requests.clear()
        service.respond = lambda request: Response()

        with host_in_thread(database_url, RunningClock(match + 400), port=old.http.base_url.port) as host:
            stack.run("preview", "--expect-no-changes")
            status = takoform_cron("status", "--format", "json", **host.environment).json
            assert [len(status[key]) for key in ("failing", "paused")] == [1, 1]
            host.http.post(f"{OWN}/reports", json={"ticket": ticket}).raise_for_status()
            assert takoform_cron("fire", "failed", **host.environment).code == 0
            runs = sandbox.wait_for(lambda: host.finished_runs(5))
            assert sorted(run["outcome"] for run in runs) == ["accepted"] * 3 + ["failed", "skipped"]
            assert takoform_cron("status", **host.environment).code == 0
        after = sorted((request.path, request.headers["idempotency-key"]) for request in service.requests)
        assert after == [(path, before[path]) for path in ("/failed", "/retried")]
