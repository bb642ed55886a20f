"""Take five-field cron apart as people type and paste it, and as Vixie cron reads it. The grammars judge the parts."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from pulumi_takoform.cron.dialects import other_dialect
from pulumi_takoform.cron.fields import FIELDS, HOUR, WEEKDAY, WEEKDAYS, Field, Values
from pulumi_takoform.text import quote

_MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * sun",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_CONTROLS = {"\t": "a tab", "\n": "a line break", "\r": "a carriage return"}
_QUOTES = "\"'`\u2018\u2019\u201c\u201d"
_TERM = re.compile(r"(?:\*|(?P<first>\w+)(?:-(?P<last>\w+))?)(?:/(?P<step>\d+))?", re.ASCII)


class NotCronError(ValueError):
    """Why a text is not five-field cron."""


class DialectError(NotCronError):
    """The text is in another dialect."""


class FieldCountError(NotCronError):
    """The text has too few fields, or too many."""


@dataclass(frozen=True, slots=True)
class Term:
    """One item of a field's list. A weekday may be 7."""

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

    @property
    def whole(self) -> bool:
        return self.values == self.field.every


def take_apart(text: str) -> tuple[Part, ...]:
    """The five parts. A range that runs backwards adds no values, so a caller must look for one."""
    cleaned = clean(text).lower()
    if differs := other_dialect(cleaned):
        raise DialectError(differs)
    texts = _MACROS.get(cleaned, cleaned).split()
    if len(texts) != len(FIELDS):
        raise FieldCountError('For example, "0 3 * * *" is 03:00 every day.')
    return tuple(map(read_part, FIELDS, texts))


@lru_cache(maxsize=4096)
def read_part(field: Field, text: str) -> Part:
    terms = tuple(_term(field, term, text) for term in text.split(","))
    values = {value for term in terms for value in range(term.first, term.last + 1, term.step)}
    return Part(field, text, terms, tuple(sorted({value % 7 for value in values} if field is WEEKDAY else values)))


def clean(text: str) -> str:
    """`text` without quotes around it or stray white space, and with ASCII for what only looks like it."""
    return " ".join((text if text.isascii() else "".join(map(_plain, text))).strip().strip(_QUOTES).split())


def character_name(character: str) -> str:
    return _CONTROLS.get(character) or f"U+{ord(character):04X} {unicodedata.name(character, 'a control character')}"


def five_fields_rule(found: str) -> str:
    return f"there must be five fields ({', '.join(field.name for field in FIELDS)}); {found}"


def weekday_note(parts: tuple[Part, ...]) -> str:
    """A warning if a weekday is typed as a number, which other dialects count differently. Otherwise empty."""
    numbers = set(map(int, re.findall(r"(?<![/\d])\d+", parts[-1].text)))
    if not numbers:
        return ""
    number = 7 if 7 in numbers else min(numbers - {0}, default=0)
    there = f"it is {WEEKDAYS[number - 1]} ({number - 1} here)" if number else "Sunday is 1"
    return f"This assumes that {number} is {WEEKDAYS[number % 7]}, as in standard cron. On Cloudflare and AWS {there}."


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


def _term(field: Field, text: str, part: str) -> Term:
    found = _TERM.fullmatch(text)
    if found is None or (step := int(found["step"] or 1)) == 0:
        raise NotCronError(f"{quote(part)} is no {field.name} in standard cron.")
    first, last = field.low, 7 if field is WEEKDAY else field.high
    if found["first"]:
        first, high = _value(field, found["first"], last), last
        last = _value(field, found["last"], high) if found["last"] else high if found["step"] else first
    return Term(text, first, last, step)


def _value(field: Field, word: str, high: int) -> int:
    if word.isdigit() and field.low <= int(word) <= high:
        return int(word)
    for value, name in enumerate(field.names, start=field.low):
        if len(word) >= 3 and name.lower().startswith(word):
            return value
    hint = " Midnight is hour 0." if field is HOUR and word == "24" else ""
    raise NotCronError(f"{quote(word)} is no {field.name} in standard cron, which has {field.low} to {high}.{hint}")
