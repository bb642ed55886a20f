"""A fault at each changing request of a replacement, and after it each thing that a user may do next.

The follow-ups share one run of the fault. Each gets a copy of the stack, in another PULUMI_HOME, and of the database.
"""

import json
import signal
import threading
from dataclasses import dataclass, replace

import pytest

from tests.support.api import NOWHERE, WORKER
from tests.support.servers import Response
from tests.support.stacks import Stack, kill_with_descendants


@dataclass(frozen=True)
class Program:
    api: str = "api"
    """The name of the worker that both triggers start on."""
    first_on: str = "api"
    """The variable that holds the first trigger's worker. Empty if that trigger is not declared."""

    def __str__(self):
        first = f'WorkerCronTrigger("first", name="first", worker={self.first_on}, cron="0 2 * * *")'
        return f"""
            api = HttpWorker("api", name="{self.api}", url="{NOWHERE}", handlers=["scheduled"], token="the-token")
            jobs = HttpWorker("jobs", name="jobs", url="{NOWHERE}", handlers=["scheduled"])
            {first if self.first_on else ""}
            WorkerCronTrigger("second", name="second", worker=api, cron="0 3 * * *")
            """

    @property
    def triggers(self):
        """{name: its worker's name}"""
        first = {"first": self.api if self.first_on == "api" else self.first_on} if self.first_on else {}
        return first | {"second": self.api}


OLD = Program()
CHANGES = {"rename": replace(OLD, api="api-2"), "move": replace(OLD, first_on="jobs")}
REQUESTS = ["create api-2", "settings", "create first", "create second", "delete"]
FAULTS = [
    ("rename", "create first", "killed after"),
    pytest.param("rename", "create api-2", "killed after", marks=pytest.mark.extended),
    pytest.param("rename", "settings", "503", marks=pytest.mark.extended),
    pytest.param("rename", "create second", "killed before", marks=pytest.mark.extended),
    pytest.param("rename", "delete", "503", marks=pytest.mark.extended),
    pytest.param("move", "create first", "killed after", marks=pytest.mark.extended),
]


def what_it_changes(request):
    """A request's name in REQUESTS, or None if it changes nothing."""
    if request.method == "POST" and request.path.endswith("/resources"):
        return f"create {request.json['name']}"
    if request.method == "GET" or request.path.endswith("/checks"):
        return None
    return "settings" if request.path.endswith("/settings") else request.method.lower()


@pytest.fixture
def stack(tmp_path, installation):
    deployed = Stack(tmp_path / "first job", installation.environment)
    deployed.apply(str(OLD))
    return deployed


def fail_with_503(stack, installation, target):
    forward = installation.forward
    installation.front.respond = lambda request: (
        Response(503) if what_it_changes(request) == target else forward(request)
    )
    assert "503" in stack.refused("up", "-yf")


def kill(stack, installation, target, *, after):
    reached, killed, one_at_a_time = threading.Event(), threading.Event(), threading.Lock()

    def hang_at_the_target(request):
        with one_at_a_time:  # So that nothing is still on its way to the host when the database is copied.
            if not reached.is_set():
                if what_it_changes(request) != target:
                    return installation.forward(request)
                if after:
                    installation.forward(request)
                reached.set()
        killed.wait()
        return None

    installation.front.respond = hang_at_the_target
    with stack.start("up", "-yf") as pulumi:
        try:
            assert reached.wait(120)
        finally:
            kill_with_descendants(pulumi)
            killed.set()
    stack.run("cancel", "--yes")  # Pulumi's own lock, whose message gives this command.


def assert_it_matches(stack, host, triggers, cut_off_worker):
    """The program, the state and the host agree, but for a worker whose create Pulumi never recorded."""
    live = host.triggers()
    assert {name: worker for name, (worker, _, _) in live.items()} == triggers
    export = stack.run("stack", "export")
    exported = json.loads(export)["deployment"].get("resources", [])
    in_state = sorted(resource["id"] for resource in exported if "takoform:" in resource["type"])
    unrecorded = [r["uid"] for r in host.resources(name=cut_off_worker, form=WORKER)] if cut_off_worker else []
    assert in_state == sorted(uid for uid in host.generations() if uid not in unrecorded)
    if in_state:
        found = stack.audit("--format", "json", export=export).json
        assert [orphan["uid"] for orphan in found["orphans"]] == unrecorded
        assert found["missing"] + found["changed"] == []


@pytest.mark.extended
def test_a_rename_makes_these_changing_requests_and_no_others(stack, installation):
    installation.front.requests.clear()
    stack.apply(str(CHANGES["rename"]))
    assert sorted(filter(None, map(what_it_changes, installation.front.requests))) == sorted(REQUESTS)


@pytest.mark.parametrize(("change", "target", "fault"), FAULTS)
def test_a_fault_and_what_follows(stack, installation, tmp_path, subtests, change, target, fault):
    stack.write(str(CHANGES[change]))
    if fault == "503":
        fail_with_503(stack, installation, target)
    else:
        kill(stack, installation, target, after=fault == "killed after")
    assert sorted(r["name"] for r in installation.host.resources() if r["form"] != WORKER) == ["first", "second"]

    backup = installation.back_up()
    worker_is_unrecorded = (target, fault) == ("create api-2", "killed after")
    for name, program in {
        "the same up": CHANGES[change],
        "an undo": OLD,
        "an undo that removes a trigger": replace(OLD, first_on=""),
        "destroy": None,
    }.items():
        with subtests.test(name):
            installation.start(backup)
            elsewhere = stack.copy_to(tmp_path / name)
            elsewhere.write(str(program or OLD))
            elsewhere.run("up" if program else "destroy", "-yf")
            cut_off = "api-2" if worker_is_unrecorded and name != "the same up" else None
            assert_it_matches(elsewhere, installation.host, program.triggers if program else {}, cut_off)


@pytest.mark.extended
def test_ctrl_c_during_a_rename_and_then_an_undo_that_removes_a_trigger(stack, installation):
    reached, interrupted = threading.Event(), threading.Event()

    def wait_for_ctrl_c(request):
        if what_it_changes(request) == "create first":
            reached.set()
            interrupted.wait(60)
        return installation.forward(request)

    installation.front.respond = wait_for_ctrl_c
    stack.write(str(CHANGES["rename"]))
    with stack.start("up", "-yf") as pulumi:
        assert reached.wait(120)
        pulumi.send_signal(signal.SIGINT)
        interrupted.set()
    assert pulumi.returncode != 0
    stack.apply(str(undone := replace(OLD, first_on="")))
    assert_it_matches(stack, installation.host, undone.triggers, None)
