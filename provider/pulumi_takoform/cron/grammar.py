"""The closed grammar: what it accepts, and the words in which it refuses the rest."""

from pulumi_takoform.cron import vixie
from pulumi_takoform.cron.errors import CronError, check_length, refusal
from pulumi_takoform.cron.fields import FIELDS, HOUR, MINUTE, Field
from pulumi_takoform.cron.rewrite import rewrite
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.standard import is_standard
from pulumi_takoform.text import quote

__all__ = ["PATTERN", "CronError", "equivalent_crons", "parse"]

PATTERN = r"^([1-5]?[0-9]) (1?[0-9]|2[0-3]) (\*|[1-9]|[12][0-9]|3[01]) (\*|[1-9]|1[0-2]) (\*|[0-6])$"
"""The grammar for JSON Schema."""

_LITERALS = [
    {str(value): (value,) for value in field.every} | ({} if field in (MINUTE, HOUR) else {"*": field.every})
    for field in FIELDS
]
_SHAPES = {",": "a list", "/": "a step", "-": "a range"}


def parse(text: str) -> Cron:
    check_length(text)
    if len(parts := text.split(" ")) == len(FIELDS):
        minutes, hours, days, months, weekdays = map(dict.get, _LITERALS, parts)
        if minutes and hours and days and months and weekdays:
            return Cron(minutes, hours, days, months, weekdays)
    raise _refusal(text)


def equivalent_crons(cron: str) -> list[str]:
    """The closed expressions, 24 at most, that fire at exactly the instants of a standard cron expression.

    An expression that is already closed gives itself. Raises CronError, with the reason, if there are none.
    """
    try:
        return [str(parse(cron))]
    except CronError as refused:
        if refused.equivalent is None:
            raise
        return refused.equivalent


def _refusal(text: str) -> CronError:
    rules = ". ".join(_broken_rules(text)) + "."
    try:
        parts = vixie.take_apart(text)
    except vixie.DialectError as dialect:
        return refusal(text, str(dialect), f"In the closed grammar, {rules}")
    except vixie.NotCronError as reason:
        return refusal(text, rules, str(reason))
    wider = 'With grammar="standard", one trigger takes it as it stands.' if is_standard(text) else ""
    offer = rewrite(parts)
    return refusal(text, rules, wider, offer.advice, vixie.weekday_note(parts), equivalent=offer.crons)


def _broken_rules(text: str) -> list[str]:
    if stray := next((c for c in text if not " " <= c <= "~"), None):
        return [f"only ASCII digits, * and single spaces are allowed; it has {vixie.character_name(stray)}"]
    parts = text.split()
    if len(parts) != len(FIELDS):
        found = "it is a macro" if text.startswith("@") else f"it has {len(parts)}" if parts else "it is empty"
        return [vixie.five_fields_rule(found)]
    broken = [
        f"{_rule(field, takes_star='*' in known)}; {quote(part)} {_shape(part)}"
        for field, known, part in zip(FIELDS, _LITERALS, parts, strict=True)
        if part not in known
    ]
    if text != " ".join(parts):
        broken.append("fields must be separated by single spaces, with none before or after")
    return broken


def _rule(field: Field, *, takes_star: bool) -> str:
    low = f"{field.low} ({field.names[0]})" if field.names else field.low
    return f"{field.name} must be {'* or ' if takes_star else ''}one number from {low} to {field.high}"


def _shape(part: str) -> str:
    if part == "*":
        return "is every value"
    if part.isdigit():
        return "has a leading zero" if len(part) > 1 and part[0] == "0" else "is out of range"
    for sign, shape in _SHAPES.items():
        if sign in part[1:]:
            return f"is {shape}"
    return "is a name" if part.isalpha() and len(part) >= 3 else "is not a number"
