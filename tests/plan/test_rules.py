"""Each rule on plans from the real Pulumi CLI, with a case that trips it and a near miss."""

import pytest

from tests.plan.plans import NOW, check, found
from tests.support.command import takoform_cron

# name: cron before, cron after, the rules that it trips. Each has a worker to itself, unless it has a dot in its name.
CASES = {
    "never": (None, "0 0 30 2 *", {"never-fires"}),
    "leap-day": (None, "0 0 29 2 *", {"skips-months"}),
    "mondays-in-february": (None, "0 0 30 2 1", {"day-or-weekday"}),
    "first-monday": (None, "30 0 1 * 1", {"day-or-weekday"}),
    "mondays-in-march": (None, "30 0 * 3 1", set()),
    "day-31": (None, "0 0 31 * *", {"skips-months"}),
    "day-29": (None, "0 0 29 * *", {"skips-months"}),
    "day-28": (None, "0 0 28 * *", set()),
    "new-years-eve": (None, "0 0 31 12 *", set()),
    "twins.old": ("0 3 13 * *", "0 3 13 * *", set()),
    "twins.new": (None, "0 3 * * 5", {"duplicate"}),
    "twins.next-minute": (None, "1 3 * * 5", set()),
    "twins.other-month": (None, "1 4 * 2 *", set()),
    "twins.another-month": (None, "1 4 * 3 *", set()),
    "not-a-twin": (None, "0 3 * * 5", set()),
    "earlier-today": ("0 23 * * *", "0 5 * * *", {"run-skipped"}),
    "later-today": ("0 5 * * *", "0 23 * * *", {"run-repeated"}),
    "both-to-come": ("0 23 * * *", "1 12 * * *", set()),
    "both-past": ("0 5 * * *", "59 11 * * *", set()),
    "earlier-this-week": ("0 3 * * 5", "0 3 * * 1", {"run-skipped"}),
    "later-this-week": ("0 3 * * 1", "0 3 * * 0", {"run-repeated"}),
    "still-this-week": ("0 3 * * 5", "0 3 * * 4", set()),
    "earlier-this-month": ("0 3 20 * *", "0 3 5 * *", {"run-skipped"}),
    "later-this-month": ("0 3 5 * *", "0 3 20 * *", {"run-repeated"}),
    "earlier-but-past": ("0 3 10 * *", "0 3 5 * *", set()),
    "gone": ("0 3 * * *", None, set()),
}
BASE = """
workers = {{name: HttpWorker(name, url="http://127.0.0.1:1", handlers=["scheduled"]) for name in {workers}}}
for name, cron in {crons}.items():
    WorkerCronTrigger(name, worker=workers[name.partition(".")[0]], cron=cron)
def worker(name, handlers=("scheduled",), on_host=None, path=""):
    return HttpWorker(name, name=on_host or name, url=f"http://127.0.0.1:1{{path}}", handlers=list(handlers))
"""
BEFORE = """
WorkerCronTrigger("dropped", worker=worker("shrinking"), cron="0 3 * * *")
WorkerCronTrigger("moved", worker=worker("left"), cron="0 3 * * *")
WorkerCronTrigger("goes-with-its-worker", worker=worker("renamed"), cron="0 3 * * *")
worker("right"), worker("idle")
WorkerCronTrigger("job", worker=worker("repointed", path="/jobs/cleanup"), cron="0 3 * * *")
"""
AFTER = """
worker("shrinking", ["fetch"]), worker("idle", ["fetch"], path="/elsewhere"), worker("left"), worker("renamed")
WorkerCronTrigger("job", worker=worker("repointed", path="/jobs/billing"), cron="0 3 * * *")
WorkerCronTrigger("moved", worker=(right := worker("right")), cron="0 3 * * *")
WorkerCronTrigger("secret", worker=right, cron=pulumi.Output.secret("7 7 * * *"))
WorkerCronTrigger("unknown", worker=worker("new").uid.apply(lambda uid: "right"), cron="0 4 * * *")
"""


def program(side):
    crons = {name: case[side] for name, case in CASES.items() if case[side]}
    return BASE.format(workers=sorted({name.partition(".")[0] for name in CASES}), crons=crons)


@pytest.fixture(scope="module")
def stack(stack):
    stack.write(program(0) + BEFORE)
    stack.run("up", "--yes", "--skip-preview")
    return stack


