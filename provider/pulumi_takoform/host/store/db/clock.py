"""The time that the host goes by, in seconds since the epoch."""

import asyncio
import time
from contextlib import suppress

from sqlalchemy import Connection, text

_DATABASE_TIME = text("SELECT extract(epoch FROM clock_timestamp())")


class Clock:
    """PostgreSQL's clock, so that replicas agree whatever their own say. With SQLite, this machine's."""

    def __init__(self) -> None:
        self._offset: float | None = None

    def read(self, connection: Connection) -> float:
        """Read the time through a connection, for a decision that is being stored."""
        if connection.dialect.name == "postgresql":
            self._offset = float(connection.execute(_DATABASE_TIME).scalar_one()) - self.monotonic()
        return self.now()

    def now(self) -> float:
        """Return the time with no round trip: the last reading, carried forward."""
        return time.time() if self._offset is None else self.monotonic() + self._offset

    def monotonic(self) -> float:
        return time.monotonic()

    async def sleep(self, seconds: float, *, unless: asyncio.Event) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(unless.wait(), seconds)
