"""A schedule's matches as the bits of a number, one for each minute, so that schedules combine and count at once."""

from datetime import datetime, timedelta
from functools import lru_cache

from pulumi_takoform.cron.fields import Values
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.zones import ClockChange, clock_changes, offset_at, rules_of

ONE_MINUTE = timedelta(minutes=1)
_DAY_BYTES = 24 * 60 // 8
_MARGIN = timedelta(days=2)
"""More than any offset from UTC, and any stretch that a clock repeats."""


@lru_cache(maxsize=4096)
def times_of_day(minutes: Values, hours: Values) -> int:
    """Bit 0 is 00:00."""
    each_hour = sum(1 << minute for minute in minutes)
    return sum(each_hour << 60 * hour for hour in hours)


def timeline(cron: Cron, start: datetime, end: datetime) -> int:
    """The matches from `start`, which is bit 0, to just before `end`. Both are whole minutes in UTC."""
    origin = (start - _MARGIN).replace(hour=0, minute=0)
    bits = _on_the_clock(cron, origin, (end + _MARGIN - origin).days)
    if cron.zone:
        bits = _in_utc(bits, cron.zone, origin, end, fixed_times=not cron.all_hours)
    return _slice(bits, start - origin, end - origin)


def _on_the_clock(cron: Cron, origin: datetime, days: int) -> int:
    first, each_day = origin.date(), times_of_day(cron.minutes, cron.hours).to_bytes(_DAY_BYTES, "little")
    matches = bytearray()
    for date in cron.dates(first):
        if (day := (date - first).days) >= days:
            break
        matches += bytes(day * _DAY_BYTES - len(matches)) + each_day
    return int.from_bytes(matches, "little")


def _in_utc(on_the_clock: int, zone: str, origin: datetime, end: datetime, *, fixed_times: bool) -> int:
    start = origin + _MARGIN / 2
    offset = offset_at(start, rules_of(zone))
    changes = [ClockChange(start, offset, offset), *clock_changes(zone, start, end)]
    bits = 0
    for (at, before, after), until in zip(changes, [*(change.at for change in changes[1:]), end], strict=True):
        since = at - origin
        stretch = _slice(on_the_clock, since + after, until - origin + after)
        if fixed_times and before < after:  # What is skipped fires at the jump.
            stretch |= bool(_slice(on_the_clock, since + before, since + after))
        elif fixed_times:  # What is repeated has fired.
            stretch &= -1 << (before - after) // ONE_MINUTE
        bits |= stretch << since // ONE_MINUTE
    return bits


def _slice(bits: int, start: timedelta, end: timedelta) -> int:
    return bits >> start // ONE_MINUTE & (1 << (end - start) // ONE_MINUTE) - 1
