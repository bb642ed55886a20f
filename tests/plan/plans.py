"""Run `check`, and write plans in the shape that Pulumi gives them, for cases too many for its CLI."""

import json

import jsonschema

from scripts.sandbox import ROOT
from tests.support.command import takoform_cron

NOW = "2027-01-13T12:00:00Z"  # A Wednesday.
UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
_SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "schema" / "check-report.json").read_text()))


def check(plan, *options):
    ran = takoform_cron("check", "--now", NOW, "--format", "json", *options, stdin=plan.encode())
    _SCHEMA.validate(ran.json)
    assert ran.code == (0 if ran.json["ok"] else 1)
    return ran.json


def found(report):
    return {(finding["rule"], (finding["urn"] or "").split("::")[-1]) for finding in report["findings"]}


def plan_of(*steps, left_out=0):
    stack = {"op": "same", "urn": "urn:pulumi:dev::shop::pulumi:pulumi:Stack::shop-dev"}
    same = 1 + left_out + sum(step["op"] == "same" for step in steps)
    return json.dumps({"steps": [stack, *steps], "changeSummary": {"same": same}})


def trigger(name, before, after, **inputs):
    """A side is None, a standard cron, or inputs. "0 9 * * * in Asia/Tokyo" is a TimezoneSchedule's."""

    def side(given):
        if isinstance(given, str):
            cron, _, zone = given.partition(" in ")
            given = {"cron": cron} | ({"timezone": zone} if zone else {"grammar": "standard"})
        return given and {"name": name, "space": "default", "worker": "api", "gate": "verified"} | inputs | given

    old, new = side(before), side(after)
    return _step("TimezoneSchedule" if "timezone" in (new or old) else "WorkerCronTrigger", name, old, new)


def worker(name, before, after, **inputs):
    """A side is None, or its URLs."""

    def side(urls):
        versions = [{"url": url, "handlers": ["scheduled"], "weight": 10_000 // len(urls)} for url in urls or ()]
        return urls and {"name": name, "space": "default", "versions": versions, "timeout_seconds": 300}

    return _step("HttpWorker", name, side(before), after and side(after) | inputs)


def _step(kind, name, old, new):
    urn = f"urn:pulumi:dev::shop::pulumi-python:dynamic/takoform:{kind}::{name}"
    op = "create" if not old else "delete" if not new else "same" if old == new else "update"
    states = {key: {"urn": urn, "inputs": inputs} for key, inputs in (("oldState", old), ("newState", new)) if inputs}
    return {"op": op, "urn": urn} | states
