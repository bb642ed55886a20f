"""Run `check`, load recorded plans, and write plans in Pulumi's shape for cases too many to record."""

import json
from pathlib import Path

import jsonschema

from scripts.sandbox import ROOT
from tests.support.command import takoform_cron

NOW = "2027-01-13T12:00:00Z"  # A Wednesday.
UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
EVERY_DENIAL = "create,update,replace,delete,repoint"
GATE = ("--strict", "--deny", "delete,repoint")
"""The options of the example workflow."""
RECORDED = Path(__file__).with_name("recorded")
_SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "schema" / "check-report.json").read_text()))


def check(plan, *options):
    ran = takoform_cron("check", "--now", NOW, "--format", "json", *options, stdin=plan.encode())
    _SCHEMA.validate(ran.json)
    assert ran.code == (0 if ran.json["ok"] else 1)
    return ran.json


def found(report):
    return {(finding["rule"], (finding["urn"] or "").split("::")[-1]) for finding in report["findings"]}


def shown(plan, output="text", *options):
    return takoform_cron("check", "--now", NOW, "--format", output, *options, stdin=plan.encode()).out


def refusal(raw):
    """The message with which `check` refuses some bytes."""
    ran = takoform_cron("check", stdin=raw)
    assert ran.code == 2
    assert ran.out == ""
    assert "pulumi preview --json" in ran.err
    return ran.err


def recorded(name, release="current"):
    return (RECORDED / release / f"{name}.json").read_text(encoding="utf-8")


def one_edit(plan, edit):
    """The part of the plan of all the edits that belongs to one of them."""
    return plan_of(*(step for step in json.loads(plan)["steps"] if f"::{edit}." in step["urn"]))


def plan_text(steps, **others):
    """A plan with one step on each line."""
    lines = ",\n".join(json.dumps(step, separators=(",", ":")) for step in steps)
    return f'{{"steps": [\n{lines}\n], {json.dumps(others)[1:]}\n'


def plan_of(*steps, left_out=0):
    stack = {"op": "same", "urn": "urn:pulumi:dev::shop::pulumi:pulumi:Stack::shop-dev"}
    same = 1 + left_out + sum(step["op"] == "same" for step in steps)
    return json.dumps({"steps": [stack, *steps], "changeSummary": {"same": same}})


def trigger_side(cron):
    """The inputs for a standard cron. "0 9 * * * in Asia/Tokyo" is a TimezoneSchedule's."""
    cron, _, zone = cron.partition(" in ")
    return {"cron": cron} | ({"timezone": zone} if zone else {"grammar": "standard"})


def trigger(name, before, after, **inputs):
    """A side is None, inputs, or a text for `trigger_side`."""

    def side(given):
        given = trigger_side(given) if isinstance(given, str) else given
        return given and {"name": name, "space": "default", "worker": "api", "gate": "verified"} | inputs | given

    old, new = side(before), side(after)
    return _step("TimezoneSchedule" if "timezone" in (new or old) else "WorkerCronTrigger", name, old, new)


def worker(name, before, after, /, was=None, **inputs):
    """A side is None, or its URLs. `was` has more inputs for the old side, and `inputs` for the new."""

    def side(urls):
        versions = [{"url": url, "handlers": ["scheduled"], "weight": 10_000 // len(urls)} for url in urls or ()]
        return urls and {"name": name, "space": "default", "versions": versions, "timeout_seconds": 300}

    return _step("HttpWorker", name, before and side(before) | (was or {}), after and side(after) | inputs)


def endpoint(name, before, after):
    """A side is None, or more inputs."""
    usual = {"name": name, "space": "default", "url": "https://shop.example/job", "method": "POST"}
    return _step("HttpEndpoint", name, *(None if side is None else usual | side for side in (before, after)))


def under(parent_type, *steps):
    """The same steps, for the children of a component."""
    prefix = f"::{parent_type}$pulumi-python" if parent_type else "::pulumi-python"
    return json.loads(json.dumps(steps).replace("::pulumi-python", prefix))


def _step(kind, name, old, new):
    urn = f"urn:pulumi:dev::shop::pulumi-python:dynamic/takoform:{kind}::{name}"
    op = "create" if not old else "delete" if not new else "same" if old == new else "update"
    states = {key: {"urn": urn, "inputs": inputs} for key, inputs in (("oldState", old), ("newState", new)) if inputs}
    return {"op": op, "urn": urn} | states
