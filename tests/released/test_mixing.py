"""This release meets the last one, which is taken from git history."""

import io
import os
import subprocess
import sys
import tarfile

import pytest

from scripts import sandbox
from tests.support.api import NOWHERE, TOKEN, Api
from tests.support.command import takoform_cron
from tests.support.outside import forward_to
from tests.support.servers import serving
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
