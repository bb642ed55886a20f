"""The rule renamed. tests/plan/test_live.py pastes its aliases into a real program."""

import ast

import pytest

from tests.plan.plans import GATE, check, endpoint, found, plan_of, shown, trigger, trigger_side, under
from tests.plan.scenarios import ODD_NAMES

DAILY = "0 3 * * *"
SECRET_QUERY = {"query": "[secret]", "query_names": ["task"]}


def deleted(name, cron=DAILY, **route):
    return [trigger(name, cron, None, worker=f"{name}-route"), endpoint(f"{name}-route", route, None)]


def created(name, cron=DAILY, **route):
    return [
        trigger(name, None, {"name": f"new-{name}"} | trigger_side(cron), worker=f"{name}-route"),
        endpoint(f"{name}-route", None, route),
    ]


def renames(*steps):
    return [finding for finding in check(plan_of(*steps))["findings"] if finding["rule"] == "renamed"]


def pairs(*steps):
    aliases = (finding["aliases"][0] for finding in renames(*steps))
    return {alias["old_urn"].split("::")[-1]: alias["urn"].split("::")[-1] for alias in aliases}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ({}, {}, "the same schedule and request. Both"),
        ({}, {"cron": "00 3 * * 0-6", "token": "[secret]"}, "the same schedule and request. Both"),
        ({}, {"cron": "0 3 * * * in UTC"}, 'type_="pulumi-python:dynamic/takoform:WorkerCronTrigger"'),
        (SECRET_QUERY, SECRET_QUERY, "as far as the plan shows"),
        ({"query": "[secret]"}, SECRET_QUERY, "as far as the plan shows"),
        ({"url": "[secret]"}, {"url": "[secret]"}, "as far as the plan shows"),
        ({}, {"cron": "1 3 * * *"}, None),
        ({}, {"cron": "0 3 * * * in Asia/Tokyo"}, None),
        ({}, {"url": "https://shop.example/other"}, None),
        ({}, {"method": "GET"}, None),
        ({}, {"body": "[secret]"}, None),
        (SECRET_QUERY, SECRET_QUERY | {"query_names": ["job"]}, None),
    ],
)
def test_a_rename_has_the_same_schedule_and_request(old, new, words):
    messages = [finding["message"] for finding in renames(*deleted("old", **old), *created("new", **new))]
    assert [words in message for message in messages] == [True] * bool(words)


def test_a_trigger_of_a_worker_that_is_not_in_the_plan_goes_by_that_workers_name():
    assert pairs(trigger("old", DAILY, None), trigger("new", None, DAILY)) == {"old": "new"}
    assert pairs(trigger("old", DAILY, None), trigger("new", None, DAILY, worker="other")) == {}


def test_an_adoption_keeps_the_trigger_and_is_no_rename():
    assert pairs(trigger("old", DAILY, None), trigger("new", None, DAILY, adopt=True, live_cron=DAILY)) == {}


def test_triggers_that_look_alike_are_paired_by_their_names_and_the_finding_says_so():
    new_names = {"mail": "shop-mail", "bill-1": "z-bill-1", "bill-10": "a-bill-10"}
    steps = [step for name in (*new_names, "gone") for step in deleted(name, **SECRET_QUERY)]
    steps += [step for name in new_names.values() for step in created(name, **SECRET_QUERY)]
    assert pairs(*steps) == new_names
    assert all("Several look alike" in finding["message"] for finding in renames(*steps))


def test_one_deleted_worker_is_the_alias_of_only_one_new_one():
    old = [endpoint("api", {}, None), trigger("a", DAILY, None), trigger("b", "0 4 * * *", None)]
    findings = renames(*old, *created("c"), *created("d", "0 4 * * *"))
    assert [len(finding["aliases"]) for finding in findings] == [2, 1]


@pytest.mark.parametrize("name", [*ODD_NAMES, "x" * 300])
def test_the_alias_is_python_for_any_name(name):
    [finding] = renames(trigger(name, DAILY, None), trigger("new", None, DAILY))
    option = finding["aliases"][0]["option"]
    assert option.isprintable()
    assert ast.parse(option).body[0].value.elts[0].keywords[0].value.value == name


@pytest.mark.parametrize(("prefix", "parent", "most_lines"), [("", "shop:jobs:Group", 60), ("shop-", "", 125)])
def test_ninety_renames_fit_a_screen_or_two_with_every_id_and_alias(prefix, parent, most_lines):
    steps = []
    for n in range(90):
        route = {"url": f"https://shop.example/{n}"}
        steps += [*deleted(f"job{n}", **route), *under(parent, *created(f"{prefix}job{n}", **route))]
    plan = plan_of(*steps)
    findings = check(plan, *GATE)["findings"]
    assert [finding["rule"] for finding in findings] == ["denied"] * 90 + ["renamed"] * 90
    for output in ("text", "markdown"):
        text = shown(plan, output, *GATE)
        assert len(text.splitlines()) <= most_lines
        assert all(finding["id"] in text for finding in findings)
        assert all(alias["option"] in text for finding in findings for alias in finding["aliases"])


def test_a_rename_hides_no_other_change():
    plan = plan_of(*deleted("old"), *created("new", timeout_seconds=5))
    assert found(check(plan)) == {("renamed", "new")}
    assert "time-out 5 s" in shown(plan)
