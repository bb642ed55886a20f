"""Lengths of time, as options take them."""

from pulumi_takoform import text
from pulumi_takoform.cli.output import CommandError


def parse_duration(option: str, value: str) -> int:
    """Return the seconds in an option's value, such as 30m or 1d12h. A malformed one ends the command."""
    try:
        return text.parse_duration(option, value)
    except ValueError as error:
        raise CommandError(str(error)) from None
