"""Green means that the work ran: what the work does, by how it is run, by what else happens, on real servers.

For each event, one real host fires every cell at the same match, and the event comes while all their work is running.
"""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import product

import pytest

from scripts.sandbox import wait_for
from tests.receiver.harness import add_job, failing, fire, serving_jobs, stop_gently
from tests.receiver.jobs import TIME_LIMIT, WAYS, WORKS, Job
from tests.support.clocks import MONDAY_NOON, RunningClock, at
from tests.support.hosts import Fleet, host_in_thread

pytestmark = pytest.mark.slow
MATCH = at("2027-01-05 03:00")
EVENTS = ["nothing", "a second call", "a crash of the host", "a stop of the server"]
CELLS = list(product(["uvicorn", "gunicorn"], WORKS, WAYS))
OUTCOMES = {
    "ends": "accepted",
    "faults": "fault",
    "raises": "fault",
    "exits": "fault",
    "hangs": "failed",
    "is-killed": "failed",
}


@dataclass
class Moment:
    """What the host says of each trigger."""

    outcomes: dict
    failing: set


class Scene:
    def __init__(self, stack, folder):
        self.stack, self.folder, self.database_url = stack, folder, f"sqlite:///{folder}/host.db"
        self.jobs, self.servers = {}, {}

    def play(self, event):
        if event == "a crash of the host":
            fleet = Fleet(self.database_url, self.folder, MONDAY_NOON)
            self.host, set_clock = self.stack.enter_context(fleet.replica()), fleet.set_clock
        else:
            self.host = self.stack.enter_context(host_in_thread(self.database_url))
            set_clock = self.host.clock.set
        self.deploy()
        set_clock(MATCH)
        wait_for(lambda: all(job.count("started") for job in self.jobs.values()), every=0.2)
        self.at_the_start = self.look()
        match event:
            case "a second call":
                self.call_again()
            case "a crash of the host":
                self.crash_the_host()
            case "a stop of the server":
                for server in self.servers.values():
                    stop_gently(server)
        for job in self.jobs.values():
            job.open_gate()
        self.within_its_time = self.look_once_ended([name for name, job in self.jobs.items() if not silent(job)])
        self.host.clock.set(MATCH + 2 * TIME_LIMIT)
        self.in_the_end = self.look_once_ended(self.jobs)

    def deploy(self):
        for kind, work, way in CELLS:
            killed = work == "is-killed"  # It takes its whole process along, so it gets servers of its own.
            folder = self.folder / f"{kind}-{killed}"
            if folder not in self.servers:
                workers = ["--workers", 6 if killed else 22] * (kind == "gunicorn")  # Each held call takes up one.
                server = serving_jobs(kind, folder, *workers, REPORT_TO=self.host.url)
                self.servers[folder] = self.stack.enter_context(server)
            name, job = f"{kind}.{work}.{way}", Job(folder, work, way)
            hurry = {"timeoutSeconds": 3} if work == "hangs" and not job.background else {}
            add_job(self.host, name, self.servers[folder], job, **hurry)
            self.jobs[name] = job

    def call_again(self):
        for name in self.jobs:
            fire(self.host, name)
        self.wait_for_second_calls(self.jobs, lambda outcomes: "skipped" in outcomes)

    def crash_the_host(self):
        """Background work ends while the host is down. The rest is still running when the host repeats its call."""
        background = {name for name, job in self.jobs.items() if job.background}
        wait_for(lambda: background <= {run["trigger"] for run in self.host.runs() if run["detail"]})  # Has tickets.
        self.host.process.kill()
        self.host.process.wait()
        for name in background:
            if self.jobs[name].work != "is-killed":
                self.jobs[name].open_gate()
        wait_for(lambda: all(self.jobs[name].count("finished") for name in background if ".ends." in name))
        port = self.host.http.base_url.port
        self.host = self.stack.enter_context(host_in_thread(self.database_url, RunningClock(MATCH + 1), port=port))
        self.wait_for_second_calls(self.jobs.keys() - background, lambda outcomes: "running" not in outcomes)

    def wait_for_second_calls(self, names, turned_away):
        def arrived():
            outcomes = self.look().outcomes
            return all(self.jobs[name].count("started") == 2 or turned_away(outcomes[name]) for name in names)

        wait_for(arrived, every=0.2)

    def look(self):
        outcomes = defaultdict(set)
        for run in self.host.runs():
            outcomes[run["trigger"]].add(run["outcome"])
        return Moment(outcomes, failing(self.host))

    def look_once_ended(self, names):
        def ended():
            moment = self.look()
            return not any("running" in moment.outcomes[name] for name in names) and moment

        return wait_for(ended, every=0.2)


def silent(job):
    """Whether only its time limit can end its run."""
    return job.background and job.work in ("hangs", "is-killed")


@pytest.fixture(scope="module", params=EVENTS)
def scene(request, tmp_path_factory):
    with ExitStack() as stack:
        scene = Scene(stack, tmp_path_factory.mktemp("scene"))
        scene.event = request.param
        scene.play(request.param)
    return scene


@pytest.mark.parametrize(("server", "work", "way"), CELLS)
def test_a_trigger_is_healthy_only_if_its_work_finished_well_or_is_within_its_time(scene, server, work, way):
    name = f"{server}.{work}.{way}"
    job, right = scene.jobs[name], [{OUTCOMES[work]}]
    if scene.event == "a crash of the host" and server == "uvicorn" and not job.background:
        # Its one process is busy, so it skips the repeat. On a slow machine, a hang can time out before the crash.
        right = [{"interrupted"}, *right * (work == "hangs")]
    assert "accepted" not in scene.at_the_start.outcomes[name]
    assert scene.in_the_end.outcomes[name] - {"skipped"} in right
    healthy = name not in scene.in_the_end.failing
    assert healthy == (right == [{"accepted"}])
    assert job.count("finished") or not healthy
    assert (name not in scene.within_its_time.failing) == (healthy or silent(job))
    assert ("running" in scene.within_its_time.outcomes[name]) == silent(job)
