"""`takoform-cron explain`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from pulumi_takoform.cli.output import CommandError, Format, FormatOption, NowOption, clock, finish, print_json
from pulumi_takoform.text import timestamp


class Grammar(StrEnum):
    CLOSED = "closed"
    STANDARD = "standard"


def explain(
    context: typer.Context,
    cron: Annotated[str, typer.Argument(metavar="CRON", help='In quotes, such as "30 6 * * 1".')],
    grammar: Annotated[Grammar | None, typer.Option(help="By default, closed.")] = None,
    timezone: Annotated[
        str | None,
        typer.Option(
            metavar="ZONE", help="Such as Europe/London. It implies the standard grammar, with calendar days."
        ),
    ] = None,
    count: Annotated[int, typer.Option(min=0, max=100, help="How many runs to show.")] = 5,
    now: NowOption = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Say a cron in words, or what is wrong and its rewrite."""
    from pulumi_takoform.cron.api import CronError, describe, read
    from pulumi_takoform.cron.rewrite import rewrite
    from pulumi_takoform.cron.standard import is_standard
    from pulumi_takoform.cron.vixie import take_apart, weekday_note
    from pulumi_takoform.cron.words import describe_match

    if context.args:
        raise CommandError('Put the cron in quotes, or the shell splits it and expands each *: explain "0 3 * * *"')
    if timezone is not None and grammar is Grammar.CLOSED:
        raise CommandError("The closed grammar is always in UTC. Leave out --grammar closed, or --timezone.")
    after = clock(now)
    try:
        schedule = read(cron, "standard" if grammar is Grammar.STANDARD else "closed", timezone)
    except CronError as error:
        result = {
            "valid": False,
            "description": None,
            "portable": None,
            "next": [],
            "problem": str(error),
            "equivalent": error.equivalent,
            "rewrite": error.rewrite and error.rewrite._asdict(),
        }
        lines = [str(error)]
    else:
        words, matches, parts = describe(schedule), schedule.next_matches(after, count), take_apart(cron)
        closed = [cron] if grammar is not Grammar.STANDARD else rewrite(parts).crons
        result = {
            "valid": True,
            "description": words,
            "portable": schedule.portable,
            "next": [timestamp(match) for match in matches],
            "problem": None,
            "equivalent": closed if timezone is None else None,
            "rewrite": None,
        }
        lines = [words, *(f"  {describe_match(match, timezone)}" for match in matches), weekday_note(parts)]
    if output is Format.JSON:
        print_json(result)
    else:
        print("\n".join(filter(None, lines)))
        if not result["valid"] and timezone is None and is_standard(cron):
            print("To explain it in the standard grammar, add --grammar standard.", file=sys.stderr)
    finish(ok=bool(result["valid"]))
