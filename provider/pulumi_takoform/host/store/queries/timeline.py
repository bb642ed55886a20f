"""The calls that each worker is to get in the next 24 hours."""

import math
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from itertools import compress, pairwise
from typing import Any, NamedTuple

from sqlalchemy import exists, func, select

from pulumi_takoform.cron.api import read_stored
from pulumi_takoform.cron.timeline import timeline
from pulumi_takoform.host.store.db.schema import live_triggers, pauses, schedules, workers
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.queries.search import Search
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of, next_match
from pulumi_takoform.host.store.scheduling.pauses import OF_TRIGGER, in_force, triggers_with_pauses

MINUTES = 24 * 60
MOST_SCHEDULES = 10_000
"""A worker's triggers that have the same schedule count as one."""


@dataclass(frozen=True)
class Calls:
    """The calls of one day, to one worker or to several."""

    start: int
    by_minute: list[int]
    """The number of calls in each minute from `start`."""

    @cached_property
    def busy(self) -> dict[int, int]:
        """The number of calls in each minute that has any."""
        return {minute: self.by_minute[minute] for minute in compress(range(MINUTES), self.by_minute)}

    @cached_property
    def total(self) -> int:
        return sum(self.by_minute)

    @cached_property
    def peak(self) -> int:
        """The most calls in one minute."""
        return max(self.by_minute)

    @cached_property
    def peak_at(self) -> int:
        return self.start + 60 * self.by_minute.index(self.peak)

    @cached_property
    def longest_quiet(self) -> tuple[int, int] | None:
        """The start and the end of the longest stretch of minutes with no call; of equal ones, the first."""
        last_call, next_call = max(pairwise([-1, *self.busy, MINUTES]), key=lambda pair: pair[1] - pair[0])
        return (self.start + 60 * (last_call + 1), self.start + 60 * next_call) if next_call > last_call + 1 else None


class WorkerDay(NamedTuple):
    space: str
    name: str
    calls: Calls


class Day(NamedTuple):
    calls: Calls
    """Those of all the workers together."""
    workers: list[WorkerDay]
    """Those that get a call, with the highest peak first."""
    incomplete: bool
    """Whether there are more than MOST_SCHEDULES."""


def next_day(tx: Transaction, now: float, search: Search) -> Day:
    """Count the calls of each worker that has a trigger which the search finds. All of such a worker's calls count."""
    start = minute_of(now) + 60
    into_hour = start // 60 % 60
    found = _group_schedules(tx, now, start, whole_workers(search))
    counts: defaultdict[tuple[str, str], list[int]] = defaultdict(lambda: [0] * MINUTES)
    together = [0] * MINUTES
    for space, name, cron, zone, paused_until, alike in found[:MOST_SCHEDULES]:
        paused_minutes = max(0, math.ceil((paused_until - start) / 60)) if paused_until else 0
        matches = _matches_from(cron, zone, start - into_hour * 60)
        first, end = (bisect_left(matches, into_hour + minutes) for minutes in (paused_minutes, MINUTES))
        if first < end:
            by_minute = counts[space, name]
            for minute in matches[first:end]:
                by_minute[minute - into_hour] += alike
                together[minute - into_hour] += alike
    days = [WorkerDay(*worker, Calls(start, by_minute)) for worker, by_minute in counts.items()]
    days.sort(key=lambda day: (-day.calls.peak, day.space, day.name))
    return Day(Calls(start, together), days, len(found) > MOST_SCHEDULES)


def whole_workers(search: Search) -> Search:
    """Widen a search for text to all the triggers of each worker that it touches."""
    if not search.text:
        return search
    touched = select(schedules.c.worker_id).select_from(live_triggers).where(*search.conditions()).correlate(None)
    return search._replace(text="", more=[*search.more, schedules.c.worker_id.in_(touched)])


def due_at(tx: Transaction, search: Search, minute: int) -> Search:
    """Narrow a search to the triggers whose calls the timeline counts in this minute."""
    search = whole_workers(search)
    timings = select(schedules.c.cron, schedules.c.zone).select_from(live_triggers).where(*search.conditions())
    matching = [
        f"{cron} {zone or ''}"
        for cron, zone in tx.fetch_many(timings.distinct().limit(MOST_SCHEDULES))
        if next_match(Timing(cron, zone), minute - 60) == minute
    ]
    matches = (schedules.c.cron + " " + func.coalesce(schedules.c.zone, "")).in_(matching)
    is_paused = schedules.c.paused_in_program | exists().where(OF_TRIGGER, in_force(minute))
    return search._replace(more=[*search.more, matches, ~is_paused])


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
