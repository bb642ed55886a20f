"""The closed grammar: what it accepts, and the words in which it refuses the rest."""

import unicodedata
from functools import lru_cache

from pulumi_takoform.cron.fields import FIELDS
from pulumi_takoform.cron.rewrite import rewrite
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.text import quote

MAX_LENGTH = 512
_LITERALS = [field.literals() for field in FIELDS]
PATTERN = r"^([1-5]?[0-9]) (1?[0-9]|2[0-3]) (\*|[1-9]|[12][0-9]|3[01]) (\*|[1-9]|1[0-2]) (\*|[0-6])$"
"""The grammar for JSON Schema."""

_CONTROLS = {"\t": "a tab", "\n": "a line break", "\r": "a carriage return"}
_SHAPES = {",": "a list", "/": "a step", "-": "a range"}


class CronError(ValueError):
    """A cron expression is outside the closed grammar. The message gives the rule, and the rewrite if there is one."""

    def __init__(self, message: str, equivalent: list[str] | None = None) -> None:
        super().__init__(message)
        self.equivalent = equivalent


@lru_cache(maxsize=4096)
def parse(text: str) -> Cron:
    if len(text) > MAX_LENGTH:
        raise CronError(f"cron {quote(text, 40)}: it has {len(text)} characters, and the limit is {MAX_LENGTH}.")
    if broken := _broken_rules(text):
        offer = rewrite(text)
        raise CronError(f"cron {quote(text)}: {'. '.join(broken)}.\n{offer.advice}", offer.crons)
    minute, hour, day, month, weekday = (known[part] for known, part in zip(_LITERALS, text.split(), strict=True))
    assert minute is not None
    assert hour is not None
    return Cron(minute, hour, day, month, weekday)


def equivalent_crons(cron: str) -> list[str]:
    """The closed expressions, 24 at most, that fire at exactly the instants of a standard cron expression.

    An expression that is already closed gives itself. Raises CronError, with the reason, if there are none.
    """
    try:
        return [str(parse(cron))]
    except CronError as refusal:
        if refusal.equivalent is None:
            raise
        return refusal.equivalent


def _broken_rules(text: str) -> list[str]:
    if stray := next((c for c in text if not " " <= c <= "~"), None):
        named = _CONTROLS.get(stray) or f"U+{ord(stray):04X} {unicodedata.name(stray, 'a control character')}"
        return [f"only ASCII digits, * and single spaces are allowed; it has {named}"]
    parts = text.split()
    if len(parts) != len(FIELDS):
        found = "it is a macro" if text.startswith("@") else f"it has {len(parts)}" if parts else "it is empty"
        return [f"there must be five fields ({', '.join(field.name for field in FIELDS)}); {found}"]
    broken = [
        f"{field.rule}; {quote(part)} {_shape(part)}"
        for field, known, part in zip(FIELDS, _LITERALS, parts, strict=True)
        if part not in known
    ]
    if text != " ".join(parts):
        broken.append("fields must be separated by single spaces, with none before or after")
    return broken


def _shape(part: str) -> str:
    if part == "*":
        return "is every value"
    if part.isdigit():
        return "has a leading zero" if len(part) > 1 and part[0] == "0" else "is out of range"
    for sign, shape in _SHAPES.items():
        if sign in part[1:]:
            return f"is {shape}"
    return "is a name" if part.isalpha() and len(part) >= 3 else "is not a number"
