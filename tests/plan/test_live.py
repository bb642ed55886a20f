"""What only the real Pulumi CLI can show. The other tests here read recordings."""

import json
import signal
import subprocess

import pytest

from scripts.sandbox import wait_for
from tests.plan.plans import EVERY_DENIAL, check, found, recorded, refusal
from tests.plan.record import live_plans
from tests.plan.scenarios import SCENARIOS

pytestmark = pytest.mark.pulumi_cli


def job(service, resource="job"):
    return f"""
api = HttpWorker("api", url="{service.url}", handlers=["scheduled"])
WorkerCronTrigger("{resource}", name="nightly", worker=api.name, cron="0 3 * * *")
"""


def shape(plan):
    """Each step's resource and operation, and the names of its inputs."""
    return {
        (step["urn"], step["op"], *sorted(step.get("newState", {}).get("inputs", {}).keys() - {"__provider"}))
        for step in json.loads(plan)["steps"]
        if "takoform:" in step["urn"]
    }


@pytest.mark.parametrize(
    "scenario", [pytest.param(name, marks=[] if name == "kinds" else pytest.mark.extended) for name in SCENARIOS]
)
def test_the_current_recordings_are_not_stale(scenario, tmp_path):
    for name, live in live_plans(SCENARIOS[scenario], tmp_path).items():
        advice = f"{name}.json is stale. Run: python -m tests.plan.record"
        if name == "failed":  # How far a failed preview gets is chance.
            assert found(check(live)) >= {("preview-failed", "bad")}, advice
        else:
            assert shape(live) == shape(recorded(name)), advice
            assert check(live, "--deny", EVERY_DENIAL) == check(recorded(name), "--deny", EVERY_DENIAL), advice


def test_the_update_fails_as_name_taken_says(stack, service):
    stack.apply(job(service))
    assert found(check(stack.plan(job(service, "renamed")))) == {("name-taken", "renamed")}
    assert 'name "nightly" is taken' in stack.refused("up", "--yes", "--skip-preview")


def test_pulumis_other_outputs_are_named(stack):
    stack.write("")
    saved = stack.folder / "saved.json"
    assert "in text" in refusal(stack.run("preview", "--save-plan", str(saved), PULUMI_EXPERIMENTAL="1").encode())
    assert "--save-plan" in refusal(saved.read_bytes())
    assert "stack export" in refusal(stack.run("stack", "export").encode())
    assert "engine events" in refusal(stack.run("preview", "--json", PULUMI_ENABLE_STREAMING_JSON_PREVIEW="1").encode())


def test_a_cancelled_preview_is_refused(stack, service):
    waiting, go = stack.folder / "waiting", stack.folder / "go"
    stack.write(
        f"{job(service)}import os, time\nopen('waiting', 'w')\nwhile not os.path.exists('go'): time.sleep(0.05)"
    )
    command = stack.command("preview", "--json")
    with subprocess.Popen(command, cwd=stack.folder, env=stack.env, stdout=subprocess.PIPE) as pulumi:
        wait_for(waiting.exists)
        pulumi.send_signal(signal.SIGINT)
        go.touch()
        assert "cancelled" in refusal(pulumi.stdout.read())
