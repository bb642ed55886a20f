"""Turn standard cron into closed expressions that fire at exactly the same instants, each instant once."""

from dataclasses import dataclass

from pulumi_takoform.cron.schedule import DAYS_IN_MONTH, Cron
from pulumi_takoform.cron.standard import NoRewriteError, StandardCron, read_standard
from pulumi_takoform.text import quote_all

MAX_TRIGGERS = 24
_COUNTS = ("One trigger gives", *(f"{n} triggers give" for n in ("Two", "Three", "Four", "Five", "Six", "Seven")))


@dataclass(frozen=True)
class Rewrite:
    crons: list[str] | None
    """None if there is no rewrite, and empty if the schedule never fires."""
    advice: str


def rewrite(text: str) -> Rewrite:
    try:
        standard = read_standard(text)
        crons = _closed(standard)
    except NoRewriteError as reason:
        return Rewrite(None, str(reason))
    if not crons:
        return Rewrite([], "That date never comes, so the same schedule is no trigger at all.")
    count = _COUNTS[len(crons) - 1] if len(crons) <= len(_COUNTS) else f"{len(crons)} triggers give"
    return Rewrite(crons, f"{count} the same schedule: {quote_all(crons)}.{_weekday_note(standard)}")


def _weekday_note(standard: StandardCron) -> str:
    if 7 in standard.weekday_numbers:
        return " This assumes that 7 is Sunday, as in standard cron. On Cloudflare and AWS it is Saturday (6 here)."
    if standard.weekday_numbers:
        return " This assumes that 1 is Monday, as in standard cron. On Cloudflare and AWS it is Sunday."
    return ""


def _closed(standard: StandardCron) -> list[str]:
    months: list[int | None] = [None] if len(standard.months) == len(DAYS_IN_MONTH) else [*sorted(standard.months)]
    dates = [(day, month, weekday) for month in months for day, weekday in _days(standard, month)]
    count = len(dates) * len(standard.hours) * len(standard.minutes)
    if count > MAX_TRIGGERS:
        raise NoRewriteError(
            f"A trigger fires at most once a day, so this schedule would take {count} triggers; "
            f"a rewrite has {MAX_TRIGGERS} at most."
        )
    times = [(minute, hour) for hour in sorted(standard.hours) for minute in sorted(standard.minutes)]
    return [str(Cron(*time, *date)) for date in dates for time in times]


def _days(standard: StandardCron, month: int | None) -> list[tuple[int | None, int | None]]:
    """The (day, weekday) pairs that cover the schedule's days in `month`, with no day covered twice."""
    length = DAYS_IN_MONTH[month] if month else 31
    days = sorted(day for day in standard.days if day <= length)
    weekdays = sorted(standard.weekdays)
    all_days, all_weekdays = len(days) == length, len(weekdays) == 7
    if standard.needs_both:
        if all_weekdays or not days:
            return [(None, None)] if all_days else [(day, None) for day in days]
        if all_days:
            return [(None, weekday) for weekday in weekdays]
        raise NoRewriteError(
            "Where a day field starts with *, standard cron fires only when day-of-month and day-of-week both match. "
            "A trigger fires when either does, so let the handler test the date."
        )
    if all_days or all_weekdays:
        return [(None, None)]
    if not days:
        return [(None, weekday) for weekday in weekdays]
    if len(days) == len(weekdays) == 1:
        return [(days[0], weekdays[0])]
    raise NoRewriteError(
        "This fires on those days of the month and also on those weekdays, so separate triggers would fire twice "
        "when they coincide. If you meant both at once, such as the first Monday, let the handler test the date."
    )
