"""A schedule in plain English."""

from datetime import datetime

from pulumi_takoform.cron.fields import MONTHS, WEEKDAYS
from pulumi_takoform.cron.grammar import CronError, parse
from pulumi_takoform.cron.schedule import Cron


def describe(cron: Cron) -> str:
    at = f"At {cron.hour:02}:{cron.minute:02} UTC"
    month = MONTHS[cron.month - 1] if cron.month else None
    within = f" in {month}" if month else ""
    weekly = None if cron.weekday is None else f"every {WEEKDAYS[cron.weekday]}{within}"
    if cron.day is None:
        return f"{at} {weekly or f'every day{within}'}"
    if cron.never_fires:
        return f"Never: {month} has no day {cron.day}"
    if cron.day_never_comes:
        return f"{at} {weekly} ({month} has no day {cron.day})"
    if month:
        date = f"on {month} {cron.day}" + (" in leap years" if (cron.month, cron.day) == (2, 29) else "")
    else:
        date = f"on day {cron.day} of every month" + (" that has one" if cron.day > 28 else "")
    return f"{at} {date}, or {weekly}" if weekly else f"{at} {date}"


def describe_match(match: datetime) -> str:
    return f"{WEEKDAYS[match.isoweekday() % 7][:3]} {match:%Y-%m-%d %H:%M} UTC"


def describe_text(cron: str) -> str:
    """For a cron that a host or a plan holds, which another tool may have written in a wider grammar."""
    try:
        return describe(parse(cron))
    except CronError:
        return "Outside the closed grammar"
