"""`takoform-cron`. Each command imports what it needs when it runs, so that none waits for another's libraries."""

import io
import sys
import traceback
from typing import Annotated

import typer

from pulumi_takoform.cli import (
    alerts,
    audit,
    change_history,
    check,
    explain,
    fire,
    history,
    pauses,
    probe,
    serve,
    status,
    tokens,
    triggers,
)
from pulumi_takoform.cli.output import COULD_NOT_TELL, CommandError
from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.tuning import tune_own_process

app = typer.Typer(
    help="Takoform cron triggers. Exit 0 means fine, 1 a finding, and 2 that the command could not tell.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # They would print local variables, the token among them.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(context_settings={"allow_extra_args": True})(explain.explain)
app.command()(check.check)
app.command()(serve.serve)
app.command("list")(triggers.list_triggers)
app.command()(history.runs)
app.command()(fire.fire)
app.command()(fire.dismiss)
app.command()(change_history.changes)
app.command()(pauses.pause)
app.command()(pauses.resume)
app.command()(status.status)
app.command()(audit.audit)
app.add_typer(tokens.app, name="token")
app.command()(probe.probe)
app.command("test-alert", context_settings={"allow_extra_args": True})(alerts.send_test)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"takoform-cron {version('pulumi-takoform')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    tune_own_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="takoform-cron")
    except (CommandError, TakoformError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(COULD_NOT_TELL)
    except Exception:  # Python's own exit code, 1, would read as a finding.
        traceback.print_exc()
        sys.exit(COULD_NOT_TELL)
