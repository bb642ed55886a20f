"""Rewrite a standard cron as several closed crons that together fire at the same instants, each instant once."""

from dataclasses import dataclass
from itertools import product

from pulumi_takoform.cron.day_fields import fields_that_count, is_unset_in_vixie_cron
from pulumi_takoform.cron.fields import DAY, DAYS_IN_MONTH
from pulumi_takoform.cron.vixie import CALENDAR_DAYS_NEED_A_ZONE, Part
from pulumi_takoform.text import quote, quote_all

MAX_TRIGGERS = 24
_COUNTS_IN_WORDS = (
    "One trigger gives",
    *(f"{n} triggers give" for n in ("Two", "Three", "Four", "Five", "Six", "Seven")),
)


class _NoRewriteError(ValueError):
    """No set of closed crons gives the schedule. The message says why."""


@dataclass(frozen=True)
class Rewrite:
    crons: list[str] | None
    """None if there is no rewrite, and empty if the schedule never fires."""
    advice: str
    """A sentence for the user that lists the crons, or says why there are none."""


def rewrite(parts: tuple[Part, ...]) -> Rewrite:
    """Find the closed crons for the five parts of a standard cron."""
    try:
        crons = _closed_crons(parts)
    except _NoRewriteError as reason:
        return Rewrite(None, str(reason))
    if not crons:
        return Rewrite([], "That date never comes, so the same schedule is no trigger at all.")
    count = _COUNTS_IN_WORDS[len(crons) - 1] if len(crons) <= len(_COUNTS_IN_WORDS) else f"{len(crons)} triggers give"
    return Rewrite(crons, f"{count} the same schedule: {quote_all(crons)}.")


def _closed_crons(parts: tuple[Part, ...]) -> list[str]:
    if any(part.position for part in parts):
        raise _NoRewriteError(CALENDAR_DAYS_NEED_A_ZONE)
    if term := next((term for part in parts for term in part.terms if term.backwards), None):
        raise _NoRewriteError(
            f"The range {quote(term.text)} runs backwards, which cron programs read in different ways."
        )
    minutes, hours, days, months, weekdays = parts
    each_month: list[int | None] = [None] if months.whole else [*months.values]
    dates = [
        f"{day} {month or '*'} {weekday}" for month in each_month for day, weekday in _day_pairs(days, weekdays, month)
    ]
    count = len(dates) * len(hours.values) * len(minutes.values)
    if count > MAX_TRIGGERS:
        raise _NoRewriteError(
            f"In the closed grammar a trigger fires at most once a day, so this schedule would take {count} triggers; "
            f"a rewrite has {MAX_TRIGGERS} at most."
        )
    return [f"{minute} {hour} {date}" for date in dates for hour in hours.values for minute in minutes.values]


def _day_pairs(day_part: Part, weekday_part: Part, month: int | None) -> list[tuple[object, object]]:
    """List (day, weekday) pairs that cover each of the schedule's days in `month` once. None is every month."""
    whole_month = DAY.every[: DAYS_IN_MONTH[month]] if month else DAY.every
    days = tuple(day for day in day_part.values if day in whole_month)
    has_a_whole_field = days == whole_month or weekday_part.whole
    if is_unset_in_vixie_cron(day_part) or is_unset_in_vixie_cron(weekday_part):
        if not days:
            return []
        if not has_a_whole_field:
            raise _NoRewriteError(
                "Where a day field starts with *, standard cron fires only when day-of-month and day-of-week both "
                "match. A trigger fires when either does, so let the handler test the date."
            )
    elif has_a_whole_field:
        return [("*", "*")]
    days, weekdays = fields_that_count(days, weekday_part.values, whole_month)
    if days == whole_month:
        return [("*", "*")]
    if not (days and weekdays) or len(days) == len(weekdays) == 1:
        return [*product(days or ["*"], weekdays or ["*"])]
    raise _NoRewriteError(
        "This fires on those days of the month and also on those weekdays, so separate triggers would fire twice "
        "when they coincide. If you meant both at once, such as the first Monday, let the handler test the date."
    )
