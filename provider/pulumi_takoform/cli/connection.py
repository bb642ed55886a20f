"""What the commands that ask a host share: where it is, and the names that they send it."""

import re
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.output import CommandError
from pulumi_takoform.client.settings import START_A_HOST, Settings, from_environment, normal_endpoint, retry_seconds
from pulumi_takoform.form.names import DEFAULT_SPACE, IDENTIFIER_PATTERN
from pulumi_takoform.text import quote, quote_all

if TYPE_CHECKING:
    from pulumi_takoform.client.port import Host
    from pulumi_takoform.client.runs import RunsClient
    from pulumi_takoform.client.transport import Transport

_PATIENCE = "5"  # Seconds. A monitor wants its answer sooner than a deployment does.


def checked_name(name: str | None) -> str | None:
    """Of a trigger, a worker, a space or a token."""
    if name and not re.fullmatch(IDENTIFIER_PATTERN, name):
        raise CommandError(
            f"{quote(name, 80)} cannot be a name on a host, which is 1 to 128 letters, digits, dots, hyphens and "
            "underscores, with a letter or digit first. `takoform-cron list` shows the names."
        )
    return name


def _space(given: str | None) -> str | None:
    return checked_name(given or from_environment("SPACE"))


def _space_option(otherwise: str) -> object:
    return typer.Option(callback=_space, help=f"By default TAKOFORM_SPACE, or else {otherwise}.")


Endpoint = Annotated[str | None, typer.Option(metavar="URL", help="The host. By default TAKOFORM_ENDPOINT.")]
AnySpace = Annotated[str | None, _space_option("every space")]
OneSpace = Annotated[str | None, _space_option(f'"{DEFAULT_SPACE}"')]


def connect(endpoint: str | None) -> "tuple[Transport, Host]":
    from pulumi_takoform.client.discovery import discover
    from pulumi_takoform.client.transport import Transport

    endpoint = endpoint or from_environment("ENDPOINT")
    if endpoint is None:
        raise CommandError(f"{START_A_HOST} Or pass --endpoint URL.")
    patience = retry_seconds(from_environment("RETRY_SECONDS") or _PATIENCE)
    transport = Transport(Settings(normal_endpoint(endpoint), from_environment("TOKEN"), patience))
    return transport, discover(transport)


def embedded(endpoint: str | None) -> "RunsClient":
    from pulumi_takoform.client.runs import RunsClient

    return RunsClient(*connect(endpoint))


def space_meant(client: "RunsClient", key: str, name: str) -> str:
    """For a trigger's "name" or "worker". A person is asked if it is in several spaces. A script gets the default."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return DEFAULT_SPACE
    spaces = sorted({trigger.space for trigger in client.triggers(None) if getattr(trigger, key) == name})
    if len(spaces) < 2:
        return DEFAULT_SPACE
    print(f"{quote(name)} is in the spaces {quote_all(spaces)}. Which one? ", end="", file=sys.stderr, flush=True)
    if (answer := sys.stdin.readline().strip()) not in spaces:
        raise CommandError("Nothing was done. Name one of those spaces, or pass --space.")
    return answer
