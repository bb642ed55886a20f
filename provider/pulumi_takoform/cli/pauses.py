"""`takoform-cron pause` and `resume`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.connection import (
    Endpoint,
    OneSpace,
    Service,
    choose_space,
    connect_embedded,
    request,
    typed_name,
    typed_names,
    typed_reason,
)
from pulumi_takoform.cli.durations import parse_duration
from pulumi_takoform.cli.output import CommandError, Format, FormatOption, print_json, short_time
from pulumi_takoform.form.routes import BY_PROGRAM
from pulumi_takoform.text import quote, quote_all

if TYPE_CHECKING:
    from pulumi_takoform.client.embedded.operator import OperatorRoutes
    from pulumi_takoform.form.operator_models import Pause, Paused, Resumed, Selection

_Names = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[NAME]...", callback=typed_names, help="Triggers' names, in their programs or on the host."
    ),
]
_Worker = Annotated[
    str | None,
    typer.Option(metavar="NAME", callback=typed_name, help="All the triggers that this worker has now."),
]
_All = Annotated[bool, typer.Option("--all", help="Every trigger that the space has now.")]


def pause(
    names: _Names = None,
    worker: _Worker = None,
    service: Service = None,
    whole_space: _All = False,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", callback=typed_reason, help="Why, for whoever finds it paused.")
    ] = None,
    length: Annotated[
        str | None, typer.Option("--for", metavar="TIME", help="Such as 30m, 2h or 1d12h. By default, until `resume`.")
    ] = None,
    endpoint: Endpoint = None,
    space: OneSpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Stop a trigger's calls. Its matches are skipped, and not made up."""
    from pulumi_takoform.form.operator_models import PauseRequest

    seconds = None if length is None else parse_duration("--for", length)
    routes, selection = _connect_and_select(endpoint, space, names or [], worker, service, whole_space)
    done = routes.pause(PauseRequest(**dict(selection), reason=reason, seconds=seconds))
    if output is Format.JSON:
        print_json(done.model_dump())
    else:
        print(f"Paused {_named(done, done.triggers)} in space {quote(done.space)}, {describe_pause(done.paused)}.")


def resume(
    names: _Names = None,
    worker: _Worker = None,
    service: Service = None,
    whole_space: _All = False,
    endpoint: Endpoint = None,
    space: OneSpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """End a pause. The trigger fires at its next match."""
    routes, selection = _connect_and_select(endpoint, space, names or [], worker, service, whole_space)
    done = routes.resume(selection)
    if output is Format.JSON:
        print_json(done.model_dump())
        return
    if done.triggers:
        print(f"Resumed {_named(done, done.triggers)} in space {quote(done.space)}.")
    elif whole_space or done.still_paused:
        print(f"Nothing to resume in space {quote(done.space)}.")
    else:
        named, is_or_are = quote_all(names or [worker or service or ""]), "are" if len(selection.name) > 1 else "is"
        print(f"Nothing to resume: {named} in space {quote(done.space)} {is_or_are} not paused.")
    if done.still_paused:
        still_paused = _named(done, done.still_paused, 100)
        print(f"Still paused, by a pause of their own, which `resume NAME` ends: {still_paused}.")
    if done.paused_in_program:
        print(f"Still paused, by paused=True in the program: {_named(done, done.paused_in_program)}.")


def describe_pause(pause: "Pause") -> str:
    if pause.by == BY_PROGRAM:
        return "by paused=True in its program"
    until = f"{short_time(pause.until)} UTC" if pause.until else "resumed"
    return f"by {quote(pause.by)} until {until}" + (f": {quote(pause.reason)}" if pause.reason else "")


def _named(done: "Paused | Resumed", names: list[str], most: int = 24) -> str:
    return quote_all((done.program_names.get(name, name) for name in names), most)


def _connect_and_select(
    endpoint: str | None,
    space: str | None,
    names: list[str],
    worker: str | None,
    service: str | None,
    whole_space: bool,
) -> "tuple[OperatorRoutes, Selection]":
    from pulumi_takoform.form.operator_models import Selection

    if sum(map(bool, (names, worker, service, whole_space))) != 1:
        raise CommandError("Give either a trigger's NAME, or several, or --worker NAME, --service ORIGIN or --all.")
    routes = connect_embedded(endpoint)
    if space is None and (named := names[0] if names else worker):
        space = choose_space(routes, named, is_worker=not names)
    return routes, request(Selection, space=space, name=names, worker=worker, service=service, all=whole_space)
