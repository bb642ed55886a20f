"""`takoform-cron status`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.connection import AnySpace, Endpoint, connect_embedded
from pulumi_takoform.cli.output import CommandError, Format, FormatOption, finish, print_json, print_table, short_time
from pulumi_takoform.cli.pauses import describe_pause
from pulumi_takoform.cli.terminal import wrapped
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import quote, quote_all

if TYPE_CHECKING:
    from pulumi_takoform.form.operator_models import Problem, Status


def status(
    require_triggers: Annotated[
        bool, typer.Option(help="Exit 2 if there are none, as in a mistyped space or on a blank database.")
    ] = True,
    endpoint: Endpoint = None,
    space: AnySpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Exit 1 if a trigger is failing or the scheduler is behind."""
    found = connect_embedded(endpoint).status(space)
    if require_triggers and not found.triggers:
        others = f" These spaces have some: {quote_all(found.other_spaces)}." if found.other_spaces else ""
        raise CommandError(f"{_no_triggers(space)}.{others} If that is as it should be, pass --no-require-triggers.")
    if output is Format.JSON:
        print_json(found.model_dump())
    else:
        _print_status(found, space)
    finish(ok=found.ok)


def _print_status(found: "Status", space: str | None) -> None:
    for problem in found.problems:
        _print_problem(problem)
    if (untold := found.failing_count + found.retrying_count - sum(p.count for p in found.problems)) > 0:
        print(f"{untold:,} more triggers have other problems. The page has them all.\n")
    if found.paused:
        print_table(
            ["TRIGGER", "SPACE", "PAUSED"],
            [[p.program_name or p.name, p.space, describe_pause(p)] for p in found.paused],
        )
    if found.spaces_without_channel:
        print(f"No alert channel is told of failures in these spaces: {quote_all(found.spaces_without_channel)}.")
    summary = f"{found.failing_count} of {found.triggers} triggers failing" if found.triggers else _no_triggers(space)
    if found.retrying_count:
        summary += f", {found.retrying_count} being retried"
    if found.paused_count:
        summary += f", {found.paused_count} paused"
    behind = f"behind (last heartbeat {short_time(found.scheduler.heartbeat_at)})"
    scheduler = behind if found.scheduler.behind else "on time"
    print(f"{'OK' if found.ok else 'FAILING'}: {summary}; the scheduler is {scheduler}.")


def _print_problem(problem: "Problem") -> None:
    names = ", ".join(problem.triggers)
    who = names if problem.count == 1 else f"{problem.count:,} triggers"
    who += f" of {problem.service}" if problem.service else ""
    state = "being retried" if problem.outcome == Outcome.RUNNING else "failing"
    print(wrapped(f"{who} {'is' if problem.count == 1 else 'are'} {state} since {short_time(problem.since)} UTC"))
    print(wrapped(problem.cause if problem.outcome == Outcome.RUNNING else f"{problem.outcome}: {problem.cause}", 2))
    if problem.count > 1:
        rest = problem.count - len(problem.triggers)
        print(wrapped(f"{names} and {rest:,} more" if rest else names, 2))
    print()


def _no_triggers(space: str | None) -> str:
    return f"space {quote(space)} has no triggers" if space else "the host has no triggers that this token can see"
