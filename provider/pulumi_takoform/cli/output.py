"""What the commands share: formats, exit codes and tables."""

from collections.abc import Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, NoReturn

import typer

from pulumi_takoform.cli.terminal import padded, width_of
from pulumi_takoform.text import inert_json, printable, quote

FINDING = 1
COULD_NOT_TELL = 2


class CommandError(Exception):
    """Ends the command with this message and exit code 2."""


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
NowOption = Annotated[
    str | None, typer.Option("--now", metavar="TIME", help="The time to go by, such as 2027-01-04T12:00:00Z.")
]


def clock(now: str | None) -> datetime:
    """Return the time that --now gives, or else the present. A time with no offset is in UTC."""
    if now is None:
        return datetime.now(UTC)
    try:
        given = datetime.fromisoformat(now.strip())
    except ValueError:
        given = None
    if given is None or not 1970 <= given.year <= 5000:
        raise CommandError(
            f"--now {quote(now)}: give a time such as 2027-01-04T12:00:00Z, in a year from 1970 to 5000."
        )
    return given.astimezone(UTC) if given.tzinfo else given.replace(tzinfo=UTC)


def print_json(value: object) -> None:
    print(inert_json(value, indent=2))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print plain columns. A cell is never wrapped or cut, so that it can be searched for and copied."""
    table = [headings, *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(width_of, column)) for column in zip(*table, strict=True)]
    widths[-1] = 0
    print("\n".join("  ".join(map(padded, row, widths)).rstrip() for row in table))


def short_time(stamp: str | None) -> str:
    """Write a host's RFC 3339 time for a table: to the second, with no zone."""
    return stamp[:19].replace("T", " ") if stamp else "-"


def finish(*, ok: bool) -> NoReturn:
    """Exit with 0, or with 1 for a finding."""
    raise typer.Exit(0 if ok else FINDING)
