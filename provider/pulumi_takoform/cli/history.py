"""`takoform-cron runs`."""

import sys
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.connection import (
    AnySpace,
    Endpoint,
    Service,
    connect_embedded,
    typed_name,
)
from pulumi_takoform.cli.output import Format, FormatOption, print_json, print_table, short_time
from pulumi_takoform.cli.progress import fetched
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import duration

if TYPE_CHECKING:
    from pulumi_takoform.form.operator_models import Run

NAME_HELP = "A trigger's name, on the host or in its program."


def runs(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", callback=typed_name, help=NAME_HELP)] = None,
    worker: Annotated[
        str | None, typer.Option(metavar="NAME", callback=typed_name, help="Only this worker's runs.")
    ] = None,
    service: Service = None,
    outcome: Annotated[Outcome | None, typer.Option(help="Only the runs with this outcome.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many runs to show.")] = 50,
    before: Annotated[int | None, typer.Option(min=1, metavar="ID", help="Show the runs older than this one.")] = None,
    endpoint: Endpoint = None,
    space: AnySpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Show the history of runs, newest first."""
    from pulumi_takoform.form.operator_models import RunFilter

    wanted = RunFilter(space=space, name=name, worker=worker, service=service, outcome=outcome)
    found = fetched(islice(connect_embedded(endpoint).runs(wanted, before, limit + 1), limit + 1), "runs")
    shown = found[:limit]
    if output is Format.JSON:
        print_json([run.model_dump() for run in shown])
    elif shown:
        print_runs(shown)
    else:
        print("No such runs." if outcome else "No runs yet.")
    if len(found) > limit:
        print(f"There are older runs: add --before {shown[-1].id}", file=sys.stderr)


def print_runs(shown: "list[Run]") -> None:
    headings = ["ID", "TRIGGER", "SPACE", "SCHEDULED (UTC)", "STARTED", "TOOK", "OUTCOME", "DETAIL"]
    print_table(headings, list(map(_row, shown)))


def _row(run: "Run") -> list[str]:
    for_run = f" for run {run.makes_good}" if run.makes_good else ""
    manual = f"(manual{for_run}, by {run.asked_by}) " if run.asked_by else "(manual) "
    tries = f"({run.tries} tries) " if run.tries > 1 else ""
    is_gap = run.missed_until not in (None, run.scheduled_for)
    settled = "(only its last match is made good or dismissed) " if is_gap else "(made good or dismissed) "
    detail = f"{manual * run.manual}{settled * run.settled}{tries}{run.detail}"
    if is_gap:
        detail += f" The gap lasts to the match at {short_time(run.missed_until)}."
    if run.next_try_at:
        detail += f" The next try is due at {short_time(run.next_try_at)}."
    time_of_day = run.started_at.partition("T")[2].removesuffix("Z") if run.started_at else "-"
    took = "-" if run.duration_seconds is None else duration(run.duration_seconds)
    name = run.program_name or run.trigger
    return [str(run.id), name, run.space, short_time(run.scheduled_for), time_of_day, took, run.outcome, detail]
