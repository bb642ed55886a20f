"""The real scheduler, dispatcher and store, stepped by hand on a still clock, with the network left out."""

import asyncio
import copy
import uuid
from contextlib import asynccontextmanager
from unittest import mock

from sqlalchemy import select

from pulumi_takoform.form.call_settings import CallSettings
from pulumi_takoform.form.operator_models import DismissRequest, FireRequest, Selection
from pulumi_takoform.host.access import Principal, Role
from pulumi_takoform.host.firing.attempts import Attempt
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.monitoring import Monitor
from pulumi_takoform.host.store.db.keys import Keys
from pulumi_takoform.host.store.db.schema import runs
from pulumi_takoform.host.store.operating import dismiss, pause
from pulumi_takoform.host.store.queries import status
from pulumi_takoform.host.store.resources import worker_settings
from pulumi_takoform.host.store.resources.changes import Changes, NewResource
from pulumi_takoform.host.store.resources.operations import ChangeRequest
from pulumi_takoform.host.store.runs import reports
from pulumi_takoform.protocol import ACCEPTED
from tests.support.api import TRIGGER, WORKER, ZONED, trigger_spec, worker_spec
from tests.support.clocks import StillClock
from tests.support.databases import migrated_database

OPERATOR = Principal("1", "on-call", Role.OPERATE, None)


class Replica:
    def __init__(self, rig, limits, database):
        self.rig = rig
        self.answering = asyncio.Event()
        self.answering.set()
        self.scheduler = Scheduler(database, self._send, limits, rig.monitor)
        self.dispatcher = self.scheduler.dispatcher
        self._held = []

    async def _send(self, target, window_seconds, run):
        worker = target.url.removeprefix("http://")
        self.rig.calls.append((worker, self.rig.clock.now()))
        decided = self.rig.service and self.rig.service(worker, run, self)
        self._held.append(worker)
        while self._holds(worker):
            await asyncio.sleep(0.002)
        self._held.remove(worker)
        verdict = decided or (self.rig.verdict(worker) if callable(self.rig.verdict) else self.rig.verdict)
        return verdict if isinstance(verdict, Attempt) else Attempt(verdict)

    def _holds(self, worker):
        return not self.answering.is_set() or worker in self.rig.hung

    @property
    def _stuck(self):
        """Each lane waits for a worker or for the clock, and no other can be opened."""
        lanes, asleep = self.dispatcher._lanes, self.rig.clock.asleep(self.dispatcher._stopping)
        return not lanes.can_grant and lanes.open == sum(map(self._holds, self._held)) + asleep

    async def step(self):
        """Claim, let the calls start, and record those that end."""
        while not await self.scheduler.step():
            pass
        await self.settle()
        if any(self.dispatcher.done(1)):
            await self.scheduler.step()

    async def fire(self, name=None, **how):
        """Returns the run's id."""
        return await self.scheduler.fire(OPERATOR, FireRequest(name=name, **how))

    async def settle(self):
        async with asyncio.timeout(30):
            while self.dispatcher.calling and not self._stuck:
                await asyncio.sleep(0.001)

    async def crash(self):
        await self.dispatcher.cancel()
        self.rig.replicas[:] = [other for other in self.rig.replicas if other is not self]


