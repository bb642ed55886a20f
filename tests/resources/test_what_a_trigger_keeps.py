"""A trigger's pause, retry, failure and background work last through its replacement, under the real Pulumi CLI."""

import itertools
from typing import NamedTuple

import pytest

from scripts.sandbox import wait_for
from tests.support.api import OWN, V2
from tests.support.clocks import MONDAY_NOON, at
from tests.support.servers import Response, serving
from tests.support.stacks import Stack

MATCH, MATCH_TEXT = at("2027-01-05 03:00"), "2027-01-05T03:00:00Z"
STATES = ("pause", "retry", "failure", "work")
TYPE = "pulumi-python:dynamic/takoform:WorkerCronTrigger"
WAS_A_TRIGGER = f'pulumi.ResourceOptions(aliases=[pulumi.Alias(type_="{TYPE}")])'
LOSSES = {"pause": "its pause", "retry": MATCH_TEXT, "failure": MATCH_TEXT, "work": "its background work"}


class Cell(NamedTuple):
    """One trigger: what it is in the middle of, what is changed, and how."""

    state: str
    change: str
    worker: str = "passed"
    how: str = "plain"

    def __str__(self):
        return "-".join(self)

    @property
    def is_hidden(self):
        """Under `--replace`, nothing proves that a trigger with another name and another worker is this one."""
        return self[1:] == ("both", "passed", "forced")

    @property
    def is_refused(self):
        return self[1:] == ("worker", "passed", "forced")

    def declared(self, changed):
        on = "moving" if self.change == "space" else "jobs" if changed and self.change in ("worker", "both") else "api"
        worker = f"worker={on}" if self.worker == "passed" else f"worker={on}.name"
        more = {
            "name": f'name="new-{self}"',
            "both": f'name="new-{self}"',
            "class": f'timezone="UTC", opts={WAS_A_TRIGGER}',
            "grammar": 'grammar="standard"',
        }.get(self.change if changed else None, "")
        kind = "TimezoneSchedule" if changed and self.change == "class" else "WorkerCronTrigger"
        return f'{kind}("{self}", {worker}, space={on}.space, cron="0 3 * * *", {more})\n'


