"""What only the real Pulumi CLI can show. The other tests here read recordings."""

import json
import signal
import subprocess

import pytest

from scripts.sandbox import wait_for
from tests.plan.plans import EVERY_DENIAL, GATE, check, found, recorded, refusal, shown
from tests.plan.record import compact, live_plans
from tests.plan.scenarios import ALL_STEPS, SCENARIOS
from tests.released.record import KEY
from tests.released.test_released import imported_stack, reader, restore
from tests.support.clocks import RunningClock, at
from tests.support.hosts import host_in_thread
from tests.support.stacks import Stack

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
            assert check(compact(live), "--deny", EVERY_DENIAL) == check(recorded(name), "--deny", EVERY_DENIAL), advice


def test_the_update_fails_as_name_taken_says(stack, service):
    stack.apply(job(service))
    assert found(check(stack.plan(job(service, "renamed")))) == {("name-taken", "renamed"), ("renamed", "renamed")}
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


ALIASED = """
def job(name, parent, *aliases):
    def options(index):
        return pulumi.ResourceOptions(parent=parent, **(aliases[index] if aliases[index:] else {}))
    url = "https://shop.example/" + name.removeprefix("new ") + "?key=hunter2"
    WorkerCronTrigger(name, options(0), cron="0 3 * * *", worker=HttpEndpoint(f"{name} route", options(1), url=url))
group = pulumi.ComponentResource("shop:jobs:Group", "group")
inner = pulumi.ComponentResource("shop:jobs:Inner", "inner", opts=pulumi.ResourceOptions(parent=group))
"""
# A job's old name: its old parent, its new parent and its new name.
RENAMES = {
    "name": ("None", "None", "new name"),
    "parent": ("None", "group", "parent"),
    "both": ("None", "inner", "new both"),
    "name-in-a-group": ("group", "group", "new name-in-a-group"),
    "out-of-a-group": ("inner", "None", "out-of-a-group"),
    "between-groups": ("group", "inner", "new between-groups"),
}


def test_the_aliases_of_renamed_give_an_empty_plan_when_pasted_as_they_are(stack):
    stack.apply(ALIASED + "".join(f"job({name!r}, {parent})\n" for name, (parent, _, _) in RENAMES.items()))
    calls = {name: f"job({name!r}, {parent}" for _, parent, name in RENAMES.values()}
    plan = stack.plan(ALIASED + "".join(f"{call})\n" for call in calls.values()), *ALL_STEPS)
    assert "hunter2" not in plan
    findings, text = check(plan)["findings"], shown(plan)
    assert [finding["rule"] for finding in findings] == ["renamed"] * len(RENAMES)
    for finding in findings:
        options = [alias["option"] for alias in finding["aliases"]]
        assert all(option in text for option in options)
        calls[finding["urn"].split("::")[-1]] += "".join(f", dict({option})" for option in options)
    stack.write(ALIASED + "".join(f"{call})\n" for call in calls.values()))
    stack.run("preview", "--expect-no-changes")


ESTATE = """
def route(name, query="", **more):
    return HttpEndpoint(f"{name}-route", url=f"https://shop.example/{name}{query}", **more)
billing = route("billing", "?task=pay&key=first-key", headers={"X-Tenant": "north-east"})
WorkerCronTrigger("payroll", worker=billing, cron="0 6 1 * *")
WorkerCronTrigger("poll", worker=billing, cron="1/15 * * * *", grammar="standard")
TimezoneSchedule("backup", worker=route("backup"), cron="0 2 * * *", timezone="America/New_York")
WorkerCronTrigger("digest", worker=route("digest"), cron="0 8 * * 1")
WorkerCronTrigger("legacy", worker=route("legacy"), cron="0 4 * * *")
"""
# Each is an edit of the program before it, and the rule of the finding that it means to have.
PULL_REQUESTS = [
    ("def route", "# Only a comment.\ndef route", None),
    ('"0 4 * * *")', '"0 4 * * *")\nWorkerCronTrigger("sweep", worker=route("sweep"), cron="0 5 * * *")', None),
    ("first-key", "second-key", None),
    ('WorkerCronTrigger("legacy", worker=route("legacy"), cron="0 4 * * *")', "", "denied"),
    ('"0 5 * * *"', '"17 5 * * *"', None),
    ('"0 8 * * 1"', '"0 8 * * *"', "frequency-jump"),
    ('route("backup")', 'route("backup", retry_for="2h")', None),
    ('("sweep", w', '("tidy", pulumi.ResourceOptions(aliases=[pulumi.Alias(name="sweep")]), w', None),
    ('"0 2 * * *"', '"0 2,3 * * *"', None),
    ('"north-east"', '"north-east", "X-Trace": "nightly"', None),
]


