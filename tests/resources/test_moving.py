"""The worked cases in docs/reference/schedulers.md, and the examples that it links to."""

import os
import re
import shutil

import pytest

from scripts import sandbox
from tests.support.api import OWN
from tests.support.clocks import at
from tests.support.command import takoform_cron
from tests.support.hosts import host_in_thread
from tests.support.stacks import Stack

EXAMPLES = sandbox.ROOT / "examples"
PAGE = (sandbox.ROOT / "docs" / "reference" / "schedulers.md").read_text(encoding="utf-8")
SECRET = "the-cron-secret-of-the-shop"


@pytest.fixture
def host(sqlite_url):
    with host_in_thread(sqlite_url, google_accounts=["default=cron@shop.iam.gserviceaccount.com"]) as api:
        yield api


def test_each_worked_case_passes_a_preview_and_has_its_old_schedule(stack):
    stack.run("config", "set", "--secret", "cronSecret", SECRET)
    cases = PAGE.partition("## Take over a live trigger")[0]
    plan = stack.plan("\n".join(re.findall(r"```python\n(.*?)```", cases, re.DOTALL)))
    report = takoform_cron("check", "--strict", "--format", "json", stdin=plan.encode()).json
    assert report["findings"] == []
    assert {change["resource"]: change["after"]["schedule"] for change in report["changes"]} == {
        "digest": "At 08:00 UTC, Monday to Friday",
        "invoices": "At 06:00 on day 1 of every month, America/New_York time",
        "payroll": "At 10:15 UTC on the last Friday of every month",
        "purge": "At 02:30 every day, Asia/Tokyo time",
        "report": "At 17:00 UTC every Friday",
    }
    assert SECRET not in plan


@pytest.mark.extended
@pytest.mark.skipif(not shutil.which("node"), reason="Node is not on PATH")
def test_the_plain_route_in_node_is_called_as_it_stands(tmp_path, host):
    folder, port = shutil.copytree(EXAMPLES / "node", tmp_path / "project"), sandbox.free_port()
    command, log = ["node", folder / "server.mjs", port], tmp_path / "node.log"
    with sandbox.server(command, port, log, env=os.environ | {"CRON_SECRET": SECRET}):
        stack = Stack(tmp_path, host.environment)
        stack.run("config", "set", "--secret", "cronSecret", SECRET)
        stack.apply(None, "--config", f"origin=http://127.0.0.1:{port}")
        host.clock.set(at("2027-01-05 07:00"))
        [run] = sandbox.wait_for(lambda: host.finished_runs(1))
    assert run["outcome"] == "accepted"
    assert log.read_text() == "sending 100 digests\n"


@pytest.mark.extended
def test_a_pull_requests_stack_runs_only_by_hand_beside_production(tmp_path, host, service):
    shutil.copytree(EXAMPLES / "pull-requests", tmp_path / "project")
    for name in ("prod", "pr-123"):
        stack = Stack(tmp_path, host.environment, name)
        stack.apply(None, "--config", f"origin={service.url}/{name}")
    host.clock.set(at("2027-01-05 03:00"))
    runs = sandbox.wait_for(lambda: host.finished_runs(1))
    assert [(run["space"], run["outcome"]) for run in runs] == [("prod", "accepted")]
    assert takoform_cron("fire", "invoices", "--space", "pr-123", **host.environment).code == 0
    assert [request.path for request in service.requests] == ["/prod/jobs/cleanup", "/pr-123/jobs/invoices"]
    stack.run("destroy", "--yes", "--skip-preview", "--remove")
    assert {trigger["space"] for trigger in host.pages(f"{OWN}/triggers", {})} == {"prod"}
