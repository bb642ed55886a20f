"""Green means that the work ran: what the work does, by how it is run, by what else happens, on real servers."""

from contextlib import ExitStack

import pytest

from tests.receiver.scenes import BLOCKED_LOOP, EVENTS, FOUR_PROCESSES, HOST_CRASH, MANUAL_RUN, OUTAGE, Scene

pytestmark = pytest.mark.slow
OUTCOMES = {
    "ends": "accepted",
    "faults": "fault",
    "raises": "fault",
    "exits": "fault",
    "hangs": "failed",
    "is-killed": "failed",
}
SCENES = [
    pytest.param(event, marks=pytest.mark.extended) if event in (FOUR_PROCESSES, BLOCKED_LOOP, MANUAL_RUN) else event
    for event in EVENTS
]


@pytest.fixture(scope="module", params=SCENES, ids=lambda event: event.name)
def scene(request, tmp_path_factory):
    with ExitStack() as stack:
        scene = Scene(stack, tmp_path_factory.mktemp("scene"), request.param)
        scene.play()
    return scene


def right_outcomes(scene, name):
    """The sets of outcomes, skips aside, that a cell's runs may end with."""
    job = scene.jobs[name]
    if scene.event.kills:
        return [{"failed"}]
    if scene.event is HOST_CRASH and not job.background:
        # On a slow machine, a hang can time out before the crash.
        return [{"interrupted"}, {"failed"}] if job.work == "hangs" else [{"interrupted"}]
    return [{OUTCOMES[job.work]}]


def is_past_the_stated_limit(scene, name):
    """Whether a call that the host does not hold back can reach a second process. The README lists these calls."""
    job = scene.jobs[name]
    if name.startswith("uvicorn") and scene.event is not FOUR_PROCESSES:
        return False
    return scene.event in (FOUR_PROCESSES, BLOCKED_LOOP, MANUAL_RUN) and job.work == "hangs" and not job.background


def test_a_trigger_is_healthy_only_if_its_work_finished_well(scene):
    for name, job in scene.jobs.items():
        right = right_outcomes(scene, name)
        assert "accepted" not in scene.at_the_start.outcomes[name], name
        assert scene.in_the_end.outcomes[name] - {"skipped"} in right, name
        healthy = name not in scene.in_the_end.failing
        assert healthy == (right == [{"accepted"}]), name
        assert job.count("finished") or not healthy, name


def test_dead_work_is_failing_within_four_minutes(scene):
    ended_badly = scene.in_the_end.failing - scene.hung
    assert scene.dead <= ended_badly
    assert scene.after_the_silence.failing == ended_badly
    assert scene.seconds_to_notice <= 240


def test_live_work_is_not_failed_within_its_time_limit(scene):
    for name in scene.hung:
        assert scene.after_the_silence.outcomes[name] - {"skipped"} == {"running"}, name
    if scene.event in (OUTAGE, FOUR_PROCESSES, BLOCKED_LOOP):
        moment = scene.before_any_beat if scene.event is OUTAGE else scene.after_the_event
        for name in scene.background:
            assert moment.outcomes[name] == {"running", "skipped"}, name
        assert moment.failing.isdisjoint(scene.background)
    assert scene.hung or scene.event.kills


def test_no_work_has_two_copies_running(scene):
    overlapped = [name for name, job in scene.jobs.items() if job.count("overlapped")]
    assert [name for name in overlapped if not is_past_the_stated_limit(scene, name)] == []