class Scene:
    """A stack of cells, their host, on a clock that stands still, and the service that they call."""

    def __init__(self, stack, installation, service):
        self.stack, self.installation, self.host, self.service = stack, installation, installation.host, service
        self.set_clock(MONDAY_NOON)

    def set_clock(self, now):
        self.host.clock.now = lambda: now

    def program(self, cells, changed=(), *, api="api"):
        space = "prod" if any(cell.change == "space" for cell in changed) else "default"
        settings = f'url="{self.service.url}/job", retry_for="12h", retry_statuses=[503]'
        workers = [("api", api, "default"), ("jobs", "jobs", "default"), ("moving", "moving", space)]
        lines = [
            f'{key} = HttpEndpoint("{key}", name="{name}", space="{at}", {settings})\n' for key, name, at in workers
        ]
        return "".join([*lines, *(cell.declared(cell in changed) for cell in cells)])

    def replacing(self, cells):
        return [flag for cell in cells for flag in ("--replace", f"**::{cell}")]

    def triggers(self):
        return {listed["program_name"]: listed for listed in self.host.pages(f"{OWN}/triggers", {})}

    def deploy_in_their_states(self, cells):
        self.stack.apply(self.program(cells))
        self.first_names = {name: listed["name"] for name, listed in self.triggers().items()}
        paused = [self.first_names[str(cell)] for cell in cells if cell.state == "pause"]
        if paused:
            self.host.http.post(f"{OWN}/pauses", json={"name": paused, "reason": "Audit"}).raise_for_status()
        self.service.respond = self._go_wrong
        self.set_clock(MATCH)
        wait_for(lambda: sum(bool(run["status"]) for run in self.host.runs()) == len(cells) - len(paused))

    def _go_wrong(self, request):
        name = request.headers["takoform-cron-trigger"].partition("/")[2]
        started = Response(headers={"Cyclic-Trigger": f'started;ticket="{name}";time-limit=86400'})
        return {"retry": Response(503), "failure": Response(500), "work": started}[name.partition("-")[0]]

    def require_kept(self, cells):
        """Let the service recover and the work fail, and see what each trigger makes of that."""
        self.service.requests.clear()
        self.service.respond = lambda request: Response()
        for cell in cells:
            if cell.state == "work":
                report = {"ticket": self.first_names[str(cell)], "fault": "The bank refused."}
                self.host.http.post(f"{OWN}/reports", json=report).raise_for_status()
        self.set_clock(MATCH + 120)
        wait_for(lambda: all(run["finished_at"] for run in self.host.runs() if run["status"] == 503))
        triggers = self.triggers()
        assert {str(cell): self._has(triggers[str(cell)]) for cell in cells} == {str(c): [c.state] for c in cells}

    def _has(self, trigger):
        address = f"{trigger['space']}/{trigger['name']}"
        calls = [request.headers for request in self.service.requests]
        called_for = [call["takoform-cron-scheduled-for"] for call in calls if call["takoform-cron-trigger"] == address]
        debts = self.host.http.get(f"{OWN}/debts", params={key: trigger[key] for key in ("space", "name")}).json()
        owed = [debt for debt in debts["debts"] if debt["scheduled_for"] == MATCH_TEXT]
        outcomes = [self.host.http.get(f"{OWN}/runs/{debt['run']}").json()["outcome"] for debt in owed]
        has = {
            "pause": (trigger["paused"] or {}).get("reason") == "Audit",
            "retry": called_for == [MATCH_TEXT] and trigger["last_outcome"] == "accepted",
            "failure": trigger["failing"] and outcomes == ["failed"],
            "work": trigger["failing"] and outcomes == ["fault"],
        }
        return [state for state in STATES if has[state]]

    def require_alerted(self, cells):
        triggers = self.triggers()
        for cell in cells:
            newest = self.host.runs(name=triggers[str(cell)]["name"])[0]
            assert triggers[str(cell)]["failing"], cell
            assert "Pulumi hid" in newest["detail"]
            assert LOSSES[cell.state] in newest["detail"]

    def refuse_creates(self, *arguments):
        """Run an `up` whose deletes are made, and whose creates are not."""
        front, forward = self.installation.front, self.installation.forward
        front.respond = lambda r: Response(503) if (r.method, r.path) == ("POST", f"{V2}/resources") else forward(r)
        assert "503" in self.stack.refused("up", "-yf", *arguments)
        front.respond = forward


@pytest.fixture
def scene(tmp_path, installation):
    with serving() as service:
        yield Scene(Stack(tmp_path, installation.environment), installation, service)


def test_each_change_in_each_state_loses_nothing_or_alerts(scene):
    changes = ("name", "space", "class", "grammar", "worker", "both")
    cells = [Cell(*parts) for parts in itertools.product(STATES, changes, ("passed", "named"), ("plain", "forced"))]
    refused, hidden = [cell for cell in cells if cell.is_refused], [cell for cell in cells if cell.is_hidden]
    scene.deploy_in_their_states(cells)
    before = scene.triggers()

    scene.stack.write(scene.program(refused + [cell for cell in cells if cell not in refused], changed=refused))
    assert "make the change without that" in scene.stack.refused("up", "-yf", *scene.replacing(refused))
    assert scene.triggers() == before

    forced = [cell for cell in cells if cell.how == "forced" and cell not in refused]
    # A preview refuses the name of a worker that has yet to be made in its new space.
    previewed = [cell for cell in cells if (cell.change, cell.worker) != ("space", "named")]
    scene.stack.write(scene.program(previewed, changed=previewed))
    scene.stack.run("preview", *scene.replacing(forced))
    scene.stack.up(scene.program(cells, changed=cells), *scene.replacing(forced))
    after = scene.triggers()
    assert after.keys() == before.keys()
    assert not {listed["uid"] for listed in before.values()} & {listed["uid"] for listed in after.values()}
    scene.require_alerted(hidden)
    scene.require_kept([cell for cell in cells if cell not in hidden])


def test_replace_after_a_change_of_class_keeps_it_all_though_the_name_is_derived_afresh(scene):
    cells = [Cell(state, "class", worker) for state in STATES for worker in ("passed", "named")]
    scene.deploy_in_their_states(cells)
    scene.stack.apply(changed := scene.program(cells, changed=cells))
    scene.stack.apply(changed.replace(WAS_A_TRIGGER, "None"), *scene.replacing(cells))
    assert not {listed["name"] for listed in scene.triggers().values()} & {*scene.first_names.values()}
    scene.require_kept(cells)


