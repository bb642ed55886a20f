"""`takoform-cron pause` and `resume`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.connection import Endpoint, OneSpace, choose_space, connect_embedded, name_or_program_name
from pulumi_takoform.cli.durations import parse_duration
from pulumi_takoform.cli.output import CommandError, Format, FormatOption, print_json, short_time
from pulumi_takoform.form.names import DEFAULT_SPACE
from pulumi_takoform.form.routes import BY_PROGRAM
from pulumi_takoform.text import quote, quote_all

if TYPE_CHECKING:
    from pulumi_takoform.client.embedded.operator import OperatorRoutes, Pause

_Name = Annotated[
    str | None,
    typer.Argument(
        metavar="[NAME]", callback=name_or_program_name, help="A trigger's name, on the host or in its program."
    ),
]
_Worker = Annotated[
    str | None,
    typer.Option(metavar="NAME", callback=name_or_program_name, help="All the triggers that this worker has now."),
]
_All = Annotated[bool, typer.Option("--all", help="Every trigger that the space has now.")]


def pause(
    name: _Name = None,
    worker: _Worker = None,
    whole_space: _All = False,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for whoever finds it paused.")] = None,
    length: Annotated[
        str | None, typer.Option("--for", metavar="TIME", help="Such as 30m, 2h or 1d12h. By default, until `resume`.")
    ] = None,
    endpoint: Endpoint = None,
    space: OneSpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Stop a trigger's calls. Its matches are skipped, and not made up."""
    if reason and reason != reason.encode(errors="replace").decode():
        raise CommandError("--reason is not valid text in this terminal's encoding.")
    seconds = None if length is None else parse_duration("--for", length)
    routes, target = _connect_and_select(endpoint, space, name, worker, whole_space)
    done = routes.pause(target, reason, seconds)
    if output is Format.JSON:
        print_json(done.model_dump())
    else:
        print(f"Paused {quote_all(done.triggers)} in space {quote(done.space)}, {describe_pause(done.paused)}.")


def resume(
    name: _Name = None,
    worker: _Worker = None,
    whole_space: _All = False,
    endpoint: Endpoint = None,
    space: OneSpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """End a pause. The trigger fires at its next match."""
    routes, target = _connect_and_select(endpoint, space, name, worker, whole_space)
    done = routes.resume(target)
    if output is Format.JSON:
        print_json(done.model_dump())
        return
    if done.triggers:
        print(f"Resumed {quote_all(done.triggers)} in space {quote(done.space)}.")
    elif whole_space:
        print(f"Nothing to resume in space {quote(done.space)}.")
    else:
        print(f"Nothing to resume: {quote(name or worker or '')} in space {quote(done.space)} is not paused.")
    if done.paused_in_program:
        print(f"Still paused, by paused=True in the program: {quote_all(done.paused_in_program)}.")


def describe_pause(pause: "Pause") -> str:
    if pause.by == BY_PROGRAM:
        return "by paused=True in its program"
    until = f"{short_time(pause.until)} UTC" if pause.until else "resumed"
    return f"by {quote(pause.by)} until {until}" + (f": {quote(pause.reason)}" if pause.reason else "")


def _connect_and_select(
    endpoint: str | None, space: str | None, name: str | None, worker: str | None, whole_space: bool
) -> "tuple[OperatorRoutes, dict[str, str | bool]]":
    """Connect to the host, and say which triggers the arguments select: a space, and a name, a worker or all."""
    if [name is not None, worker is not None, whole_space].count(True) != 1:
        raise CommandError("Give either a trigger's NAME, --worker NAME or --all.")
    routes, key = connect_embedded(endpoint), "name" if name else "worker"
    if not (named := name or worker):
        return routes, {"space": space or DEFAULT_SPACE, "all": True}
    return routes, {"space": space or choose_space(routes, key, named), key: named}
