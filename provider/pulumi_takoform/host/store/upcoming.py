"""The calls that each worker is to get in the next 24 hours."""

import math
import struct
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from pulumi_takoform.cron.api import read_stored
from pulumi_takoform.cron.timeline import timeline
from pulumi_takoform.host.store.matches import Timing, minute_of
from pulumi_takoform.host.store.overview import Search, with_pauses
from pulumi_takoform.host.store.pauses import pauses
from pulumi_takoform.host.store.tables import schedules, workers

MINUTES = 24 * 60
MOST_SCHEDULES = 10_000
"""A worker's triggers that have the same schedule count as one."""

# A count for each minute is 32 bits of one long number, so that one addition adds up a whole day.
_COUNTS = struct.Struct(f"<{MINUTES}I")


class WorkerDay(NamedTuple):
    id: int
    space: str
    name: str
    start: int
    calls: int
    peak: int
    """The most calls in one minute."""
    packed: bytes

    @property
    def by_minute(self) -> tuple[int, ...]:
        return _COUNTS.unpack(self.packed)

    @property
    def peak_at(self) -> int:
        return self.start + 60 * self.by_minute.index(self.peak)


class Day(NamedTuple):
    start: int
    workers: list[WorkerDay]
    """Those that get a call, with the highest peak first."""
    cut: bool


def next_day(connection: Connection, now: float, search: Search) -> Day:
    start = minute_of(now) + 60
    alike = (workers.c.space, workers.c.name, workers.c.id, schedules.c.cron, schedules.c.zone, pauses.c.until)
    held_for_good = pauses.c.name.is_not(None) & pauses.c.until.is_(None)
    query = select(*alike, func.count()).select_from(with_pauses(now)).where(*search.conditions(), ~held_for_good)
    query = query.where(schedules.c.next_at < start + MINUTES * 60)
    rows = connection.execute(query.group_by(*alike).order_by(*alike).limit(MOST_SCHEDULES + 1)).all()
    totals: defaultdict[tuple[int, str, str], int] = defaultdict(int)
    for space, name, worker_id, cron, zone, paused_until, count in rows[:MOST_SCHEDULES]:
        held = max(0, math.ceil(((paused_until or start) - start) / 60))
        totals[worker_id, space, name] += count * _as_counts(_matches(Timing(cron, zone), start) >> held << held)
    days = []
    for worker, total in totals.items():
        if total:
            counts = _COUNTS.unpack(packed := total.to_bytes(_COUNTS.size, "little"))
            days.append(WorkerDay(*worker, start, sum(counts), max(counts), packed))
    return Day(start, sorted(days, key=lambda day: -day.peak), len(rows) > MOST_SCHEDULES)


@lru_cache(maxsize=MOST_SCHEDULES)
def _matches(timing: Timing, start: int) -> int:
    cron, first = read_stored(*timing), datetime.fromtimestamp(start, UTC)
    return timeline(cron, first, first + timedelta(minutes=MINUTES)) if cron else 0


def _as_counts(bits: int) -> int:
    return int.from_bytes(f"{bits:b}".translate({ord("0"): 0, ord("1"): 1}).encode("utf-32-be"), "big")