def test_a_manual_run_that_waits_goes_on_with_the_new_worker(scene):
    cells = [Cell("retry", "none", worker) for worker in ("passed", "named")]
    scene.stack.apply(scene.program(cells))
    scene.service.respond = lambda request: Response(503)
    for cell in cells:
        scene.host.http.post(f"{OWN}/runs", json={"name": str(cell)}).raise_for_status()
    wait_for(lambda: all(run["next_try_at"] for run in scene.host.runs()))
    scene.stack.apply(scene.program(cells, api="api-2"))
    scene.service.respond = lambda request: Response()
    scene.set_clock(MONDAY_NOON + 10)
    runs = wait_for(lambda: scene.host.finished_runs(2))
    assert [(run["outcome"], run["worker"], run["tries"]) for run in runs] == [("accepted", "api-2", 2)] * 2


@pytest.mark.parametrize(
    ("worker", "outcome"), [("named", "missed"), pytest.param("passed", "accepted", marks=pytest.mark.extended)]
)
def test_the_nights_match_is_not_lost_when_a_renames_create_is_refused(scene, worker, outcome):
    cells = [Cell("retry", "name", worker)]
    scene.stack.apply(scene.program(cells))
    scene.stack.write(scene.program(cells, changed=cells))
    scene.refuse_creates()
    scene.set_clock(MATCH)
    wait_for(lambda: worker == "named" or scene.host.finished_runs(1))
    scene.set_clock(MATCH + 6 * 3600)
    scene.stack.apply()
    [run] = scene.host.runs()
    assert (run["trigger"], run["scheduled_for"], run["outcome"]) == (f"new-{cells[0]}", MATCH_TEXT, outcome)
    assert scene.triggers()[str(cells[0])]["failing"] == (outcome == "missed")


def test_after_a_destroy_another_cron_starts_afresh(scene):
    cells = [Cell(state, "none", "named") for state in ("pause", "retry")]
    scene.stack.apply(scene.program(cells).replace('"0 3 * * *"', '"* * * * *", grammar="standard"'))
    scene.host.http.post(f"{OWN}/pauses", json={"name": str(cells[0])}).raise_for_status()
    scene.stack.run("destroy", "-yf")
    assert not any("takoform-cron-awaits-successor" in r.headers for r in scene.installation.front.requests)
    scene.set_clock(MONDAY_NOON + 610)
    scene.stack.apply(scene.program(cells).replace("0 3 * * *", "0 3 1 6 *"))
    listed = [(t["paused"], t["failing"], t["next_run"]) for t in scene.triggers().values()]
    assert listed == [(None, False, "2027-06-01T03:00:00Z")] * 2
    assert scene.host.runs() == scene.service.requests == []


@pytest.mark.extended
def test_a_trigger_that_is_deleted_ahead_of_a_resource_that_it_depends_on_keeps_it_all(scene):
    def program(name):
        first = f'first = WorkerCronTrigger("first", name="{name}", worker=api.name, cron="0 0 1 6 *")\n'
        workers = scene.program([])
        return workers + first + scene.program(cells).removeprefix(workers).replace("api.name", "first.worker")

    cells = [Cell(state, "none", "named") for state in STATES]
    scene.deploy_in_their_states(cells)
    scene.stack.apply(program("one"))
    before = scene.triggers()
    scene.stack.apply(program("two"))
    assert all(listed["uid"] != before[name]["uid"] for name, listed in scene.triggers().items())
    scene.require_kept(cells)


@pytest.mark.extended
def test_a_taint_and_a_replacement_trigger_keep_it_all_one_after_another(scene):
    def program(number):
        options = f"pulumi.ResourceOptions(replacement_trigger={number})"
        return scene.program(cells).replace("cron=", f"opts={options}, cron=")

    cells = [Cell(state, "none", worker) for state in STATES for worker in ("passed", "named")]
    scene.deploy_in_their_states(cells)
    scene.stack.run("state", "taint", *map(scene.stack.urn, cells), "--yes")
    for number in (1, 2):
        before = scene.triggers()
        scene.stack.apply(program(number))
        assert all(listed["uid"] != before[name]["uid"] for name, listed in scene.triggers().items())
    scene.require_kept(cells)
