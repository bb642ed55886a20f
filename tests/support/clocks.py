import time
from datetime import datetime

from pulumi_takoform.host.store.clock import Clock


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
