import asyncio
import time
from datetime import datetime

from pulumi_takoform.host.store.db.clock import Clock


def at(text):
    """Epoch seconds for a UTC time such as "2027-01-04 03:00"."""
    return datetime.fromisoformat(f"{text}+00:00").timestamp()


MONDAY_NOON = at("2027-01-04 12:00")


class RunningClock(Clock):
    """Ticks like a real clock, from wherever a test puts it."""

    def __init__(self, now=MONDAY_NOON):
        super().__init__()
        self.set(now)

    def set(self, now):
        self._shift = now - time.monotonic()

    def read(self, connection):
        return self.now()

    def now(self):
        return time.monotonic() + self._shift


class StillClock(Clock):
    """Moves only when it is told to."""

    def __init__(self, now=MONDAY_NOON):
        super().__init__()
        self.wall = now
        self.elapsed = 0.0
        self._sleepers = []

    def advance(self, seconds):
        self.wall += seconds
        self.elapsed += seconds

    def advance_to(self, text):
        self.advance(at(text) - self.wall)

    def read(self, connection):
        return self.wall

    def now(self):
        return self.wall

    def monotonic(self):
        return self.elapsed

    async def sleep(self, seconds, *, unless):
        self._sleepers.append(sleeper := (self.elapsed + seconds, unless))
        try:
            while self.elapsed < sleeper[0] and not unless.is_set():
                await asyncio.sleep(0.002)
        finally:
            self._sleepers.remove(sleeper)

    def asleep(self, unless):
        """How many sleep on until the clock moves or that event is set."""
        return sum(event is unless and self.elapsed < until and not event.is_set() for until, event in self._sleepers)
