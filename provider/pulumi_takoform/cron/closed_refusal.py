"""Explain why a text is outside the closed grammar."""

from pulumi_takoform.cron import vixie
from pulumi_takoform.cron.closed import allows
from pulumi_takoform.cron.errors import CronError, refusal
from pulumi_takoform.cron.fields import FIELDS, Field
from pulumi_takoform.cron.rewrite import rewrite
from pulumi_takoform.cron.standard import is_standard
from pulumi_takoform.text import quote

_OPERATORS = {",": "a list", "/": "a step", "-": "a range"}


def closed_refusal(text: str) -> CronError:
    """Build the error: the rules that the text breaks, and then what to write instead."""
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
        f"{_field_rule(field)}; {quote(part)} {_what_is_wrong(part)}"
        for field, part in zip(FIELDS, parts, strict=True)
        if not allows(field, part)
    ]
    if text != " ".join(parts):
        broken.append("fields must be separated by single spaces, with none before or after")
    return broken


def _field_rule(field: Field) -> str:
    low = f"{field.low} ({field.names[0]})" if field.names else field.low
    return f"{field.name} must be {'* or ' if allows(field, '*') else ''}one number from {low} to {field.high}"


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
