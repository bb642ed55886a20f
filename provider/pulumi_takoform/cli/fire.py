"""`takoform-cron fire` and `dismiss`: get a match that is owed done, or give it up."""

import sys
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from pulumi_takoform.cli.connection import (
    Endpoint,
    OneSpace,
    Service,
    choose_space,
    connect_embedded,
    request,
    typed_name,
    typed_reason,
)
from pulumi_takoform.cli.history import NAME_HELP, print_runs
from pulumi_takoform.cli.output import CommandError, Format, FormatOption, finish, print_json, short_time
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import printable, quote

if TYPE_CHECKING:
    from pulumi_takoform.form.operator_models import Dismissed, Selection

_Name = Annotated[str | None, typer.Argument(metavar="[NAME]", callback=typed_name, help=NAME_HELP)]
_Failing = Annotated[
    bool,
    typer.Option("--failing", help="Every trigger in the space that is failing or owes a match, and is not paused."),
]
_Worker = Annotated[str | None, typer.Option(metavar="NAME", callback=typed_name, help="Only this worker's.")]
_Yes = Annotated[bool, typer.Option("--yes", help="With --failing, do not ask.")]


def fire(
    name: _Name = None,
    new: Annotated[bool, typer.Option("--new", help="Make a new run, whatever is owed or in flight.")] = False,
    run_id: Annotated[
        int | None, typer.Option("--run", metavar="ID", min=1, help="Call for the match of this earlier run.")
    ] = None,
    failing: _Failing = False,
    service: Service = None,
    worker: _Worker = None,
    yes: _Yes = False,
    wait: Annotated[bool, typer.Option(help="Wait for the outcome.")] = True,
    endpoint: Endpoint = None,
    space: OneSpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Call a trigger now: for the match that it owes or, if it owes none, as a new run."""
    from pulumi_takoform.form.operator_models import FireRequest

    if [name is not None, run_id is not None, failing].count(True) != 1 or (new and not name):
        raise CommandError("Give either a trigger's NAME, with or without --new, or --run ID, or --failing.")
    if selection := _selection(space, service, worker, failing=failing, yes=yes):
        if not wait:
            raise CommandError("--failing always waits, since it starts each call when an earlier one ends.")
        _fire_failing(endpoint, selection, output, yes=yes)
    routes = connect_embedded(endpoint)
    space = space or (choose_space(routes, name) if name else None)
    run = routes.fire(request(FireRequest, space=space, name=name, new=new, run=run_id))
    if run.outcome != Outcome.SKIPPED and (run.makes_good or not run.manual):
        which = f"which run {run.makes_good} left undone" if run.makes_good else f"as the next try of run {run.id}"
        print(f"Calling for the match at {short_time(run.scheduled_for)} UTC, {which}.", file=sys.stderr)
    while wait and run.is_under_way:
        run = routes.wait_for_change(run)
        if run.is_under_way and run.detail:
            print(f"{printable(run.detail)} Waiting; Ctrl-C leaves run {run.id} going.", file=sys.stderr)
    if output is Format.JSON:
        print_json(run.model_dump())
    else:
        print_runs([run])
    finish(ok=run.outcome == Outcome.ACCEPTED or run.is_under_way)


def dismiss(
    reason: Annotated[
        str,
        typer.Option(metavar="TEXT", callback=typed_reason, help="Why, for whoever asks why the work was not done."),
    ],
    name: _Name = None,
    failing: _Failing = False,
    service: Service = None,
    worker: _Worker = None,
    yes: _Yes = False,
    endpoint: Endpoint = None,
    space: OneSpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Give up the match that a trigger owes, with no call. Its retries end, and it stops failing."""
    from pulumi_takoform.cli.failing import confirmed, dismiss_all
    from pulumi_takoform.form.operator_models import DismissRequest

    if (name is not None) == failing:
        raise CommandError("Give either a trigger's NAME or --failing.")
    selection, routes = _selection(space, service, worker, failing=failing, yes=yes), connect_embedded(endpoint)
    if selection:
        done = dismiss_all(routes, confirmed(routes, selection, "dismiss", yes=yes), reason)
    else:
        space = space or choose_space(routes, name or "")
        done = routes.dismiss(request(DismissRequest, space=space, name=name, reason=reason))
    if output is Format.JSON:
        print_json(done.model_dump())
    elif name:
        _print_dismissal(done, name)
    elif done.dismissed:
        print(f"Dismissed {len(done.dismissed):,} in space {quote(done.space)}.")


def _selection(
    space: str | None, service: str | None, worker: str | None, *, failing: bool, yes: bool
) -> "Selection | None":
    """Return the triggers among which --failing looks, or None without it."""
    from pulumi_takoform.form.operator_models import Selection

    if not failing:
        if service or worker or yes:
            raise CommandError("--service, --worker and --yes go with --failing.")
        return None
    if service and worker:
        raise CommandError("Give either --service or --worker.")
    return request(Selection, space=space, service=service, worker=worker, all=not (service or worker))


def _fire_failing(endpoint: str | None, selection: "Selection", output: Format, *, yes: bool) -> NoReturn:
    from pulumi_takoform.cli.failing import confirmed, fire_all

    routes = connect_embedded(endpoint)
    runs = fire_all(routes, confirmed(routes, selection, "fire", yes=yes))
    others = [run for run in runs if run.outcome != Outcome.ACCEPTED]
    if output is Format.JSON:
        print_json([run.model_dump() for run in runs])
    elif runs:
        if others:
            print_runs(others)
        print(f"{len(runs) - len(others):,} of {len(runs):,} accepted.")
    finish(ok=not others)


def _print_dismissal(done: "Dismissed", name: str) -> None:
    for dismissal in done.dismissed:
        what = f"the match at {short_time(dismissal.scheduled_for)} UTC" if dismissal.scheduled_for else "the failure"
        print(f"Dismissed {what} of {quote(name)} in space {quote(done.space)}, from run {dismissal.run}.")
    if not done.dismissed:
        print(f"Nothing to dismiss: {quote(name)} in space {quote(done.space)} owes nothing.")
