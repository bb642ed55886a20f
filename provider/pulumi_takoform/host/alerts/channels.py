"""Where messages go: the values of `--notify`, and the one place that uses apprise."""

import logging
import os
import re
from collections.abc import Sequence
from contextvars import ContextVar

from pulumi_takoform.digests import slow_digest
from pulumi_takoform.form.names import IDENTIFIER_PATTERN
from pulumi_takoform.host.alerts.messages import Message
from pulumi_takoform.host.errors import StartError

_VALUE = re.compile(r"(?:([^=:/]*)=)?(.*)", re.DOTALL)
_REPLY_SECONDS = 30.0  # With apprise's 4, a service that is only slow would get each message again and again.
_MOST_CHARACTERS = 3000
_complaints: ContextVar[list[str]] = ContextVar("complaints")


class Channel:
    """Nothing that it shows, returns or raises holds any part of its URL."""

    def __init__(self, number: int, value: str) -> None:
        try:
            import apprise
        except ImportError:
            raise StartError('--notify needs the extra "notify": in a checkout, pip install ".[notify]".') from None
        logging.getLogger("apprise").addFilter(_keep_out_of_the_log)
        for library in ("apprise", "urllib3"):  # The loggers below these quote URLs too, and no filter sees them.
            logging.getLogger(library).propagate = False
        found = _VALUE.match(value.strip())
        assert found
        space, url = found.groups()
        if space is not None and not re.fullmatch(IDENTIFIER_PATTERN, space):
            raise StartError(f"--notify number {number}: what comes before its = must be the name of a space.")
        self._apprise = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False))
        try:
            usable = self._apprise.add(url)
        except Exception:
            usable = False
        if not usable:
            raise StartError(
                f"--notify number {number} is not a URL that apprise can use. It is not shown, as it is a secret. "
                "A plain webhook is jsons://HOST/PATH, and apprise's documentation has the form for each service."
            )
        if len(self._apprise) > 1:
            raise StartError(f"--notify number {number} has several URLs. Give each a --notify of its own.")
        service = self._apprise[0]
        service.socket_read_timeout = max(service.socket_read_timeout, _REPLY_SECONDS)
        service.overflow_mode = apprise.OverflowMode.TRUNCATE  # One that is refused as too long would block the rest.
        self.number = number
        self.space: str | None = space
        self.service = str(service.service_name)
        self.room: int = min(service.body_maxlen, _MOST_CHARACTERS)
        self.key = slow_digest(os.fsencode(found[0]), b"takoform-cron channel")

    def send(self, message: Message) -> str | None:
        """Blocks. Returns what went wrong, if anything did."""
        _complaints.set(complaints := list[str]())
        try:
            if self._apprise.notify(message.body, message.title, message.type, body_format="text"):
                return None
        except Exception as error:
            return type(error).__name__
        said = " ".join(complaints).lower()
        if status := re.search(r"error=([1-5]\d\d)\b", said):
            return f"HTTP {status[1]}"
        return "no connection, or no reply" if "connection error" in said else "the service did not take it"


def parse(values: Sequence[str]) -> list[Channel]:
    """A value that is given twice is one channel."""
    return [Channel(values.index(value) + 1, value) for value in dict.fromkeys(values)]


def _keep_out_of_the_log(record: logging.LogRecord) -> bool:
    """What apprise logs can quote a URL, or a reply that echoes it."""
    _complaints.get([]).append(record.getMessage())
    return False
