"""`audit` on what the real Pulumi CLI exports, against a host that is restored, blank or left by a failed update."""

import json
import os
import pty
import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from scripts import sandbox
from tests.support.api import NOWHERE, V2
from tests.support.command import takoform_cron
from tests.support.hosts import host_in_thread
from tests.support.outside import forward_to
from tests.support.servers import Response, serving
from tests.support.stacks import Stack, kill_with_descendants

KEY = "a-key-for-the-audit-tests-" * 2
SHARED = f"""
def worker(name, /, **more):
    return HttpWorker(name, url="{NOWHERE}", handlers=["scheduled"], **{{"name": name}} | more)

def trigger(name, on, cron="0 3 * * *", **more):
    return WorkerCronTrigger(name, name=name, worker=on, cron=cron, **more)
"""
BEFORE = """
api, old = worker("api", token="the-first-token"), worker("old", space="legacy")
trigger("edited", api)
trigger("hidden", api, pulumi.Output.secret("11 1 * * *"))
trigger("removed", api)
trigger("report", old, space="legacy")
trigger("sweep", old, space="legacy")
TimezoneSchedule("kept", name="kept", worker=api, cron="0 9 * * MON-FRI", timezone="Europe/London")
"""
AFTER = """
api = worker("api", token="the-second-token")
trigger("edited", api, "0 4 * * *")
trigger("hidden", api, pulumi.Output.secret("22 2 * * *"))
trigger("added", api)
TimezoneSchedule("kept", name="kept", worker=api, cron="0 9 * * MON-FRI", timezone="Europe/London")
"""
ORPHANS = ["removed", "report", "sweep", "old"]


def back_up(database, to):
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(to)) as copy:
        source.backup(copy)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """A stack is deployed, the host is backed up, and the stack is changed and exported."""
    folder = tmp_path_factory.mktemp("story")
    with host_in_thread(f"sqlite:///{folder}/live.db", secret_key=KEY) as host:
        stack = Stack(folder, host.environment)
        stack.apply(SHARED + BEFORE)
        back_up(folder / "live.db", folder / "backup.db")
        stack.apply(SHARED + AFTER)
        back_up(folder / "live.db", folder / "current.db")
    return SimpleNamespace(folder=folder, stack=stack, export=stack.run("stack", "export"))


@pytest.fixture
def host_on(story, tmp_path):
    """Starts a host on a copy of one of the story's databases."""
    with ExitStack() as hosts:

        def start(database):
            copy = shutil.copy(story.folder / f"{database}.db", tmp_path)
            return hosts.enter_context(host_in_thread(f"sqlite:///{copy}", secret_key=KEY))

        yield start


@pytest.fixture
def restored(host_on):
    return host_on("backup")


def audit(host, export, *options, **environment):
    return takoform_cron("audit", *options, stdin=export.encode(), **host.environment | environment)


def names(ran):
    return {key: [finding["name"] for finding in findings] for key, findings in ran.json.items()}


def on_host(host):
    return {resource["name"] for resource in host.resources()}


def test_a_host_that_matches_the_state_passes(story, host_on, tmp_path):
    host = host_on("current")
    host.add_trigger("by-hand", host.add_worker("unowned"))
    (tmp_path / "stack.json").write_text(story.export)
    ran = takoform_cron("audit", tmp_path / "stack.json", **host.environment)
    assert ran.out == 'OK: stack "shop/dev" matches the host. Resources compared: 5.\n'
    assert ran.err == ""
    assert ran.code == 0


def test_a_restore_gives_orphans_and_missing_and_changed_resources(story, restored):
    before = restored.generations()
    ran = audit(restored, story.export, "--format", "json")
    assert ran.code == 1
    assert names(ran) == {"orphans": ORPHANS, "missing": ["added"], "changed": ["api", "edited", "hidden"]}
    assert ran.json["orphans"][0] == {
        "kind": "trigger",
        "name": "removed",
        "space": "default",
        "uid": restored.triggers()["removed"][2],
        "urn": None,
        "detail": 'It calls "api": At 03:00 UTC every day',
        "deleted": False,
    }
    api, edited, _ = ran.json["changed"]
    assert "token, headers or other call settings" in api["detail"]
    assert edited["detail"] == 'The host has another value of cron: "0 3 * * *", where state has "0 4 * * *".'
    assert edited["urn"] == story.stack.urn("edited")
    assert restored.generations() == before


def test_no_secret_is_shown_even_from_an_export_that_has_them_in_clear(story, restored):
    export = story.stack.run("stack", "export", "--show-secrets")
    assert "22 2 * * *" in export
    ran = audit(restored, export)
    assert "4 orphan, 1 missing, 3 changed" in ran.out
    assert [secret for secret in ("-token", "11 1", "22 2", "01:11", "02:22") if secret in ran.out + ran.err] == []


def test_delete_and_a_refresh_heal_a_restore(story, restored, tmp_path):
    ran = audit(restored, story.export, "--delete", "--yes", "--format", "json")
    assert [orphan["deleted"] for orphan in ran.json["orphans"]] == [True] * 4
    assert "on another Pulumi backend looks the same" in ran.err
    assert ran.code == 1
    assert on_host(restored) == {"api", "edited", "hidden", "kept"}

    stack = Stack(tmp_path, restored.environment)
    (tmp_path / "stack.json").write_text(story.export)
    stack.run("stack", "import", "--file", tmp_path / "stack.json")
    stack.apply(SHARED + AFTER, "--refresh")
    assert audit(restored, stack.run("stack", "export")).code == 0


def test_delete_needs_a_terminal_or_yes(story, restored):
    before = restored.generations()
    unasked = audit(restored, story.export, "--delete")
    assert unasked.code == 2
    assert "Add --yes" in unasked.err
    assert audit(restored, story.export, "--yes").code == 2
    assert restored.generations() == before


