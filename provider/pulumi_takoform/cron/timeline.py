"""Represent a schedule's matches as an integer with one bit for each minute, which is quick to combine and count."""

from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import takewhile

from pulumi_takoform.cron.fields import Values
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.zones import clock_changes, offset_at, rules_of

ONE_MINUTE = timedelta(minutes=1)
_BYTES_PER_DAY = 24 * 60 // 8
_MARGIN = timedelta(days=2)
"""Extra time computed at both ends. It exceeds any offset from UTC and any stretch that a clock repeats."""


@lru_cache(maxsize=4096)
def times_of_day(minutes: Values, hours: Values) -> int:
    """Return one bit for each matching minute of a day. Bit 0 is 00:00."""
    each_hour = sum(1 << minute for minute in minutes)
    return sum(each_hour << (60 * hour) for hour in hours)


def timeline(cron: Cron, start: datetime, end: datetime) -> int:
    """Return one bit for each match from `start` (bit 0) to just before `end`. Both are whole minutes in UTC."""
    origin, days = _days_around(start, end)
    bits = _wall_time_bits(cron, origin.date(), days)
    if cron.zone:
        bits = _shift_to_utc(bits, cron, cron.zone, origin, end)
    return bits and _slice(bits, start - origin, end - origin)


@lru_cache(maxsize=1024)
def _days_around(start: datetime, end: datetime) -> tuple[datetime, int]:
    """Return the first midnight and the number of whole days that cover a stretch of time, with the margin."""
    origin = (start - _MARGIN).replace(hour=0, minute=0)
    return origin, (end + _MARGIN - origin).days


def _wall_time_bits(cron: Cron, first: date, days: int) -> int:
    """Return the matching wall times of `days` days from `first`, ignoring clock changes."""
    each_day = times_of_day(cron.minutes, cron.hours).to_bytes(_BYTES_PER_DAY, "little")
    matches = bytearray()
    for day in _matching_day_numbers(cron.days, cron.months, cron.weekdays, cron.position, first, days):
        matches += bytes(day * _BYTES_PER_DAY - len(matches)) + each_day
    return int.from_bytes(matches, "little")


@lru_cache(maxsize=1024)
def _matching_day_numbers(
    days: Values, months: Values, weekdays: Values, position: int | None, first: date, count: int
) -> Values:
    """List which of `count` days from `first` match, counting from 0. Many crons share their days."""
    numbers = ((day - first).days for day in Cron((), (), days, months, weekdays, position=position).dates(first))
    return tuple(takewhile(lambda number: number < count, numbers))


def _shift_to_utc(wall_bits: int, cron: Cron, zone: str, origin: datetime, end: datetime) -> int:
    """Turn wall times into instants.

    All those between two clock changes have one offset, and are shifted together. The few that a change skips or
    repeats are placed one at a time.
    """
    start = origin + _MARGIN / 2
    offset = offset_at(start, rules_of(zone))
    bits, since = 0, start + offset
    for change in clock_changes(zone, start, end):
        until, resumed = change.wall_span
        bits |= _slice(wall_bits, since - origin, until - origin) << ((since - offset - origin) // ONE_MINUTE)
        instants = {instant for wall in cron.wall_times_in(change) for instant in cron.instants(wall)}
        first = change.at - abs(change.after - change.before)
        bits |= sum(1 << ((instant - first) // ONE_MINUTE) for instant in instants) << ((first - origin) // ONE_MINUTE)
        since, offset = resumed, change.after
    return bits | wall_bits >> ((since - origin) // ONE_MINUTE) << ((since - offset - origin) // ONE_MINUTE)


def _slice(bits: int, start: timedelta, end: timedelta) -> int:
    """Keep the bits from `start` to just before `end`, and move them down so that `start` is bit 0."""
    mask = (1 << ((end - start) // ONE_MINUTE)) - 1
    return (bits >> (start // ONE_MINUTE)) & mask
