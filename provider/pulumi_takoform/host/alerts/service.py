"""Start and stop the loops of one replica's alerts."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from pulumi_takoform.host.alerts import channels, heartbeat
from pulumi_takoform.host.monitoring import Monitor
from pulumi_takoform.host.store.database import Database


class Alerts:
    def __init__(self, database: Database, monitor: Monitor, notify: Sequence[str], heartbeat_url: str | None) -> None:
        """Raises StartError if a flag cannot be used."""
        self._database, self._monitor = database, monitor
        self._channels = channels.parse(notify)
        self._heartbeat_url = heartbeat.parse_url(heartbeat_url) if heartbeat_url else None

    @asynccontextmanager
    async def running(self, replica: str, well: Callable[[], bool], origin: str) -> AsyncIterator[None]:
        """`well` says whether the scheduler is, and links begin with `origin`."""
        url = self._heartbeat_url
        tasks = [asyncio.create_task(heartbeat.keep_requesting(url, self._database.clock, well))] if url else []
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
