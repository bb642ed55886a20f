"""Split five-field cron into parts and terms, with the meaning that Vixie cron gives them.

This accepts whatever can be read, including pasted look-alike characters. Each grammar then decides what to refuse.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from pulumi_takoform.cron.dialects import other_dialect
from pulumi_takoform.cron.fields import DAY, FIELDS, HOUR, LAST, WEEKDAY, WEEKDAYS, Field, Values
from pulumi_takoform.text import quote

CALENDAR_DAYS_NEED_A_ZONE = "L, LW and # are calendar days, as in Quartz, and only a TimezoneSchedule takes them."
_MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * sun",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_CONTROL_NAMES = {"\t": "a tab", "\n": "a line break", "\r": "a carriage return"}
_QUOTES = "\"'`\u2018\u2019\u201c\u201d"
_TERM = re.compile(r"(?:\*|(?P<first>\w+)(?:-(?P<last>\w+))?)(?:/(?P<step>\d+))?", re.ASCII)
_NTH_WEEKDAY = re.compile(r"(?P<weekday>[0-9]+|[a-z]+)(?:l|#(?P<position>[1-5]))")
_LIKE_A_CALENDAR_DAY = {DAY: re.compile(r"[lw]"), WEEKDAY: re.compile(r"l(,|$)|#")}


class NotCronError(ValueError):
    """The text is not five-field cron. The message says why."""


class DialectError(NotCronError):
    """The text is in another dialect."""


class FieldCountError(NotCronError):
    """The text has too few fields, or too many."""


@dataclass(frozen=True, slots=True)
class Term:
    """One item of a field's comma-separated list, such as `5` or `1-9/2`. Here Sunday may still be 7."""

    text: str
    first: int
    last: int
    step: int

    @property
    def backwards(self) -> bool:
        return self.last < self.first


@dataclass(frozen=True, slots=True)
class Part:
    """One field as it was written."""

    field: Field
    text: str
    terms: tuple[Term, ...]
    values: Values
    position: int | None = None
    """Set for a calendar day, which has no terms. See `Cron.position`."""

    @property
    def whole(self) -> bool:
        """Whether it matches every value of its field, however it is written."""
        return self.values == self.field.every and self.position is None


def take_apart(text: str) -> tuple[Part, ...]:
    """Split `text` into its five parts, or raise NotCronError.

    A range that runs backwards is not refused here and adds no values, so the caller must check for one.
    """
    cleaned = clean(text).lower()
    if explanation := other_dialect(cleaned):
        raise DialectError(explanation)
    texts = _MACROS.get(cleaned, cleaned).split()
    if len(texts) != len(FIELDS):
        raise FieldCountError('For example, "0 3 * * *" is 03:00 every day.')
    return tuple(map(read_part, FIELDS, texts))


@lru_cache(maxsize=4096)
def read_part(field: Field, text: str) -> Part:
    """Parse one field's text, which must be in lower case."""
    if field in _LIKE_A_CALENDAR_DAY and _LIKE_A_CALENDAR_DAY[field].search(text):
        return _read_calendar_day(field, text)
    terms = tuple(_read_term(field, term, text) for term in text.split(","))
    values = {value for term in terms for value in range(term.first, term.last + 1, term.step)}
    return Part(field, text, terms, tuple(sorted({value % 7 for value in values} if field is WEEKDAY else values)))


def clean(text: str) -> str:
    """Replace look-alike characters with ASCII, and remove surrounding quotes and extra white space."""
    if not text.isascii():
        text = "".join(map(_ascii_look_alike, text))
    return " ".join(text.strip().strip(_QUOTES).split())


def character_name(character: str) -> str:
    """Name a character for a message, as in "a tab" or "U+00A0 NO-BREAK SPACE"."""
    if character in _CONTROL_NAMES:
        return _CONTROL_NAMES[character]
    return f"U+{ord(character):04X} {unicodedata.name(character, 'a control character')}"


def five_fields_rule(found: str) -> str:
    return f"there must be five fields ({', '.join(field.name for field in FIELDS)}); {found}"


def weekday_note(parts: tuple[Part, ...]) -> str:
    """Warn that other dialects number weekdays differently. Returns "" if no weekday is written as a number."""
    numbers = set(map(int, re.findall(r"(?<![/#\d])\d+", parts[-1].text)))
    if not numbers:
        return ""
    number = 7 if 7 in numbers else min(numbers - {0}, default=0)
    elsewhere = f"it is {WEEKDAYS[number - 1]} ({number - 1} here)" if number else "Sunday is 1"
    return (
        f"This assumes that {number} is {WEEKDAYS[number % 7]}, as in standard cron. On Cloudflare and AWS {elsewhere}."
    )


def _ascii_look_alike(character: str) -> str:
    """Return the ASCII character that this one looks like, "" if it is invisible, or else the character itself."""
    category = unicodedata.category(character)
    if category == "Cf":  # A format character, such as a zero-width space.
        return ""
    if category == "Nd":  # A digit in any script.
        return str(unicodedata.decimal(character))
    if category == "Pd" or character == "\u2212":  # A dash or a minus sign.
        return "-"
    if character in "\u2217\u204e":  # Other asterisks.
        return "*"
    is_full_width = unicodedata.east_asian_width(character) == "F"
    return unicodedata.normalize("NFKC", character) if is_full_width else character


def _read_calendar_day(field: Field, text: str) -> Part:
    if field is DAY and text in ("l", "lw"):
        return Part(field, text, (), DAY.every, LAST)
    if field is WEEKDAY and (found := _NTH_WEEKDAY.fullmatch(text)):
        return Part(field, text, (), (_read_value(field, found["weekday"], 7) % 7,), int(found["position"] or LAST))
    raise DialectError(
        f"{quote(text.upper())} is no {field.name} here. Of Quartz's calendar days, a TimezoneSchedule takes L or LW "
        "as the day-of-month, or a weekday with L or with #1 to #5, such as FRIL or MON#2. For a list of them, "
        "declare one trigger for each."
    )


def _read_term(field: Field, text: str, part: str) -> Term:
    found = _TERM.fullmatch(text)
    if found is None or (step := int(found["step"] or 1)) == 0:
        raise NotCronError(f"{quote(part)} is no {field.name} in standard cron.")
    high = 7 if field is WEEKDAY else field.high
    if not found["first"]:  # It starts with *.
        return Term(text, field.low, high, step)
    first = _read_value(field, found["first"], high)
    if found["last"]:
        return Term(text, first, _read_value(field, found["last"], high), step)
    return Term(text, first, high if found["step"] else first, step)  # `8/12` runs to the end of the field.


def _read_value(field: Field, word: str, high: int) -> int:
    """Parse a number, or at least the first three letters of a month or weekday."""
    if word.isdigit() and field.low <= int(word) <= high:
        return int(word)
    for value, name in enumerate(field.names, start=field.low):
        if len(word) >= 3 and name.lower().startswith(word):
            return value
    hint = " Midnight is hour 0." if field is HOUR and word == "24" else ""
    raise NotCronError(f"{quote(word)} is no {field.name} in standard cron, which has {field.low} to {high}.{hint}")
