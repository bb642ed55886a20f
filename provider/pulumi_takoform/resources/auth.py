"""The values of a worker's `auth`, with which the host fetches a short-lived token for each call."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pulumi

from pulumi_takoform.form.auth import SECRET_ARGUMENTS
from pulumi_takoform.resources.arguments import TEXT, Shape, apply_or_call, as_output


@dataclass(frozen=True, kw_only=True)
class OAuth2Client:
    """Fetch an access token from an OAuth 2 server, by the grant `client_credentials`.

    :param client_secret: It is a secret in state, even if it is passed plain.
    :param scope: The scopes to ask for, with spaces between them.
    :param audience: The API that the token is for, where the server takes one, as Auth0 does.
    :param secret_in: `"body"` for a server that refuses the id and the secret in a Basic header.
    """

    token_url: pulumi.Input[str]
    client_id: pulumi.Input[str]
    client_secret: pulumi.Input[str] = field(repr=False)
    scope: pulumi.Input[str] | None = None
    audience: pulumi.Input[str] | None = None
    secret_in: pulumi.Input[Literal["header", "body"]] = "header"


@dataclass(frozen=True, kw_only=True)
class GoogleIdToken:
    """Fetch a Google service account's ID token, as Cloud Run wants one. Give `service_account` or `key`.

    :param service_account: The email address of an account that the host's operator lets this space act as.
    :param key: The text of the account's JSON key. It is a secret in state, even if it is passed plain.
    :param audience: By default the worker's `url`, without its query.
    """

    service_account: pulumi.Input[str] | None = None
    key: pulumi.Input[str] | None = field(default=None, repr=False)
    audience: pulumi.Input[str] | None = None


@dataclass(frozen=True, kw_only=True)
class GoogleAccessToken:
    """Fetch a Google service account's access token, as Google's own APIs want one. See GoogleIdToken.

    :param scopes: By default `https://www.googleapis.com/auth/cloud-platform`.
    """

    service_account: pulumi.Input[str] | None = None
    key: pulumi.Input[str] | None = field(default=None, repr=False)
    scopes: pulumi.Input[Sequence[pulumi.Input[str]]] | None = None


Auth = pulumi.Input[OAuth2Client | GoogleIdToken | GoogleAccessToken]

_KINDS = (OAuth2Client, GoogleIdToken, GoogleAccessToken)
_SCOPES = Shape(Sequence, "a list of strings", TEXT)
AUTH = Shape(_KINDS, "an OAuth2Client, a GoogleIdToken or a GoogleAccessToken")


def auth_input(auth: Any, problems: list[str]) -> Any:
    """Turn `auth` into a dict for the engine. Only its secret arguments are secret, so a plan shows the others."""
    return apply_or_call(auth, lambda known: _as_dict(known, problems))


def _as_dict(auth: object, problems: list[str]) -> object:
    """Of a deferred `auth`, the problems are found too late to be reported. So a bad value becomes False as well."""
    kind = next((kind for kind in _KINDS if isinstance(auth, kind)), None)
    if kind is None:
        return None if auth is None else False
    values: dict[str, Any] = {"kind": kind.__name__}
    for name, argument in vars(auth).items():
        if argument is not None:
            taken = (_SCOPES if name == "scopes" else TEXT).take(f"auth: {name}", argument, problems)
            value = False if taken is None else as_output(taken)
            values[name] = pulumi.Output.secret(value) if name in SECRET_ARGUMENTS else value
    return values
