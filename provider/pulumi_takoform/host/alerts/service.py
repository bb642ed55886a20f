"""Start and stop the loops of one replica's alerts. Each has a task of its own, so none waits for another."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial

from prometheus_client import Counter

from pulumi_takoform.host.alerts import channels, heartbeat
from pulumi_takoform.host.alerts.sender import Sender
from pulumi_takoform.host.alerts.watcher import Watcher
from pulumi_takoform.host.monitoring import Monitor
from pulumi_takoform.host.periodic import repeat
from pulumi_takoform.host.store.db.database import Database

_WATCH_SECONDS = 5
_STEP_SECONDS = 1
_STOP_SECONDS = 5  # For a message on its way. The calls in flight need the rest of a supervisor's patience.


class Alerts:
    def __init__(self, database: Database, monitor: Monitor, notify: Sequence[str], heartbeat_url: str | None) -> None:
        """Raises StartError if a flag cannot be used."""
        self._database = database
        self._channels = channels.parse(notify)
        self._heartbeat_url = heartbeat.parse_url(heartbeat_url) if heartbeat_url else None
        self._unsent = Counter(
            "takoform_cron_alert_errors",
            "Tries to send a message that failed.",
            ["channel"],
            registry=monitor.across_spaces,
        )
        self._stopping = asyncio.Event()

    def senders(self, replica: str, origin: str) -> list[Sender]:
        return [Sender(self._database, channel, replica, origin, self._unsent) for channel in self._channels]

    def watcher(self) -> Watcher:
        return Watcher(self._database, self._channels)

    @asynccontextmanager
    async def running(self, replica: str, well: Callable[[], bool], origin: str) -> AsyncIterator[None]:
        """`well` says whether the scheduler is, and links begin with `origin`."""
        every = partial(repeat, clock=self._database.clock, stopping=self._stopping, what="alerts")
        loops = [every(self.watcher().step, _WATCH_SECONDS)]
        loops += [every(sender.step, _STEP_SECONDS) for sender in self.senders(replica, origin)]
        if self._heartbeat_url:
            beat = heartbeat.Heartbeat(self._heartbeat_url, self._database.clock, well)
            loops.append(every(beat.step, _STEP_SECONDS))
        tasks = [asyncio.create_task(loop) for loop in loops]
        try:
            yield
            self._stopping.set()
            await asyncio.wait(tasks, timeout=_STOP_SECONDS)
        finally:
            for task in tasks:
                task.cancel()
