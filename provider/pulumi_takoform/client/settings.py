"""Where a host is, and how to talk to it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.form.addresses import literal_address
from pulumi_takoform.form.names import DEFAULT_SPACE
from pulumi_takoform.text import quote

APIS = ("v2", "v1", "v1beta1")
"""The Host APIs, newest first."""

_SECRETS = ("TOKEN", "SECRET_KEY", "DATABASE", "NOTIFY", "HEARTBEAT_URL")

DEFAULT_RETRY_SECONDS = 60.0
TOKEN_ADVICE = "Set TAKOFORM_TOKEN to a token that this host takes."
START_A_HOST = (
    "No Takoform host is configured. Start one with `takoform-cron serve`, then set TAKOFORM_ENDPOINT and "
    "TAKOFORM_TOKEN as it shows."
)
NO_ENDPOINT = f"{START_A_HOST} A stack can also name its host: `pulumi config set takoform:endpoint URL`."


@dataclass(frozen=True)
class Settings:
    endpoint: str
    """The host's origin, as `normal_endpoint` returns it."""
    token: str | None = field(default=None, repr=False)
    retry_seconds: float = DEFAULT_RETRY_SECONDS
    token_advice: str = TOKEN_ADVICE
    newer_token: str | None = field(default=None, repr=False)
    """A token to try if the host refuses `token`, which may come from an old state."""

    def __post_init__(self) -> None:
        if self.token is None:
            return
        for token in filter(None, (self.token, self.newer_token)):
            check_token(token)
        url = urlsplit(self.endpoint)
        address = literal_address(url.hostname or "")
        if url.scheme == "http" and not (address.is_loopback if address else url.hostname == "localhost"):
            raise TakoformError(f"The token goes over plain HTTP only to loopback. Use https:// for {self.endpoint}.")


def from_environment(name: str) -> str | None:
    """Read TAKOFORM_<name>, without the line break that a secret store or `$(cat ...)` on Windows may leave.

    A secret may instead be in the file that TAKOFORM_<name>_FILE names.
    """
    variable = f"TAKOFORM_{name}"
    value, file = os.environ.get(variable, "").strip(), os.environ.get(f"{variable}_FILE", "").strip()
    if name not in _SECRETS or not file:
        return value or None
    if value:
        raise TakoformError(f"{variable} and {variable}_FILE are both set. Set only one.")
    return _secret_in(Path(file), f"{variable}_FILE")


def _secret_in(file: Path, variable: str) -> str:
    """No error quotes the path, which may be the secret itself, put in the wrong variable."""
    try:
        secret = file.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "It is not UTF-8 text"
        raise TakoformError(f"Cannot read the file that {variable} names: {cause}.") from None
    if not secret:
        raise TakoformError(f"The file that {variable} names is empty.")
    return secret


def check_token(token: str) -> str:
    if not re.fullmatch("[!-~]+", token):
        raise TakoformError("The token must be printable ASCII, with no white space inside it.")
    return token


def origin_of(url: str) -> str | None:
    """Return the scheme, host and port of a plain http(s) URL, always spelt one way. None for any other text."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    default_port = {"http": 80, "https": 443}.get(parts.scheme)
    if not host or not default_port or not re.fullmatch(r"[!-~]+", url) or re.search(r"[@?#\\]", url):
        return None
    shown = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{shown}" + ("" if port in (None, default_port) else f":{port}")


@lru_cache  # It is called for each resource of a program.
def normal_endpoint(endpoint: str) -> str:
    """Check an endpoint and spell it one way, so that a trailing slash does not look like a move to another host."""
    endpoint = endpoint.strip()
    origin = origin_of(endpoint)
    if origin is None:
        shown = "" if re.search("[@?#]", endpoint) else f" {quote(endpoint)}"
        raise TakoformError(
            f'The endpoint{shown} must be an http(s) URL such as "https://host.example", with no credentials, '
            "query or fragment."
        )
    if urlsplit(endpoint).path.strip("/"):
        raise TakoformError(f"The endpoint is the host's origin, with no path: {quote(origin)}.")
    return origin


def chosen_api(text: str | None) -> str | None:
    """Check the setting that picks a Host API."""
    if text is not None and text not in APIS:
        raise TakoformError(f"takoform:api (TAKOFORM_API) must be one of {', '.join(APIS)}, not {quote(text)}.")
    return text


def retry_seconds(text: str | None) -> float:
    """Read the setting that says when retries end."""
    if text is None:
        return DEFAULT_RETRY_SECONDS
    if not re.fullmatch(r"[0-9]{1,4}(\.[0-9]+)?", text) or float(text) > 3600:
        raise TakoformError(
            f"takoform:retrySeconds (TAKOFORM_RETRY_SECONDS) must be a number from 0 to 3600, not {quote(text)}."
        )
    return float(text)


class StackSetting(NamedTuple):
    """A setting that stack config gives, or else the environment."""

    config_key: str
    variable: str
    parse: Callable[[str | None], object]


STACK_SETTINGS = {
    "endpoint": StackSetting("endpoint", "ENDPOINT", lambda text: text and normal_endpoint(text)),
    "default_space": StackSetting("space", "SPACE", lambda text: text or DEFAULT_SPACE),
    "retry_seconds": StackSetting("retrySeconds", "RETRY_SECONDS", retry_seconds),
    "api": StackSetting("api", "API", chosen_api),
}
