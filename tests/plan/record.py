"""Record the scenarios' plans from the Pulumi CLI on PATH: python -m tests.plan.record [RELEASE]

With no argument it writes recorded/current. With a release's number it writes a set that is kept for good, together
with what that release's `check` finds in each plan.
"""

import hashlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.plan.plans import EVERY_DENIAL, RECORDED, check, plan_text
from tests.plan.scenarios import SCENARIOS
from tests.support.hosts import host_in_thread
from tests.support.servers import serving
from tests.support.stacks import Stack

HOST, SERVICE = "https://cron.example", "https://shop.example"
"""What stands in a recording for the two addresses, whose ports differ in each run."""
_STEP_KEYS = ("op", "urn", "oldState", "newState", "replaceReasons")
_STATE_KEYS = ("urn", "parent", "inputs", "outputs", "delete", "pendingReplacement")
_OUTPUTS = ("change_mark",)
_RANDOM_ID = re.compile(r"\b(?:[0-9a-f]{32}|[0-9a-f]{16})\b")


def live_plans(scenario, folder):
    """Deploy a scenario, and give the whole text of each of its plans, by name."""
    with serving() as service, host_in_thread(f"sqlite:///{folder}/host.db") as host:
        stack, prelude = Stack(folder, host.environment), f"SERVICE = {service.url!r}\n"
        if scenario.deployed:
            stack.apply(prelude + scenario.deployed)
        plans = {name: stack.plan(prelude + text, *options) for name, (text, *options) in scenario.previews.items()}
    return {name: plan.replace(host.url, HOST).replace(service.url, SERVICE) for name, plan in plans.items()}


def compact(plan):
    """Drop what is bulky or belongs to one run: most outputs, times, paths, the order of resources and random ids."""
    document, ids = json.loads(plan), {}
    steps = [_compact_step(step) for step in sorted(document.pop("steps"), key=lambda step: step["urn"])]
    document.pop("duration", None)
    return _RANDOM_ID.sub(lambda found: ids.setdefault(found[0], f"id{len(ids)}"), plan_text(steps, **document))


def programs_digest():
    return hashlib.sha256(json.dumps(SCENARIOS).encode()).hexdigest()


def _compact_step(step):
    kept = {key: step[key] for key in _STEP_KEYS if key in step}
    for side in kept.keys() & {"oldState", "newState"}:
        kept[side] = {key: kept[side][key] for key in _STATE_KEYS if key in kept[side]}
        kept[side].get("inputs", {}).pop("__provider", None)
        if outputs := kept[side].pop("outputs", None):
            kept[side]["outputs"] = {key: outputs[key] for key in _OUTPUTS if key in outputs}
        if "pulumi:pulumi:Stack" in kept[side].get("parent", ""):
            del kept[side]["parent"]
    return kept


def _findings(plan):
    report = check(plan, "--deny", EVERY_DENIAL)
    return sorted({f"{finding['rule']} {finding['urn']}" for finding in report["findings"]})


def record(release):
    plans = {}
    for scenario in SCENARIOS.values():
        with tempfile.TemporaryDirectory() as scratch:
            plans |= {name: compact(plan) for name, plan in live_plans(scenario, Path(scratch)).items()}
    about = {"pulumi": subprocess.check_output(["pulumi", "version"], text=True).strip()}
    if release:
        about["findings"] = {name: _findings(plan) for name, plan in plans.items()}
    else:
        about["programs"] = programs_digest()
    folder = RECORDED / (release or "current")
    folder.mkdir(parents=True, exist_ok=not release)
    for name, text in (plans | {"about": json.dumps(about, indent=1) + "\n"}).items():
        (folder / f"{name}.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    record(sys.argv[1] if sys.argv[1:] else None)
