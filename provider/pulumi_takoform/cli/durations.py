"""Lengths of time, as options take them."""

import re

from pulumi_takoform.cli.output import CommandError
from pulumi_takoform.text import quote

_UNIT_SECONDS = {"w": 7 * 86_400, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_COUNT_AND_UNIT = "([0-9]{1,9})([wdhms])"


def parse_duration(option: str, text: str) -> int:
    """Return the seconds in an option's value, such as 30m or 1d12h. Only 0 needs no unit."""
    if not re.fullmatch(f"0|({_COUNT_AND_UNIT}){{1,5}}", text):
        raise CommandError(
            f"{option} {quote(text)}: give whole numbers with the units s, m, h, d or w, such as 30m, 2h or 1d12h."
        )
    return sum(int(count) * _UNIT_SECONDS[unit] for count, unit in re.findall(_COUNT_AND_UNIT, text))
