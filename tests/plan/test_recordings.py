"""The recordings themselves: the current ones match their programs, and those of releases keep their findings."""

import json

import pytest

from tests.plan.plans import EVERY_DENIAL, RECORDED, check, found, recorded
from tests.plan.record import programs_digest

RELEASED = [
    pytest.param(folder.name, name, findings, id=f"{folder.name}-{name}")
    for folder in sorted(RECORDED.glob("[0-9]*"))
    for name, findings in json.loads(recorded("about", folder.name))["findings"].items()
]
FALSE_ALARMS = {
    # It judged each trigger alone, though a worker's times count together.
    "0.1.0": {"run-skipped grown 1", "run-repeated shrunk 1", *(f"skips-months month-end {n}" for n in (9, 10, 11))},
    # It took a slash at the end of a URL for another URL, though the host makes the same request.
    "0.2.0": {"denied url-gains-a-slash.api"},
}


def test_the_current_recordings_are_of_todays_programs():
    assert json.loads(recorded("about"))["programs"] == programs_digest(), "Run: python -m tests.plan.record"


@pytest.mark.parametrize(("release", "name", "findings"), RELEASED)
def test_a_plan_from_a_releases_provider_keeps_its_findings(release, name, findings):
    then = {f"{finding.split()[0]} {finding.split('::')[-1] if '::' in finding else ''}" for finding in findings}
    now = {" ".join(finding) for finding in found(check(recorded(name, release), "--deny", EVERY_DENIAL))}
    assert then - FALSE_ALARMS.get(release, set()) <= now
    if release == "0.3.0":
        assert {finding.split()[0] for finding in now - then} <= {"renamed"}
