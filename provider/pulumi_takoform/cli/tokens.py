"""`takoform-cron token`."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.connection import Endpoint, checked_name, connect_embedded, request
from pulumi_takoform.cli.output import CommandError, Format, FormatOption, print_json, print_table, short_time
from pulumi_takoform.text import printable, quote

if TYPE_CHECKING:
    from pulumi_takoform.form.operator_models import Token

app = typer.Typer(
    help="Make, list and revoke tokens. This needs the token that the host starts with.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


class _Role(StrEnum):
    READ = "read"
    OPERATE = "operate"
    WRITE = "write"


def _required_name(name: str) -> str | None:
    if not name:
        raise CommandError("The token's NAME is empty.")
    return checked_name(name)


_Name = Annotated[str, typer.Argument(metavar="NAME", callback=_required_name, help="Whose it is, such as ci or ana.")]


@app.command()
def create(
    name: _Name,
    role: Annotated[_Role, typer.Option(help="read previews; operate also fires and pauses; write also deploys.")],
    spaces: Annotated[
        list[str] | None, typer.Option("--space", metavar="SPACE", help="Repeatable. By default, every space.")
    ] = None,
    endpoint: Endpoint = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Make a token, and print it. The host cannot show it again."""
    from pulumi_takoform.form.operator_models import TokenRequest

    wanted = request(TokenRequest, name=name, role=role.value, spaces=spaces or None)
    made = connect_embedded(endpoint).create_token(wanted)
    if output is Format.JSON:
        print_json(made.model_dump())
    else:
        print(printable(made.token))
        print(
            f"{quote(name)} has the role {role} in {printable(_describe_spaces(made))}. It is shown only now.",
            file=sys.stderr,
        )


@app.command("list")
def list_tokens(endpoint: Endpoint = None, output: FormatOption = Format.TEXT) -> None:
    """Show each token's name, role and spaces."""
    tokens = connect_embedded(endpoint).tokens()
    if output is Format.JSON:
        print_json([token.model_dump() for token in tokens])
    elif tokens:
        rows = [[token.name, token.role, short_time(token.created_at), _describe_spaces(token)] for token in tokens]
        print_table(["NAME", "ROLE", "CREATED (UTC)", "SPACES"], rows)
    else:
        print("No tokens but the host's own.")


@app.command()
def revoke(name: _Name, endpoint: Endpoint = None, output: FormatOption = Format.TEXT) -> None:
    """End a token, at once and on every replica."""
    revoked = connect_embedded(endpoint).revoke_token(name)
    if output is Format.JSON:
        print_json(revoked.model_dump())
    else:
        print(f"Revoked {quote(revoked.name)}.")


def _describe_spaces(token: "Token") -> str:
    return "every space" if token.spaces is None else ", ".join(token.spaces)
