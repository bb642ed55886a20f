"""`takoform-cron explain`."""

from typing import Annotated

import typer

from pulumi_takoform.cli.output import CommandError, Format, FormatOption, NowOption, clock, finish, print_json
from pulumi_takoform.cron.grammar import CronError, parse
from pulumi_takoform.cron.words import describe, describe_match
from pulumi_takoform.text import timestamp


def explain(
    context: typer.Context,
    cron: Annotated[str, typer.Argument(metavar="CRON", help='In quotes, such as "30 6 * * 1".')],
    count: Annotated[int, typer.Option(min=0, max=100, help="How many runs to show.")] = 5,
    now: NowOption = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Say a cron in words, or what is wrong and its rewrite."""
    if context.args:
        raise CommandError('Put the cron in quotes, or the shell splits it and expands each *: explain "0 3 * * *"')
    after = clock(now)
    try:
        schedule = parse(cron)
    except CronError as error:
        result = {
            "valid": False,
            "description": None,
            "next": [],
            "problem": str(error),
            "equivalent": error.equivalent,
        }
        lines = [str(error)]
    else:
        words, matches = describe(schedule), schedule.next_matches(after, count)
        upcoming = [timestamp(match) for match in matches]
        result = {"valid": True, "description": words, "next": upcoming, "problem": None, "equivalent": [cron]}
        lines = [words, *(f"  {describe_match(match)}" for match in matches)]
    if output is Format.JSON:
        print_json(result)
    else:
        print("\n".join(lines))
    finish(ok=bool(result["valid"]))
