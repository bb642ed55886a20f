"""What it does to the current day, week, month or year to change a worker's times in the middle of it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.cron.fields import MONTH
from pulumi_takoform.cron.timeline import ONE_MINUTE, timeline
from pulumi_takoform.cron.words import describe_match
from pulumi_takoform.cron.zones import rules_of
from pulumi_takoform.plan.changes import Trigger
from pulumi_takoform.plan.inputs import Target
from pulumi_takoform.plan.rules.context import Context, Found, worker_key


class _Period(NamedTuple):
    name: str
    start: datetime
    end: datetime


@dataclass(frozen=True)
class _Mismatch:
    """A period that gets fewer runs, or more, than the old times alone and the new times alone would give it."""

    trigger: Trigger
    fewer: bool
    counts: str
    odd_run: str
    """The first run that is lost, or extra."""
    safe_after: str


def run_skipped(context: Context) -> Found:
    for found in _mismatches(context):
        if found.fewer:
            yield (
                found.trigger.urn,
                f"{found.counts} The run of {found.odd_run} is dropped. Apply it after {found.safe_after}, or use "
                "`takoform-cron fire`.",
            )


def run_repeated(context: Context) -> Found:
    for found in _mismatches(context):
        if not found.fewer:
            yield (
                found.trigger.urn,
                f"{found.counts} The run of {found.odd_run} is extra. To avoid it, apply after {found.safe_after}.",
            )


@lru_cache(maxsize=1)
def _mismatches(context: Context) -> list[_Mismatch]:
    """For each worker, that of the shortest period that has one."""
    found = []
    for old, new in _times(context):
        removed, added = old - new.keys(), {cron: trigger for cron, trigger in new.items() if cron not in old}
        if not (removed and added):
            continue
        for period in _periods(removed, added, context.now):
            kept = _union(old - removed, period)
            olds, news = kept | _union(removed, period), kept | _union(added, period)
            if mismatch := _mismatch(olds, news, added, period, context.now):
                found.append(mismatch)
                break
    return found


def _times(context: Context) -> Iterator[tuple[set[Cron], dict[Cron, Trigger]]]:
    """Each worker's old schedules and new ones. A trigger counts only if all that it was and will be can be seen."""
    old: defaultdict[Target | str, set[Cron]] = defaultdict(set)
    new: defaultdict[Target | str, dict[Cron, Trigger]] = defaultdict(dict)
    for trigger in context.plan.triggers:
        before, after = trigger.before, trigger.after
        if (before and not before.schedule) or (after and not after.schedule):
            continue
        if after and after.schedule:
            new[worker_key(trigger, after)][after.schedule] = trigger
        if before and before.schedule:
            key = worker_key(trigger, before)
            if after and key not in context.by_worker:  # The whole job moves, as when its worker is renamed.
                key = worker_key(trigger, after)
            old[key].add(before.schedule)
    return ((old[key], crons) for key, crons in new.items())


def _periods(removed: Collection[Cron], added: Collection[Cron], now: datetime) -> list[_Period]:
    """The day, and each longer period by which both an old schedule and a new one repeat."""
    shared = {*map(_repeats, removed)} & {*map(_repeats, added)}
    zones = {cron.zone for cron in added}
    current = _current_periods(zones.pop() if len(zones) == 1 else None, now)
    return [period for period in current if period.name == "today" or period.name in shared]


def _repeats(cron: Cron) -> str:
    if cron.by_day == cron.by_weekday:
        return "today"
    if cron.by_weekday:
        return "this week"
    return "this month" if cron.months == MONTH.every else "this year"


@lru_cache(maxsize=1024)
def _current_periods(zone: str | None, now: datetime) -> list[_Period]:
    """By the zone's calendar, with weeks from Monday."""
    today = now.astimezone(rules_of(zone) if zone else UTC).replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    monday, first, new_year = (
        today - timedelta(days=today.weekday()),
        today.replace(day=1),
        today.replace(month=1, day=1),
    )
    spans = {
        "today": (today, today + timedelta(days=1)),
        "this week": (monday, monday + timedelta(days=7)),
        "this month": (first, (first + timedelta(days=31)).replace(day=1)),
        "this year": (new_year, new_year.replace(year=today.year + 1)),
    }
    return [_Period(name, start.astimezone(UTC), end.astimezone(UTC)) for name, (start, end) in spans.items()]


def _union(crons: Iterable[Cron], period: _Period) -> int:
    return reduce(or_, (timeline(cron, period.start, period.end) for cron in crons), 0)


def _mismatch(old: int, new: int, added: dict[Cron, Trigger], period: _Period, now: datetime) -> _Mismatch | None:
    passed = (now - period.start) // ONE_MINUTE + 1
    runs = (old & (1 << passed) - 1).bit_count() + (new >> passed).bit_count()
    fewest, most = sorted((old.bit_count(), new.bit_count()))
    if fewest <= runs <= most:
        return None
    fewer = runs < fewest
    # To wait past a run that only one side has brings the count one nearer, or takes it one further.
    nearer = set(_minutes(old & ~new if fewer else new & ~old))
    to_come = [minute for minute in _minutes(old ^ new) if minute >= passed]
    off_by = fewest - runs if fewer else runs - most
    for safe in to_come:
        off_by += -1 if safe in nearer else 1
        if not off_by:
            break
    odd = next(minute for minute in to_come if minute in nearer)
    blamed = max(minute for minute in _minutes(new & ~old) if minute < passed) if fewer else odd
    moment = period.start + blamed * ONE_MINUTE
    cron = next(cron for cron in added if cron.next_match(moment - ONE_MINUTE) == moment)
    return _Mismatch(
        added[cron],
        fewer,
        f"If applied now, its worker gets {runs or 'no'} run{'s' * (runs > 1)} {period.name}, where the old times give "
        f"{old.bit_count()} and the new {new.bit_count()}.",
        odd_run=describe_match(period.start + odd * ONE_MINUTE, cron.zone),
        safe_after="that time" if safe == odd else describe_match(period.start + safe * ONE_MINUTE, cron.zone),
    )


def _minutes(bits: int) -> list[int]:
    return [found.start() for found in re.finditer("1", f"{bits:b}"[::-1])]
