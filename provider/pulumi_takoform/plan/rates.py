"""How often a schedule runs."""

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.cron.schedule import CYCLE

_MONTHS_IN_CYCLE = len(CYCLE) * 12


def runs_per_month(cron: Cron) -> float:
    """Average the runs over the calendar's cycle of 28 years, so that the result does not depend on today's date.

    Clock changes are ignored.
    """
    return len(cron.minutes) * len(cron.hours) * cron.calendar.bit_count() / _MONTHS_IN_CYCLE


def rate_words(runs: float) -> str:
    """Round a count of runs for people to read: "0.083", "4.3", "30" or "8,766"."""
    return f"{runs:,.0f}" if runs >= 9.95 else f"{runs:.2g}"
