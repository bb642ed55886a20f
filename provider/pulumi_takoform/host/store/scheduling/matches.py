"""A stored schedule's matches, in seconds since the epoch. Many triggers share a cron, so answers are cached."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from pulumi_takoform.cron.api import ZONE_RULES_VERSION, read_stored
from pulumi_takoform.cron.schedule import WINDOW_SECONDS


class Timing(NamedTuple):
    """A stored cron, and its time zone; None for UTC."""

    cron: str
    zone: str | None

    @property
    def readable(self) -> bool:
        """Whether it has matches to work out. Not if its zone has left the rules, or its row was damaged."""
        return read_stored(*self) is not None

    @property
    def zone_rules(self) -> str | None:
        """The version of the rules by which this process works out its matches."""
        return None if self.zone is None else ZONE_RULES_VERSION


def minute_of(moment: float) -> int:
    """Return the start of the minute that `moment` is in."""
    return int(moment // WINDOW_SECONDS) * WINDOW_SECONDS


@lru_cache(maxsize=4096)
def next_match(timing: Timing, after: int) -> int | None:
    cron = read_stored(*timing)
    return _seconds(cron.next_match(datetime.fromtimestamp(after, UTC))) if cron else None


@lru_cache(maxsize=4096)
def previous_match(timing: Timing, before: int) -> int | None:
    cron = read_stored(*timing)
    return _seconds(cron.previous_match(datetime.fromtimestamp(before, UTC))) if cron else None


def _seconds(match: datetime | None) -> int | None:
    return int(match.timestamp()) if match else None
