"""The rules for each of a worker's call settings. No message quotes a value that could be secret.

Each check raises ValueError, or returns the value as it will be sent. White space around a value is stripped, because
a secret that is read from a file often ends in a line break. 3.0 counts as 3, since Pulumi returns numbers as floats.
"""

import re
from collections.abc import Iterable, Mapping
from typing import TypeGuard

from pulumi_takoform import protocol
from pulumi_takoform.form.endpoint import RUN_HEADERS
from pulumi_takoform.text import parse_duration, quote

MAX_VALUE_LENGTH = 8000
MAX_HEADERS = 32
MAX_HEADERS_LENGTH = 16_000
MIN_CATCH_UP, MAX_CATCH_UP = 120, 86_400
MAX_RETRY_FOR = 86_400
MAX_RETRIES = 10

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]{1,128}")
_CONNECTION_HEADERS = "host connection keep-alive proxy-connection upgrade te trailer transfer-encoding expect"
_REQUEST_HEADERS = "content-length content-encoding content-range range x-http-method-override"
_PROTOCOL_HEADERS = " ".join([protocol.REPLY_HEADER, *protocol.HEADERS])
_RESERVED = f"{_CONNECTION_HEADERS} {_REQUEST_HEADERS} {_PROTOCOL_HEADERS}".lower().split()
"""Headers that a worker may not set, because they would change how a call is sent or what it means."""
_RESERVED_FOR_ENDPOINTS = {*_RESERVED, *map(str.lower, RUN_HEADERS)} - {"content-type"}


def check_token(token: object) -> str:
    checked = check_line("token", token)
    if checked.lower().startswith("bearer "):
        raise ValueError('token: leave out "Bearer ", which the host adds.')
    return checked


def check_headers(headers: object) -> dict[str, str]:
    if not isinstance(headers, Mapping):
        raise ValueError('headers must be a mapping, such as {"X-Api-Key": key}.')
    if len(headers) > MAX_HEADERS:
        raise ValueError(f"headers: there are {len(headers)}, and a call takes at most {MAX_HEADERS}.")
    checked: dict[str, str] = {}
    for name, value in headers.items():
        if not (isinstance(name, str) and _HEADER_NAME.fullmatch(name)):
            raise ValueError("headers: a name is 1 to 128 letters, digits and hyphens, with no colon or white space.")
        if name.lower() in map(str.lower, checked):
            raise ValueError(f"header {quote(name)}: it is given twice, in different case.")
        checked[name] = check_line(f"header {quote(name)}", value)
    if sum(len(name) + len(value) for name, value in checked.items()) > MAX_HEADERS_LENGTH:
        raise ValueError(f"headers: together they are over {MAX_HEADERS_LENGTH} characters.")
    return checked


def check_header_names(names: Iterable[str], *, for_endpoint: bool) -> None:
    for name in names:
        if name.lower() in (_RESERVED_FOR_ENDPOINTS if for_endpoint else _RESERVED):
            raise ValueError(f"header {quote(name)}: it would break the call or the protocol, so it cannot be set.")


def check_query(query: object) -> str:
    """Its characters and its length are judged with the URL that it is part of."""
    if not isinstance(query, str):
        raise ValueError("query: it must be text.")
    return query


def check_retry_statuses(statuses: object) -> list[int]:
    return _check_statuses("retry_statuses", statuses, 400, 599, "[502, 503]")


def check_accept_statuses(statuses: object) -> list[int]:
    return _check_statuses("accept_statuses", statuses, 300, 399, "[302]")


def check_retries(count: object) -> int:
    if not _is_whole_number(count, 1, MAX_RETRIES):
        raise ValueError(f"retries must be a whole number from 1 to {MAX_RETRIES}. For none, leave it out.")
    return int(count)


def check_retry_seconds(seconds: object) -> int:
    if not _is_whole_number(seconds, 0, MAX_RETRY_FOR):
        raise ValueError(f"retryFor must be a whole number of seconds, up to {MAX_RETRY_FOR}.")
    return int(seconds)


def retry_for_seconds(length: str) -> int:
    """Return the seconds in a `retry_for`, such as "2h". Every call is tried for a minute, so that is the least."""
    if not 60 <= (seconds := parse_duration("retry_for", length)) <= MAX_RETRY_FOR:
        raise ValueError(f"retry_for {quote(length)}: it must be from 1m to 24h.")
    return seconds


def catch_up_seconds(length: str) -> int:
    """Return the seconds in a TimezoneSchedule's `catch_up`, such as "12h"."""
    if not MIN_CATCH_UP <= (seconds := parse_duration("catch_up", length)) <= MAX_CATCH_UP:
        raise ValueError(f"catch_up {quote(length)}: it must be from 2m to 24h. For none, leave it out.")
    return seconds


def check_line(label: str, value: object) -> str:
    """Check a value that may be sent in a header."""
    if not isinstance(value, str) or not (stripped := value.strip()):
        raise ValueError(f"{label}: it must be a string that is not empty. Is its variable set?")
    if len(stripped) > MAX_VALUE_LENGTH:
        raise ValueError(f"{label}: it is over {MAX_VALUE_LENGTH} characters.")
    if not (stripped.isascii() and stripped.isprintable()):
        raise ValueError(f"{label}: it must be one line of printable ASCII.")
    return stripped


def _check_statuses(name: str, statuses: object, least: int, most: int, example: str) -> list[int]:
    """Return the statuses sorted, and without repeats."""
    if not (isinstance(statuses, list | tuple) and all(_is_whole_number(status, least, most) for status in statuses)):
        raise ValueError(f"{name} must be a list of HTTP statuses from {least} to {most}, such as {example}.")
    return sorted({int(status) for status in statuses})


def _is_whole_number(value: object, least: int, most: int) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and least <= value <= most and value % 1 == 0
