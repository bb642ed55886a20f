"""`takoform-cron serve`."""

import os
import shlex
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from pulumi_takoform.cli.alerts import AlertAfterOption, HeartbeatOption, NotifyOption, RemindEveryOption
from pulumi_takoform.cli.durations import parse_duration
from pulumi_takoform.cli.output import CommandError
from pulumi_takoform.client.settings import check_token, from_environment, normal_endpoint
from pulumi_takoform.text import quote

_PORT = "8787"
_DATABASE = "sqlite:///takoform-cron.db"
_TOKEN_FILE = "takoform-cron.token"
_KEY_FILE = "takoform-cron.key"


def _port_from_environment() -> str:
    """Read TAKOFORM_PORT, unless it is the address that Kubernetes puts there for a Service named "takoform"."""
    given = from_environment("PORT")
    return given if given and not given.startswith("tcp://") else _PORT


def serve(
    port: Annotated[
        int,
        typer.Option(
            min=0,
            max=65535,
            default_factory=_port_from_environment,
            show_default=False,
            help=f"By default TAKOFORM_PORT, or else {_PORT}. 0 takes any free one.",
        ),
    ],
    database: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help=f"sqlite:///PATH or postgresql://... By default TAKOFORM_DATABASE, or else {_DATABASE}."
        ),
    ] = None,
    bind: Annotated[
        str, typer.Option("--bind", "--host", metavar="ADDRESS", envvar="TAKOFORM_BIND", help="Where to listen.")
    ] = "127.0.0.1",
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", envvar="TAKOFORM_PUBLIC_URL", help="The origin of a proxy in front.")
    ] = None,
    token_file: Annotated[
        Path | None,
        typer.Option(help=f"Used if TAKOFORM_TOKEN is not set. By default {_TOKEN_FILE}, beside a SQLite database."),
    ] = None,
    allow: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WHERE", envvar="TAKOFORM_ALLOW", help="Call only these: 10.0.0.0/8, a name, or *.domain."
        ),
    ] = None,
    google_account: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SPACE=EMAIL",
            envvar="TAKOFORM_GOOGLE_ACCOUNTS",
            help="Let that space's workers have the tokens of this Google service account.",
        ),
    ] = None,
    max_calls_per_worker: Annotated[
        int, typer.Option(min=1, envvar="TAKOFORM_MAX_CALLS_PER_WORKER", help="Calls in flight, on each replica.")
    ] = 64,
    keep_runs_days: Annotated[
        int, typer.Option(min=1, max=36_500, envvar="TAKOFORM_KEEP_RUNS_DAYS", help="How long runs are kept.")
    ] = 90,
    keep_runs: Annotated[
        int,
        typer.Option(
            min=1,
            max=100_000,
            envvar="TAKOFORM_KEEP_RUNS",
            help="For each standard or zoned trigger: how many accepted runs are kept, and how many others.",
        ),
    ] = 1000,
    notify: NotifyOption = None,
    heartbeat_url: HeartbeatOption = None,
    alert_after: AlertAfterOption = "0",
    remind_every: RemindEveryOption = "24h",
) -> None:
    """Run the embedded host."""
    from pulumi_takoform.host import server
    from pulumi_takoform.host.errors import StartError
    from pulumi_takoform.host.logs import set_up_logging
    from pulumi_takoform.host.secret_file import read_or_create
    from pulumi_takoform.host.store.db.database import Database
    from pulumi_takoform.host.store.db.keys import Keys

    public_url = public_url and normal_endpoint(public_url)
    alert_after_seconds = parse_duration("--alert-after", alert_after)
    remind_every_seconds = parse_duration("--remind-every", remind_every)
    given_token = from_environment("TOKEN")
    if database is None:
        database = from_environment("DATABASE") or _DATABASE

    def announce(actual_port: int) -> None:
        lines = [
            f"The Takoform host is running, on the database {quote(where, 4096)}. In the shell that runs Pulumi:",
            f"  export TAKOFORM_ENDPOINT={options.origin(actual_port)}",
        ]
        if given_token is None:
            lines.append(f'  export TAKOFORM_TOKEN="$(cat {shlex.quote(str(token_path.resolve()))})"')
        lines.append(f"Its page is at {options.origin(actual_port)}/")
        print("\n".join(lines), flush=True)

    os.umask(0o077)  # The database and its journals hold job output, sessions and sealed secrets.
    set_up_logging()
    try:
        with closing(Database(database)) as store:
            store.migrate()
            where, folder = store.url.database or "", Path()
            if on_sqlite := store.url.drivername == "sqlite":
                where, folder = str(Path(where).resolve()), Path(where).parent
            token_path = token_file or folder / _TOKEN_FILE
            token = check_token(given_token or read_or_create(token_path))
            key = from_environment("SECRET_KEY")
            if key and token in key.replace(",", " ").split():
                raise CommandError("TAKOFORM_SECRET_KEY must differ from the host's token, which every client has.")
            store.keys = Keys(key, token_path.with_name(_KEY_FILE) if on_sqlite else None)
            options = server.Options(
                token,
                bind,
                port,
                public_url,
                allow or (),
                max_calls_per_worker,
                keep_runs_days,
                keep_runs,
                google_accounts=google_account or (),
                notify=notify or (),
                heartbeat_url=heartbeat_url,
                alert_after=alert_after_seconds,
                remind_every=remind_every_seconds,
            )
            server.serve(store, options, announce)
    except StartError as error:
        raise CommandError(str(error)) from None
