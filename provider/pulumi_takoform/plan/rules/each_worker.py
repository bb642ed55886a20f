"""Warnings about all of a worker's times. A worker cannot tell its triggers apart, so they count together."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import fsum
from typing import NamedTuple

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.cron.fields import DAYS_IN_MONTH, MINUTE, MONTHS, WEEKDAYS
from pulumi_takoform.cron.timeline import times_of_day
from pulumi_takoform.plan.frequency import rate_words
from pulumi_takoform.plan.rules.context import Context, Findings, Scheduled
from pulumi_takoform.plan.steps import PlannedTrigger
from pulumi_takoform.text import quote

_LARGE_FACTOR = 5 - 1e-9
"""Five, less enough that a float's rounding cannot hide a change of exactly five times."""


class _RateChange(NamedTuple):
    """A large change in a worker's runs a month."""

    trigger: PlannedTrigger
    """The trigger that adds the most to the change."""
    before: float
    after: float


def frequency_jump(context: Context) -> Findings:
    slips = dict(_stars_for_the_minute(context))
    yield from slips.items()
    for trigger, before, after in _large_rate_changes(context):
        if after > before and trigger.urn not in slips:
            yield (
                trigger.urn,
                f"Its worker would run {rate_words(after / before)} times as often: from {rate_words(before)} to "
                f"{rate_words(after)} runs a month.",
            )


def frequency_drop(context: Context) -> Findings:
    pauses = dict(_new_pauses(context))
    yield from pauses.items()
    for trigger, before, after in _large_rate_changes(context):
        if after < before and trigger.urn not in pauses:
            how = f"run 1/{rate_words(before / after)} as often" if after else "stop running"
            yield trigger.urn, f"Its worker would {how}: from {rate_words(before)} to {rate_words(after)} runs a month."


def skips_months(context: Context) -> Findings:
    for group in context.scheduled_by_worker.values():
        times_in_every_month: defaultdict[str | None, int] = defaultdict(int)
        late_in_the_month = []
        for trigger, _, cron in group:
            if _comes_in_every_month(cron):
                times_in_every_month[cron.zone] |= times_of_day(cron.minutes, cron.hours)
            elif not cron.never_fires:
                late_in_the_month.append((trigger, cron))
        for trigger, cron in late_in_the_month:
            is_alone = times_of_day(cron.minutes, cron.hours) & ~times_in_every_month[cron.zone]
            if is_alone and (message := _skipped_months(cron)):
                yield trigger.urn, message


def _comes_in_every_month(cron: Cron) -> bool:
    return cron.position != 5 and (cron.days[0] <= 28 or cron.by_weekday)


def _skipped_months(cron: Cron) -> str | None:
    if cron.position:
        weekday = cron.weekdays[0]
        return f"Most months have no fifth {WEEKDAYS[weekday]}. For the last one, write {weekday}L."
    day = cron.days[0]
    short = [MONTHS[month - 1] for month in cron.months if DAYS_IN_MONTH[month] < day]
    if months := ", ".join(short) or ("February, except in a leap year" if 2 in cron.months else ""):
        return (
            f"Day {day} does not come in {months}. Days 1 to 28 come in every month, as does L on a TimezoneSchedule."
        )
    return None


def _new_pauses(context: Context) -> Iterator[tuple[str, str]]:
    """Find the triggers that are declared paused, and were not. A new one that starts paused stops nothing."""
    for trigger in context.plan.triggers:
        if trigger.before and trigger.after and trigger.after.paused and not trigger.before.paused:
            rate = trigger.before.runs_per_month
            lost = f": from {rate_words(rate)} to 0 runs a month" if rate else ""
            yield trigger.urn, f"This trigger would be paused, and stop running{lost}."


def _stars_for_the_minute(context: Context) -> Iterator[tuple[str, str]]:
    """Find crons such as `* 3 * * *`, which is a slip even in a worker's first trigger."""
    for trigger, inputs, cron in context.scheduled:
        if len(cron.hours) == 1 and cron.minutes == MINUTE.every and str(inputs.cron).lstrip().startswith("*"):
            yield (
                trigger.urn,
                f"{quote(str(inputs.cron))} runs 60 times in that hour, because its minute is *. For one run, give a "
                "minute, such as 0. If you mean all 60, write 0-59.",
            )


@lru_cache(maxsize=1)
def _large_rate_changes(context: Context) -> list[_RateChange]:
    """Compare each worker's rates. One that never ran is like one that gets its first trigger, and is left out."""
    changes = []
    for times in context.worker_times:
        before, after = (fsum(map(_rate, side.values())) for side in (times.before, times.after))
        if before and after >= before * _LARGE_FACTOR:
            changes.append(_RateChange(_largest_gain(times.after, times.before), before, after))
        elif before and before >= after * _LARGE_FACTOR:
            changes.append(_RateChange(_largest_gain(times.before, times.after), before, after))
    return changes


def _largest_gain(more: dict[Cron, Scheduled], fewer: dict[Cron, Scheduled]) -> PlannedTrigger:
    """Find the changing trigger whose runs in `more` most exceed its runs in `fewer`."""
    had = {scheduled.trigger: _rate(scheduled) for scheduled in fewer.values()}
    return max(more.values(), key=lambda s: (s.trigger.action is not None, _rate(s) - had.get(s.trigger, 0))).trigger


def _rate(scheduled: Scheduled) -> float:
    return scheduled.inputs.runs_per_month or 0
