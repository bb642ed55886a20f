"""`takoform-cron audit`."""

import os
import sys
from contextlib import nullcontext, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.connection import Endpoint, connect, require_embedded
from pulumi_takoform.cli.output import (
    COULD_NOT_TELL,
    CommandError,
    Format,
    FormatOption,
    finish,
    print_json,
    print_table,
)
from pulumi_takoform.client.errors import RefusedError, TakoformError
from pulumi_takoform.text import quote, quote_all

if TYPE_CHECKING:
    from pulumi_takoform.audit.comparison import Audit, Finding
    from pulumi_takoform.audit.export import StackExport
    from pulumi_takoform.client.v2.host import V2Host
    from pulumi_takoform.client.v2.inventory import OwnedResource

_TERMINAL = "CON" if os.name == "nt" else "/dev/tty"


def audit(
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="The export. By default, standard input.")] = "-",
    delete: Annotated[bool, typer.Option("--delete", help="Delete the orphans, after a question.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="With --delete, do not ask.")] = False,
    endpoint: Endpoint = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Compare the output of `pulumi stack export` with the host."""
    from pulumi_takoform.audit.comparison import compare, describe_orphan

    if yes and not delete:
        raise CommandError("--yes answers the question of --delete. Pass both, or neither.")
    export = _read(file)
    host = require_embedded(connect(endpoint))
    found = compare(export, host)
    orphans = [describe_orphan(orphan.resource) for orphan in found.orphans]
    if output is Format.TEXT:
        _print_findings(export, found, orphans, deleting=delete)
    _print_cautions(export, found)
    deleted: set[str] = set()
    stopped = False
    if delete and orphans and _confirm(export, orphans, yes=yes):
        deleted, stopped = _delete_all(host, found.orphans)
    if output is Format.JSON:
        print_json(
            {
                "orphans": [asdict(orphan) | {"deleted": orphan.uid in deleted} for orphan in orphans],
                "missing": list(map(asdict, found.missing)),
                "changed": list(map(asdict, found.changed)),
            }
        )
    elif delete and orphans:
        print(f"Deleted {len(deleted)} of {len(orphans)} orphans.")
    if stopped:
        raise typer.Exit(COULD_NOT_TELL)
    finish(ok=len(deleted) == len(orphans) and not found.missing and not found.changed)


def _read(file: str) -> "StackExport":
    from pulumi_takoform.audit.export import COMMAND, read_export

    if file == "-" and sys.stdin.isatty():
        raise CommandError(f"Give a file, or pipe an export in: {COMMAND}")
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source:
            return read_export(source)
    except OSError as error:
        raise CommandError(f"Cannot read {quote(file)}: {error.strerror}.") from None


def _stack_name(export: "StackExport") -> str:
    return quote(f"{export.project}/{export.stack}")


def _print_findings(export: "StackExport", found: "Audit", orphans: "list[Finding]", *, deleting: bool) -> None:
    groups = {"orphan": orphans, "missing": found.missing, "changed": found.changed}
    rows = [[label, f.kind, f.name, f.space, f.detail] for label, findings in groups.items() for f in findings]
    subject = f"stack {_stack_name(export)}" + ("" if found.every_space else ", in the token's spaces,")
    if not rows:
        print(f"OK: {subject} matches the host. Resources compared: {found.compared}.")
        return
    print_table(["FINDING", "KIND", "NAME", "SPACE", "DETAIL"], rows)
    counts = ", ".join(f"{len(findings)} {label}" for label, findings in groups.items())
    print(f"DIFFERENT: {subject} does not match the host: {counts}.")
    if orphans and not deleting:
        print("To delete the orphans, add --delete.")
    if found.missing or found.changed:
        print("To put right what is missing or changed, run `pulumi up --refresh` once no orphan is left.")


def _print_cautions(export: "StackExport", found: "Audit") -> None:
    """Say what the comparison cannot see."""
    if not found.every_space:
        _warn("The token sees only some spaces, so an orphan in another space is not listed.")
    if export.pending_operations:
        _warn(
            "The export has pending operations, so an update is running or was cut off. What a running update has "
            "just made looks like an orphan: let it finish, and export again."
        )
    if pending := [exported.state.name for exported in export.resources if exported.pending_delete]:
        _warn(f"Pulumi has yet to delete {quote_all(pending)}. The next `pulumi up` does that.")


def _confirm(export: "StackExport", orphans: "list[Finding]", *, yes: bool) -> bool:
    """Ask whether to delete the orphans. The answer comes from the terminal, since standard input has the export."""
    _warn(
        f"A stack named {_stack_name(export)} on another Pulumi backend looks the same to the host, so its resources "
        "count as orphans. So do those that were retained on purpose, or made since the export."
    )
    if yes:
        return True
    if sys.stderr.isatty():
        with suppress(OSError), Path(_TERMINAL).open(errors="replace") as terminal:
            names = quote_all((f"{orphan.space}/{orphan.name}" for orphan in orphans), len(orphans))
            print(f"Delete {names}? [y/N] ", end="", file=sys.stderr, flush=True)
            return terminal.readline().strip().lower() in ("y", "yes")
    raise CommandError("Nothing was deleted, because there is no terminal to ask at. Add --yes.")


def _delete_all(host: "V2Host", orphans: "list[OwnedResource]") -> tuple[set[str], bool]:
    """Delete each orphan. Returns the uids that were deleted, and whether a failure left the rest untried.

    The host refuses with 409 an orphan that has changed since it was listed, and a worker that a trigger still calls.
    That says nothing of the other orphans, so they are still tried.
    """
    deleted: set[str] = set()
    for orphan in orphans:
        try:
            host.delete(orphan.resource, orphan.owner)
        except TakoformError as error:
            print(f"error: deleting {quote(orphan.resource.name)}: {error}", file=sys.stderr)
            if not (isinstance(error, RefusedError) and error.status == 409):
                return deleted, True
        else:
            deleted.add(orphan.resource.uid)
    return deleted, False


def _warn(caution: str) -> None:
    sys.stdout.flush()  # So that it follows the findings when both go to one log.
    print(f"warning: {caution}", file=sys.stderr)
