"""What the provider, the host and the commands need of schedules.

A user's text and a host's text are read differently. From a user, `0 0 */2 * *` means odd days. Stored on a host, it
means whatever that host's parser makes of it.

- For a user's text, call `read`. Send the result's `portable` to a host, and show it with `describe`.
- For a host's text, call `read_portable` to accept it, `compare` to detect drift, and `describe_stored` to show it.

Each gives or takes a `Cron`, which is immutable and hashable, and has `portable`, `zone`, `next_match`,
`previous_match` and `next_matches`. Matches are in UTC. If a cron has a zone, new zone rules can move them.
"""

from dataclasses import replace
from enum import Enum, auto
from typing import Literal

from pulumi_takoform.cron.closed import parse_closed
from pulumi_takoform.cron.closed_refusal import closed_refusal
from pulumi_takoform.cron.errors import MAX_LENGTH, CronError, check_length
from pulumi_takoform.cron.portable import agreed_meaning, parse_portable
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.standard import parse_standard
from pulumi_takoform.cron.translation import with_translation
from pulumi_takoform.cron.words import describe
from pulumi_takoform.cron.zones import ZONE_RULES_VERSION, check_zone

__all__ = [
    "MAX_LENGTH",
    "ZONE_RULES_VERSION",
    "Comparison",
    "Cron",
    "CronError",
    "Grammar",
    "check_zone",
    "compare",
    "describe",
    "describe_stored",
    "describe_typed",
    "equivalent_crons",
    "has_calendar_day",
    "read",
    "read_portable",
    "read_stored",
]

Grammar = Literal["closed", "standard"]


class Comparison(Enum):
    SAME = auto()
    DIFFERENT = auto()
    HOSTS_DIFFER = auto()
    """The text has no certain meaning: hosts read it differently, or no known host accepts it."""


def read(cron: str, grammar: Grammar = "closed", timezone: str | None = None) -> Cron:
    """Parse a cron that a user typed. A zone implies the standard grammar. Raises CronError if either is bad."""
    if grammar == "closed" and timezone is None:
        check_length(cron)
        if closed := parse_closed(cron):
            return closed
        raise with_translation(closed_refusal(cron), cron)
    try:
        parsed = parse_standard(cron, calendar_days=timezone is not None)
    except CronError as refused:
        raise with_translation(refused, cron, timezone and check_zone(timezone)) from None
    return _in_zone(parsed, timezone)


def equivalent_crons(cron: str) -> list[str]:
    """Return the closed expressions, 24 at most, that together fire exactly when a standard cron expression does.

    An expression that is already closed gives itself. Raises CronError, with the reason, if there are none.
    """
    try:
        return [str(read(cron))]
    except CronError as refused:
        if refused.equivalent is None:
            raise
        return refused.equivalent


def read_portable(cron: str, *, calendar_days: bool = False) -> Cron:
    """Parse a cron in the portable form, as every closed cron is. Raises CronError, with the text to send instead."""
    return parse_portable(cron, calendar_days=calendar_days)


def read_stored(cron: str, timezone: str | None = None) -> Cron | None:
    """Parse a cron that a host holds. Returns None if its meaning is uncertain or its zone is unknown."""
    meaning = agreed_meaning(cron)
    if meaning and meaning.position and timezone is None:
        return None
    try:
        return meaning and _in_zone(meaning, timezone)
    except CronError:
        return None


def has_calendar_day(cron: str) -> bool:
    """Tell whether a text, typed or stored, is a valid cron with a calendar day."""
    try:
        return parse_standard(cron, calendar_days=True).position is not None
    except CronError:
        return False


def compare(stored: str, wanted: Cron) -> Comparison:
    """Tell whether a host's text means the same as `wanted`. The text has no zone, so the caller compares zones."""
    meaning = read_stored(stored, wanted.zone)
    if meaning is None:
        return Comparison.HOSTS_DIFFER
    return Comparison.SAME if meaning.same_as(wanted) else Comparison.DIFFERENT


def describe_stored(cron: str, timezone: str | None = None) -> str:
    """Say a host's text in words. Never raises, and never quotes the text."""
    if meaning := read_stored(cron, timezone):
        return describe(meaning)
    only_the_zone_is_bad = timezone is not None and agreed_meaning(cron)
    return "A schedule in an unknown time zone" if only_the_zone_is_bad else "A schedule that hosts read differently"


def describe_typed(cron: str, grammar: Grammar, timezone: str | None) -> str:
    """Say a user's text in words. Never raises, since a refresh may have replaced that text with the host's."""
    try:
        return describe(read(cron, grammar, timezone))
    except CronError:
        return describe_stored(cron, timezone)


def _in_zone(cron: Cron, timezone: str | None) -> Cron:
    return cron if timezone is None else replace(cron, zone=check_zone(timezone))
