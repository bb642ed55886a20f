"""Parse the closed grammar, in which each field is one number or `*`, and explain why other text is refused."""

from pulumi_takoform.cron import vixie
from pulumi_takoform.cron.errors import CronError, check_length, refusal
from pulumi_takoform.cron.fields import FIELDS, HOUR, MINUTE, Field
from pulumi_takoform.cron.rewrite import rewrite
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.standard import is_standard
from pulumi_takoform.cron.translation import with_translation
from pulumi_takoform.text import quote

__all__ = ["PATTERN", "CronError", "equivalent_crons", "parse"]

PATTERN = r"^([1-5]?[0-9]) (1?[0-9]|2[0-3]) (\*|[1-9]|[12][0-9]|3[01]) (\*|[1-9]|1[0-2]) (\*|[0-6])$"
"""The closed grammar as a regular expression, for JSON Schema."""

_ALLOWED = [
    {str(value): (value,) for value in field.every} | ({} if field in (MINUTE, HOUR) else {"*": field.every})
    for field in FIELDS
]
"""For each field, every text that is allowed there, with the values that it matches."""
_OPERATORS = {",": "a list", "/": "a step", "-": "a range"}


def parse(text: str) -> Cron:
    """Parse a cron in the closed grammar. Raises CronError, with the broken rules and a rewrite if there is one."""
    check_length(text)
    if len(parts := text.split(" ")) == len(FIELDS):
        minutes, hours, days, months, weekdays = map(dict.get, _ALLOWED, parts)
        if minutes and hours and days and months and weekdays:
            return Cron(minutes, hours, days, months, weekdays)
    raise with_translation(_explain_refusal(text), text)


def equivalent_crons(cron: str) -> list[str]:
    """Return the closed expressions, 24 at most, that together fire exactly when a standard cron expression does.

    An expression that is already closed gives itself. Raises CronError, with the reason, if there are none.
    """
    try:
        return [str(parse(cron))]
    except CronError as refused:
        if refused.equivalent is None:
            raise
        return refused.equivalent


def _explain_refusal(text: str) -> CronError:
    """Build the error for text outside the closed grammar: the rules that it breaks, then what to write instead."""
    rules = ". ".join(_broken_rules(text)) + "."
    try:
        parts = vixie.take_apart(text)
    except vixie.DialectError as dialect:
        return refusal(text, str(dialect), f"In the closed grammar, {rules}")
    except vixie.NotCronError as reason:
        return refusal(text, rules, str(reason))
    standard_hint = 'With grammar="standard", one trigger takes it as it stands.' if is_standard(text) else ""
    rewritten = rewrite(parts)
    return refusal(text, rules, standard_hint, rewritten.advice, vixie.weekday_note(parts), equivalent=rewritten.crons)


def _broken_rules(text: str) -> list[str]:
    if stray := next((c for c in text if not " " <= c <= "~"), None):
        return [f"only ASCII digits, * and single spaces are allowed; it has {vixie.character_name(stray)}"]
    parts = text.split()
    if len(parts) != len(FIELDS):
        if text.startswith("@"):
            return [vixie.five_fields_rule("it is a macro")]
        return [vixie.five_fields_rule(f"it has {len(parts)}" if parts else "it is empty")]
    broken = [
        f"{_field_rule(field, takes_star='*' in allowed)}; {quote(part)} {_what_is_wrong(part)}"
        for field, allowed, part in zip(FIELDS, _ALLOWED, parts, strict=True)
        if part not in allowed
    ]
    if text != " ".join(parts):
        broken.append("fields must be separated by single spaces, with none before or after")
    return broken


def _field_rule(field: Field, *, takes_star: bool) -> str:
    low = f"{field.low} ({field.names[0]})" if field.names else field.low
    return f"{field.name} must be {'* or ' if takes_star else ''}one number from {low} to {field.high}"


def _what_is_wrong(part: str) -> str:
    """Say why a field's text is not allowed, as in "is a range"."""
    if part == "*":
        return "is every value"
    if part.isdigit():
        return "has a leading zero" if len(part) > 1 and part[0] == "0" else "is out of range"
    for operator, meaning in _OPERATORS.items():
        if operator in part[1:]:
            return f"is {meaning}"
    return "is a name" if part.isalpha() and len(part) >= 3 else "is not a number"
