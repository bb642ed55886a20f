"""An inline program of the Automation API, which runs in someone's own process."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from scripts import sandbox

pytestmark = [pytest.mark.pulumi_cli, pytest.mark.extended]  # The SDK refreshes one only with a current CLI.
SERVER = """
import gc, json, sys
import pulumi
from pulumi import automation

def process_wide():
    blocked = [name for name, module in sys.modules.items() if module is None]
    return [gc.get_threshold(), gc.get_freeze_count(), getattr(sys, "tracebacklimit", None), blocked]

def program():
    from pulumi_takoform import HttpWorker, WorkerCronTrigger

    api = HttpWorker("api", name="api", url="http://127.0.0.1:1", handlers=["scheduled"])
    triggers = [WorkerCronTrigger(f"t{n}", name=f"t{n}", worker=api, cron="0 3 * * *") for n in range(2)]
    pulumi.export("space", triggers[0].space)
    pulumi.export("theirs", WorkerCronTrigger.get("theirs", "theirs").cron)

def say(value):
    print(json.dumps(value), flush=True)
    sys.stdin.readline()

before = process_wide()
options = automation.LocalWorkspaceOptions(env_vars=json.loads(sys.argv[1]))
stack = automation.create_stack("dev", "shop", program, opts=options)
stack.preview()
say({name: output.value for name, output in stack.up().outputs.items()})
say(stack.refresh().summary.resource_changes)
stack.destroy()
say(process_wide() == before)
"""


def test_it_deploys_refreshes_and_destroys_with_the_workspaces_settings_and_leaves_its_process_alone(tmp_path, host):
    def next_said():
        server.stdin.write("\n")
        server.stdin.flush()
        return json.loads(server.stdout.readline())

    host.add_trigger("theirs", host.add_worker("other", space="prod"), "0 5 * * *", "prod")
    before = host.generations()
    env_vars = host.environment | {"TAKOFORM_SPACE": "prod", "PULUMI_PYTHON_CMD": sys.executable}
    inactive = sandbox.pulumi_environment(tmp_path, python_bin=Path(sys.base_prefix, "bin"))
    command = [sys.executable, "-c", SERVER, json.dumps(env_vars)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=inactive, cwd=tmp_path, **pipes) as server:
        assert json.loads(server.stdout.readline()) == {"space": "prod", "theirs": "0 5 * * *"}
        assert sorted(r["name"] for r in host.resources(space="prod")) == ["api", "other", "t0", "t1", "theirs"]
        host.delete(host.triggers()["t1"][2]).raise_for_status()
        assert next_said()["delete"] == 1
        assert next_said() is True
    assert host.generations() == before
