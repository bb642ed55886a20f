"""Read standard (Vixie) cron as people type and paste it. Only rewrites use this; a trigger never accepts it."""

import re
import unicodedata
from dataclasses import dataclass

from pulumi_takoform.cron.dialects import other_dialect
from pulumi_takoform.cron.fields import FIELDS, HOUR, WEEKDAY, Field
from pulumi_takoform.text import quote

_MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_QUOTES = "\"'`\u2018\u2019\u201c\u201d"
_TERM = re.compile(r"(?:\*|(?P<first>\w+)(?:-(?P<last>\w+))?)(?:/(?P<step>\d+))?", re.ASCII)


class NoRewriteError(ValueError):
    """Why no set of triggers gives a schedule."""


@dataclass(frozen=True)
class StandardCron:
    minutes: frozenset[int]
    hours: frozenset[int]
    days: frozenset[int]
    months: frozenset[int]
    weekdays: frozenset[int]
    needs_both: bool
    """Whether day and weekday must both match, as they must when either field starts with `*`."""
    weekday_numbers: frozenset[int]
    """The weekdays that were typed as numbers, which other dialects count differently."""


def read_standard(text: str) -> StandardCron:
    cleaned = " ".join("".join(map(_plain, text)).strip().strip(_QUOTES).split()).lower()
    if differs := other_dialect(cleaned):
        raise NoRewriteError(differs)
    parts = _MACROS.get(cleaned, cleaned).split()
    if len(parts) != len(FIELDS):
        raise NoRewriteError('For example, "0 3 * * *" is 03:00 UTC every day.')
    minutes, hours, days, months, weekdays = (_values(field, part) for field, part in zip(FIELDS, parts, strict=True))
    return StandardCron(
        minutes,
        hours,
        days,
        months,
        frozenset(weekday % 7 for weekday in weekdays),
        needs_both=parts[2].startswith("*") or parts[4].startswith("*"),
        weekday_numbers=frozenset()
        if cleaned in _MACROS
        else frozenset(map(int, re.findall(r"(?<![/\d])\d+", parts[4]))),
    )


def _plain(character: str) -> str:
    """The ASCII character that a pasted one looks like, or nothing for an invisible one."""
    category = unicodedata.category(character)
    if category == "Cf":
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if category == "Pd" or character == "\u2212":
        return "-"
    if character in "\u2217\u204e":
        return "*"
    return unicodedata.normalize("NFKC", character) if unicodedata.east_asian_width(character) == "F" else character


def _values(field: Field, part: str) -> frozenset[int]:
    high = 7 if field is WEEKDAY else field.high
    values: set[int] = set()
    for term in part.split(","):
        found = _TERM.fullmatch(term)
        if found is None or int(found["step"] or 1) == 0:
            raise NoRewriteError(f"{quote(part)} is no {field.name} in standard cron either.")
        first, last = field.low, high
        if found["first"]:
            first = _value(field, found["first"], high)
            last = _value(field, found["last"], high) if found["last"] else high if found["step"] else first
        if last < first:
            raise NoRewriteError(f"The range {quote(term)} runs backwards, which cron programs read in different ways.")
        values.update(range(first, last + 1, int(found["step"] or 1)))
    return frozenset(values)


def _value(field: Field, word: str, high: int) -> int:
    for value, name in enumerate(field.names, start=field.low):
        if len(word) >= 3 and name.lower().startswith(word):
            return value
    if word.isdigit() and field.low <= int(word) <= high:
        return int(word)
    hint = " Midnight is hour 0." if field is HOUR and word == "24" else ""
    raise NoRewriteError(f"{quote(word)} is no {field.name} in standard cron either.{hint}")