@pytest.mark.parametrize(("answer", "left"), [(b"\n", set(ORPHANS)), (b"y\n", set())])
def test_delete_asks_at_the_terminal_while_the_export_comes_from_a_pipe(story, restored, answer, left):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    script = "import os; pipe = os.dup(0); os.login_tty(1); os.dup2(pipe, 0); import pulumi_takoform.cli.__main__"
    command = [sys.executable, "-c", script, "audit", "--delete"]
    environment = sandbox.clean_environment() | restored.environment
    subprocess.run(command, input=story.export.encode(), stdout=terminal, env=environment, timeout=60)
    shown = os.read(keyboard, 65_536).decode()
    os.close(keyboard)
    os.close(terminal)
    assert 'Delete "default/removed", "legacy/report", "legacy/sweep", "legacy/old"? [y/N]' in shown
    assert on_host(restored) & set(ORPHANS) == left


def test_an_orphan_worker_stays_while_a_trigger_that_is_no_orphan_calls_it(story, restored, waits):
    restored.add_trigger("theirs", restored.resources(name="old")[0]["uid"], space="legacy")
    ran = audit(restored, story.export, "--delete", "--yes")
    assert 'these triggers call it: "theirs"' in ran.err
    assert "Deleted 3 of 4 orphans" in ran.out
    assert ran.code == 1
    assert {"old", "theirs"} <= on_host(restored)


def test_an_orphan_that_changes_after_it_was_listed_is_not_deleted(story, restored):
    uid, forward = restored.triggers()["removed"][2], forward_to(restored)

    def edit_first(request):
        if request.method == "DELETE" and uid in request.path:
            restored.set_cron(uid, "0 5 * * *")
        return forward(request)

    with serving(edit_first) as front:
        ran = audit(restored, story.export, "--delete", "--yes", TAKOFORM_ENDPOINT=front.url)
    assert "generation_conflict" in ran.err
    assert on_host(restored) & set(ORPHANS) == {"removed"}


def test_a_read_token_can_audit_and_cannot_delete(story, restored):
    token = restored.add_token("monitor", "read")
    ran = audit(restored, story.export, "--delete", "--yes", TAKOFORM_TOKEN=token)
    assert "4 orphan" in ran.out
    assert ran.err.count("forbidden") == 1
    assert ran.code == 2
    assert set(ORPHANS) <= on_host(restored)


def test_a_token_that_lacks_a_space_of_the_stack_is_refused(story, restored):
    token = restored.add_token("ci", "write", "legacy")
    ran = audit(restored, story.export, "--delete", "--yes", TAKOFORM_TOKEN=token)
    assert 'space "default", and the token may not see them' in ran.err
    assert ran.code == 2
    assert set(ORPHANS) <= on_host(restored)


def test_a_token_for_some_spaces_gets_a_verdict_on_those_alone(story, restored):
    ran = audit(restored, story.export, TAKOFORM_TOKEN=restored.add_token("ci", "read", "default"))
    assert "in the token's spaces, does not match the host: 1 orphan, 1 missing" in ran.out
    assert "an orphan in another space is not listed" in ran.err


def test_another_host_is_refused_and_its_stack_of_the_same_name_is_left_alone(story, host, stack):
    stack.apply(SHARED + 'trigger("edited", worker("api"))')
    ran = audit(host, story.export, "--delete", "--yes")
    assert "was made on another host" in ran.err
    assert ran.code == 2
    assert on_host(host) == {"api", "edited"}


def test_a_pending_delete_is_neither_an_orphan_nor_missing(host, stack):
    stack.apply(SHARED + 'trigger("nightly", worker("api"))')
    old, forward = host.resources(name="api")[0]["uid"], forward_to(host)
    with serving(lambda r: Response(503) if r.method == "DELETE" and old in r.path else forward(r)) as front:
        stack.write(SHARED + 'trigger("nightly", worker("api", name="renamed"))')
        stack.refused("up", "--yes", "--skip-preview", TAKOFORM_ENDPOINT=front.url, TAKOFORM_RETRY_SECONDS="0")
    export = stack.run("stack", "export")
    ran = audit(host, export, "--delete", "--yes")
    assert 'Pulumi has yet to delete "api"' in ran.err
    assert ran.code == 0
    host.delete(old).raise_for_status()
    assert audit(host, export).code == 0


def test_what_a_killed_update_made_is_an_orphan_even_after_a_destroy(host, stack):
    stack.write(SHARED + 'worker("api")')
    forward = forward_to(host)

    def kill_after_the_create(request):
        reply = forward(request)
        if (request.method, request.path) == ("POST", f"{V2}/resources"):
            kill_with_descendants(update)
        return reply

    with serving(kill_after_the_create) as front:
        update = stack.start("up", "--yes", "--skip-preview", TAKOFORM_ENDPOINT=front.url)
        update.wait(180)
    stack.run("cancel", "--yes")
    export = stack.run("stack", "export")
    assert json.loads(export)["deployment"]["pending_operations"]
    ran = audit(host, export, "--format", "json")
    assert names(ran) == {"orphans": ["api"], "missing": [], "changed": []}
    assert "an update is running or was cut off" in ran.err

    stack.run("destroy", "--yes", "--skip-preview")
    assert "`pulumi up --target '**:Stack::*'`" in audit(host, stack.run("stack", "export")).err
    stack.apply(SHARED + 'trigger("nightly", worker("other"))', "--target", "**:Stack::*")
    assert audit(host, stack.run("stack", "export"), "--delete", "--yes").code == 0
    assert host.resources() == []
