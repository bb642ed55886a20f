"""What the commands that ask a host share: where it is, and the names that they send it."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.output import CommandError
from pulumi_takoform.client.settings import START_A_HOST, Settings, from_environment, normal_endpoint, retry_seconds
from pulumi_takoform.form.names import IDENTIFIER_PATTERN
from pulumi_takoform.text import quote

if TYPE_CHECKING:
    from pulumi_takoform.client.port import Host
    from pulumi_takoform.client.runs import RunsClient
    from pulumi_takoform.client.transport import Transport

_PATIENCE = "5"  # Seconds. A monitor wants its answer sooner than a deployment does.


def checked_name(name: str | None) -> str | None:
    """Of a trigger, a worker or a space."""
    if name and not re.fullmatch(IDENTIFIER_PATTERN, name):
        raise CommandError(
            f"{quote(name, 80)} cannot be a name on a host, which is 1 to 128 letters, digits, dots, hyphens and "
            "underscores, with a letter or digit first. `takoform-cron list` shows the names."
        )
    return name


def _space(given: str | None) -> str | None:
    return checked_name(given or from_environment("SPACE"))


def space_option(otherwise: str) -> object:
    return typer.Option(callback=_space, help=f"By default TAKOFORM_SPACE, or else {otherwise}.")


Endpoint = Annotated[str | None, typer.Option(metavar="URL", help="The host. By default TAKOFORM_ENDPOINT.")]
AnySpace = Annotated[str | None, space_option("every space")]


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
