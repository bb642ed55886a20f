"""Start and stop the loops of one replica's alerts. Each has a task of its own, so none waits for another."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial

from prometheus_client import Counter

from pulumi_takoform.host.alerts import channels, heartbeat
from pulumi_takoform.host.alerts.heartbeat import Heartbeat
from pulumi_takoform.host.alerts.sender import Sender
from pulumi_takoform.host.monitoring import Monitor
from pulumi_takoform.host.periodic import repeat
from pulumi_takoform.host.store.alerts import outbox
from pulumi_takoform.host.store.alerts.channels import register
from pulumi_takoform.host.store.alerts.outbox import Subscription
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.queries.status import spaces_without_channel

log = logging.getLogger(__name__)
_STEP_SECONDS = 1
_TIDY_SECONDS = 60
_PRUNE_BATCH = 2000
_STOP_SECONDS = 5  # For a message on its way. The calls in flight need the rest of a supervisor's patience.


class Alerts:
    def __init__(
        self,
        database: Database,
        monitor: Monitor,
        notify: Sequence[str],
        *,
        heartbeat_url: str | None,
        alert_after: float,
        remind_every: float,
    ) -> None:
        """Raises StartError if an option cannot be used."""
        self._database = database
        # An incident stays open until it is closed, so it needs no reminder.
        self._subscriptions = {
            channel: Subscription(
                channel.key, channel.space, alert_after, 0 if channel.opens_incidents else remind_every
            )
            for channel in channels.parse(notify)
        }
        self._heartbeat_url = heartbeat.parse_url(heartbeat_url) if heartbeat_url else None
        self._errors = Counter(
            "takoform_cron_alert_errors",
            "Tries to send a message that failed.",
            ["channel"],
            registry=monitor.across_spaces,
        )
        self._stopping = asyncio.Event()
        self._unheard: list[str] = []

    async def register_channels(self) -> None:
        """Have failures written for this replica's channels. A host with none forgets those that it once had."""
        await self._database.write(register, list(self._subscriptions.values()))

    async def tidy(self) -> None:
        """Keep this replica's channels from being forgotten, and delete the alerts that are done with."""
        await self.register_channels()
        await self._warn_of_unheard_spaces()
        while await self._database.write(outbox.prune, _PRUNE_BATCH) == _PRUNE_BATCH:
            pass

    async def _warn_of_unheard_spaces(self) -> None:
        """Log the spaces that have no channel, each time that they change."""
        if not self._subscriptions:
            return
        unheard = await self._database.read(spaces_without_channel, None)
        if unheard and unheard != self._unheard:
            log.warning("spaces have no alert channel", extra={"fields": {"spaces": unheard}})
        self._unheard = unheard

    def steps(self, replica: str, ready: Callable[[], bool], origin: str) -> list[Sender | Heartbeat]:
        """Return what is to be stepped each second: a sender for each channel, and the heartbeat if there is one."""
        steps: list[Sender | Heartbeat] = [
            Sender(self._database, channel, subscription, replica, origin, self._errors)
            for channel, subscription in self._subscriptions.items()
        ]
        if self._heartbeat_url:
            numbered = {channel.number: subscription for channel, subscription in self._subscriptions.items()}
            steps.append(Heartbeat(self._heartbeat_url, self._database, ready, numbered))
        return steps

    @asynccontextmanager
    async def running(self, replica: str, ready: Callable[[], bool], origin: str) -> AsyncIterator[None]:
        """Run the loops until the block ends. `ready` says whether the scheduler is, and links begin with `origin`."""
        every = partial(repeat, clock=self._database.clock, stopping=self._stopping, what="alerts")
        loops = [every(self.tidy, _TIDY_SECONDS)]
        loops += [every(each.step, _STEP_SECONDS) for each in self.steps(replica, ready, origin)]
        tasks = [asyncio.create_task(loop) for loop in loops]
        try:
            yield
            self._stopping.set()
            await asyncio.wait(tasks, timeout=_STOP_SECONDS)
        finally:
            for task in tasks:
                task.cancel()
