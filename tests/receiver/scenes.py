"""Play one event out on real servers and the real host, and keep what the host said at each stage.

The host fires every cell at the same match, and the event comes while all their work is running.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import product

import httpx

from scripts.sandbox import free_port, wait_for
from tests.receiver.harness import add_job, failing, fire, frozen, kill, move_clock, serving_jobs, stop_gently
from tests.receiver.jobs import TIME_LIMIT, WAYS, WORKS, Job
from tests.support.clocks import MONDAY_NOON, RunningClock, at
from tests.support.hosts import Fleet, host_in_thread

MATCH = at("2027-01-05 03:00")
ALL_CELLS = list(product(["uvicorn", "gunicorn"], WORKS, WAYS))
BACKGROUND_CELLS = [(server, work, way) for server, work, way in ALL_CELLS if way.endswith("background")]


@dataclass
class Moment:
    """What the host says of each trigger."""

    outcomes: dict
    failing: set


class Scene:
    def __init__(self, stack, folder, event):
        self.stack, self.folder, self.event = stack, folder, event
        self.database_url = f"sqlite:///{folder}/host.db"
        self.jobs, self.servers = {}, {}

    def play(self):
        set_clock = self.start_host()
        self.deploy()
        set_clock(MATCH)
        wait_for(lambda: all(job.copies_running() for job in self.jobs.values()), every=0.2)
        wait_for(lambda: self.background <= {run["trigger"] for run in self.host.runs() if run["detail"]})  # Tickets.
        self.at_the_start = self.look()
        self.event.happen(self)
        self.after_the_event = self.look()
        self.let_the_work_go_on()
        self.let_the_dead_fall_silent()
        self.host.clock.set(MATCH + 2 * TIME_LIMIT)
        self.in_the_end = self.look_once_ended(self.jobs)

    def start_host(self):
        """Returns the function that sets its clock."""
        self.first_host = self.stack.enter_context(ExitStack())
        if self.event.happen is Scene.crash_the_host:
            self.fleet = Fleet(self.database_url, self.folder, MONDAY_NOON)
            self.host = self.first_host.enter_context(self.fleet.replica())
            return self.fleet.set_clock
        self.host = self.first_host.enter_context(host_in_thread(self.database_url, port=free_port()))
        return self.host.clock.set

    def restart_host(self, now):
        port = self.host.http.base_url.port
        self.host = self.stack.enter_context(host_in_thread(self.database_url, RunningClock(now), port=port))

    def deploy(self):
        for kind, work, way in self.event.cells:
            killed = work == "is-killed"  # It takes its whole process along, so it gets servers of its own.
            folder = self.folder / f"{kind}-{killed}"
            if folder not in self.servers:
                workers = ["--workers", 6 if killed else 22] * (kind == "gunicorn")  # Each held call takes up one.
                options = getattr(self.event, kind) or workers
                server = serving_jobs(kind, folder, *options, REPORT_TO=self.host.url)
                self.servers[folder] = self.stack.enter_context(server)
            name, job = f"{kind}.{work}.{way}", Job(folder, work, way)
            hurry = {"timeoutSeconds": 3} if work == "hangs" and not job.background else {}
            add_job(self.host, name, self.servers[folder], job, self.event.cron, **hurry)
            self.jobs[name] = job
        self.background = {name for name, job in self.jobs.items() if job.background}

    def let_the_work_go_on(self):
        """Open every gate, and wait for all that can end with no more time on the host's clock."""
        for job in self.jobs.values():
            job.open_gate()
        self.dead = {name for name in self.background if self.event.kills or self.jobs[name].work == "is-killed"}
        self.hung = {name for name in self.background - self.dead if self.jobs[name].work == "hangs"}
        wait_for(lambda: not any(self.jobs[name].copies_running() for name in self.dead))
        self.died_at = self.host.clock.now()
        self.look_once_ended(self.jobs.keys() - self.dead - self.hung)

    def let_the_dead_fall_silent(self):
        for seconds in (91, 182):
            move_clock(self.host, self.died_at + seconds, beating=self.hung)
        self.after_the_silence = self.look_once_ended(self.dead)
        self.seconds_to_notice = self.host.clock.now() - self.died_at

    def look(self):
        outcomes = defaultdict(set)
        for run in self.host.runs():
            outcomes[run["trigger"]].add(run["outcome"])
        return Moment(outcomes, failing(self.host))

    def look_once_ended(self, names):
        wait_for(lambda: {run["trigger"] for run in self.host.runs(outcome="running")}.isdisjoint(names), every=0.2)
        return self.look()

    def fire_by_hand(self):
        for name in self.jobs:
            fire(self.host, name)
        self.wait_for_second_calls(self.jobs, lambda outcomes: "skipped" in outcomes)

    def crash_the_host(self):
        """Background work ends while the host is down. The rest is still running when the next host takes over."""
        self.fleet.wait_until_calls_have_left()
        self.host.process.kill()
        self.host.process.wait()
        for name in self.background:
            if self.jobs[name].work != "is-killed":
                self.jobs[name].open_gate()
        wait_for(lambda: all(self.jobs[name].count("finished") for name in self.background if ".ends." in name))
        self.restart_host(MATCH + 1)
        self.wait_for_second_calls(self.jobs.keys() - self.background, lambda outcomes: "running" not in outcomes)

    def wait_for_second_calls(self, names, turned_away):
        def arrived():
            outcomes = self.look().outcomes
            return all(self.jobs[name].count("started") == 2 or turned_away(outcomes[name]) for name in names)

        wait_for(arrived, every=0.2)

    def stop_the_servers(self):
        for server in self.servers.values():
            stop_gently(server)

    def kill_the_servers(self):
        for server in self.servers.values():
            kill(server)

    def time_out_another_request(self):
        for server in self.servers.values():
            with suppress(httpx.TransportError):
                server.get("/slow-page")
            assert "WORKER TIMEOUT" in server.log.read_text()
        wait_for(lambda: not any(job.copies_running() for job in self.jobs.values()))

    def pass_two_more_matches(self):
        """The second comes later than silence would have been allowed."""
        for count, minute in [(2, 2), (3, 4)]:
            move_clock(self.host, MATCH + 60 * minute, beating=self.background)
            wait_for(lambda count=count: len(self.host.runs()) == count * len(self.jobs), every=0.2)

    def block_the_event_loops(self):
        """gunicorn gives each async job a loop. Under uvicorn, the first job to block holds up all the others."""
        blockers = {name: job for name, job in self.jobs.items() if job.way.startswith("async")}
        with ExitStack() as blocks:
            for job in blockers.values():
                blocks.enter_context(job.blocking_its_loop())
            wait_for(lambda: {job.folder for job in blockers.values() if job.count("blocked")} == self.servers.keys())
            wait_for(lambda: all(job.count("blocked") for name, job in blockers.items() if "gunicorn" in name))
            self.pass_two_more_matches()

    def go_ten_minutes_without_a_host(self):
        """The host comes back at a match. The servers are held still meanwhile, so that it acts before any beat."""
        self.first_host.close()
        for server in self.servers.values():
            wait_for(lambda server=server: "Beats are not getting through" in server.log.read_text())
        with ExitStack() as stillness:
            for server in self.servers.values():
                stillness.enter_context(frozen(server))
            self.restart_host(MATCH + 600)
            wait_for(lambda: len(self.host.runs()) == 2 * len(self.jobs))
            self.before_any_beat = self.look()
        for minute in (12, 14):
            move_clock(self.host, MATCH + 60 * minute, beating=self.background)