@pytest.fixture(scope="module")
def plan(stack):
    return stack.plan(program(1) + AFTER, "--show-sames")


def test_each_rule_finds_its_cases_and_no_others(plan):
    expected = {(rule, name) for name, (_, _, rules) in CASES.items() for rule in rules}
    expected |= {("handler-dropped", "dropped"), ("unverified", "secret"), ("unverified", "unknown")}
    report = check(plan)
    assert found(report) == expected
    assert {f["rule"] for f in report["findings"] if f["severity"] == "error"} == {"handler-dropped"}
    assert (report["ok"], report["unchanged"], report["notes"]) == (False, 2, [])


def test_a_change_is_shown_in_words_with_its_reason_and_next_runs(plan):
    text = takoform_cron("check", "--now", NOW, stdin=plan.encode()).out
    assert '+- replace "moved", because its worker changes from "left" to "right"\n' in text
    assert "7 7" not in text
    [change] = [change for change in check(plan)["changes"] if change["resource"] == "later-this-week"]
    assert (change["action"], change["before"]["schedule"], change["after"]["schedule"], change["next"][:2]) == (
        "update",
        "At 03:00 UTC every Monday",
        "At 03:00 UTC every Sunday",
        ["2027-01-17T03:00:00Z", "2027-01-24T03:00:00Z"],
    )


def test_warnings_fail_only_with_strict(plan):
    assert check(plan, "--ignore", "handler-dropped")["ok"]
    assert not check(plan, "--ignore", "handler-dropped", "--strict")["ok"]
    assert check(plan, "--strict", "--ignore", ",".join({rule for rule, _ in found(check(plan))}))["ok"]


@pytest.mark.parametrize(
    ("op", "names"),
    [
        ("delete", {"gone", "dropped", "goes-with-its-worker"}),
        ("replace", {"moved"}),
        ("create", {name for name, (old, _, _) in CASES.items() if not old} | {"secret", "unknown"}),
        ("update", {name for name, (old, new, _) in CASES.items() if old and new and old != new}),
    ],
)
def test_deny(plan, op, names):
    assert {name for rule, name in found(check(plan, "--deny", op)) if rule == "denied"} == names


def test_a_workers_new_url_is_shown_and_can_be_denied(plan):
    for output in ("text", "json", "markdown"):
        shown = takoform_cron("check", "--format", output, stdin=plan.encode()).out
        assert 0 < shown.index("/jobs/cleanup") < shown.index("/jobs/billing")
    denials = {f["urn"].split("::")[-1]: f["message"] for f in check(plan, "--deny", "repoint")["findings"]}
    assert "forbids" in denials["repointed"]
    assert "hides which worker" in denials["idle"]  # The trigger "unknown" may call it.
    assert "shrinking" not in denials


@pytest.mark.parametrize("flag", ["--deny", "--ignore"])
def test_a_misspelt_name_is_refused(plan, flag):
    ran = takoform_cron("check", flag, "deleet", stdin=plan.encode())
    assert (ran.code, "choose from" in ran.err) == (2, True)


def test_an_empty_plan_passes_and_says_what_it_left_out(stack):
    report = check(stack.plan(program(0) + BEFORE), "--strict", "--deny", "create,update,replace,delete")
    assert (report["ok"], report["changes"]) == (True, [])
    assert "--show-sames" in report["notes"][0]


def test_a_failed_preview_fails(stack):
    report = check(stack.plan(program(0) + BEFORE + 'WorkerCronTrigger("bad", worker="left", cron="0 9 * * 1-2")'))
    assert (report["ok"], {rule for rule, _ in found(report)}) == (False, {"preview-failed"})
    assert "0 9 * * 2" in report["findings"][0]["message"]


def test_a_trigger_that_goes_with_a_replaced_worker_cannot_slip_past_deny(stack):
    kept = [line for line in BEFORE.splitlines() if "renamed" not in line]
    stack.write(program(0) + "\n".join([*kept, 'worker("renamed", on_host="another-name")']))
    assert found(check(stack.plan(), "--deny", "delete")) == {("denied", "renamed")}
    whole = stack.plan(None, "--show-replacement-steps")
    assert found(check(whole, "--deny", "delete")) == {("denied", "goes-with-its-worker")}