@pytest.mark.extended
def test_ten_pull_requests_pass_with_one_workflow_and_an_accepted_id_accepts_no_later_slip(stack):
    accepted, program = stack.folder / "cron-accepted.txt", ESTATE
    workflow = (*GATE, "--accept", accepted)

    def failing(plan):
        return [f for f in check(plan, *workflow)["findings"] if f["severity"] != "note" and not f["accepted"]]

    stack.apply(program)
    for old, new, meant in PULL_REQUESTS:
        assert old in program
        program = program.replace(old, new)
        plan = stack.plan(program, *ALL_STEPS)
        assert [finding["rule"] for finding in failing(plan)] == [meant] * bool(meant)
        for finding in failing(plan):
            with accepted.open("a") as file:
                print(finding["id"], "Agreed in review", file=file)
        assert check(plan, *workflow)["ok"]
        stack.apply()
    stack.apply(program.replace('"0 8 * * *"', '"0 8 * * 1"'))  # So the next plan repeats the accepted edit.
    slips = stack.plan(program.replace("0 6 1", "0 6 *").replace("task=", "job="), *ALL_STEPS)
    assert found({"findings": failing(slips)}) == {
        ("frequency-jump", "digest"),
        ("frequency-jump", "payroll"),
        ("denied", "billing-route"),
    }


BACK_AND_FORTH = """
def route(name, query=""):
    return HttpEndpoint(name, url=f"https://shop.example/{name}{query}")
WorkerCronTrigger("payroll", worker=route("pay"), cron="0 6 1 * *", paused=edited)
WorkerCronTrigger("report", worker=route("report-route", "?job=1" if edited else "?task=1"), cron="0 7 1 * *")
WorkerCronTrigger("sweep", worker=[route("old"), route("new")][edited], cron="0 8 1 * *")
"""


@pytest.mark.parametrize("is_replaced", [False, True])
def test_an_accepted_edit_that_was_deployed_and_undone_is_not_accepted_again(stack, is_replaced):
    before, after = (f"edited = {edited}{BACK_AND_FORTH}" for edited in (False, True))
    accepted = stack.folder / "cron-accepted.txt"
    workflow = ("--deny", EVERY_DENIAL, "--accept", accepted)
    stack.apply(before)
    meant = check(stack.plan(after, *ALL_STEPS), *workflow)
    assert {name for _, name in found(meant)} == {"payroll", "report-route", "sweep"}
    accepted.write_text("\n".join(finding["id"] for finding in meant["findings"]))
    assert check(stack.plan(after, "--refresh", *ALL_STEPS), *workflow)["ok"]
    stack.apply(after)
    stack.apply(before)
    if is_replaced:  # The provider is then not shown the old state.
        forced = [f"--replace={resource['urn']}" for resource in stack.state().values()]
        stack.apply(None, *forced, TAKOFORM_ADOPT="1")
    slips = check(stack.plan(after, "--refresh", *ALL_STEPS), *workflow)
    assert found(slips) == found(meant)
    assert [finding["id"] for finding in slips["findings"] if finding["accepted"]] == []


@pytest.mark.extended
def test_the_ids_are_the_same_in_a_stack_that_was_deployed_alike_on_another_host(tmp_path):
    def ids_in(folder):
        with host_in_thread(f"sqlite:///{folder}.db") as host:
            stack = Stack(folder, host.environment)
            stack.apply(f"edited = False{BACK_AND_FORTH}")
            stack.apply(f"edited = True{BACK_AND_FORTH}")
            return {f["id"] for f in check(stack.plan("", *ALL_STEPS), "--deny", EVERY_DENIAL)["findings"]}

    assert ids_in(tmp_path / "one") == ids_in(tmp_path / "two") != set()


def test_the_check_sees_the_names_in_a_query_that_release_0_3_0_deployed(sqlite_url, tmp_path):
    recorded = reader("format-2", sqlite_url)
    restore(sqlite_url, recorded("host.sql"))
    with host_in_thread(sqlite_url, RunningClock(at("2027-01-08 12:05")), KEY) as host:
        stack = imported_stack(tmp_path, host, recorded)
        for query, is_denied in (("?key=another", False), ("?task=another", True)):
            (stack.folder / "__main__.py").write_text(recorded("program.txt").replace("?key=of-the-fixture", query))
            report = check(stack.plan(None, "--show-sames"), "--strict", "--deny", "repoint")
            assert (len(report["workers"]), report["ok"]) == (1, not is_denied)