@dataclass(frozen=True)
class Event:
    name: str
    happen: Callable
    cells: tuple = tuple(ALL_CELLS)
    cron: str = "0 3 * * *"
    uvicorn: tuple = ()
    gunicorn: tuple = ()
    """The servers' options. By default uvicorn has one process, and gunicorn has one for each call."""
    kills: bool = False
    """Whether it ends all the work."""


NOTHING = Event("nothing", lambda scene: None)
MANUAL_RUN = Event("a manual run", Scene.fire_by_hand)
HOST_CRASH = Event("a crash of the host", Scene.crash_the_host)
OUTAGE = Event("ten minutes with no host", Scene.go_ten_minutes_without_a_host, BACKGROUND_CELLS, "0,10 3 * * *")
FOUR_PROCESSES = Event(
    "more matches, and four processes",
    Scene.pass_two_more_matches,
    cron="0,2,4 3 * * *",
    uvicorn=("--workers", 4),
    gunicorn=("--workers", 4, "--threads", 16),
)
BLOCKED_LOOP = Event("more matches, and blocked event loops", Scene.block_the_event_loops, cron="0,2,4 3 * * *")
EVENTS = [
    NOTHING,
    MANUAL_RUN,
    HOST_CRASH,
    OUTAGE,
    FOUR_PROCESSES,
    BLOCKED_LOOP,
    Event("a stop of the server", Scene.stop_the_servers),
    Event("a kill of the server", Scene.kill_the_servers, kills=True),
    Event(
        "gunicorn's time-out for another request",
        Scene.time_out_another_request,
        [cell for cell in BACKGROUND_CELLS if cell[0] == "gunicorn"],
        gunicorn=("--timeout", 2),
        kills=True,
    ),
]
