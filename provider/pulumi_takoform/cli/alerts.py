"""The flags for alerts, and `takoform-cron test-alert`."""

from typing import Annotated

import typer

from pulumi_takoform.cli.output import CommandError, Format, FormatOption, finish, print_json, print_table
from pulumi_takoform.client.settings import from_environment


def _notify_or_file(given: list[str] | None) -> list[str]:
    in_environment = from_environment("NOTIFY") or ""
    return given or in_environment.split()


def _heartbeat_or_file(given: str | None) -> str | None:
    in_environment = from_environment("HEARTBEAT_URL")
    return given or in_environment


NotifyOption = Annotated[
    list[str] | None,
    typer.Option(
        "--notify",
        metavar="[SPACE=]URL",
        envvar="TAKOFORM_NOTIFY",
        callback=_notify_or_file,
        help="An apprise URL, which is told when a trigger starts failing and when it recovers. Repeatable.",
    ),
]
HeartbeatOption = Annotated[
    str | None,
    typer.Option(
        "--heartbeat-url",
        metavar="URL",
        envvar="TAKOFORM_HEARTBEAT_URL",
        callback=_heartbeat_or_file,
        help="Requested each minute while the host fires triggers and can send its alerts.",
    ),
]
AlertAfterOption = Annotated[
    str,
    typer.Option(
        "--alert-after",
        metavar="TIME",
        envvar="TAKOFORM_ALERT_AFTER",
        help="Tell of a failure only once it has lasted this long, such as 5m.",
    ),
]
RemindEveryOption = Annotated[
    str,
    typer.Option(
        "--remind-every",
        metavar="TIME",
        envvar="TAKOFORM_REMIND_EVERY",
        help="How often a message lists what is still failing. 0 is never.",
    ),
]


def send_test(context: typer.Context, notify: NotifyOption = None, output: FormatOption = Format.TEXT) -> None:
    """Send a test message to each --notify URL."""
    import asyncio

    from pulumi_takoform.host.alerts import channels
    from pulumi_takoform.host.errors import StartError

    if context.args or not notify:  # The usual error for a stray argument would quote the URL.
        raise CommandError("Give each channel as --notify URL, or set TAKOFORM_NOTIFY.")
    try:
        causes = {channel: asyncio.run(channel.send_test()) for channel in channels.parse(notify)}
    except StartError as error:
        raise CommandError(str(error)) from None
    ok = not any(causes.values())
    if output is Format.JSON:
        results = [
            {"number": c.number, "service": c.service, "space": c.space, "error": cause} for c, cause in causes.items()
        ]
        print_json({"ok": ok, "channels": results})
    else:
        rows = [
            [str(c.number), c.service, c.space or "(all)", f"FAILED: {cause}" if cause else "sent"]
            for c, cause in causes.items()
        ]
        print_table(["CHANNEL", "SERVICE", "SPACE", "RESULT"], rows)
    finish(ok=ok)
