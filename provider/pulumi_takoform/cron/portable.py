"""A cron as a host holds it. Takoform's hosts take a wide grammar, and their three parsers agree on only part of it."""

import re
from functools import lru_cache

from pulumi_takoform.cron import vixie
from pulumi_takoform.cron.errors import MAX_LENGTH, refusal
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.standard import cron_of, parse_standard
from pulumi_takoform.text import quote

_TERM = r"(\*|[0-9]+-[0-9]+)(/[0-9]+)?|[0-9]+"
_FIELD = rf"({_TERM})(,({_TERM}))*"
_WIDE = re.compile(rf"{_FIELD}( {_FIELD}){{4}}")
_LEADING_ZERO = re.compile(r"\b0[0-9]")


@lru_cache(maxsize=4096)
def parse_portable(text: str) -> Cron:
    """Accept any spelling that all the parsers take and read alike."""
    cron = parse_standard(text)
    parts = _wide_parts(text)
    if (
        parts is None
        or _LEADING_ZERO.search(text)
        or any(_step_too_long(part, term) for part in parts for term in part.terms)
        or any(part.text != "*" and ("*" in part.text or part.whole) for part in (parts[2], parts[4]))
    ):
        raise refusal(
            text,
            "it is not in the portable form, which every Takoform host reads in the same way.",
            f"Write {quote(cron.portable, MAX_LENGTH)}.",
        )
    return cron


@lru_cache(maxsize=4096)
def agreed_meaning(text: str) -> Cron | None:
    """What the text means on every host that takes it. None if they differ, or if no known host takes it."""
    parts = _wide_parts(text)
    if parts is None:
        return None
    days, weekdays = parts[2], parts[4]
    for part, other in ((days, weekdays), (weekdays, days)):
        if "*" in part.text and not part.whole:
            return None
        if part.whole and part.text != "*" and not other.whole:
            return None
    return cron_of(parts)


def _wide_parts(text: str) -> tuple[vixie.Part, ...] | None:
    if len(text) > MAX_LENGTH or not _WIDE.fullmatch(text):
        return None
    try:
        parts = vixie.take_apart(text)
    except vixie.NotCronError:
        return None
    backwards = any(term.backwards for part in parts for term in part.terms)
    has_seven = any(term.last == 7 and "*" not in term.text for term in parts[4].terms)
    return None if backwards or has_seven else parts


def _step_too_long(part: vixie.Part, term: vixie.Term) -> bool:
    return "/" in term.text and term.step > min(term.last, part.field.high) - term.first
