"""The calls that each service is to get in the next 24 hours."""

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
from pulumi_takoform.host.store.db.schema import (
    live_triggers,
    pauses,
    resources,
    schedules,
    triggers_with_workers,
    workers,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.queries.search import Search
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of, next_match, previous_match
from pulumi_takoform.host.store.scheduling.pauses import OF_TRIGGER, in_force, triggers_with_pauses

MINUTES = 24 * 60
MOST_SCHEDULES = 10_000
"""A service's triggers that have the same schedule count as one."""


@dataclass(frozen=True)
class Calls:
    """The calls of one day, to one service or to several."""

    start: int
    by_minute: list[int]
    """The number of calls in each minute from `start`."""
    last_before: int = -1
    first_after: int = MINUTES
    """The minutes of the calls on either side of the day. They bound the stretches that reach beyond it."""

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
    def longest_quiet(self) -> tuple[int, int] | None:
        """The start and the end of the longest whole stretch with no call that touches the day.

        Of equal ones, it is the first that is still to begin.
        """
        gaps = pairwise([self.last_before, *self.busy, self.first_after])
        touching = [(last, next_) for last, next_ in gaps if max(last + 1, 0) < min(next_, MINUTES)]
        if not touching:
            return None
        last_call, next_call = max(touching, key=lambda gap: (gap[1] - gap[0], gap[0] >= -1))
        return self.start + 60 * (last_call + 1), self.start + 60 * next_call


class ServiceDay(NamedTuple):
    service: str
    calls: Calls


class Day(NamedTuple):
    calls: Calls
    """Those of all the services together."""
    services: list[ServiceDay]
    """Those that get a call, with the highest peak first."""
    incomplete: bool
    """Whether there are more than MOST_SCHEDULES."""


def next_day(tx: Transaction, now: float, search: Search) -> Day:
    """Count the calls of each service that has a trigger which the search finds. All of its calls count."""
    start = minute_of(now) + 60
    into_hour = start // 60 % 60
    found = _group_schedules(tx, now, whole_services(search))
    counts: defaultdict[str, list[int]] = defaultdict(lambda: [0] * MINUTES)
    before, after = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    together = [0] * MINUTES
    for service, cron, zone, paused_until, alike in found[:MOST_SCHEDULES]:
        paused_minutes = max(0, math.ceil((paused_until - start) / 60)) if paused_until else 0
        matches = _matches_around(cron, zone, start - into_hour * 60)
        first, end = (bisect_left(matches, into_hour + minutes) for minutes in (paused_minutes, MINUTES))
        for minute in matches[first:end]:
            counts[service][minute - into_hour] += alike
            together[minute - into_hour] += alike
        if first and not paused_until:
            before[service].append(matches[first - 1] - into_hour)
        if paused_minutes <= MINUTES:
            after[service] += [minute - into_hour for minute in matches[end : end + 1]]
        elif match := next_match(Timing(cron, zone), start + 60 * (paused_minutes - 1)):
            after[service].append((match - start) // 60)
    days = [
        ServiceDay(
            service, Calls(start, by_minute, max(before[service], default=-1), min(after[service], default=MINUTES))
        )
        for service, by_minute in counts.items()
    ]
    days.sort(key=lambda day: (-day.calls.peak, day.service))
    return Day(Calls(start, together), days, len(found) > MOST_SCHEDULES)


def whole_services(search: Search) -> Search:
    """Widen a search for text to all the triggers of each service that it touches."""
    if not search.text:
        return search
    touched = select(workers.c.service).select_from(triggers_with_workers).where(*search.conditions()).correlate(None)
    their_workers = select(resources.c.id).where(resources.c.service.in_(touched))
    return search._replace(text="", more=[*search.more, schedules.c.worker_id.in_(their_workers)])


def due_at(tx: Transaction, search: Search, minute: int) -> Search:
    """Narrow a search to the triggers whose calls the timeline counts in this minute."""
    search = whole_services(search)
    timings = select(schedules.c.cron, schedules.c.zone).select_from(live_triggers).where(*search.conditions())
    matching = [
        f"{cron} {zone or ''}"
        for cron, zone in tx.fetch_many(timings.distinct().limit(MOST_SCHEDULES))
        if next_match(Timing(cron, zone), minute - 60) == minute
    ]
    matches = (schedules.c.cron + " " + func.coalesce(schedules.c.zone, "")).in_(matching)
    is_paused = schedules.c.paused_in_program | exists().where(OF_TRIGGER, in_force(minute))
    return search._replace(more=[*search.more, matches, ~is_paused])


def _group_schedules(tx: Transaction, now: float, search: Search) -> list[list[Any]]:
    """Count the triggers that will fire, by service, schedule and the end of their pause."""
    alike = (workers.c.service, schedules.c.cron, schedules.c.zone, pauses.c.until)
    paused_with_no_end = pauses.c.trigger_id.is_not(None) & pauses.c.until.is_(None)
    query = select(*alike, func.count()).select_from(triggers_with_pauses(now)).where(*search.conditions())
    query = query.where(~paused_with_no_end, schedules.c.next_at.is_not(None))
    return tx.fetch_many(query.group_by(*alike).order_by(*alike).limit(MOST_SCHEDULES + 1))


@lru_cache(maxsize=MOST_SCHEDULES)
def _matches_around(cron: str, zone: str | None, hour: int) -> Sequence[int]:
    """Return a schedule's matches as minutes after `hour`.

    They are those of 25 hours, which is enough for a day that starts in that hour, and the one on either side.
    """
    schedule, first = read_stored(cron, zone), datetime.fromtimestamp(hour, UTC)
    bits = timeline(schedule, first, first + timedelta(hours=25)) if schedule else 0
    inside = [minute for minute, bit in enumerate(reversed(f"{bits:b}")) if bit == "1"]
    outside = previous_match(Timing(cron, zone), hour), next_match(Timing(cron, zone), hour + 25 * 3600 - 60)
    return array("i", sorted({*inside, *((match - hour) // 60 for match in outside if match is not None)}))
