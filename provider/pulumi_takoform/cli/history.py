"""`takoform-cron runs` and `fire`."""

import sys
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.connection import AnySpace, Endpoint, OneSpace, checked_name, embedded, space_meant
from pulumi_takoform.cli.output import Format, FormatOption, finish, print_json, print_table, short_time
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import printable

if TYPE_CHECKING:
    from pulumi_takoform.client.runs import Run

_NAME = "A trigger's name on the host."


def runs(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", callback=checked_name, help=_NAME)] = None,
    worker: Annotated[
        str | None, typer.Option(metavar="NAME", callback=checked_name, help="Only this worker's runs.")
    ] = None,
    outcome: Annotated[Outcome | None, typer.Option(help="Only the runs with this outcome.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many runs to show.")] = 50,
    before: Annotated[int | None, typer.Option(min=1, metavar="ID", help="Show the runs older than this one.")] = None,
    endpoint: Endpoint = None,
    space: AnySpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Show the history of runs, newest first."""
    listed = embedded(endpoint).runs(space, name, before, limit + 1, worker=worker, outcome=outcome)
    found = list(islice(listed, limit + 1))
    shown = found[:limit]
    if output is Format.JSON:
        print_json([run.model_dump() for run in shown])
    elif shown:
        print_runs(shown)
    else:
        print("No such runs." if outcome else "No runs yet.")
    if len(found) > limit:
        print(f"There are older runs: add --before {shown[-1].id}", file=sys.stderr)


def fire(
    name: Annotated[str, typer.Argument(metavar="NAME", callback=checked_name, help=_NAME)],
    wait: Annotated[bool, typer.Option(help="Wait for the outcome.")] = True,
    endpoint: Endpoint = None,
    space: OneSpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Run a trigger now. The run is recorded as manual."""
    client = embedded(endpoint)
    run = client.fire(space or space_meant(client, "name", name), name)
    while wait and run.outcome == Outcome.RUNNING:
        if run.detail:
            print(f"{printable(run.detail)} Waiting; Ctrl-C leaves run {run.id} going.", file=sys.stderr)
        run = client.changed(run)
    if output is Format.JSON:
        print_json(run.model_dump())
    else:
        print_runs([run])
    finish(ok=run.outcome in (Outcome.ACCEPTED, Outcome.RUNNING))


def print_runs(shown: "list[Run]") -> None:
    headings = ["ID", "TRIGGER", "SPACE", "SCHEDULED (UTC)", "STARTED", "TOOK", "OUTCOME", "DETAIL"]
    print_table(headings, list(map(_row, shown)))


def _row(run: "Run") -> list[str]:
    manual = f"(manual, by {run.asked_by}) " if run.asked_by else "(manual) "
    detail = f"{manual * run.manual}{run.detail}"
    if run.missed_until not in (None, run.scheduled_for):
        detail += f" The gap lasts to the match at {short_time(run.missed_until)}."
    times = (short_time(run.scheduled_for), (run.started_at or "")[11:-1] or "-", _took(run.duration_seconds))
    return [str(run.id), run.trigger, run.space, *times, run.outcome, detail]


def _took(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds < 60:
        return f"{seconds:.2f}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"
