"""Adoption, outside hosts and interruptions, under the real Pulumi CLI."""

import json
import threading

import pytest

from tests.support.outside import any_host
from tests.support.stacks import Stack, kill_with_descendants


@pytest.fixture
def front(sqlite_url):
    with any_host("embedded", sqlite_url) as server:
        yield server


def trigger(logical="nightly", worker="good", cron="0 3 * * *", more=""):
    return f'WorkerCronTrigger("{logical}", worker="{worker}", cron="{cron}", {more})\n'


def test_adopt_rename_and_get(stack, host):
    worker = host.add_worker("good")
    uid = host.add_trigger("legacy", worker, "0 1 * * *")
    host.add_trigger("theirs", worker, "0 2 * * 0")
    stack.write(trigger(more='name="legacy"'))
    assert "adopt=True" in stack.refused("preview")
    stack.apply(trigger(more='name="legacy", adopt=True'))
    read = 'pulumi.export("words", WorkerCronTrigger.get("theirs", "default/theirs").schedule)'
    assert "At 02:00 UTC every Sunday" in stack.up(trigger("renamed", more='name="legacy", adopt=True') + read)
    assert host.triggers()["legacy"] == ("good", "0 3 * * *", uid)
    stack.run("destroy", "--yes", "--skip-preview", "--refresh")
    assert list(host.triggers()) == ["theirs"]


@pytest.mark.extended
def test_after_a_kill_in_the_middle_of_a_create_the_messages_one_step_leaves_one_trigger(tmp_path, front):
    stack, made, killed = Stack(tmp_path, front.environment), threading.Event(), threading.Event()

    def hold_the_reply(request):
        reply = front.behind(request)
        if request.method == "POST":
            made.set()
            killed.wait(60)
        return reply

    front.respond = hold_the_reply
    stack.write(trigger())
    with stack.start("up", "--yes", "--skip-preview") as pulumi:
        assert made.wait(120)
        kill_with_descendants(pulumi)
    killed.set()
    before = front.model.triggers()
    stack.run("cancel", "--yes")  # Pulumi's own lock on the stack, which no provider can release.
    assert "`TAKOFORM_ADOPT=1 pulumi up`" in stack.refused("up", "--yes")
    stack.run("up", "--yes", TAKOFORM_ADOPT="1")
    stack.run("preview", "--expect-no-changes")
    assert front.model.triggers() == before
    assert [stack.state()["nightly"]["id"]] == [uid for _, _, uid in before.values()]


def test_the_life_cycle_on_a_v1beta1_host(tmp_path):
    with any_host("v1beta1") as server:
        stack = Stack(tmp_path, server.environment)
        stack.up(trigger(more='name="nightly"'))
        stack.write(trigger(worker="other", more='name="nightly"'))
        assert "deployment=" in stack.refused("up", "--yes", "--skip-preview")
        plan = json.loads(stack.plan(trigger(worker="other", more='name="nightly", deployment="other-live"')))
        assert [(step["op"], step["newState"]["inputs"]["gate"]) for step in plan["steps"][1:]] == [
            ("replace", "verified")
        ]
        stack.run("up", "--yes", "--skip-preview")
        assert server.model.triggers()["nightly"][0] == "other"
        stack.run("destroy", "--yes", "--skip-preview")
        assert server.model.triggers() == {}
