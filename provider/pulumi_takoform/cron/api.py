"""What the provider, the host and the commands need of schedules.

There are two kinds of text, and they are read differently. `0 0 */2 * *` from a user means odd days; on a host, its
meaning depends on the host.

- What a user typed: `read`. Send a host the result's `portable`, and show `describe` of it.
- What a host is sent or holds: `read_portable` to accept it, `compare` for drift, `describe_stored` to show it.

Each gives or takes a `Cron`, which is immutable and hashable, and has `portable`, `zone`, `next_match`,
`previous_match` and `next_matches`. Matches are in UTC. Those of a zoned cron can move when ZONE_RULES_VERSION changes.
"""

from dataclasses import replace
from enum import Enum, auto
from typing import Literal

from pulumi_takoform.cron.errors import MAX_LENGTH, CronError
from pulumi_takoform.cron.grammar import parse
from pulumi_takoform.cron.portable import agreed_meaning, parse_portable
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.standard import parse_standard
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
    "read",
    "read_portable",
    "read_stored",
]

Grammar = Literal["closed", "standard"]


class Comparison(Enum):
    SAME = auto()
    DIFFERENT = auto()
    HOSTS_DIFFER = auto()
    """Hosts read the text differently, or no known host takes it. So what it does cannot be told."""


def read(cron: str, grammar: Grammar = "closed", timezone: str | None = None) -> Cron:
    """A cron as a user typed it. A zone implies the standard grammar. Raises CronError for the cron or the zone."""
    if grammar == "closed" and timezone is None:
        return parse(cron)
    return _in_zone(parse_standard(cron), timezone)


def read_portable(cron: str, timezone: str | None = None) -> Cron:
    """A cron in any portable spelling, as every closed one is. Raises CronError, with the text to send instead."""
    return _in_zone(parse_portable(cron), timezone)


def read_stored(cron: str, timezone: str | None = None) -> Cron | None:
    """What a host's text means, or None if that cannot be told. Never raises."""
    meaning = agreed_meaning(cron)
    try:
        return meaning and _in_zone(meaning, timezone)
    except CronError:
        return None


def compare(stored: str, wanted: Cron) -> Comparison:
    """Whether a host's text means what `wanted` does. The zone is not in the text, so compare it yourself."""
    meaning = read_stored(stored, wanted.zone)
    if meaning is None:
        return Comparison.HOSTS_DIFFER
    return Comparison.SAME if meaning.same_as(wanted) else Comparison.DIFFERENT


def describe_stored(cron: str, timezone: str | None = None) -> str:
    """Words for a host's text, whatever it is. They never quote it."""
    if meaning := read_stored(cron, timezone):
        return describe(meaning)
    return "A schedule in an unknown time zone" if read_stored(cron) else "A schedule that hosts read differently"


def describe_typed(cron: str, grammar: Grammar, timezone: str | None) -> str:
    """Words for a user's text, or for a host's that a refresh has put in its place. Never raises."""
    try:
        return describe(read(cron, grammar, timezone))
    except CronError:
        return describe_stored(cron, timezone)


def _in_zone(cron: Cron, timezone: str | None) -> Cron:
    return cron if timezone is None else replace(cron, zone=check_zone(timezone))
