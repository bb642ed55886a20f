"""A schedule in plain English. A closed cron's words are an input in users' state, so to reword one shows as a diff."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import groupby, pairwise

from pulumi_takoform.cron.fields import DAY, MONTH, MONTHS, WEEKDAYS, Values
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.zones import rules_of

_FEW = 4
_MOST_LISTED = 8


def describe(cron: Cron) -> str:
    if cron.never_fires:
        return f"Never: {_no_such_day(cron)}"
    times, days = _times(cron.minutes, cron.hours), _days(cron)
    zoned = cron.zone not in (None, "UTC")
    if times.startswith("Every") and days == "every day":
        days = ""
    if not zoned and not cron.all_hours:
        times += " UTC"
    joint = " " if times.startswith("At") and days.startswith(("every", "on")) else ", "
    zone = f", {cron.zone} time" if zoned else ", UTC" if cron.all_hours and days else ""
    return f"{times}{joint if days else ''}{days}{zone}"


def describe_match(match: datetime, zone: str | None = None) -> str:
    """In UTC, and then on the zone's clock if there is one."""
    words = f"{_weekday_of(match)} {match.isoformat(' ', 'minutes')[:16]} UTC"
    if zone is None:
        return words
    local = match.astimezone(rules_of(zone))
    return f"{words} ({_weekday_of(local)} {local:%H:%M} local)"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _weekday_of(moment: datetime) -> str:
    return WEEKDAYS[moment.isoweekday() % 7][:3]


@lru_cache(maxsize=4096)
def _times(minutes: Values, hours: Values) -> str:
    times = [hour * 60 + minute for hour in hours for minute in minutes]
    step = _step(times)
    if len(hours) == 24:
        if step and step < 60 and (minutes[0] == 0 or len(minutes) > _FEW):
            return _every(step) + (f", starting at :{minutes[0]:02}" if minutes[0] else "")
        return "Every hour" + (" on the hour" if minutes == (0,) else f" at {_past(minutes)}")
    if step and len(times) > _FEW:
        return f"{_every(step)} from {_clock(times[0])} to {_clock(times[-1])}"
    if len(times) <= _MOST_LISTED:
        return f"At {listed(map(_clock, times))}"
    if len(minutes) > 1 and (step := _step([*minutes, minutes[0] + 60])):
        spans = ((run[0] * 60 + minutes[0], run[-1] * 60 + minutes[-1]) for run in _runs(hours))
        return f"{_every(step)} {listed(f'from {_clock(first)} to {_clock(last)}' for first, last in spans)}"
    return f"At {_past(minutes)} past hour{'s' * (len(hours) > 1)} {_ranges(hours, '{:02}'.format)}"


def _step(values: Sequence[int]) -> int | None:
    """The distance between neighbours, if it is always the same."""
    steps = {later - earlier for earlier, later in pairwise(values)}
    return steps.pop() if len(steps) == 1 else None


def _every(minutes: int) -> str:
    count, unit = (minutes, "minute") if minutes % 60 else (minutes // 60, "hour")
    return f"Every {unit}" if count == 1 else f"Every {count} {unit}s"


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _past(minutes: Values) -> str:
    return _ranges(minutes, ":{:02}".format)


def _days(cron: Cron) -> str:
    months = "" if cron.months == MONTH.every else _months(cron)
    within = f" in {months}" if months else ""
    weekly = f"{_weekdays(cron.weekdays)}{within}" if cron.by_weekday else ""
    if not cron.by_day:
        return weekly or f"every day{within}"
    if cron.day_never_comes:
        return f"{weekly} ({_no_such_day(cron)})"
    day = cron.days[0]
    if len(cron.days) > 1:
        days = {DAY.every[::2]: "odd days", DAY.every[1::2]: "even days"}.get(cron.days)
        date = f"on {days or f'days {_ranges(cron.days, str)}'} of {months or 'every month'}"
    elif len(cron.months) == 1:
        date = f"on {months} {day}" + (" in leap years" if (cron.months[0], day) == (2, 29) else "")
    else:
        date = f"on day {day} of {months or 'every month' + ' that has one' * (day > 28)}"
    return f"{date}, or {weekly}" if weekly else date


def _weekdays(weekdays: Values) -> str:
    sunday_leads = weekdays[:2] == (0, 1) and 6 not in weekdays
    week = weekdays if sunday_leads else tuple(sorted(weekday or 7 for weekday in weekdays))
    words = _ranges(week, lambda weekday: WEEKDAYS[weekday % 7])
    return words if " to " in words else f"every {words}"


def _months(cron: Cron) -> str:
    return _ranges(cron.months, lambda month: MONTHS[month - 1])


def _no_such_day(cron: Cron) -> str:
    return f"{_months(cron)} {'have' if len(cron.months) > 1 else 'has'} no day {listed(map(str, cron.days), 'or')}"


def _ranges(values: Values, name: Callable[[int], str]) -> str:
    return listed(
        words
        for run in _runs(values)
        for words in ([f"{name(run[0])} to {name(run[-1])}"] if len(run) > 2 else map(name, run))
    )


def _runs(values: Values) -> list[list[int]]:
    """The values, split wherever one is missing."""
    return [[value for _, value in run] for _, run in groupby(enumerate(values), key=lambda pair: pair[1] - pair[0])]
