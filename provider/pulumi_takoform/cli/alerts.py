"""The flags for alerts, and `takoform-cron test-alert`."""

from typing import Annotated

import typer

from pulumi_takoform.cli.output import CommandError, finish, print_table

NotifyOption = Annotated[
    list[str] | None,
    typer.Option(
        "--notify",
        metavar="[SPACE=]URL",
        envvar="TAKOFORM_NOTIFY",
        help="An apprise URL, which is told when a trigger starts failing and when it recovers. Repeatable.",
    ),
]
HeartbeatOption = Annotated[
    str | None,
    typer.Option(
        "--heartbeat-url",
        metavar="URL",
        envvar="TAKOFORM_HEARTBEAT_URL",
        help="Requested each minute while the scheduler is well.",
    ),
]


def send_test(notify: NotifyOption = None) -> None:
    """Send a test message to each --notify URL."""
    from pulumi_takoform.host.alerts import channels
    from pulumi_takoform.host.errors import StartError

    if not notify:
        raise CommandError("There is nowhere to send it. Give --notify URL, or set TAKOFORM_NOTIFY.")
    try:
        sent = {c.label: c.send("Test from takoform-cron", "Alerts will arrive here.") for c in channels.parse(notify)}
    except StartError as error:
        raise CommandError(str(error)) from None
    print_table(["RESULT", "CHANNEL"], [["sent" if ok else "FAILED", label] for label, ok in sent.items()])
    finish(ok=all(sent.values()))
