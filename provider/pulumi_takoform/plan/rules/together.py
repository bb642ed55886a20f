"""Warnings about the times that a worker will have. It cannot tell its triggers apart, so they count together."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import reduce
from itertools import chain
from operator import or_

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.cron.fields import DAYS_IN_MONTH, MONTHS
from pulumi_takoform.cron.timeline import ONE_MINUTE, timeline, times_of_day
from pulumi_takoform.cron.words import describe_match
from pulumi_takoform.plan.rules.context import YEAR, Context, Found, Scheduled
from pulumi_takoform.text import quote

Clash = tuple[Scheduled, Scheduled, str]
"""A trigger, an earlier one with which it shares an instant, and when."""


def skips_months(context: Context) -> Found:
    for group in context.by_worker.values():
        every_month: defaultdict[str | None, int] = defaultdict(int)
        late = []
        for trigger, _, cron in group:
            if cron.days[0] <= 28 or cron.by_weekday:
                every_month[cron.zone] |= times_of_day(cron.minutes, cron.hours)
            elif not cron.never_fires:
                late.append((trigger, cron))
        for trigger, cron in late:
            day = cron.days[0]
            short = [MONTHS[month - 1] for month in cron.months if DAYS_IN_MONTH[month] < day]
            months = ", ".join(short) or ("February, except in a leap year" if 2 in cron.months else "")
            if months and times_of_day(cron.minutes, cron.hours) & ~every_month[cron.zone]:
                yield trigger.urn, f"Day {day} does not come in {months}. Days 1 to 28 come in every month."


def duplicate(context: Context) -> Found:
    for group in context.by_worker.values():
        if len(group) == 1:
            continue
        by_zone = defaultdict(list)
        for scheduled in sorted(group, key=lambda scheduled: scheduled.trigger.action is not None):
            by_zone[scheduled.cron.zone].append(scheduled)
        clashes = [clash for alike in by_zone.values() for clash in _on_one_clock(alike)]
        if len(by_zone) > 1:
            clashes += _across_zones(list(by_zone.values()), context.now)
        for one, other, when in clashes:
            yield (
                one.trigger.urn,
                f"This and {quote(other.trigger.resource_name)} both call worker {quote(str(one.inputs.worker))} at "
                f"{when}. A service may take the two calls for one.",
            )


def _on_one_clock(group: list[Scheduled]) -> Iterator[Clash]:
    # A bit for each earlier trigger that uses the minute or hour, so that only those with a shared time are compared.
    at_minute, at_hour = [0] * 60, [0] * 24
    firsts: dict[Cron, int] = {}
    for index, one in enumerate(group):
        cron = one.cron
        if cron.never_fires:
            continue
        if (first := firsts.setdefault(cron, index)) != index:
            yield one, group[first], _shared_time(cron, cron)
            continue
        rivals = reduce(or_, [at_minute[m] for m in cron.minutes]) & reduce(or_, [at_hour[h] for h in cron.hours])
        while rivals:
            other = group[_lowest(rivals)]
            if other.cron.calendar & cron.calendar:
                yield one, other, _shared_time(cron, other.cron)
                break
            rivals &= rivals - 1
        for users, values in ((at_minute, cron.minutes), (at_hour, cron.hours)):
            for value in values:
                users[value] |= 1 << index


def _across_zones(groups: list[list[Scheduled]], now: datetime) -> Iterator[Clash]:
    """Two zones' clocks line up differently through the year, so this looks at each minute of the next one."""
    start = now.replace(second=0, microsecond=0) + ONE_MINUTE
    clashing: defaultdict[int, list[Scheduled]] = defaultdict(list)
    taken = unclaimed = 0
    for group in groups:
        earlier = taken
        for one in group:
            matches = timeline(one.cron, start, start + YEAR)
            taken |= matches
            if matches & earlier:
                minute = _lowest(matches & earlier)
                clashing[minute].append(one)
                unclaimed |= 1 << minute
    # A second pass finds whose each of those minutes is. To keep every timeline would take 65 kB a trigger.
    for other in chain.from_iterable(groups):
        theirs = unclaimed and unclaimed & timeline(other.cron, start, start + YEAR)
        unclaimed ^= theirs
        while theirs:
            minute = _lowest(theirs)
            yield from ((one, other, describe_match(start + minute * ONE_MINUTE)) for one in clashing[minute])
            theirs ^= 1 << minute


def _shared_time(one: Cron, other: Cron) -> str:
    hour, minute = min({*one.hours} & {*other.hours}), min({*one.minutes} & {*other.minutes})
    return f"{hour:02}:{minute:02} {f'{one.zone} time' if one.zone else 'UTC'} on some days"


def _lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1
