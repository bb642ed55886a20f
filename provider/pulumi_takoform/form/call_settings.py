"""The rules for a worker's token, headers and retries. No message quotes a value that could be secret.

Each check raises ValueError, or returns the value as it will be sent. White space around a value is stripped, because
a secret that is read from a file often ends in a line break.
"""

import re
from collections.abc import Mapping

from pulumi_takoform import protocol
from pulumi_takoform.form.endpoint import RUN_HEADERS
from pulumi_takoform.text import parse_duration, quote

MAX_VALUE_LENGTH = 8000
MAX_HEADERS = 32
MAX_HEADERS_LENGTH = 16_000
MAX_RETRY_FOR = 86_400

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]{1,128}")
_CONNECTION_HEADERS = "host connection keep-alive proxy-connection upgrade te trailer transfer-encoding expect"
_REQUEST_HEADERS = "content-length content-encoding content-range range x-http-method-override"
_PROTOCOL_HEADERS = " ".join([protocol.REPLY_HEADER, *protocol.HEADERS])
_RESERVED = f"{_CONNECTION_HEADERS} {_REQUEST_HEADERS} {_PROTOCOL_HEADERS}".lower().split()
"""Headers that a worker may not set, because they would change how a call is sent or what it means."""
_RESERVED_FOR_ENDPOINTS = {*_RESERVED, *map(str.lower, RUN_HEADERS)} - {"content-type"}


def check_call_token(token: object) -> str:
    checked = _check_header_value("token", token)
    if checked.lower().startswith("bearer "):
        raise ValueError('token: leave out "Bearer ", which the host adds.')
    return checked


def check_headers(headers: object, has_token: bool, *, for_endpoint: bool = False) -> dict[str, str]:
    if not isinstance(headers, Mapping):
        raise ValueError('headers must be a mapping, such as {"X-Api-Key": key}.')
    if len(headers) > MAX_HEADERS:
        raise ValueError(f"headers: there are {len(headers)}, and a call takes at most {MAX_HEADERS}.")
    checked: dict[str, str] = {}
    for name, value in headers.items():
        if not (isinstance(name, str) and _HEADER_NAME.fullmatch(name)):
            raise ValueError("headers: a name is 1 to 128 letters, digits and hyphens, with no colon or white space.")
        label = f"header {quote(name)}"
        if name.lower() in (_RESERVED_FOR_ENDPOINTS if for_endpoint else _RESERVED):
            raise ValueError(f"{label}: it would break the call or the protocol, so it cannot be set.")
        if name.lower() == "authorization" and has_token:
            raise ValueError(f"{label}: token is sent in that header. Give one or the other.")
        if name.lower() in map(str.lower, checked):
            raise ValueError(f"{label}: it is given twice, in different case.")
        checked[name] = _check_header_value(label, value)
    if sum(len(name) + len(value) for name, value in checked.items()) > MAX_HEADERS_LENGTH:
        raise ValueError(f"headers: together they are over {MAX_HEADERS_LENGTH} characters.")
    return checked


def check_retry_statuses(statuses: object) -> list[int]:
    """Return the statuses sorted and without repeats. 503.0 counts as 503, since Pulumi returns numbers as floats."""
    if not (isinstance(statuses, list | tuple) and all(status in range(400, 600) for status in statuses)):
        raise ValueError("retry_statuses must be a list of HTTP statuses from 400 to 599, such as [502, 503].")
    return sorted({int(status) for status in statuses})


def retry_for_seconds(length: str) -> int:
    """Return the seconds in a `retry_for`, such as "2h". Every call is tried for a minute, so that is the least."""
    if not 60 <= (seconds := parse_duration("retry_for", length)) <= MAX_RETRY_FOR:
        raise ValueError(f"retry_for {quote(length)}: it must be from 1m to 24h.")
    return seconds


def _check_header_value(label: str, value: object) -> str:
    if not isinstance(value, str) or not (stripped := value.strip()):
        raise ValueError(f"{label}: it must be a string that is not empty. Is its variable set?")
    if len(stripped) > MAX_VALUE_LENGTH:
        raise ValueError(f"{label}: it is over {MAX_VALUE_LENGTH} characters.")
    if not (stripped.isascii() and stripped.isprintable()):
        raise ValueError(f"{label}: it must be one line of printable ASCII, because it is sent in a header.")
    return stripped
