"""Where messages go: the values of `--notify`, each as one of apprise's services."""

import asyncio
import logging
import os
import re
import threading
import uuid
from collections.abc import Sequence
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any

from pulumi_takoform.digests import slow_digest
from pulumi_takoform.form.names import IDENTIFIER_PATTERN
from pulumi_takoform.host.alerts import escaping, incidents
from pulumi_takoform.host.alerts.messages import Message
from pulumi_takoform.host.errors import StartError

_VALUE = re.compile(r"(?:([^=:/]*)=)?(.*)", re.DOTALL)
_SEPARATORS = " \t\r\n,;"
_BETWEEN_VALUES = re.compile(rf"[{_SEPARATORS}]+(?=(?:[\w.-]+=)?[A-Za-z0-9]+://)")
_REPLY_SECONDS = 30.0  # With apprise's 4, a service that is only slow would get each message again and again.
_SEND_SECONDS = 60.0  # For a whole message, which can take several requests, or get a reply that never ends.
_MOST_CHARACTERS = 3000
_NO_REPLY = "no connection, or no reply"
_ESCAPES = {"NotifyJSON": escaping.exact, "NotifyForm": escaping.exact, "NotifyXML": escaping.for_xml}
_TEST = Message("Test from takoform-cron", "Alerts about triggers will arrive here.", "info")
_complaints: ContextVar[list[str]] = ContextVar("complaints")


class Channel:
    """One value of `--notify`. Nothing that it shows, returns or raises holds any part of its URL."""

    def __init__(self, number: int, value: str) -> None:
        """Raises StartError if the value cannot be used."""
        named = f"Channel number {number} of --notify or TAKOFORM_NOTIFY"
        found = _VALUE.match(value)
        assert found
        space, url = found.groups()
        if space is not None and not re.fullmatch(IDENTIFIER_PATTERN, space):
            raise StartError(f"{named}: what comes before its = must be the name of a space.")
        self._service = _load_service(url)
        if self._service is None:
            raise StartError(
                f"{named} is not a URL that apprise can use. It is not shown, as it is a secret. "
                "A plain webhook is jsons://HOST/PATH, and apprise's documentation has the form for each service."
            )
        self.service = str(self._service.service_name)
        if incidents.cannot_close(self._service):
            raise StartError(
                f"{named} is for {self.service}, where apprise can open an incident but not close it, so each "
                "recovery would open another. Use another service, or a webhook: jsons://HOST/PATH."
            )
        self.number = number
        self.space: str | None = space
        self.key = slow_digest(os.fsencode(value), b"takoform-cron channel")
        self.opens_incidents = incidents.can_open_and_close(self._service)
        self.room: int = min(self._service.body_maxlen, _MOST_CHARACTERS)
        """How many characters a message's body may have."""
        self.escape = _ESCAPES.get(type(self._service).__name__, escaping.for_people)
        """Makes other people's text safe to put in a message to this service."""

    async def send(self, message: Message) -> str | None:
        """Send a message, and return what went wrong, if anything did.

        Each send has a thread of its own, so it waits for no other channel and does not keep the process from ending.
        """
        result = Future[str | None]()
        result.set_running_or_notify_cancel()
        threading.Thread(target=lambda: result.set_result(self._send(message)), name="alert", daemon=True).start()
        try:
            return await asyncio.wait_for(asyncio.wrap_future(result), _SEND_SECONDS)
        except TimeoutError:
            return _NO_REPLY

    async def send_test(self) -> str | None:
        """Send a test message, or open a test incident and close it. Returns what went wrong, if anything did."""
        if not self.opens_incidents:
            return await self.send(_TEST)
        test = _TEST._replace(incident=f"takoform-cron-test-{uuid.uuid4().hex}")
        return await self.send(test._replace(type="failure")) or await self.send(test._replace(type="success"))

    def _send(self, message: Message) -> str | None:
        _complaints.set(complaints := list[str]())
        try:
            if self._notify(message):
                return None
        except Exception as error:
            return type(error).__name__
        said = " ".join(complaints).lower()
        if status := re.search(r"error=([1-5]\d\d)\b", said):
            return describe_status(int(status[1]))
        return _NO_REPLY if "connection error" in said else "the service did not take it"

    def _notify(self, message: Message) -> bool:
        """Ask the service itself. `Apprise.notify` has one pool for all, and hides a failure under `optional=yes`."""
        if self.opens_incidents:
            return incidents.notify(self._service, message)
        return bool(self._service.notify(message.body, message.title, message.type, body_format="text"))


def parse(values: Sequence[str]) -> list[Channel]:
    """Return the channels in the values of `--notify`. One that is given twice is one channel.

    Commas and semicolons separate URLs too, as they do in apprise's own lists.
    """
    given = (value.strip(_SEPARATORS) for value in values if value not in (",", ";"))
    listed = [url for value in given for url in _BETWEEN_VALUES.split(value)]
    return [Channel(listed.index(value) + 1, value) for value in dict.fromkeys(listed)]


def describe_status(status: int) -> str:
    return f"HTTP {status}, a redirect, which is not followed" if 300 <= status < 400 else f"HTTP {status}"


def _load_service(url: str) -> Any:
    """Return apprise's plugin for a URL, or None if it has none that can use it."""
    try:
        import apprise
    except ImportError:
        raise StartError('--notify needs the extra "notify": in a checkout, pip install ".[notify]".') from None
    logging.getLogger("apprise").addFilter(_keep_out_of_the_log)
    for library in ("apprise", "urllib3"):  # The loggers below these quote URLs too, and no filter sees them.
        logging.getLogger(library).propagate = False
    try:
        service: Any = apprise.Apprise.instantiate(url)
    except Exception:
        return None
    if service is not None:
        service.redirects = False  # A redirected POST becomes a GET with no message, and a login page answers it 200.
        service.socket_read_timeout = max(service.socket_read_timeout, _REPLY_SECONDS)
        service.overflow_mode = apprise.OverflowMode.TRUNCATE  # One that is refused as too long would block the rest.
    return service


def _keep_out_of_the_log(record: logging.LogRecord) -> bool:
    """Keep what apprise logs for `Channel._send` alone. It can quote a URL, or a reply that echoes it."""
    _complaints.get([]).append(record.getMessage())
    return False
