"""The credentials with which the host fetches a short-lived token, and their rules. No message quotes one."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, NamedTuple

from pulumi_takoform.form.addresses import endpoint_url_problem
from pulumi_takoform.form.call_secrets import header_and_parts
from pulumi_takoform.form.setting_rules import check_line

MAX_KEY_LENGTH = 16_000
MAX_SCOPES = 32
ACCOUNT_PATTERN = r"[a-z0-9][a-z0-9._-]{0,127}@[a-z0-9][a-z0-9.-]{0,252}"
_NOT_A_KEY = (
    "auth: key must be the text of a service account's JSON key, with its type, client_email, private_key and "
    "token_uri. Decode one that is in base64."
)


class GoogleKey(NamedTuple):
    client_email: str
    private_key: str
    token_uri: str
    private_key_id: str | None


@dataclass(frozen=True, kw_only=True)
class OAuth2Client:
    """A client of an OAuth 2 server, for the grant `client_credentials`."""

    kind: Literal["OAuth2Client"] = "OAuth2Client"
    token_url: str
    client_id: str
    client_secret: str = field(repr=False)
    scope: str | None = None
    audience: str | None = None
    secret_in: Literal["header", "body"] = "header"


@dataclass(frozen=True, kw_only=True)
class _GoogleAccount:
    service_account: str | None = None
    key: str | None = field(default=None, repr=False)

    @cached_property
    def parsed_key(self) -> GoogleKey | None:
        return _parse_key(self.key) if self.key else None


@dataclass(frozen=True, kw_only=True)
class GoogleIdToken(_GoogleAccount):
    """A Google service account's ID token. It has either `service_account` or `key`."""

    kind: Literal["GoogleIdToken"] = "GoogleIdToken"
    audience: str | None = None


@dataclass(frozen=True, kw_only=True)
class GoogleAccessToken(_GoogleAccount):
    """A Google service account's access token. It has either `service_account` or `key`."""

    kind: Literal["GoogleAccessToken"] = "GoogleAccessToken"
    scopes: list[str] | None = field(default=None, hash=False)


GoogleAuth = GoogleIdToken | GoogleAccessToken
Auth = OAuth2Client | GoogleAuth
_KINDS: dict[str, type[Auth]] = {kind.kind: kind for kind in (OAuth2Client, GoogleIdToken, GoogleAccessToken)}
SECRET_ARGUMENTS = {argument.name for kind in _KINDS.values() for argument in fields(kind) if not argument.repr}


def load_auth(values: Mapping[str, Any]) -> Auth:
    """Build credentials that were checked when they were stored."""
    return _KINDS[values["kind"]](**values)


def check_auth(given: object) -> Auth:
    """Build credentials from an untrusted JSON object, in which null is not set. Raises ValueError."""
    if not isinstance(given, Mapping) or (kind := _KINDS.get(str(given.get("kind")))) is None:
        raise ValueError(f"auth must be one of {', '.join(_KINDS)}.")
    names = [argument.name for argument in fields(kind)]
    if given.keys() - names:
        raise ValueError(f"auth: it takes only {', '.join(names)}.")
    required = ("token_url", "client_id", "client_secret") if kind is OAuth2Client else ()
    wanted = [name for name in names if name in required or given.get(name) is not None]
    auth = load_auth({name: _check_argument(name, given.get(name)) for name in wanted})
    if not isinstance(auth, OAuth2Client) and bool(auth.service_account) == bool(auth.key):
        raise ValueError("auth: give either service_account or key. If you read one from a variable, is it set?")
    if isinstance(auth, GoogleIdToken) and "?" in (auth.audience or ""):
        raise ValueError("auth: audience must have no query, which may hold a key, and would be in every token.")
    return auth


def secrets_of(auth: Auth) -> list[str]:
    """List the texts in these credentials that must never be shown."""
    if isinstance(auth, OAuth2Client):
        return header_and_parts(auth.client_secret)
    return [auth.parsed_key.private_key] if auth.parsed_key else []


def _check_argument(name: str, value: object) -> object:
    if name == "key":
        return _check_key(value)
    if name == "scopes":
        if not (isinstance(value, list) and 1 <= len(value) <= MAX_SCOPES):
            raise ValueError(f"auth: scopes must be a list of 1 to {MAX_SCOPES} scopes.")
        return [check_line("auth: a scope", scope) for scope in value]
    text = check_line(f"auth: {name}", value)
    if name == "token_url" and (problem := endpoint_url_problem(text)):
        raise ValueError(f"auth: token_url: {problem}.")
    if name == "secret_in" and text not in ("header", "body"):
        raise ValueError('auth: secret_in must be "header" or "body".')
    if name == "service_account" and not re.fullmatch(ACCOUNT_PATTERN, text):
        raise ValueError("auth: service_account must be an account's email address, in lower case.")
    return text


def _check_key(key: object) -> str:
    if not isinstance(key, str):
        raise ValueError(_NOT_A_KEY)
    if len(key) > MAX_KEY_LENGTH:
        raise ValueError(f"auth: key is over {MAX_KEY_LENGTH} characters.")
    if problem := endpoint_url_problem(_parse_key(key).token_uri):
        raise ValueError(f"auth: the key's token_uri: {problem}.")
    return key


def _parse_key(key: str) -> GoogleKey:
    try:
        document = json.loads(key.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        raise ValueError(_NOT_A_KEY) from None
    match document:
        case {"type": "service_account", "client_email": str(email), "private_key": str(pem), "token_uri": str(uri)}:
            key_id = document.get("private_key_id")
            return GoogleKey(email, pem, uri, key_id if isinstance(key_id, str) else None)
    raise ValueError(_NOT_A_KEY)
