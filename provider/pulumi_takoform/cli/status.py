"""`takoform-cron status`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.connection import AnySpace, Endpoint, connect_embedded
from pulumi_takoform.cli.history import print_runs
from pulumi_takoform.cli.output import CommandError, Format, FormatOption, finish, print_json, print_table, short_time
from pulumi_takoform.cli.pauses import describe_pause
from pulumi_takoform.text import quote, quote_all

if TYPE_CHECKING:
    from pulumi_takoform.form.operator_models import Status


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
    if found.failing:
        print_runs(found.failing)
    if found.paused:
        print_table(
            ["TRIGGER", "SPACE", "PAUSED"],
            [[p.program_name or p.name, p.space, describe_pause(p)] for p in found.paused],
        )
    summary = f"{found.failing_count} of {found.triggers} triggers failing" if found.triggers else _no_triggers(space)
    if found.paused_count:
        summary += f", {found.paused_count} paused"
    behind = f"behind (last heartbeat {short_time(found.scheduler.heartbeat_at)})"
    scheduler = behind if found.scheduler.behind else "on time"
    print(f"{'OK' if found.ok else 'FAILING'}: {summary}; the scheduler is {scheduler}.")


def _no_triggers(space: str | None) -> str:
    return f"space {quote(space)} has no triggers" if space else "the host has no triggers that this token can see"
