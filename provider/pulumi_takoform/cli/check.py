"""`takoform-cron check`."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pulumi_takoform.cli.output import CommandError, NowOption, clock, finish, print_json
from pulumi_takoform.text import quote


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """Keep the garbage collector from walking a large plan's millions of objects, all of which stay alive."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@_no_cycle_collection()
def check(
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="The plan. By default, standard input.")] = "-",
    deny: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OP",
            help="Fail on a trigger's create, update, replace or delete, or on a repoint: a call to another route.",
        ),
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="RULE", help="Switch a rule off.")] = None,
    accept: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Accept the findings whose ids start its lines. It may be missing."),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    now: NowOption = None,
    output: Annotated[ReportFormat, typer.Option("--format", help="How to print the result.")] = ReportFormat.TEXT,
) -> None:
    """Judge the output of `pulumi preview --json`."""
    from pulumi_takoform.plan.as_markdown import as_markdown
    from pulumi_takoform.plan.as_text import as_text
    from pulumi_takoform.plan.judging import Policy, judge
    from pulumi_takoform.plan.preview import COMMAND, UnreadablePlanError, read_preview
    from pulumi_takoform.plan.rules import RULES
    from pulumi_takoform.plan.rules.denials import DENIABLE
    from pulumi_takoform.plan.steps import plan_of

    denied, ignored = _chosen("--deny", deny, DENIABLE), _chosen("--ignore", ignore, list(RULES))
    policy, moment = Policy(denied, ignored, strict, _accepted(accept) if accept else {}), clock(now)
    if file == "-" and sys.stdin.isatty():
        raise CommandError(f"Give a file, or pipe a plan in: {COMMAND} | takoform-cron check")
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source:
            plan = plan_of(read_preview(source))
    except OSError as error:
        raise CommandError(f"Cannot read {quote(file)}: {error.strerror}.") from None
    except UnreadablePlanError as error:
        raise CommandError(str(error)) from None
    report = judge(plan, moment, policy)
    if output is ReportFormat.JSON:
        print_json(report.model_dump(mode="json"))
    else:
        print(as_markdown(report, accept) if output is ReportFormat.MARKDOWN else as_text(report, accept))
    finish(ok=report.ok)


def _accepted(file: str) -> dict[str, str]:
    from pulumi_takoform.plan.accepted import read_accepted

    try:
        return read_accepted(Path(file))
    except OSError as error:
        raise CommandError(f"--accept {quote(file)}: {error.strerror}.") from None
    except ValueError as error:
        raise CommandError(f"--accept {quote(file)}: {error}.") from None


def _chosen(flag: str, given: list[str] | None, choices: list[str]) -> list[str]:
    """Collect a flag's values, and refuse any that is no choice. It may be repeated, or take a list with commas."""
    chosen = [value.strip() for values in given or () for value in values.split(",")]
    if (wrong := next((value for value in chosen if value not in choices), None)) is not None:
        raise CommandError(f"{flag} {quote(wrong)}: choose from {', '.join(choices)}.")
    return chosen
