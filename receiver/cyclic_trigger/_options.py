"""Check a receiver's options when it is made, and not at the first trigger, which may be a month away."""

import re
from collections.abc import Sequence
from enum import Enum
from urllib.parse import unquote, urlsplit

from cyclic_trigger._protocol import MAX_TIME_LIMIT, PATH


class Unset(Enum):
    """The default of `token`. It cannot be None, which is what an unset variable gives."""

    NO_TOKEN = "no token"


def check_times(min_interval: float, time_limit: float) -> None:
    if not (isinstance(min_interval, int | float) and min_interval >= 0):
        raise ValueError(f"min_interval must be 0 or more seconds, not {min_interval!r}")
    if not (isinstance(time_limit, int | float) and 0 < time_limit <= MAX_TIME_LIMIT):
        raise ValueError(f"time_limit must be over 0 seconds and at most {MAX_TIME_LIMIT} (a week), not {time_limit!r}")


def route_under(path: str) -> str:
    """The trigger's route, decoded as a server hands it over."""
    if not (isinstance(path, str) and re.fullmatch(r"(/[^/?#\s]+)*/?", path)):
        raise ValueError(f'path must be the path of the worker\'s url, such as "/jobs/digest", not {path!r}')
    if "/.well-known/cyclic-trigger" in path:
        raise ValueError(f"path must be only the part before {PATH}, not {path!r}")
    return unquote(path.rstrip("/")) + PATH


def tokens_of(token: str | Sequence[str] | Unset) -> list[str]:
    if isinstance(token, Unset):
        return []
    tokens = token if isinstance(token, list | tuple) else [token]
    if not tokens or not all(isinstance(each, str) and each.strip() for each in tokens):
        raise ValueError(
            "token must be a string or a list of strings, and none may be empty or None. Is its variable set? "
            "To let anyone call, leave token out."
        )
    stripped = [str(each).strip() for each in tokens]  # A secret's file often ends in a newline.
    if not all(each.isascii() and each.isprintable() for each in stripped):
        raise ValueError("token must be printable ASCII, because it is sent in a header")
    return stripped


def check_report_to(report_to: str, background: bool) -> None:
    if not background:
        raise ValueError("report_to needs background=True. Without that, the reply itself carries the result.")
    if not (isinstance(report_to, str) and _is_base_url(report_to)):  # Not quoted: it may have a password in it.
        raise ValueError(
            'report_to must be the host\'s address, such as "https://cron.example", '
            "in ASCII and with no credentials, query or fragment"
        )


def _is_base_url(url: str) -> bool:
    if not re.fullmatch(r"https?://[!-~]+", url) or re.search("[@?#]", url):
        return False
    try:
        parts = urlsplit(url)
        return bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:
        return False
