"""What the commands that ask a host share: where it is, and the names that they send it."""

import re
import sys
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from pulumi_takoform.cli.output import CommandError
from pulumi_takoform.client.settings import START_A_HOST, Settings, from_environment, normal_endpoint, retry_seconds
from pulumi_takoform.form.names import DEFAULT_SPACE, IDENTIFIER_PATTERN, LONGEST_PROGRAM_NAME
from pulumi_takoform.text import quote, quote_all

if TYPE_CHECKING:
    from pydantic import BaseModel

    from pulumi_takoform.client.embedded.operator import OperatorRoutes
    from pulumi_takoform.client.transport import Transport
    from pulumi_takoform.client.v1.host import V1Host
    from pulumi_takoform.client.v2.host import V2Host

M = TypeVar("M", bound="BaseModel")
_RETRY_SECONDS = "5"  # A monitor wants its answer sooner than a deployment does.


def checked_name(name: str | None) -> str | None:
    """Return the name of a trigger, a worker, a space or a token. Raises if no host could have it."""
    if name and not re.fullmatch(IDENTIFIER_PATTERN, name):
        raise CommandError(
            f"{quote(name, 80)} cannot be a name on a host, which is 1 to 128 letters, digits, dots, hyphens and "
            "underscores, with a letter or digit first. `takoform-cron list` shows the names."
        )
    return name


def typed_name(name: str | None) -> str | None:
    """Return a name as it was typed, since a program's can be in any script. Raises if a host could store none such."""
    if name is not None and (not 1 <= len(name) <= LONGEST_PROGRAM_NAME or not _is_valid_text(name)):
        raise CommandError(
            f"{quote(name, 80)} cannot be a name, which is 1 to {LONGEST_PROGRAM_NAME} characters of valid text. "
            "`takoform-cron list` shows the names."
        )
    return name


def typed_names(names: list[str] | None) -> list[str] | None:
    for name in names or ():
        typed_name(name)
    return names


def typed_reason(reason: str | None) -> str | None:
    if reason and not _is_valid_text(reason):
        raise CommandError("--reason is not valid text in this terminal's encoding.")
    return reason


def _is_valid_text(argument: str) -> bool:
    """Whether an argument could be decoded in the terminal's encoding."""
    return argument == argument.encode(errors="replace").decode()


def is_at_a_terminal() -> bool:
    """Whether there is a person to ask."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def _given_space(given: str | None) -> str | None:
    return checked_name(given or from_environment("SPACE"))


def _space_option(otherwise: str) -> object:
    return typer.Option(callback=_given_space, help=f"By default TAKOFORM_SPACE, or else {otherwise}.")


Endpoint = Annotated[str | None, typer.Option(metavar="URL", help="The host. By default TAKOFORM_ENDPOINT.")]
AnySpace = Annotated[str | None, _space_option("every space")]
OneSpace = Annotated[str | None, _space_option(f'the token\'s only space, or else "{DEFAULT_SPACE}"')]
Service = Annotated[
    str | None,
    typer.Option(metavar="ORIGIN", callback=typed_name, help="Only this service's: its origin, or its host name."),
]


def request(model: type[M], **arguments: object) -> M:
    """Make a request from a command's arguments. Raises if the host would refuse their shape."""
    from pydantic import ValidationError

    from pulumi_takoform.form.problems import summary_of

    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        raise CommandError(summary_of(error)) from None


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


def choose_space(routes: "OperatorRoutes", name: str, *, is_worker: bool = False) -> str | None:
    """Ask a person at the terminal which space they mean, if several have a trigger or a worker with this name.

    None leaves it to the host, which takes the token's default space.
    """
    from pulumi_takoform.form.operator_models import TriggerFilter

    if not is_at_a_terminal():
        return None
    listed = routes.triggers(TriggerFilter())
    spaces = sorted(
        {
            t.space
            for t in listed
            if name in ((t.worker, t.worker_program_name) if is_worker else (t.name, t.program_name))
        }
    )
    if len(spaces) < 2:
        return None
    print(f"{quote(name)} is in the spaces {quote_all(spaces)}. Which one? ", end="", file=sys.stderr, flush=True)
    if (answer := sys.stdin.readline().strip()) not in spaces:
        raise CommandError("Nothing was done. Name one of those spaces, or pass --space.")
    return answer
