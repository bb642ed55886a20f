"""How often a schedule runs."""

from pulumi_takoform.cron.api import Cron

_LEAP_DAYS = Cron(minutes=(0,), hours=(0,), days=(29,), months=(2,)).calendar
_MONTHS_IN_CYCLE = 28 * 12


def runs_per_month(cron: Cron) -> float:
    """Average the runs over the calendar's cycle of 28 years, so that the result does not depend on today's date.

    In that cycle each date falls four times on each weekday, and February 29 once. Clock changes are ignored.
    """
    calendar = cron.calendar
    days = 4 * calendar.bit_count() - 3 * (calendar & _LEAP_DAYS).bit_count()
    return len(cron.minutes) * len(cron.hours) * days / _MONTHS_IN_CYCLE


def rate_words(runs: float) -> str:
    """Round a count of runs for people to read: "0.083", "4.3", "30" or "8,766"."""
    return f"{runs:,.0f}" if runs >= 9.95 else f"{runs:.2g}"
