"""Check a receiver's options when it is made, and not at the first trigger, which may be a month away."""

import re
from collections.abc import Sequence
from enum import Enum
from urllib.parse import unquote, urlsplit

from cyclic_trigger._protocol import MAX_TIME_LIMIT, PATH


class Unset(Enum):
    """Marks an option that was left out. None cannot do that, since it is also what an unset variable gives."""

    UNSET = "unset"


def check_times(min_interval: float, time_limit: float) -> None:
    if not (isinstance(min_interval, int | float) and min_interval >= 0):
        raise ValueError(f"min_interval must be 0 or more seconds, not {min_interval!r}")
    if not (isinstance(time_limit, int | float) and 0 < time_limit <= MAX_TIME_LIMIT):
        raise ValueError(f"time_limit must be over 0 seconds and at most {MAX_TIME_LIMIT} (a week), not {time_limit!r}")


def route_for(path: str) -> str:
    """Return the trigger's route under `path`, decoded as a server hands it over."""
    if not (isinstance(path, str) and re.fullmatch(r"(/[^/?#\s]+)*/?", path)):
        raise ValueError(f'path must be the path of the worker\'s url, such as "/jobs/digest", not {path!r}')
    if "/.well-known/cyclic-trigger" in path:
        raise ValueError(f"path must be only the part before {PATH}, not {path!r}")
    return unquote(path.rstrip("/")) + PATH


def accepted_tokens(token: str | Sequence[str] | Unset) -> list[str]:
    """Return the tokens that a call may carry. An empty list means that a call needs none."""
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


def host_address(report_to: str | Unset | None, background: bool) -> str | None:
    """Return the address that beats and reports go to, or None if there are to be none."""
    if isinstance(report_to, Unset) and background:
        raise ValueError(
            'background=True needs report_to, the host\'s address, such as "https://cron.example". Without it the host '
            "counts work that fails as a success. To accept that, pass report_to=None."
        )
    if isinstance(report_to, Unset) or report_to is None:
        return None
    if not background:
        raise ValueError("report_to needs background=True. Without that, the reply itself carries the result.")
    if not (isinstance(report_to, str) and _is_base_url(report_to)):  # Not quoted: it may have a password in it.
        raise ValueError(
            'report_to must be the host\'s address, such as "https://cron.example", '
            "in ASCII and with no credentials, query or fragment"
        )
    return report_to


def _is_base_url(url: str) -> bool:
    if not re.fullmatch(r"https?://[!-~]+", url) or re.search("[@?#]", url):
        return False
    try:
        parts = urlsplit(url)
        return bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:
        return False
