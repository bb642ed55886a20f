"""Say a schedule in plain English.

The words for a closed cron are stored as an input in users' Pulumi state. Changing them would show as a diff in every
stack, so they must stay as they are.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import groupby, pairwise

from pulumi_takoform.cron.fields import DAY, LAST, MONTH, MONTHS, WEEKDAYS, Values
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.zones import rules_of

_FEW_TIMES = 4
"""Up to this many evenly spaced times are listed. More are given as an interval."""
_MAX_LISTED_TIMES = 8
_POSITIONS = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", LAST: "last"}


def describe(cron: Cron) -> str:
    """Say when a cron fires, as in "At 03:00 UTC every Monday"."""
    if cron.never_fires:
        return f"Never: {_no_such_day(cron)}"
    times, days = _describe_times(cron.minutes, cron.hours), _describe_days(cron)
    zoned = cron.zone not in (None, "UTC")
    if times.startswith("Every") and days == "every day":
        days = ""
    if not zoned and not cron.all_hours:
        times += " UTC"
    separator = " " if times.startswith("At") and days.startswith(("every", "on")) else ", "
    utc = ", UTC" if cron.all_hours and days else ""
    zone = f", {cron.zone} time" if zoned else utc
    return f"{times}{separator if days else ''}{days}{zone}"


def describe_match(match: datetime, zone: str | None = None) -> str:
    """Write a match in UTC, followed by the zone's local time if there is a zone."""
    words = f"{_weekday_of(match)} {match.isoformat(' ', 'minutes')[:16]} UTC"
    if zone is None:
        return words
    local = match.astimezone(rules_of(zone))
    return f"{words} ({_weekday_of(local)} {local:%H:%M} local)"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """Join one or more items as in "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _weekday_of(moment: datetime) -> str:
    return WEEKDAYS[moment.isoweekday() % 7][:3]


@lru_cache(maxsize=4096)
def _describe_times(minutes: Values, hours: Values) -> str:
    """Say the times of day, as in "At 03:00 and 15:00" or "Every 15 minutes"."""
    times = [hour * 60 + minute for hour in hours for minute in minutes]
    step = _common_step(times)
    if len(hours) == 24:
        if step and step < 60 and (minutes[0] == 0 or len(minutes) > _FEW_TIMES):
            return _every(step) + (f", starting at :{minutes[0]:02}" if minutes[0] else "")
        return "Every hour" + (" on the hour" if minutes == (0,) else f" at {_minutes_past(minutes)}")
    if step and len(times) > _FEW_TIMES:
        return f"{_every(step)} from {_time_of_day(times[0])} to {_time_of_day(times[-1])}"
    if len(times) <= _MAX_LISTED_TIMES:
        return f"At {listed(map(_time_of_day, times))}"
    # Adding the next hour's first minute checks that the spacing holds across the hour too.
    if len(minutes) > 1 and (step := _common_step([*minutes, minutes[0] + 60])):
        spans = ((group[0] * 60 + minutes[0], group[-1] * 60 + minutes[-1]) for group in _consecutive_groups(hours))
        periods = (f"from {_time_of_day(first)} to {_time_of_day(last)}" for first, last in spans)
        return f"{_every(step)} {listed(periods)}"
    noun = "hours" if len(hours) > 1 else "hour"
    return f"At {_minutes_past(minutes)} past {noun} {_describe_ranges(hours, '{:02}'.format)}"


def _common_step(values: Sequence[int]) -> int | None:
    """Return the distance between neighbouring values, or None if it varies or there is only one value."""
    steps = {later - earlier for earlier, later in pairwise(values)}
    return steps.pop() if len(steps) == 1 else None


def _every(minutes: int) -> str:
    count, unit = (minutes, "minute") if minutes % 60 else (minutes // 60, "hour")
    return f"Every {unit}" if count == 1 else f"Every {count} {unit}s"


def _time_of_day(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _minutes_past(minutes: Values) -> str:
    return _describe_ranges(minutes, ":{:02}".format)


def _describe_days(cron: Cron) -> str:
    """Say the days, as in "every Monday in March" or "on day 1 of every month"."""
    months = "" if cron.months == MONTH.every else _describe_months(cron)
    if cron.position:
        return _describe_calendar_day(cron, cron.position, months)
    within = f" in {months}" if months else ""
    weekly = f"{_describe_weekdays(cron.weekdays)}{within}" if cron.by_weekday else ""
    if not cron.by_day:
        return weekly or f"every day{within}"
    if cron.day_never_comes:
        return f"{weekly} ({_no_such_day(cron)})"
    day = cron.days[0]
    if len(cron.days) > 1:
        days = {DAY.every[::2]: "odd days", DAY.every[1::2]: "even days"}.get(cron.days)
        date = f"on {days or f'days {_describe_ranges(cron.days, str)}'} of {months or 'every month'}"
    elif len(cron.months) == 1:
        date = f"on {months} {day}" + (" in leap years" if (cron.months[0], day) == (2, 29) else "")
    else:
        every_month = "every month that has one" if day > 28 else "every month"
        date = f"on day {day} of {months or every_month}"
    return f"{date}, or {weekly}" if weekly else date


def _describe_calendar_day(cron: Cron, position: int, months: str) -> str:
    noun = WEEKDAYS[cron.weekdays[0]] if len(cron.weekdays) == 1 else "weekday" if cron.by_weekday else "day"
    if position == 5:
        months = f"{months} when there is one" if months else "every month that has one"
    return f"on the {_POSITIONS[position]} {noun} of {months or 'every month'}"


def _describe_weekdays(weekdays: Values) -> str:
    # Sunday comes first in "Sunday to Thursday", and last in "Saturday and Sunday".
    sunday_leads = weekdays[:2] == (0, 1) and 6 not in weekdays
    week = weekdays if sunday_leads else tuple(sorted(weekday or 7 for weekday in weekdays))
    words = _describe_ranges(week, lambda weekday: WEEKDAYS[weekday % 7])
    return words if " to " in words else f"every {words}"


def _describe_months(cron: Cron) -> str:
    return _describe_ranges(cron.months, lambda month: MONTHS[month - 1])


def _no_such_day(cron: Cron) -> str:
    verb = "have" if len(cron.months) > 1 else "has"
    return f"{_describe_months(cron)} {verb} no day {listed(map(str, cron.days), 'or')}"


def _describe_ranges(values: Values, name: Callable[[int], str]) -> str:
    """List the values by name, with three or more consecutive ones as "FIRST to LAST"."""
    return listed(
        words
        for group in _consecutive_groups(values)
        for words in ([f"{name(group[0])} to {name(group[-1])}"] if len(group) > 2 else map(name, group))
    )


def _consecutive_groups(values: Values) -> list[list[int]]:
    """Split the values into groups of consecutive numbers."""
    return [
        [value for _, value in group] for _, group in groupby(enumerate(values), key=lambda pair: pair[1] - pair[0])
    ]
