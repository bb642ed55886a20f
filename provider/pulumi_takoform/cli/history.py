"""`takoform-cron list`, `runs`, `fire` and `status`."""

import sys
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.output import CommandError, Format, FormatOption, finish, print_json, print_table
from pulumi_takoform.client.settings import START_A_HOST, Settings, from_environment, normal_endpoint, retry_seconds
from pulumi_takoform.cron.words import describe_text
from pulumi_takoform.form.names import DEFAULT_SPACE
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import quote

if TYPE_CHECKING:
    from pulumi_takoform.client.port import Host
    from pulumi_takoform.client.runs import Listed, Run, RunsClient
    from pulumi_takoform.client.transport import Transport

Endpoint = Annotated[str | None, typer.Option(metavar="URL", help="The host. By default TAKOFORM_ENDPOINT.")]
AnySpace = Annotated[str | None, typer.Option(help="By default TAKOFORM_SPACE, or else every space.")]
_PATIENCE = "5"  # Seconds. A monitor wants its answer sooner than a deployment does.


def list_triggers(endpoint: Endpoint = None, space: AnySpace = None, output: FormatOption = Format.TEXT) -> None:
    """Show the triggers, their next runs and last outcomes."""
    triggers = sorted(_triggers(endpoint, _space(space)), key=lambda trigger: (trigger.space, trigger.name))
    if output is Format.JSON:
        print_json([vars(trigger) | {"schedule": describe_text(trigger.cron)} for trigger in triggers])
    elif triggers:
        print_table(
            ["NAME", "SPACE", "WORKER", "CRON", "NEXT RUN (UTC)", "LAST OUTCOME", "OWNER", "SCHEDULE"],
            [
                [
                    t.name,
                    t.space,
                    t.worker,
                    t.cron,
                    _time(t.next_run),
                    t.last_outcome or "-",
                    _owner(t),
                    describe_text(t.cron),
                ]
                for t in triggers
            ],
        )
    else:
        print("No triggers.")


def runs(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A trigger's name on the host.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many runs to show.")] = 50,
    before: Annotated[int | None, typer.Option(min=1, metavar="ID", help="Show the runs older than this one.")] = None,
    endpoint: Endpoint = None,
    space: AnySpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Show the history of runs, newest first."""
    found = list(islice(_embedded(endpoint).runs(_space(space), name, before, limit + 1), limit + 1))
    shown = found[:limit]
    if output is Format.JSON:
        print_json([vars(run) for run in shown])
    elif shown:
        _print_runs(shown)
    else:
        print("No runs yet.")
    if len(found) > limit:
        print(f"There are older runs: add --before {shown[-1].id}", file=sys.stderr)


def fire(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A trigger's name on the host.")],
    wait: Annotated[bool, typer.Option(help="Wait for the outcome.")] = True,
    endpoint: Endpoint = None,
    space: Annotated[str | None, typer.Option(help='By default TAKOFORM_SPACE, or else "default".')] = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Run a trigger now. The run is recorded as manual."""
    client = _embedded(endpoint)
    run = client.fire(_space(space) or DEFAULT_SPACE, name)
    run = client.finished(run) if wait else run
    if output is Format.JSON:
        print_json(vars(run))
    else:
        _print_runs([run])
    finish(ok=run.outcome in (Outcome.ACCEPTED, Outcome.RUNNING))


def status(endpoint: Endpoint = None, space: AnySpace = None, output: FormatOption = Format.TEXT) -> None:
    """Exit 1 if a trigger is failing or the scheduler is behind."""
    space = _space(space)
    found = _embedded(endpoint).status(space)
    if output is Format.JSON:
        print_json(found.model_dump())
    else:
        if found.failing:
            _print_runs(found.failing)
        scheduler = (
            f"behind (last heartbeat {_time(found.scheduler.heartbeat_at)})" if found.scheduler.behind else "on time"
        )
        failing = f"{found.failing_count} of {found.triggers} triggers failing"
        if space and not found.triggers:
            failing = f"space {quote(space)} has no triggers"
        print(f"{'OK' if found.ok else 'FAILING'}: {failing}; the scheduler is {scheduler}.")
    finish(ok=found.ok)


def _space(given: str | None) -> str | None:
    return given or from_environment("SPACE")


def _connect(endpoint: str | None) -> "tuple[Transport, Host]":
    from pulumi_takoform.client.discovery import discover
    from pulumi_takoform.client.transport import Transport

    endpoint = endpoint or from_environment("ENDPOINT")
    if endpoint is None:
        raise CommandError(f"{START_A_HOST} Or pass --endpoint URL.")
    patience = retry_seconds(from_environment("RETRY_SECONDS") or _PATIENCE)
    transport = Transport(Settings(normal_endpoint(endpoint), from_environment("TOKEN"), patience))
    return transport, discover(transport)


def _embedded(endpoint: str | None) -> "RunsClient":
    from pulumi_takoform.client.runs import RunsClient

    return RunsClient(*_connect(endpoint))


def _triggers(endpoint: str | None, space: str | None) -> "list[Listed]":
    from pulumi_takoform.client.runs import list_triggers

    return list_triggers(*_connect(endpoint), space)


def _owner(trigger: "Listed") -> str:
    return f"{trigger.owner['project']}/{trigger.owner['stack']}" if trigger.owner else "-"


def _time(stamp: str | None) -> str:
    return stamp[:19].replace("T", " ") if stamp else "-"


def _print_runs(shown: "list[Run]") -> None:
    def detail(run: "Run") -> str:
        gap = (
            f" The gap lasts to the match at {_time(run.missed_until)}."
            if run.missed_until not in (None, run.scheduled_for)
            else ""
        )
        return f"{'(manual) ' * run.manual}{run.detail}{gap}"

    print_table(
        ["ID", "TRIGGER", "SPACE", "SCHEDULED (UTC)", "STARTED", "OUTCOME", "DETAIL"],
        [
            [
                str(r.id),
                r.trigger,
                r.space,
                _time(r.scheduled_for),
                (r.started_at or "")[11:-1] or "-",
                r.outcome,
                detail(r),
            ]
            for r in shown
        ],
    )
