"""What `check` takes for a plan, and what it refuses."""

import json
import tracemalloc

import pytest

from pulumi_takoform.plan import preview
from tests.plan.plans import NOW, plan_of, recorded, refusal, trigger
from tests.support.command import takoform_cron


def check(raw, *options):
    return takoform_cron("check", "--now", NOW, *options, stdin=raw)


def as_pulumi_prints(name):
    return json.dumps(json.loads(recorded(name)), indent=4, ensure_ascii=False) + "\n"


@pytest.fixture
def plan():
    return as_pulumi_prints("odd-names")


SAVED = {
    "crlf": lambda plan: plan.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda plan: plan.encode("utf-8-sig"),
    "powershell": lambda plan: plan.replace("\n", "\r\n").encode("utf-16"),
    "compact": lambda plan: json.dumps(json.loads(plan), sort_keys=True).encode(),
    "text around": lambda plan: f'warning: {{old}}\n{{"level": "info"}}\n[1/2] {{\n{plan}Done {{in 3s}}\n'.encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(("name", "code"), [("odd-names", 0), ("kinds", 1)])
def test_a_plan_reads_the_same_however_it_was_saved(name, code, saved, tmp_path):
    plan = as_pulumi_prints(name)
    (file := tmp_path / "plan.json").write_bytes(SAVED[saved](plan))
    clean = check(plan.encode(), "--strict")
    assert clean.code == code
    assert check(file.read_bytes(), "--strict") == clean
    assert check(b"", file, "--strict") == clean


def test_a_plan_that_is_cut_off_anywhere_is_refused(plan):
    for end in [*range(0, len(plan), 211), len(plan.rstrip()) - 1]:
        refusal(plan[:end].encode())
    assert "cut off" in refusal(plan[:-20].encode())


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (b" \n", "empty"),
        (b"error: no stack selected\n", "no JSON plan"),
        (b'{"name": "shop"}', "not a Pulumi plan"),
        (b'{"steps": 3, "changeSummary": {}}', "not shaped"),
        (b'{"changeSummary": {"create": 1}}', "only a summary"),
        (b'{"steps": ' + b"[" * 100_000, "nested too deeply"),
        (b"\xff\xd8\xff\xe0", "not utf-8 text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_input_is_refused(raw, words):
    assert words in refusal(raw)


def test_two_plans_a_strange_step_and_too_much_are_refused(plan, monkeypatch):
    assert "2 plans" in refusal((plan * 2).encode())
    assert '"teleport"' in refusal(plan.replace('"op": "create"', '"op": "teleport"').encode())
    assert '"teleport"' in refusal(plan_of().replace('"op": "same"', '"op": "teleport"').encode())  # The stack's own.
    monkeypatch.setattr(preview, "MAX_BYTES", 2**20)
    assert "limit of 1 MiB" in refusal(plan.ljust(2**20).encode() + b" ")


def test_a_plan_of_empty_steps_is_refused_in_little_memory(monkeypatch):
    raw = b'{"changeSummary": {}, "steps": [' + b"{}," * 100_000 + b"{}]}"
    refusal(b"")  # So that imports are not counted.
    tracemalloc.start()
    try:
        assert "not shaped" in refusal(raw)
        assert tracemalloc.get_traced_memory()[1] < 50 * len(raw)
    finally:
        tracemalloc.stop()
    monkeypatch.setattr(preview, "MAX_VALUES", 100_000)
    assert "limit of 100,000 JSON values" in refusal(raw)


@pytest.mark.parametrize("name", ["edits", "moves", "rules"])
def test_what_pulumi_lists_in_no_fixed_order_does_not_change_the_report(name):
    """The resources come as they are registered, and the reasons for a replacement as a Go map gives them."""
    plan = json.loads(recorded(name))
    plan["steps"].sort(key=lambda step: step["urn"], reverse=True)
    for step in plan["steps"]:
        step.get("replaceReasons", []).reverse()
    options = ("--format", "json", "--deny", "replace")
    assert check(json.dumps(plan).encode(), *options).json == check(recorded(name).encode(), *options).json


def test_a_plan_from_a_newer_provider_is_refused():
    plan = plan_of(trigger("job", None, "0 3 * * *", __takoform={"format": 99}))
    ran = takoform_cron("check", stdin=plan.encode())
    assert (ran.code, "Upgrade the package" in ran.err) == (2, True)
