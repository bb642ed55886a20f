"""The real scheduler, dispatcher and store, stepped by hand on a still clock, with the network left out."""

import asyncio
import uuid
from contextlib import asynccontextmanager, closing

from sqlalchemy import select

from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.monitoring import Monitor
from pulumi_takoform.host.store import history, reports
from pulumi_takoform.host.store.changes import Changes
from pulumi_takoform.host.store.database import Database
from pulumi_takoform.host.store.operations import Intent
from pulumi_takoform.host.store.tables import runs
from pulumi_takoform.protocol import ACCEPTED
from tests.support.api import TRIGGER, WORKER, ZONED, trigger_spec, worker_spec
from tests.support.clocks import StillClock


class Replica:
    def __init__(self, rig, cap):
        self.rig = rig
        self.answering = asyncio.Event()
        self.answering.set()
        self.scheduler = Scheduler(rig.database, self._send, cap, Monitor())
        self.dispatcher, self._cap = self.scheduler.dispatcher, cap

    async def _send(self, target, window_seconds):
        self.rig.calls.append((target.url.removeprefix("http://"), self.rig.clock.now()))
        await self.answering.wait()
        return self.rig.verdict

    @property
    def _stuck(self):
        queues = self.dispatcher._queues.values()
        return not self.answering.is_set() and all(not q.calls or q.in_flight == self._cap for q in queues)

    async def step(self):
        """Claim, let the calls start, and record those that end."""
        while not await self.scheduler.step():
            pass
        await self.settle()
        if self.dispatcher.results:
            await self.scheduler.step()

    async def settle(self):
        while self.dispatcher.busy and not self._stuck:
            await asyncio.sleep(0.001)

    async def crash(self):
        await self.dispatcher.cancel()
        self.rig.replicas.remove(self)


class Rig:
    """Each trigger has a worker of its own, so a call's URL says whose it is."""

    def __init__(self, database):
        self.database, self.clock = database, database.clock
        self.calls, self.replicas = [], []
        self.verdict = ACCEPTED
        """What every worker answers."""
        self._changes = Changes(self.clock, lambda url: None)
        self._made = {}

    def start(self, cap=64):
        self.replicas.append(Replica(self, cap))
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

    async def add(self, name, cron, worker=None, form=TRIGGER, zone=None):
        worker = worker or name
        if f"{worker}.w" not in self._made:
            await self._change(
                "create", f"{worker}.w", WORKER, "default", f"{worker}.w", worker_spec(f"http://{worker}")
            )
        self._made[name] = [uuid.uuid4().hex, 0, self._made[f"{worker}.w"][0]]
        spec = trigger_spec(self._made[name][2], cron, zone)
        await self._change("create", name, ZONED if zone else form, "default", name, spec)

    async def edit(self, name, cron, zone=None):
        await self._change("update", name, trigger_spec(self._made[name][2], cron, zone))

    async def remove(self, name):
        await self._change("delete", name)

    async def runs(self):
        return await self.database.read(lambda connection: connection.execute(select(runs).order_by(runs.c.id)).all())

    async def outcomes(self):
        return [run.outcome for run in await self.runs()]

    async def failing(self):
        """{name: the outcome of the run that makes it failing}"""
        status = await self.database.read(history.status, self.clock, None)
        return {run["trigger"]: run["outcome"] for run in status["failing"]}

    async def report(self, ticket, verdict=ACCEPTED):
        await self.database.write(reports.record, self.clock, await self.database.read(reports.run_of, ticket), verdict)

    async def _change(self, action, name, *arguments):
        made = self._made.setdefault(name, [uuid.uuid4().hex, 0])
        made[1] += 1
        await self.database.write(
            getattr(self._changes, action), Intent(uuid.uuid4().hex, "", action, *made[:2]), *arguments
        )


@asynccontextmanager
async def rigged(database_url):
    with closing(Database(database_url, StillClock())) as database:
        database.migrate()
        rig = Rig(database)
        try:
            yield rig
        finally:
            for replica in list(rig.replicas):
                await replica.crash()
