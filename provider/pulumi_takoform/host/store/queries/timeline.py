"""The calls that each worker is to get in the next 24 hours."""

import math
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import func, select

from pulumi_takoform.cron.api import read_stored
from pulumi_takoform.cron.timeline import timeline
from pulumi_takoform.host.store.db.schema import pauses, schedules, workers
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.queries.search import Search
from pulumi_takoform.host.store.scheduling.matches import minute_of
from pulumi_takoform.host.store.scheduling.pauses import triggers_with_pauses

MINUTES = 24 * 60
MOST_SCHEDULES = 10_000
"""A worker's triggers that have the same schedule count as one."""


class WorkerDay(NamedTuple):
    space: str
    name: str
    start: int
    by_minute: list[int]
    """The number of calls in each minute from `start`."""
    calls: int
    peak: int
    """The most calls in one minute."""

    @property
    def peak_at(self) -> int:
        return self.start + 60 * self.by_minute.index(self.peak)


class Day(NamedTuple):
    start: int
    workers: list[WorkerDay]
    """Those that get a call, with the highest peak first."""
    incomplete: bool
    """Whether there are more than MOST_SCHEDULES."""


def next_day(tx: Transaction, now: float, search: Search) -> Day:
    start = minute_of(now) + 60
    into_hour = start // 60 % 60
    found = _group_schedules(tx, now, start, search)
    counts: defaultdict[tuple[str, str], list[int]] = defaultdict(lambda: [0] * MINUTES)
    for space, name, cron, zone, paused_until, triggers in found[:MOST_SCHEDULES]:
        paused_minutes = max(0, math.ceil((paused_until - start) / 60)) if paused_until else 0
        matches = _matches_from(cron, zone, start - into_hour * 60)
        first, end = (bisect_left(matches, into_hour + minutes) for minutes in (paused_minutes, MINUTES))
        if first < end:
            by_minute = counts[space, name]
            for minute in matches[first:end]:
                by_minute[minute - into_hour] += triggers
    days = [WorkerDay(*worker, start, calls, sum(calls), max(calls)) for worker, calls in counts.items()]
    return Day(start, sorted(days, key=lambda day: (-day.peak, day.space, day.name)), len(found) > MOST_SCHEDULES)


def _group_schedules(tx: Transaction, now: float, start: int, search: Search) -> list[list[Any]]:
    """Count the triggers that are due within the day, by worker, schedule and the end of their pause."""
    alike = (workers.c.space, workers.c.name, schedules.c.cron, schedules.c.zone, pauses.c.until)
    paused_with_no_end = pauses.c.name.is_not(None) & pauses.c.until.is_(None)
    query = select(*alike, func.count()).select_from(triggers_with_pauses(now)).where(*search.conditions())
    query = query.where(~paused_with_no_end, schedules.c.next_at < start + MINUTES * 60)
    return tx.fetch_many(query.group_by(*alike).order_by(*alike).limit(MOST_SCHEDULES + 1))


@lru_cache(maxsize=MOST_SCHEDULES)
def _matches_from(cron: str, zone: str | None, hour: int) -> Sequence[int]:
    """Return a schedule's matches as minutes after `hour`, for 25 hours: enough for a day that starts in that hour."""
    schedule, first = read_stored(cron, zone), datetime.fromtimestamp(hour, UTC)
    bits = timeline(schedule, first, first + timedelta(hours=25)) if schedule else 0
    return array("H", [minute for minute, bit in enumerate(reversed(f"{bits:b}")) if bit == "1"])
