"""Write a schedule from another dialect as a cron of ours that has the same matches.

Such a text is still refused, so that a program shows the cron that fires. The refusal gives the translation.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from pulumi_takoform.cron import vixie
from pulumi_takoform.cron.closed import parse_closed
from pulumi_takoform.cron.errors import MAX_LENGTH, CronError, Translation
from pulumi_takoform.cron.fields import FIELDS, HOUR, MINUTE
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.standard import cron_of, parse_standard, quote_and_describe
from pulumi_takoform.cron.zones import check_zone
from pulumi_takoform.text import quote

_ZONE_PREFIX = re.compile(r"(?:cron_)?tz=(\S+) (.+)", re.IGNORECASE)
_UTC = re.compile(r"(etc/)?(utc|gmt)", re.IGNORECASE)
_AWS_CRON = re.compile(r"cron ?\((.*)\)")
_AWS_RATE = re.compile(r"rate ?\( ?([0-9]+) (minute|hour|day)s? ?\)")
_SECONDS_FIRST = re.compile(r"00?((?: \S+){5})(?: ([0-9*][0-9*,/-]*))?")
_WEEKDAY_NUMBER = re.compile(r"(?<![#0-9])[0-9]+")
_UNIT_MINUTES = {"minute": 1, "hour": 60, "day": 24 * 60}


class _UntranslatableError(ValueError):
    """No cron of ours is sure to have the same matches. The message says why."""


class _Reading(NamedTuple):
    cron: Cron
    caveat: str = ""
    """What the user must check, or will notice."""


def with_translation(refused: CronError, text: str, timezone: str | None = None) -> CronError:
    """Add to a refusal the same schedule as we write it, or why there is none. `timezone` is the caller's own."""
    if len(text) > MAX_LENGTH:
        return refused
    cleaned = vixie.clean(text)
    prefix = _ZONE_PREFIX.fullmatch(cleaned)
    try:
        zone = _zone_named(prefix[1], timezone) if prefix else timezone
        reading = _read_dialect((prefix[2] if prefix else cleaned).lower())
        if reading is None and prefix:
            reading = _read_five_fields(prefix[2])
    except (_UntranslatableError, vixie.NotCronError, CronError) as reason:
        return CronError(f"{refused}\nIt has no rewrite: {str(reason).splitlines()[0]}", refused.equivalent)
    if reading is None and timezone is None:
        reading = _read_calendar_day(text)
    if reading is None:
        return refused
    cron, caveat = reading
    zone = zone or ("UTC" if cron.position else None)
    if zone and (prefix or not timezone):
        where = f"in a TimezoneSchedule with timezone={quote(zone)}"
    else:
        where = "here" if zone or parse_closed(cron.portable) else 'here, with grammar="standard",'
    lines = [str(refused), f"The same schedule {where} is {quote_and_describe(cron)}.", caveat]
    return CronError("\n".join(filter(None, lines)), refused.equivalent, Translation(cron.portable, zone))


def _zone_named(name: str, timezone: str | None) -> str | None:
    """Give the zone that a prefix names. UTC needs no zone, unless the caller has one that it must replace."""
    if _UTC.fullmatch(name):
        return "UTC" if timezone else None
    return check_zone(name)


def _read_dialect(text: str) -> _Reading | None:
    """Read a text in lower case. Returns None if it is in no dialect that can be translated."""
    if found := _AWS_CRON.fullmatch(text):
        return _read_aws_cron(found[1].split())
    if found := _AWS_RATE.fullmatch(text):
        return _read_interval(int(found[1]) * _UNIT_MINUTES[found[2]])
    if found := _SECONDS_FIRST.fullmatch(text):
        return _read_seconds_first(found[1].split(), year=found[2] or "*")
    return None


def _read_five_fields(text: str) -> _Reading:
    return _Reading(parse_standard(text, calendar_days=True))


def _read_calendar_day(text: str) -> _Reading | None:
    """Read a cron that would be valid if it had a zone. Returns None for any other."""
    try:
        reading = _read_five_fields(text)
    except CronError:
        return None
    return reading if reading.cron.position else None


def _read_aws_cron(fields: list[str]) -> _Reading:
    """Read the inside of EventBridge's cron(...): five fields with weekdays from 1 (Sunday), and then the year."""
    if len(fields) != 6:
        raise _UntranslatableError(f"AWS takes six fields, and it has {len(fields)}.")
    minute, hour, day, month, weekday, year = fields
    _require_every_year(year)
    if [day, weekday].count("?") != 1:
        raise _UntranslatableError("AWS takes ? in exactly one of the two day fields.")
    texts = (minute, hour, "*" if day == "?" else day, month, _weekdays_from_zero(weekday))
    return _Reading(
        cron_of(tuple(_with_wrapped_ranges(vixie.read_part(*pair)) for pair in zip(FIELDS, texts, strict=True)))
    )


def _require_every_year(year: str) -> None:
    if year != "*":
        raise _UntranslatableError("a schedule here fires in every year.")


def _weekdays_from_zero(text: str) -> str:
    """Renumber AWS's day-of-week field. There L alone is the last day of the week."""
    if "/" in text:
        raise _UntranslatableError("AWS takes no step in the day-of-week.")
    if not all(1 <= int(number) <= 7 for number in _WEEKDAY_NUMBER.findall(text)):
        raise _UntranslatableError("AWS has the weekdays 1 to 7.")
    return {"?": "*", "l": "sat"}.get(text) or _WEEKDAY_NUMBER.sub(lambda number: str(int(number[0]) - 1), text)


def _with_wrapped_ranges(part: vixie.Part) -> vixie.Part:
    """Add the values of each range that runs past the end of its field, as AWS's hours 20-2 do."""
    values = set(part.values)
    for term in part.terms:
        if term.backwards and term.step > 1:
            raise _UntranslatableError(f"AWS does not say how the step in {quote(term.text)} goes round past the end.")
        if term.backwards:
            values |= {value for value in part.field.every if not term.last < value < term.first}
    return replace(part, values=tuple(sorted(values)))


def _read_interval(minutes: int) -> _Reading:
    if minutes and 60 % minutes == 0:
        cron = Cron(MINUTE.every[::minutes], HOUR.every)
    elif minutes and minutes % 60 == 0 and 24 % (minutes // 60) == 0:
        cron = Cron((0,), HOUR.every[:: minutes // 60])
    else:
        raise _UntranslatableError("one cron keeps only minutes that divide the hour, or hours that divide the day.")
    return _Reading(cron, "Its phase is now fixed: it counts from 00:00, and no longer from when it was started.")


def _read_seconds_first(fields: list[str], year: str) -> _Reading | None:
    """Read what follows the seconds in Spring's and Quartz's cron. Returns None if that is not five fields of cron."""
    minute, hour, day, month, weekday = fields
    day, weekday = ("*" if text == "?" else text for text in (day, weekday))
    try:
        cron = parse_standard(f"{minute} {hour} {day} {month} {weekday}", calendar_days=True)
    except CronError:
        return None
    _require_every_year(year)
    if _WEEKDAY_NUMBER.search(weekday):
        raise _UntranslatableError("weekday 1 is Monday in Spring, and Sunday in Quartz. Write the weekday's name.")
    if "*" not in (day, weekday):
        raise _UntranslatableError("both day fields are set, and these dialects disagree on what that means.")
    return _Reading(cron, "This assumes that the first field is the seconds.")
