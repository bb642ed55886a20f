"""The closed grammar of the WorkerCronTrigger specification, in which each field is one number or `*`."""

import re

from pulumi_takoform.cron.fields import DAY, FIELDS, HOUR, MINUTE, MONTH, WEEKDAY, Field
from pulumi_takoform.cron.schedule import Cron

_FIELD_PATTERNS = {
    MINUTE: r"[1-5]?[0-9]",
    HOUR: r"1?[0-9]|2[0-3]",
    DAY: r"\*|[1-9]|[12][0-9]|3[01]",
    MONTH: r"\*|[1-9]|1[0-2]",
    WEEKDAY: r"\*|[0-6]",
}
PATTERN = "^" + " ".join(f"({_FIELD_PATTERNS[field]})" for field in FIELDS) + "$"
"""The whole grammar. The JSON Schemas publish it."""


def parse_closed(text: str) -> Cron | None:
    """Return None if the text is outside the closed grammar. `closed_refusal` then says why."""
    if (found := re.fullmatch(PATTERN, text)) is None:
        return None
    minutes, hours, days, months, weekdays = (
        field.every if part == "*" else (int(part),) for field, part in zip(FIELDS, found.groups(), strict=True)
    )
    return Cron(minutes, hours, days, months, weekdays)


def allows(field: Field, text: str) -> bool:
    return re.fullmatch(_FIELD_PATTERNS[field], text) is not None
