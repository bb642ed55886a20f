"""What the commands that ask a host share: where it is, and the names that they send it."""

import re
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.output import CommandError
from pulumi_takoform.client.settings import START_A_HOST, Settings, from_environment, normal_endpoint, retry_seconds
from pulumi_takoform.form.names import DEFAULT_SPACE, IDENTIFIER_PATTERN, is_derived_from, stem_of, words_of
from pulumi_takoform.text import quote, quote_all

if TYPE_CHECKING:
    from pulumi_takoform.client.embedded.operator import OperatorRoutes
    from pulumi_takoform.client.transport import Transport
    from pulumi_takoform.client.v1.host import V1Host
    from pulumi_takoform.client.v2.host import V2Host

_LONGEST_PROGRAM_NAME = 1000
_RETRY_SECONDS = "5"  # A monitor wants its answer sooner than a deployment does.


def checked_name(name: str | None) -> str | None:
    """Return the name of a trigger, a worker, a space or a token. Raises if no host could have it."""
    if name and not re.fullmatch(IDENTIFIER_PATTERN, name):
        raise CommandError(
            f"{quote(name, 80)} cannot be a name on a host, which is 1 to 128 letters, digits, dots, hyphens and "
            "underscores, with a letter or digit first. `takoform-cron list` shows the names."
        )
    return name


def name_or_program_name(name: str | None) -> str | None:
    """Return a trigger's or a worker's name for the host. One from a program may have characters that no host takes."""
    could_be_in_a_program = name and name.isprintable() and len(name) <= _LONGEST_PROGRAM_NAME and words_of(name)
    if name and could_be_in_a_program and not re.fullmatch(IDENTIFIER_PATTERN, name):
        return stem_of(name)
    return checked_name(name)


def _given_space(given: str | None) -> str | None:
    return checked_name(given or from_environment("SPACE"))


def _space_option(otherwise: str) -> object:
    return typer.Option(callback=_given_space, help=f"By default TAKOFORM_SPACE, or else {otherwise}.")


Endpoint = Annotated[str | None, typer.Option(metavar="URL", help="The host. By default TAKOFORM_ENDPOINT.")]
AnySpace = Annotated[str | None, _space_option("every space")]
OneSpace = Annotated[str | None, _space_option(f'"{DEFAULT_SPACE}"')]


def connect(endpoint: str | None) -> "V1Host | V2Host":
    """Discover the host that --endpoint or the environment names."""
    return _discover(_transport_to(endpoint))


def _discover(transport: "Transport") -> "V1Host | V2Host":
    from pulumi_takoform.client.discovery import discover

    return discover(transport)


def _transport_to(endpoint: str | None) -> "Transport":
    from pulumi_takoform.client.transport import Transport

    endpoint = endpoint or from_environment("ENDPOINT")
    if endpoint is None:
        raise CommandError(f"{START_A_HOST} Or pass --endpoint URL.")
    seconds = retry_seconds(from_environment("RETRY_SECONDS") or _RETRY_SECONDS)
    return Transport(Settings(normal_endpoint(endpoint), from_environment("TOKEN"), seconds))


def require_embedded(host: "V1Host | V2Host") -> "V2Host":
    """Return the host if it is the embedded one. Raises for an outside host."""
    from pulumi_takoform.client.v2.host import V2Host

    if not (isinstance(host, V2Host) and host.embedded):
        raise CommandError(
            f"This command needs the embedded host (`takoform-cron serve`). {host.endpoint} is another Takoform "
            f"host, and Host API {host.api} says nothing of runs, pauses, tokens or owners."
        )
    return host


def connect_embedded(endpoint: str | None) -> "OperatorRoutes":
    """Connect to the embedded host, and return its routes for an operator."""
    from pulumi_takoform.client.embedded.identity import is_current_host
    from pulumi_takoform.client.embedded.operator import OperatorRoutes

    transport = _transport_to(endpoint)
    if not is_current_host(transport):  # Discovery takes more requests and more imports, so it is kept for the error.
        require_embedded(_discover(transport))
    return OperatorRoutes(transport)


def choose_space(routes: "OperatorRoutes", key: str, name: str) -> str:
    """Pick the space for a command that was given none. `key` says whether `name` is a trigger's "name" or "worker".

    It is the default space, unless a person is at the terminal and several spaces have the name. Then they are asked.
    """
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return DEFAULT_SPACE
    named = {(trigger.space, getattr(trigger, key)) for trigger in routes.triggers(None)}
    spaces = sorted({space for space, on_host in named if on_host == name or is_derived_from(on_host, name)})
    if len(spaces) < 2:
        return DEFAULT_SPACE
    print(f"{quote(name)} is in the spaces {quote_all(spaces)}. Which one? ", end="", file=sys.stderr, flush=True)
    if (answer := sys.stdin.readline().strip()) not in spaces:
        raise CommandError("Nothing was done. Name one of those spaces, or pass --space.")
    return answer
