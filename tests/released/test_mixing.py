"""This provider and command line meet the host of the last release, which is taken from git history."""

import io
import subprocess
import sys
import tarfile

import pytest

from scripts import sandbox
from tests.support.api import NOWHERE, TOKEN, Api
from tests.support.command import takoform_cron
from tests.support.outside import forward_to
from tests.support.servers import serving
from tests.support.stacks import Stack

LAST_RELEASE = "01b5325"
OLDER = "runs an older release of the embedded host, so nothing was changed. Upgrade"
PROGRAM = f"""
api = HttpWorker("api", url="{NOWHERE}", handlers=["scheduled"])
WorkerCronTrigger("nightly", worker=api, cron="0 3 * * *")
WorkerCronTrigger("weekly", worker=api, cron="0 6 * * 1")
"""


@pytest.fixture(scope="module")
def released_host(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("released"), sandbox.free_port()
    archive = subprocess.run(["git", "archive", LAST_RELEASE, "provider"], cwd=sandbox.ROOT, capture_output=True)
    assert archive.returncode == 0, f"This test needs a clone with commit {LAST_RELEASE} in it: git fetch --unshallow"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    command = [sys.executable, "-m", "pulumi_takoform.cli", "serve", "--port", port]
    environment = sandbox.clean_environment() | {"PYTHONPATH": str(folder / "provider"), "TAKOFORM_TOKEN": TOKEN}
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
