"""The warning that some months lack a schedule's day."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.cron.fields import DAYS_IN_MONTH, MONTHS, WEEKDAYS
from pulumi_takoform.cron.timeline import times_of_day
from pulumi_takoform.plan.rules.context import Context, Scheduled, by_worker
from pulumi_takoform.plan.rules.found import Findings, Found


def skips_months(context: Context) -> Findings:
    if found := [*_skipping(context.scheduled_by_worker.values())]:
        old = {*_skipping(by_worker(context.deployed.values()).values())}
        yield from (Found(urn, message, is_old=(urn, message) in old) for urn, message in found)


def _skipping(groups: Iterable[list[Scheduled]]) -> Iterator[tuple[str, str]]:
    """Yield URNs and messages. A trigger is left out if its worker also runs at its times on a day of every month."""
    for group in groups:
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
