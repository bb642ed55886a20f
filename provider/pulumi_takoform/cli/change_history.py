"""`takoform-cron changes`."""

import sys
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.connection import AnySpace, Endpoint, connect_embedded, typed_name
from pulumi_takoform.cli.output import Format, FormatOption, print_json, print_table, short_time
from pulumi_takoform.cli.progress import fetched
from pulumi_takoform.text import quote

if TYPE_CHECKING:
    from pulumi_takoform.form.operator_models import Change

_NAME_HELP = "A trigger's name, on the host or in its program. Its workers' changes are shown too."


def changes(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", callback=typed_name, help=_NAME_HELP)] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many changes to show.")] = 50,
    endpoint: Endpoint = None,
    space: AnySpace = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Show who created, edited, paused, resumed or deleted what, newest first."""
    from pulumi_takoform.form.operator_models import ChangeFilter

    listed = connect_embedded(endpoint).changes(ChangeFilter(space=space, name=name))
    found = fetched(islice(listed, limit + 1), "changes")
    shown = found[:limit]
    if output is Format.JSON:
        print_json([change.model_dump() for change in shown])
    elif shown:
        print_table(["WHEN (UTC)", "BY", "ACTION", "WHAT", "SPACE", "FIELDS"], list(map(_row, shown)))
    else:
        print("No changes are recorded.")
    if len(found) > limit:
        print("There are older changes: raise --limit.", file=sys.stderr)


def _row(change: "Change") -> list[str]:
    is_edit = change.action in ("edited", "replaced")
    fields = []
    for field, values in change.fields.items():
        old, new = (None if value is None else quote(value, 2048) for value in (values["from"], values["to"]))
        fields.append(f"{field} {old or 'none'} -> {new or 'none'}" if is_edit else f"{field} {new or old}")
    what = f"{change.kind} {change.program_name or change.name}"
    return [short_time(change.at), change.by, change.action, what, change.space, "; ".join(fields)]
