"""The recordings themselves: the current ones match their programs, and those of releases keep their findings."""

import json

import pytest

from tests.plan.plans import EVERY_DENIAL, RECORDED, check, recorded
from tests.plan.record import programs_digest

RELEASED = [
    pytest.param(folder.name, name, findings, id=f"{folder.name}-{name}")
    for folder in sorted(RECORDED.glob("[0-9]*"))
    for name, findings in json.loads(recorded("about", folder.name))["findings"].items()
]
FALSE_ALARMS = {"denied urn:pulumi:dev::shop::pulumi-python:dynamic/takoform:HttpWorker::url-gains-a-slash.api"}
"""0.2.0 took a slash at the end of a URL for another URL, though the host makes the same request."""


def test_the_current_recordings_are_of_todays_programs():
    assert json.loads(recorded("about"))["programs"] == programs_digest(), "Run: python -m tests.plan.record"


@pytest.mark.parametrize(("release", "name", "findings"), RELEASED)
def test_a_plan_from_a_releases_provider_keeps_its_findings(release, name, findings):
    report = check(recorded(name, release), "--deny", EVERY_DENIAL)
    assert set(findings) - FALSE_ALARMS <= {f"{finding['rule']} {finding['urn']}" for finding in report["findings"]}
