"""The calls that each worker is to get in the next 24 hours.

A schedule's day is a number with a bit for each minute. A worker's day is a few such numbers, the binary digits of
each minute's count, so adding a schedule takes a few steps and not 1,440.
"""

import math
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import lru_cache, reduce
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, cast, func, select

from pulumi_takoform.cron.api import read_stored
from pulumi_takoform.cron.timeline import timeline
from pulumi_takoform.host.store.matches import minute_of
from pulumi_takoform.host.store.overview import Search, with_pauses
from pulumi_takoform.host.store.pauses import pauses
from pulumi_takoform.host.store.tables import schedules, workers

MINUTES = 24 * 60
MOST_SCHEDULES = 10_000
"""A worker's triggers that have the same schedule count as one."""

_EVERY_MINUTE = (1 << MINUTES) - 1


class WorkerDay(NamedTuple):
    space: str
    name: str
    start: int
    calls: int
    peak: int
    """The most calls in one minute."""
    peak_at: int
    digits: dict[int, int]
    """For each power of two, the minutes whose count has it."""

    @property
    def by_minute(self) -> list[int]:
        counts = [0] * MINUTES
        for worth, minutes in self.digits.items():
            for minute, bit in enumerate(reversed(f"{minutes:b}")):
                if bit == "1":
                    counts[minute] += worth
        return counts


class Day(NamedTuple):
    start: int
    workers: list[WorkerDay]
    """Those that get a call, with the highest peak first."""
    cut: bool


def next_day(connection: Connection, now: float, search: Search) -> Day:
    start = minute_of(now) + 60
    into_hour = start // 60 % 60
    found = _schedules(connection, now, start, search)
    totals: defaultdict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for space, name, cron, zone, paused_until, count in found[:MOST_SCHEDULES]:
        held = max(0, math.ceil((float(paused_until) - start) / 60)) if paused_until else 0
        matches = _matches(cron, zone or None, start - into_hour * 60) >> into_hour & _EVERY_MINUTE
        if minutes := matches >> held << held:
            _add(totals[space, name], minutes, int(count))
    days = [_worker_day(*worker, start, digits) for worker, digits in totals.items()]
    return Day(start, sorted(days, key=lambda day: -day.peak), len(found) > MOST_SCHEDULES)


def _schedules(connection: Connection, now: float, start: int, search: Search) -> list[list[str]]:
    """They come as one text, because each row that is fetched takes the interpreter's lock from the event loop."""
    alike = (workers.c.space, workers.c.name, schedules.c.cron, schedules.c.zone, pauses.c.until)
    held_for_good = pauses.c.name.is_not(None) & pauses.c.until.is_(None)
    query = select(*alike, func.count()).select_from(with_pauses(now)).where(*search.conditions(), ~held_for_good)
    query = query.where(schedules.c.next_at < start + MINUTES * 60)
    rows = query.group_by(*alike).order_by(*alike).limit(MOST_SCHEDULES + 1).subquery()
    fields: list[ColumnElement[str]] = [func.coalesce(cast(column, Text), "") for column in rows.c]
    line = reduce(lambda left, right: left + "\t" + right, fields)
    text = connection.scalar(select(func.aggregate_strings(line, "\n"))) or ""
    return [line.split("\t") for line in sorted(text.splitlines())]


@lru_cache(maxsize=MOST_SCHEDULES)
def _matches(cron: str, zone: str | None, hour: int) -> int:
    """For 25 hours, so that it serves every day that starts within the first."""
    meaning, first = read_stored(cron, zone), datetime.fromtimestamp(hour, UTC)
    return timeline(meaning, first, first + timedelta(hours=25)) if meaning else 0


def _add(digits: dict[int, int], minutes: int, count: int) -> None:
    """Long addition of `count`, in all these minutes at once."""
    worth, carry = 1, 0
    while carry or worth <= count:
        had, new = digits.get(worth, 0), minutes if count & worth else 0
        digits[worth], carry = had ^ new ^ carry, had & new | carry & (had ^ new)
        worth *= 2


def _worker_day(space: str, name: str, start: int, digits: dict[int, int]) -> WorkerDay:
    peak, busiest = 0, _EVERY_MINUTE
    for worth in sorted(digits, reverse=True):
        if busiest & digits[worth]:
            peak, busiest = peak + worth, busiest & digits[worth]
    calls = sum(worth * minutes.bit_count() for worth, minutes in digits.items())
    first = (busiest & -busiest).bit_length() - 1
    return WorkerDay(space, name, start, calls, peak, start + 60 * first, digits)
