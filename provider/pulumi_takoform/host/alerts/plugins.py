"""Send one message through apprise, by its public interface. Each message has a plugin object of its own."""

import logging
import re
from typing import Any

from pulumi_takoform.host.alerts.messages import Message
from pulumi_takoform.host.errors import StartError

NO_REPLY = "no connection, or no reply"
REPLY_SECONDS = 30.0  # With apprise's 4, a service that is only slow would get each message again and again.

Arguments = dict[str, Any]
"""What apprise makes a plugin from. They hold the URL's secrets."""


def arguments_in(url: str) -> Arguments | None:
    """Parse a channel's URL, and overrule the options that could lose a message. None if apprise cannot parse it."""
    try:
        import apprise
    except ImportError:
        raise StartError('Alerts need the extra "notify": add [notify] to the package that you install.') from None
    for library in ("apprise", "urllib3"):  # Their log lines can quote a URL.
        logging.getLogger(library).propagate = False
    try:
        given: Arguments | None = apprise.plugins.url_to_dict(url)  # type: ignore[no-untyped-call]
        return given and given | {
            "redirect": False,  # A redirected POST becomes a GET with no message, and a login page answers it 200.
            "rto": max(float(given.get("rto", 0)), REPLY_SECONDS),
            "overflow": "truncate",  # One that is refused as too long would block the rest.
            "optional": False,
            "retry": 0,
        }
    except Exception:
        return None


def new_plugin(arguments: Arguments) -> Any:
    """Return apprise's plugin for these arguments, or None if it refuses them."""
    import apprise

    # With no deadline, apprise sends in the caller's thread, and not in its one pool for all channels.
    in_this_thread = apprise.AppriseAsset(async_mode=False, service_timeout=0)
    return apprise.Apprise.instantiate(dict(arguments), asset=in_this_thread)


def send(arguments: Arguments, message: Message) -> str | None:
    """Send a message, and return what went wrong, if anything did, in words that hold no part of the URL."""
    import apprise

    result = apprise.Apprise(new_plugin(arguments)).notify(message.body, message.title, message.type, "text")
    if result:
        return None
    said = " ".join(entry.message for entry in result.logs()).lower()  # A result has no field for the status.
    if status := re.search(r"error=([1-5]\d\d)\b", said):
        return describe_status(int(status[1]))
    return NO_REPLY if "connection error" in said else "the service did not take it"


def describe_status(status: int) -> str:
    return f"HTTP {status}, a redirect, which is not followed" if 300 <= status < 400 else f"HTTP {status}"
