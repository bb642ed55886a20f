"""Each rule on plans recorded from the real Pulumi CLI, with a case that trips it and a near miss."""

import json

import pytest

from tests.plan.plans import EVERY_DENIAL, check, found, recorded, shown
from tests.plan.scenarios import RULE_CASES
from tests.support.command import takoform_cron


@pytest.fixture
def plan():
    return recorded("rules")


def test_each_rule_finds_its_cases_and_no_others(plan):
    expected = {(rule, name) for name, (_, _, rules) in RULE_CASES.items() for rule in rules}
    expected |= {("handler-dropped", "dropped"), ("unverified", "secret"), ("unverified", "unknown")}
    report = check(plan)
    assert found(report) == expected
    assert {f["rule"] for f in report["findings"] if f["severity"] == "error"} == {"handler-dropped"}
    assert not report["ok"]
    assert report["unchanged"] == 3
    assert report["notes"] == []


def test_a_change_is_shown_in_words_with_its_rate_and_next_runs(plan):
    [change] = [change for change in check(plan)["changes"] if change["resource"] == "later-this-week"]
    assert change["action"] == "update"
    assert change["before"]["schedule"] == "At 03:00 UTC every Monday"
    assert change["after"]["schedule"] == "At 03:00 UTC every Sunday"
    assert change["after"]["runs_per_month"] == pytest.approx(365.25 / 7 / 12)
    assert change["after"]["urls"] == ["https://shop.example/later-this-week"]
    assert change["next"][:2] == ["2027-01-17T03:00:00Z", "2027-01-24T03:00:00Z"]


def test_a_replacement_is_shown_with_its_reason(plan):
    assert '+- replace "moved", because its worker changes from "left" to "right"\n' in shown(plan)


def test_warnings_fail_only_with_strict(plan):
    assert check(plan, "--ignore", "handler-dropped")["ok"]
    assert not check(plan, "--ignore", "handler-dropped", "--strict")["ok"]
    assert check(plan, "--strict", "--ignore", ",".join({rule for rule, _ in found(check(plan))}))["ok"]


@pytest.mark.parametrize(
    ("op", "names"),
    [
        ("delete", {"gone", "dropped", "goes-with-its-worker"}),
        ("replace", {"moved"}),
        ("create", {name for name, (old, _, _) in RULE_CASES.items() if not old} | {"secret", "unknown"}),
        ("update", {name for name, (old, new, _) in RULE_CASES.items() if old and new and old != new}),
    ],
)
def test_deny(plan, op, names):
    assert {name for rule, name in found(check(plan, "--deny", op)) if rule == "denied"} == names


def test_a_workers_new_url_is_shown_and_can_be_denied(plan):
    for output in ("text", "json", "markdown"):
        text = shown(plan, output)
        assert 0 < text.index("/jobs/cleanup") < text.index("/jobs/billing")
    denials = {f["urn"].split("::")[-1]: f["message"] for f in check(plan, "--deny", "repoint")["findings"]}
    assert "forbids" in denials["repointed"]
    assert "hides which worker" in denials["idle"]  # The trigger "unknown" may call it.
    assert "shrinking" not in denials
    assert 'to worker "right", which has another URL' in denials["moved"]


@pytest.mark.parametrize("flag", ["--deny", "--ignore"])
def test_a_misspelt_name_is_refused(plan, flag):
    ran = takoform_cron("check", flag, "deleet", stdin=plan.encode())
    assert ran.code == 2
    assert "choose from" in ran.err


def test_an_empty_plan_passes_and_says_what_it_left_out():
    report = check(recorded("no-change"), "--strict", "--deny", EVERY_DENIAL)
    assert report["ok"]
    assert report["changes"] == []
    assert "--show-sames" in report["notes"][0]


def test_a_failed_preview_fails():
    report = check(recorded("failed"))
    assert not report["ok"]
    assert found(report) == {("preview-failed", ""), ("preview-failed", "bad")}
    cause, _ = report["findings"]
    assert "0 9 * * 2" in cause["message"]


def test_a_preview_fails_even_if_its_only_error_gives_no_cause():
    error = {"severity": "error", "message": "error: Resource monitor has terminated, shutting down"}
    report = check(json.dumps(json.loads(recorded("failed")) | {"diagnostics": [error]}))
    assert (report["ok"], [rule for rule, _ in found(report)]) == (False, ["preview-failed"])


@pytest.mark.parametrize(
    ("name", "release", "denied"),
    [
        ("worker-replaced", "current", "goes-with-its-worker"),
        ("worker-replaced-in-steps", "current", "goes-with-its-worker"),
        ("worker-replaced", "0.2.0", "renamed"),
        ("worker-replaced-in-steps", "0.2.0", "goes-with-its-worker"),
    ],
)
def test_a_trigger_that_goes_with_a_replaced_worker_cannot_slip_past_deny(name, release, denied):
    assert found(check(recorded(name, release), "--deny", "delete")) == {("denied", denied)}


def test_the_rules_see_grammars_zones_and_what_is_adopted():
    report = check(recorded("kinds"), "--deny", "update,repoint")
    assert found(report) == {
        *(("denied", name) for name in ("poll", "report", "ours")),
        ("frequency-jump", "poll"),
        ("run-repeated", "report"),
        ("uneven-step", "night"),
        ("clock-change", "night"),
    }
    changes = {change["resource"]: change for change in report["changes"]}
    assert changes["widened"]["replace_reasons"] == ["grammar"]
    assert changes["follows"]["replace_reasons"] == ["worker"]
    assert changes["ours"]["before"]["schedule"] == "At 03:00 every day, Asia/Tokyo time"