class Rig:
    """Each trigger has a worker of its own, so a call's URL says whose it is."""

    def __init__(self, database):
        self.database, self.clock = database, database.clock
        self.calls, self.replicas, self.monitor = [], [], Monitor()
        database.listeners.append(self.monitor.observe)
        self.verdict = ACCEPTED
        """What every worker answers: a Verdict, an Attempt, or a function that is asked with the worker's name."""
        self.service = None
        """If set, it decides instead, as a call arrives. It gets the worker's name, the run and the replica."""
        self.hung = set()
        """The workers that answer no replica."""
        self._changes = Changes(lambda url: None)
        self._made = {}

    def start(self, cap=64, key=None, **limits):
        """Start a replica. With `key`, it has that secret key and not the rig's."""
        database = copy.copy(self.database) if key else self.database
        if key:
            database.keys = Keys(key)
        self.replicas.append(Replica(self, Limits(cap, **limits), database))
        return self.replicas[-1]

    async def step(self):
        for replica in self.replicas:
            await replica.step()

    async def step_at(self, time):
        self.clock.advance_to(time)
        await self.step()

    async def step_for(self, seconds):
        for _ in range(seconds // 2):
            self.clock.advance(2)
            await self.step()

    async def add(self, name, cron, worker=None, form=TRIGGER, zone=None, **declared):
        worker = worker or name
        if f"{worker}.w" not in self._made:
            new = NewResource(WORKER, "default", f"{worker}.w", worker_spec(f"http://{worker}"))
            await self._change("create", new.name, new)
        self._made[name] = [uuid.uuid4().hex, 0, self._made[f"{worker}.w"][0]]
        spec = trigger_spec(self._made[name][2], cron, zone)
        await self._change(
            "create", name, NewResource(ZONED if zone and form == TRIGGER else form, "default", name, spec), **declared
        )

    async def edit(self, name, cron, zone=None, **declared):
        await self._change("update", name, trigger_spec(self._made[name][2], cron, zone), **declared)

    async def move(self, name, cron, worker):
        """Swap a trigger for one of the same name on another worker, which must exist."""
        old_uid, generation, _ = self._made[name]
        self._made[name] = [uuid.uuid4().hex, 0, self._made[f"{worker}.w"][0]]
        new = NewResource(TRIGGER, "default", name, trigger_spec(self._made[name][2], cron))
        await self._change("swap", name, new, old_uid, generation)

    async def remove(self, name):
        await self._change("delete", name)

    async def runs(self):
        return await self.database.read(lambda connection: connection.execute(select(runs).order_by(runs.c.id)).all())

    async def outcomes(self):
        return [run.outcome for run in await self.runs()]

    def counted(self, outcome):
        """How many runs with this outcome the replicas' metrics have."""
        return self.monitor.across_spaces.get_sample_value("takoform_cron_runs_total", {"outcome": outcome})

    async def failing(self):
        """{name: the outcome of the run that makes it failing}"""
        summary = await self.database.read(status.summary, None)
        return {run.trigger: run.outcome for run in summary.failing}

    async def report(self, ticket, verdict=ACCEPTED):
        await self.database.write(reports.record, await self.database.read(reports.run_of, ticket), verdict)

    async def set_token(self, worker, key):
        """Give a worker a token, stored under this secret key."""
        with mock.patch.object(self.database, "keys", Keys(key)):
            await self.set_settings(worker, token="a-token")

    async def set_retry_for(self, worker, seconds, statuses=None):
        await self.set_settings(worker, retry_for=seconds, retry_statuses=statuses)

    async def set_settings(self, worker, **settings):
        uid, urls = self._made[f"{worker}.w"][0], [f"http://{worker}"]
        await self.database.write(worker_settings.put, uid, None, urls, CallSettings(**settings), "ci")

    async def beat(self, ticket):
        await self.database.write(reports.record_job_heartbeat, await self.database.read(reports.run_of, ticket))

    async def pause(self, name=(), seconds=None, **many):
        await self.database.write(pause.pause, OPERATOR, Selection(name=name or [], **many), None, seconds)

    async def resume(self, name=(), **many):
        return await self.database.write(pause.resume, OPERATOR, Selection(name=name or [], **many))

    async def fire(self, name=None, **how):
        return await self.replicas[0].fire(name, **how)

    async def dismiss(self, name):
        return await self.database.write(dismiss.dismiss, OPERATOR, DismissRequest(name=name, reason="Too late."))

    async def _change(self, action, name, *arguments, **more):
        made = self._made.setdefault(name, [uuid.uuid4().hex, 0])
        made[1] += 1
        await self.database.write(
            getattr(self._changes, action), ChangeRequest(uuid.uuid4().hex, "", action, *made[:2], **more), *arguments
        )


@asynccontextmanager
async def rigged(database_url):
    with migrated_database(database_url, StillClock()) as database:
        rig = Rig(database)
        try:
            yield rig
        finally:
            for replica in list(rig.replicas):
                await replica.crash()
