"""A team, its service and its hosts. It does things at random, and keeps its own account of what really happened."""

import asyncio
import random
import uuid
from contextlib import suppress
from dataclasses import dataclass, field

from pulumi_takoform.form.call_settings import CallSettings
from pulumi_takoform.form.operator_models import DismissRequest, FireRequest, Selection
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.store.alerts import channels
from pulumi_takoform.host.store.alerts.outbox import Subscription
from pulumi_takoform.host.store.operating import dismiss, pause
from pulumi_takoform.host.store.resources import worker_settings
from pulumi_takoform.host.store.resources.changes import Changes, NewResource
from pulumi_takoform.host.store.resources.operations import ChangeRequest
from pulumi_takoform.protocol import ACCEPTED, Outcome, Promise, Verdict, failed
from tests.support.api import ENDPOINT, STANDARD, ZONED, trigger_spec
from tests.support.rig import OPERATOR

FAULT = Verdict(Outcome.FAULT, "No disk.")
# How the service treats a call: whether work starts, and what the host hears.
MOODS = {
    "well": (True, Attempt(ACCEPTED, status=200)),
    "down": (False, Attempt(failed("No connection."), Reach.NO_CONNECTION, retry_after=20)),
    "refusing": (False, Attempt(failed("HTTP 503."), status=503, retry_after=45)),
    "behind a proxy that gives up": (True, Attempt(failed("HTTP 504."), status=504)),
    "dropping": (True, Attempt(failed("The connection broke."), Reach.NO_REPLY)),
    "faulty": (True, Attempt(FAULT, status=200)),
    "in the background": (True, None),
}
SPACES = ("default", "prod")
MOST_JOBS = 3


@dataclass
class Job:
    """One declaration, through all its names."""

    label: str
    every: int
    """Its cron matches each minute that is a multiple of this."""
    mood: str
    catch_up: int = 0
    space: str = "default"
    worker: str = "a"
    name: str = ""
    uid: str = ""
    generation: int = 0
    is_live: bool = False
    paused_in_program: bool = False
    pauses: dict = field(default_factory=dict)
    """{"own" or "many": when it ends}"""
    matches: set = field(default_factory=set, repr=False)
    paused_matches: set = field(default_factory=set, repr=False)
    dismissed: set = field(default_factory=set)
    """The ids of runs."""

    def is_paused(self, moment):
        return self.paused_in_program or any(moment < until for until in self.pauses.values())


@dataclass
class Request:
    """A call, as the service saw it."""

    job: Job
    key: str
    scheduled_for: int
    at: float
    replica: object
    started_work: bool
    went_well: bool
    by_hand: bool
    while_paused: bool
    in_doubt: bool = False
    """Its host was killed before a heartbeat could record that it had left."""


