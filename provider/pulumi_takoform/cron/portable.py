"""Parse a cron as a host holds it.

Takoform has three cron parsers: the Terraform provider's, Takoserver's and the v2 Form's. They accept lists, ranges and
steps, which is called the host grammar here, but they read some of it differently. The part that all three accept and
read alike is the portable form. Only the embedded host has calendar days, whose portable form is `L`, `LW`, `5L`
or `1#2`.
"""

import re
from functools import lru_cache

from pulumi_takoform.cron import vixie
from pulumi_takoform.cron.day_fields import is_disputed
from pulumi_takoform.cron.errors import MAX_LENGTH, refusal
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.standard import cron_of, parse_standard
from pulumi_takoform.text import quote

_TERM = r"(\*|[0-9]+-[0-9]+)(/[0-9]+)?|[0-9]+"
_FIELD = rf"({_TERM})(,({_TERM}))*"
_HOST_GRAMMAR = re.compile(rf"{_FIELD}( {_FIELD}){{4}}")
_CALENDAR_DAY_GRAMMAR = re.compile(rf"{_FIELD} {_FIELD} (LW? {_FIELD} \*|\* {_FIELD} [0-6](L|#[1-5]))")
_LEADING_ZERO = re.compile(r"\b0[0-9]")


@lru_cache(maxsize=4096)
def parse_portable(text: str, *, calendar_days: bool = False) -> Cron:
    """Parse a cron in the portable form. Raises CronError, with the portable text for the same schedule."""
    cron = parse_standard(text, calendar_days=calendar_days)
    parts = _host_parts(text)
    if (
        parts is None
        or _LEADING_ZERO.search(text)
        or any(_step_exceeds_range(part, term) for part in parts for term in part.terms)
        or any(_hosts_dispute(part) for part in (parts[2], parts[4]))
    ):
        raise refusal(
            text,
            "it is not in the portable form, which every Takoform host reads in the same way.",
            f"Write {quote(cron.portable, MAX_LENGTH)}.",
        )
    return cron


@lru_cache(maxsize=4096)
def agreed_meaning(text: str) -> Cron | None:
    """Return what `text` means on every host that accepts it, or None if they disagree or none accepts it."""
    parts = _host_parts(text)
    if parts is None:
        return None
    days, weekdays = parts[2], parts[4]
    is_every_day = days.whole and weekdays.whole  # Then it does not matter which field counts.
    if not is_every_day and (_hosts_dispute(days) or _hosts_dispute(weekdays)):
        return None
    return cron_of(parts)


def _host_parts(text: str) -> tuple[vixie.Part, ...] | None:
    """Split `text` into its five parts, or return None if it is outside the host grammar."""
    if len(text) > MAX_LENGTH or not (_HOST_GRAMMAR.fullmatch(text) or _CALENDAR_DAY_GRAMMAR.fullmatch(text)):
        return None
    try:
        parts = vixie.take_apart(text)
    except vixie.NotCronError:
        return None
    backwards = any(term.backwards for part in parts for term in part.terms)
    has_weekday_7 = any(term.last == 7 and "*" not in term.text for term in parts[4].terms)
    return None if backwards or has_weekday_7 else parts


def _step_exceeds_range(part: vixie.Part, term: vixie.Term) -> bool:
    return "/" in term.text and term.step > min(term.last, part.field.high) - term.first


def _hosts_dispute(day_part: vixie.Part) -> bool:
    """Whether hosts may disagree on if this day field counts. A `*` anywhere in a list is treated as doubtful too."""
    return is_disputed(day_part) or ("*" in day_part.text and len(day_part.terms) > 1)
