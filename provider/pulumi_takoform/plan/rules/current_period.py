"""Warnings that a change of times, made in the middle of a day, week, month or year, loses or repeats a run."""

import re
from collections.abc import Collection, Iterable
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
from pulumi_takoform.plan.rules.context import Context, Scheduled
from pulumi_takoform.plan.rules.found import Findings, Found
from pulumi_takoform.plan.steps import PlannedTrigger


class _Period(NamedTuple):
    name: str
    start: datetime
    end: datetime


@dataclass(frozen=True)
class _Mismatch:
    """A period that gets fewer runs, or more, than the old times alone and the new times alone would give it."""

    trigger: PlannedTrigger
    fewer: bool
    counts: str
    """A sentence that compares the numbers of runs."""
    odd_run: str
    """The first run that is lost, or extra."""
    safe_after: str
    """When the change can be applied with no mismatch."""


def run_skipped(context: Context) -> Findings:
    for found, involves in _mismatches(context):
        if found.fewer:
            yield Found(
                found.trigger.urn,
                f"{found.counts} The run of {found.odd_run} is dropped. Apply it after {found.safe_after}, or use "
                "`takoform-cron fire`.",
                involves,
            )


def run_repeated(context: Context) -> Findings:
    for found, involves in _mismatches(context):
        if not found.fewer:
            yield Found(
                found.trigger.urn,
                f"{found.counts} The run of {found.odd_run} is extra. To avoid it, apply after {found.safe_after}.",
                involves,
            )


@lru_cache(maxsize=1)
def _mismatches(context: Context) -> list[tuple[_Mismatch, tuple[PlannedTrigger, ...]]]:
    """Find each worker's mismatch, in the shortest period that has one, and give it with the triggers that change."""
    found = []
    for times in context.worker_times:
        removed = times.before.keys() - times.after.keys()
        added = {cron: scheduled for cron, scheduled in times.after.items() if cron not in times.before}
        if not (removed and added):
            continue
        for period in _periods(removed, added, context.now):
            kept = _matches_in(times.before.keys() - removed, period)
            old, new = kept | _matches_in(removed, period), kept | _matches_in(added, period)
            if mismatch := _mismatch(old, new, added, period, context.now):
                found.append((mismatch, times.changing))
                break
    return found


def _periods(removed: Collection[Cron], added: Collection[Cron], now: datetime) -> list[_Period]:
    """Choose the periods to compare: today, and each longer one by which an old schedule and a new one repeat."""
    shared = {*map(_period_name, removed)} & {*map(_period_name, added)}
    zones = {cron.zone for cron in added}
    current = _current_periods(zones.pop() if len(zones) == 1 else None, now)
    return [period for period in current if period.name == "today" or period.name in shared]


def _period_name(cron: Cron) -> str:
    if cron.position or (cron.by_day and not cron.by_weekday):
        return "this month" if cron.months == MONTH.every else "this year"
    return "this week" if cron.by_weekday and not cron.by_day else "today"


@lru_cache(maxsize=1024)
def _current_periods(zone: str | None, now: datetime) -> list[_Period]:
    """Give today, this week, this month and this year by the zone's calendar. A week starts on Monday."""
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


def _matches_in(crons: Iterable[Cron], period: _Period) -> int:
    """Give a bit for each minute of the period at which any of the crons matches."""
    return reduce(or_, (timeline(cron, period.start, period.end) for cron in crons), 0)


def _mismatch(old: int, new: int, added: dict[Cron, Scheduled], period: _Period, now: datetime) -> _Mismatch | None:
    """Count the old matches that have passed and the new ones to come, and compare that with each side alone."""
    passed = (now - period.start) // ONE_MINUTE + 1
    runs = (old & (1 << passed) - 1).bit_count() + (new >> passed).bit_count()
    fewest, most = sorted((old.bit_count(), new.bit_count()))
    if fewest <= runs <= most:
        return None
    fewer = runs < fewest
    # Waiting past a match that only one side has either corrects the count by one, or makes it worse by one.
    correcting = set(_set_bits(old & ~new if fewer else new & ~old))
    to_come = [minute for minute in _set_bits(old ^ new) if minute >= passed]
    off_by = fewest - runs if fewer else runs - most
    for safe in to_come:
        off_by += -1 if safe in correcting else 1
        if not off_by:
            break
    odd = next(minute for minute in to_come if minute in correcting)
    blamed = max(minute for minute in _set_bits(new & ~old) if minute < passed) if fewer else odd
    moment = period.start + blamed * ONE_MINUTE
    cron = next(cron for cron in added if cron.next_match(moment - ONE_MINUTE) == moment)
    return _Mismatch(
        added[cron].trigger,
        fewer,
        f"If applied now, its worker gets {runs or 'no'} run{'s' * (runs > 1)} {period.name}, where the old times give "
        f"{old.bit_count()} and the new {new.bit_count()}.",
        odd_run=describe_match(period.start + odd * ONE_MINUTE, cron.zone),
        safe_after="that time" if safe == odd else describe_match(period.start + safe * ONE_MINUTE, cron.zone),
    )


def _set_bits(bits: int) -> list[int]:
    return [found.start() for found in re.finditer("1", f"{bits:b}"[::-1])]