class World:
    def __init__(self, rig, seed):
        self.rig, self.clock, self.random = rig, rig.clock, random.Random(seed)
        self.settings = CallSettings(**self.random.choice([{}, {"retry_for": 1800}, {"retry_for": 1800, "retries": 2}]))
        self.jobs, self.requests, self.tickets = {}, [], {}
        self.minutes_passed_twice = set()
        self.on_their_way = set()
        """(job's label, match) of the calls that a replica has taken. A pause that begins now does not stop them."""
        self.after_step = self.after_fire = None
        """The oracle's checks."""
        self._workers, self._changes = {}, Changes(lambda url: None)
        self._heartbeat_at, self._passed, self._by_hand = {}, self.clock.wall, False
        rig.service = self._serve

    async def begin(self):
        await self.rig.database.write(channels.register, [Subscription("pager", None, 0, 0)])
        for _ in range(1 if self.rig.database.url.drivername == "sqlite" else 2):
            self.rig.start()
        await self.create()
        await self.create()

    async def wind_down(self):
        """Let everything that is open come to its end, with no further match."""
        self.rig.hung = set()
        await self.step()
        for job in (job for job in self.jobs.values() if job.is_live):
            job.paused_in_program, job.generation = True, job.generation + 1
            await self._write(job, "update", trigger_spec(*self._spec_of(job)))
        for seconds in (5, 5, 5, 4000, 9, 61, *[9] * 8 * bool(self.tickets)):
            await self.step(after=seconds)

    # The service

    def _serve(self, _worker, run, replica):
        job = self.jobs[run.trigger.partition("/")[2].partition("-")[0]]
        starts, attempt = MOODS[job.mood]
        is_held = job.is_paused(self.clock.wall) and (job.label, run.scheduled_for) not in self.on_their_way
        now, well = self.clock.wall, job.mood == "well"
        request = Request(job, run.key, run.scheduled_for, now, replica, starts, well, self._by_hand, is_held)
        self.requests.append(request)
        if attempt:
            return attempt
        self.tickets[ticket := f"{self.random.getrandbits(128):032x}"] = request
        promise = Promise(ticket, self.random.choice([90, 900]), beats=self.random.random() < 0.5)
        return Attempt(Verdict(Outcome.RUNNING, "Started.", promise), status=200)

    async def change_mood(self):
        self._any_job().mood = self.random.choice([*MOODS, "well", "down"])

    async def hang_or_answer(self):
        self.rig.hung = set() if self.rig.hung else {self._any_job().worker}
        await self.step()

    async def report(self):
        if self.tickets:
            ticket, verdict = self.random.choice(list(self.tickets)), self.random.choice([ACCEPTED, FAULT])
            with suppress(ApiError):  # The host has not heard of the ticket.
                await self.rig.report(ticket, verdict)
                self.tickets.pop(ticket).went_well = verdict == ACCEPTED

    async def fire_while_a_report_is_overdue(self):
        """The call hangs, so that the report or a dismissal can come beside it."""
        if self.tickets:
            job = self.random.choice(list(self.tickets.values())).job
            await self.step(after=91)
            if job.is_live:
                job.mood, self.rig.hung = self.random.choice(["faulty", "refusing"]), {job.worker}
                await self._fire(FireRequest(space=job.space, name=job.name), self.rig.replicas[0])
                await self.random.choice([self.report, self.dismiss])()
                await self.hang_or_answer()

    async def send_sign_of_life(self):
        if self.tickets:
            with suppress(ApiError):
                await self.rig.beat(self.random.choice(list(self.tickets)))

    # Time and the hosts

    def pass_time(self, seconds):
        self.clock.advance(seconds)
        for minute in range(int(self._passed) // 60 + 1, int(self.clock.wall) // 60 + 1):
            for job in (job for job in self.jobs.values() if job.is_live and minute % job.every == 0):
                (job.paused_matches if job.is_paused(minute * 60) else job.matches).add(minute * 60)
        self._passed = max(self._passed, self.clock.wall)

    async def step(self, after=0):
        self.pass_time(after)
        for replica in self.rig.replicas:
            if self.clock.elapsed >= self._heartbeat_at.get(replica, (-2,))[0] + 2:
                self._heartbeat_at[replica] = self.clock.elapsed, len(self.requests)
        await asyncio.gather(*(replica.step() for replica in self.rig.replicas))
        await self.after_step()

    async def reach_a_match(self):
        seconds = self._any_job().every * 60
        await self.step(after=seconds - self.clock.wall % seconds)

    async def wait_a_little(self):
        await self.step(after=self.random.choice([2, 25, 61]))

    async def wait_until_late(self):
        for _ in range(5):
            await self.step(after=130)

    async def wait_until_silent(self):
        """Only time in which a host is listening counts."""
        for _ in range(21 if self.tickets else 0):
            await self.step(after=9)

    async def kill(self):
        doomed = self.random.choice(self.rig.replicas)
        for request in self.requests[self._heartbeat_at.get(doomed, (0, 0))[1] :]:
            request.in_doubt |= request.replica is doomed
        await doomed.crash()
        self.rig.start()
        self.pass_time(self.random.choice([0, 0, 400, 4000]))
        for _ in range(4):
            await self.step(after=5)

    async def put_the_clock_back(self):
        await self.step()
        self.clock.wall -= 30
        if self._passed % 60 <= 30:
            self.minutes_passed_twice.add(self._passed // 60 * 60)
        await self.step(after=2)
        await self.step(after=30)

    # Deployments

    async def create(self):
        if sum(job.is_live for job in self.jobs.values()) < MOST_JOBS:
            label = f"job{len(self.jobs)}"
            job = self.jobs[label] = Job(label, self._any_period(), self.random.choice(list(MOODS)), name=f"{label}-0")
            job.catch_up = self.random.choice([0, 0, 3600])
            await self._make(job, "create")

    async def edit(self):
        job = self._any_job()
        job.every, job.paused_in_program = self._any_period(), self.random.random() < 0.2
        job.generation += 1
        await self._write(job, "update", trigger_spec(*self._spec_of(job)))

    async def swap(self):
        job = self._any_job()
        self._change_identity(job)
        await self._make(job, "swap", job.uid, job.generation)

    async def replace_by_deleting_first(self):
        job = self._any_job()
        job.generation += 1
        await self._write(job, "delete", awaits_successor=True)
        await self.step(after=self.random.choice([0, 30, 400]))
        self._change_identity(job)
        await self._make(job, "create")

    async def destroy(self):
        job = self._any_job()
        job.generation, job.is_live = job.generation + 1, False
        await self._write(job, "delete")
        await self.create()

    def _change_identity(self, job):
        change = self.random.choice(["name", "space", "worker"])
        job.name = f"{job.label}-{self.random.randrange(10**6)}" if change == "name" else job.name
        job.space = self.random.choice(SPACES) if change == "space" else job.space
        job.worker = self.random.choice("ab") if change == "worker" else job.worker

    async def _make(self, job, action, *replaced):
        if (job.space, job.worker) not in self._workers:
            uid, url = uuid.uuid4().hex, f"http://{job.worker}"
            new = NewResource(ENDPOINT, job.space, job.worker, {"url": url})
            await self.rig.database.write(self._changes.create, ChangeRequest(uid, "", "create", uid, 1), new)
            await self.rig.database.write(worker_settings.put, uid, None, [url], self.settings, "ci")
            self._workers[job.space, job.worker] = uid
        job.uid, job.generation, job.is_live = uuid.uuid4().hex, 1, True
        new = NewResource(ZONED if job.catch_up else STANDARD, job.space, job.name, trigger_spec(*self._spec_of(job)))
        await self._write(job, action, new, *replaced)

    def _spec_of(self, job):
        return self._workers[job.space, job.worker], f"*/{job.every} * * * *", "UTC" if job.catch_up else None

    async def _write(self, job, action, *arguments, **more):
        more |= {"owner": Owner(id=f"{job.label}-1"), "paused": job.paused_in_program, "catch_up": job.catch_up}
        request = ChangeRequest(uuid.uuid4().hex, "", action, job.uid, job.generation, **more)
        await self.rig.database.write(getattr(self._changes, action), request, *arguments)
        await self.step(after=2)

    # The operator

    async def pause(self):
        job, kind, seconds = self._any_job(), self.random.choice(["own", "many"]), self.random.choice([None, 1, 300])
        await self.step()
        await self.rig.database.write(pause.pause, OPERATOR, self._selection(job, kind), None, seconds)
        for paused in self._selected(job, kind):
            paused.pauses[kind] = int(self.clock.wall) + seconds if seconds else float("inf")

    async def resume(self):
        job, kind = self._any_job(), self.random.choice(["own", "many"])
        await self.step()
        with suppress(ApiError):  # Their programs have paused them all.
            await self.rig.database.write(pause.resume, OPERATOR, self._selection(job, kind))
            for resumed in self._selected(job, kind):
                resumed.pauses = {key: end for key, end in resumed.pauses.items() if (kind, key) == ("many", "own")}

    async def fire(self):
        job = self._any_job()
        job.mood = self.random.choice([job.mood, "well"])
        await self._fire(FireRequest(space=job.space, name=job.name), *self.rig.replicas)

    async def fire_anew(self):
        job = self._any_job()
        await self._fire(FireRequest(space=job.space, name=job.name, new=True), self.rig.replicas[0])

    async def fire_an_earlier_run(self):
        if runs := await self.rig.runs():
            with suppress(ApiError):
                await self._fire(FireRequest(run=self.random.choice(runs).id), self.rig.replicas[0])

    async def _fire(self, wanted, *replicas):
        """With two replicas, two operators fire at once."""
        await self.step()
        before = await self.after_step()
        self._by_hand = True
        try:
            run_ids = await asyncio.gather(*(replica.scheduler.fire(OPERATOR, wanted) for replica in replicas))
            await asyncio.gather(*(replica.settle() for replica in replicas))
        finally:
            self._by_hand = False
        await self.step()
        await self.after_fire(wanted, before, run_ids)

    async def dismiss(self):
        job = self._any_job()
        wanted = DismissRequest(space=job.space, name=job.name, reason="Too late.")
        given_up = {each.run for each in await self.rig.database.write(dismiss.dismiss, OPERATOR, wanted)}
        snapshot = await self.after_step()
        for run in (run for run in snapshot.runs if run.id in given_up):
            job.dismissed |= {other.id for other in snapshot.for_match_of(run)}
        assert job.label not in snapshot.failing

    def _selection(self, job, kind):
        return Selection(space=job.space, name=job.name) if kind == "own" else Selection(space=job.space, all=True)

    def _selected(self, job, kind):
        return [job] if kind == "own" else [j for j in self.jobs.values() if j.is_live and j.space == job.space]

    def _any_job(self):
        return self.random.choice([job for job in self.jobs.values() if job.is_live])

    def _any_period(self):
        return self.random.choice([1, 5, 20, 20, 30])


EVENTS = {
    World.reach_a_match: 12,
    World.wait_a_little: 5,
    World.wait_until_late: 2,
    World.wait_until_silent: 1,
    World.change_mood: 6,
    World.hang_or_answer: 3,
    World.report: 3,
    World.fire_while_a_report_is_overdue: 2,
    World.send_sign_of_life: 2,
    World.kill: 3,
    World.put_the_clock_back: 1,
    World.create: 1,
    World.edit: 2,
    World.swap: 3,
    World.replace_by_deleting_first: 2,
    World.destroy: 1,
    World.pause: 2,
    World.resume: 3,
    World.fire: 4,
    World.fire_anew: 2,
    World.fire_an_earlier_run: 2,
    World.dismiss: 2,
}
