"""The real senders and heartbeats of a rig's replicas, stepped by hand."""

import asyncio
import uuid

from pulumi_takoform.host.alerts.service import Alerts
from pulumi_takoform.host.monitoring import Monitor
from pulumi_takoform.host.store.resources.changes import Changes, NewResource
from pulumi_takoform.host.store.resources.operations import ChangeRequest
from pulumi_takoform.protocol import Outcome, Verdict
from tests.support.api import TRIGGER, WORKER, trigger_spec, worker_spec

ORIGIN = "https://cron.example"
FAULT = Verdict(Outcome.FAULT, "No disk.")
FAILING = "Trigger t in space default is failing"
RECOVERED = "Trigger t in space default has recovered"


class Alerting:
    def __init__(self, rig):
        self._rig, self._loops = rig, {}
        self.monitor = None
        """That of the replica which was started last."""

    async def _start(self, *notify, heartbeat_url=None, alert_after=0, remind_every=0):
        options = {"heartbeat_url": heartbeat_url, "alert_after": alert_after, "remind_every": remind_every}
        alerts = Alerts(self._rig.database, self.monitor, notify, **options)
        await alerts.register_channels()
        replica = self._rig.start()
        scheduler = replica.scheduler
        steps = alerts.steps(scheduler.replica, lambda: scheduler.ready, ORIGIN)
        self._loops[replica] = [alerts.tidy, *(each.step for each in steps)]

    async def restart(self, *notify, replicas=None, **options):
        """Kill every replica, and start others: by default, one on SQLite and two on PostgreSQL."""
        for replica in list(self._rig.replicas):
            await replica.crash()
        for _ in range(replicas or (1 if self._rig.database.url.drivername == "sqlite" else 2)):
            self.monitor = Monitor()
            await self._start(*notify, **options)
        await self.step()

    async def step(self):
        await self._rig.step()
        await self.look()

    async def look(self):
        """The replicas race each other."""
        for steps in zip(*(self._loops[replica] for replica in self._rig.replicas), strict=True):
            await asyncio.gather(*(step() for step in steps))

    async def look_from(self, replica, tidy=True):
        for step in self._loops[replica][0 if tidy else 1 :]:
            await step()

    async def wait(self, seconds, every=10):
        for _ in range(seconds // every):
            self._rig.clock.advance(every)
            await self.step()

    async def run_at(self, time, verdict):
        """Every worker answers `verdict` at that time in January 2027, and 50 seconds pass."""
        self._rig.verdict = verdict
        self._rig.clock.advance_to(f"2027-01-{time}")
        await self.step()
        await self.wait(50)

    async def fire(self, verdict, name="t"):
        """Run a trigger now, with that result."""
        self._rig.verdict = verdict
        await self._rig.replicas[0].fire(name)
        await self._rig.step()


async def add_many(rig, names, cron, space="default"):
    """Triggers of one worker, in one transaction."""
    changes, worker = Changes(lambda url: None), uuid.uuid4().hex

    def create(tx, uid, *resource):
        changes.create(tx, ChangeRequest(uuid.uuid4().hex, "", "create", uid, 1), NewResource(*resource))

    def add(tx):
        create(tx, worker, WORKER, space, f"w{worker}", worker_spec("http://many"))
        for name in names:
            create(tx, uuid.uuid4().hex, TRIGGER, space, name, trigger_spec(worker, cron))

    await rig.database.write(add)
