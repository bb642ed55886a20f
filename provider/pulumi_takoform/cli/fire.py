"""`takoform-cron fire` and `dismiss`: get a match that is owed done, or give it up."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.connection import (
    Endpoint,
    OneSpace,
    choose_space,
    connect_embedded,
    is_valid_text,
    request,
    typed_name,
)
from pulumi_takoform.cli.history import NAME_HELP, print_runs
from pulumi_takoform.cli.output import CommandError, Format, FormatOption, finish, print_json, short_time
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import printable, quote

if TYPE_CHECKING:
    from pulumi_takoform.form.operator_models import Run


def fire(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", callback=typed_name, help=NAME_HELP)] = None,
    new: Annotated[bool, typer.Option("--new", help="Make a new run, whatever is owed or in flight.")] = False,
    run_id: Annotated[
        int | None, typer.Option("--run", metavar="ID", min=1, help="Call for the match of this earlier run.")
    ] = None,
    wait: Annotated[bool, typer.Option(help="Wait for the outcome.")] = True,
    endpoint: Endpoint = None,
    space: OneSpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Call a trigger now: for the match that it owes or, if it owes none, as a new run."""
    from pulumi_takoform.form.operator_models import FireRequest

    if (name is None) == (run_id is None) or (new and run_id):
        raise CommandError("Give either a trigger's NAME, with or without --new, or --run ID.")
    routes = connect_embedded(endpoint)
    space = space or (choose_space(routes, name) if name else None)
    run = routes.fire(request(FireRequest, space=space, name=name, new=new, run=run_id))
    if run.outcome != Outcome.SKIPPED and (run.makes_good or not run.manual):
        which = f"which run {run.makes_good} left undone" if run.makes_good else f"as the next try of run {run.id}"
        print(f"Calling for the match at {short_time(run.scheduled_for)} UTC, {which}.", file=sys.stderr)
    while wait and run.outcome == Outcome.RUNNING and not _waits_again(run):
        run = routes.wait_for_change(run)
        if run.outcome == Outcome.RUNNING and run.detail and not _waits_again(run):
            print(f"{printable(run.detail)} Waiting; Ctrl-C leaves run {run.id} going.", file=sys.stderr)
    if output is Format.JSON:
        print_json(run.model_dump())
    else:
        print_runs([run])
    finish(ok=run.outcome in (Outcome.ACCEPTED, Outcome.RUNNING) and not _waits_again(run))


def dismiss(
    name: Annotated[str, typer.Argument(metavar="NAME", callback=typed_name, help=NAME_HELP)],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for whoever asks why the work was not done.")],
    endpoint: Endpoint = None,
    space: OneSpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Give up the match that a trigger owes, with no call. Its retries end, and it stops failing."""
    from pulumi_takoform.form.operator_models import DismissRequest

    if not is_valid_text(reason):
        raise CommandError("--reason is not valid text in this terminal's encoding.")
    routes = connect_embedded(endpoint)
    done = routes.dismiss(request(DismissRequest, space=space or choose_space(routes, name), name=name, reason=reason))
    if output is Format.JSON:
        print_json(done.model_dump())
        return
    for dismissal in done.dismissed:
        what = f"the match at {short_time(dismissal.scheduled_for)} UTC" if dismissal.scheduled_for else "the failure"
        print(f"Dismissed {what} of {quote(name)} in space {quote(done.space)}, from run {dismissal.run}.")
    if not done.dismissed:
        print(f"Nothing to dismiss: {quote(name)} in space {quote(done.space)} owes nothing.")


def _waits_again(run: "Run") -> bool:
    """Whether the try is over, and its match's run is back to its own retries, which can take hours."""
    return run.next_try_at is not None and not run.manual
