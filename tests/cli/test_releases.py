"""The first release's command line and provider with this host, and this command line with its host."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from scripts import sandbox
from tests.support.api import STANDARD, TOKEN, Api
from tests.support.command import takoform_cron
from tests.support.hosts import host_in_thread
from tests.support.releases import FIRST_RELEASE, released_environment
from tests.support.servers import Response
from tests.support.stacks import Stack

COMMAND = [sys.executable, "-m", "pulumi_takoform.cli"]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return sandbox.clean_environment() | released_environment(tmp_path_factory.mktemp("released"))


def test_the_released_command_reads_every_kind_of_trigger_and_skipped_runs(released, host, service):
    def old(*arguments):
        done = subprocess.run([*COMMAND, *arguments], env=released | host.environment, capture_output=True, text=True)
        assert done.stderr == ""
        return done.returncode, done.stdout

    worker = host.add_worker("api", service.url)
    host.add_trigger("closed", worker)
    host.add_trigger("standard", worker, "0 */6 * * *", form=STANDARD)
    host.add_trigger("zoned", worker, "0 9 * * 1-5", zone="Europe/London")
    service.respond = lambda request: Response(headers={"Cyclic-Trigger": "skipped;reason=busy"})
    code, shown = old("fire", "zoned")
    assert (code, "skipped" in shown, "TOOK" in shown) == (1, True, False)
    assert [run | {"asked_by": "host"} for run in json.loads(old("runs", "--format", "json")[1])] == host.runs()
    assert takoform_cron("pause", "closed", **host.environment).code == 0
    listed = json.loads(old("list", "--format", "json")[1])
    assert {t["name"]: t["last_outcome"] for t in listed} == {"closed": None, "standard": None, "zoned": "skipped"}
    assert old("status")[0] == 0


def test_the_released_provider_deploys_beside_the_wider_forms(released, host, tmp_path):
    worker = host.add_worker("api")
    host.add_trigger("standard", worker, "0 */6 * * *", form=STANDARD)
    host.add_trigger("zoned", worker, "0 9 * * 1-5", zone="Europe/London")
    stack = Stack(tmp_path, host.environment | {"PYTHONPATH": released["PYTHONPATH"]})
    stack.up(f"""
        import pulumi_takoform
        assert "{FIRST_RELEASE}" in pulumi_takoform.__file__
        WorkerCronTrigger("t", name="closed", worker="api", cron="0 3 * * *")
    """)
    assert host.triggers().keys() == {"closed", "standard", "zoned"}
    stack.run("destroy", "--yes", "--skip-preview")
    assert host.triggers().keys() == {"standard", "zoned"}


def test_the_released_host_serves_this_command_and_its_failures_outlast_an_upgrade(released, tmp_path, service):
    port, file = sandbox.free_port(), tmp_path / "host.db"
    old = Api(f"http://127.0.0.1:{port}")
    serve = [*COMMAND, "serve", "--port", port, "--database", f"sqlite:///{file}"]
    with sandbox.server(serve, port, tmp_path / "log", env=released | {"TAKOFORM_TOKEN": TOKEN}), old.http:
        sandbox.wait_for(lambda: old.http.get("/readyz").is_success)
        worker = old.add_worker("api", service.url)
        for name, statuses in (("mended", (500, 200)), ("broken", (200, 500))):
            old.add_trigger(name, worker, "0 0 30 2 *")
            for status in statuses:
                service.respond = lambda request, status=status: Response(status)
                assert takoform_cron("fire", name, **old.environment).code == (status != 200)
        assert [takoform_cron(command, **old.environment).code for command in ("list", "runs", "status")] == [0, 0, 1]
        assert "need a newer host" in takoform_cron("runs", "--outcome", "fault", **old.environment).err
        for command in (
            "pause broken",
            "resume broken",
            "token create ci --role read",
            "token list",
            "token revoke ci",
        ):
            refused = takoform_cron(*command.split(), **old.environment)
            assert (refused.code, "need a newer host" in refused.err) == (2, True)
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("SELECT * FROM takoform_cron_version").fetchall() == [("0001",)]
    with host_in_thread(f"sqlite:///{file}") as new:
        listed = takoform_cron("list", "--format", "json", **new.environment).json
    assert {trigger["name"]: trigger["failing"] for trigger in listed} == {"mended": False, "broken": True}
