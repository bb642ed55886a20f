"""`takoform-cron list` and `status`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.connection import AnySpace, Endpoint, connect, connect_embedded
from pulumi_takoform.cli.history import print_runs
from pulumi_takoform.cli.output import CommandError, Format, FormatOption, finish, print_json, print_table, short_time
from pulumi_takoform.cli.pauses import describe_pause
from pulumi_takoform.text import quote, quote_all

if TYPE_CHECKING:
    from pulumi_takoform.client.embedded.operator import ListedTrigger, Status


def list_triggers(endpoint: Endpoint = None, space: AnySpace = None, output: FormatOption = Format.TEXT) -> None:
    """Show the triggers, their next runs and last outcomes."""
    triggers = sorted(_fetch_triggers(endpoint, space), key=lambda trigger: (trigger.space, trigger.name))
    if output is Format.JSON:
        print_json([t.model_dump() | {"schedule": _in_words(t)} for t in triggers])
    elif triggers:
        headings = ["NAME", "SPACE", "WORKER", "CRON", "NEXT RUN (UTC)", "LAST OUTCOME", "OWNER", "SCHEDULE"]
        rows = list(map(_row, triggers))
        if any(trigger.paused for trigger in triggers):
            headings.append("PAUSED")
            rows = [
                [*row, describe_pause(t.paused) if t.paused else "-"] for row, t in zip(rows, triggers, strict=True)
            ]
        print_table(headings, rows)
    else:
        print("No triggers.")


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
        print_table(["TRIGGER", "SPACE", "PAUSED"], [[p.name, p.space, describe_pause(p)] for p in found.paused])
    summary = f"{found.failing_count} of {found.triggers} triggers failing" if found.triggers else _no_triggers(space)
    if found.paused_count:
        summary += f", {found.paused_count} paused"
    behind = f"behind (last heartbeat {short_time(found.scheduler.heartbeat_at)})"
    scheduler = behind if found.scheduler.behind else "on time"
    print(f"{'OK' if found.ok else 'FAILING'}: {summary}; the scheduler is {scheduler}.")


def _no_triggers(space: str | None) -> str:
    return f"space {quote(space)} has no triggers" if space else "the host has no triggers that this token can see"


def _fetch_triggers(endpoint: str | None, space: str | None) -> "list[ListedTrigger]":
    """List the triggers of any v2 host. Only the embedded one knows their last outcomes."""
    from pulumi_takoform.client.embedded.operator import ListedTrigger, OperatorRoutes
    from pulumi_takoform.client.port import Attachment
    from pulumi_takoform.client.v2.host import V2Host

    host = connect(endpoint)
    if not isinstance(host, V2Host):
        raise CommandError(f"{host.endpoint} speaks Host API {host.api}, which cannot list resources. This needs v2.")
    if host.embedded:
        return list(OperatorRoutes(host.transport).triggers(space))
    return [
        ListedTrigger(name=t.name, space=t.space, uid=t.uid, worker=t.content.worker, cron=t.content.cron, next_run=at)
        for t, at in host.outside_triggers(space)
        if isinstance(t.content, Attachment)
    ]


def _in_words(trigger: "ListedTrigger") -> str:
    from pulumi_takoform.cron.api import describe_stored

    return describe_stored(trigger.cron, trigger.timezone)


def _row(trigger: "ListedTrigger") -> list[str]:
    return [
        *(trigger.name, trigger.space, trigger.worker, trigger.cron, short_time(trigger.next_run)),
        (trigger.last_outcome or "-") + (" (failing)" if trigger.failing else ""),
        f"{trigger.owner['project']}/{trigger.owner['stack']}" if trigger.owner else "-",
        _in_words(trigger),
    ]
