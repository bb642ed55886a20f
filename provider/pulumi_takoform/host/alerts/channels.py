"""Where messages go: the values of `--notify`, each as one of apprise's services."""

import asyncio
import os
import re
import threading
import uuid
from collections.abc import Sequence
from concurrent.futures import Future

from pulumi_takoform.digests import slow_digest
from pulumi_takoform.form.names import IDENTIFIER_PATTERN
from pulumi_takoform.host.alerts import escaping, incidents, plugins
from pulumi_takoform.host.alerts.messages import Message
from pulumi_takoform.host.errors import StartError

_VALUE = re.compile(r"(?:([^=:/]*)=)?(.*)", re.DOTALL)
_SEPARATORS = " \t\r\n,;"
_BETWEEN_VALUES = re.compile(rf"[{_SEPARATORS}]+(?=(?:[\w.-]+=)?[A-Za-z0-9]+://)")
_SEND_SECONDS = 60.0  # For a whole message, which can take several requests, or get a reply that never ends.
_MOST_CHARACTERS = 3000
_ESCAPES = {"NotifyJSON": escaping.exact, "NotifyForm": escaping.exact, "NotifyXML": escaping.for_xml}
_TEST = Message("Test from takoform-cron", "Alerts about triggers will arrive here.", "info")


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
        self._arguments = plugins.arguments_in(url) or {}
        plugin = plugins.new_plugin(self._arguments) if self._arguments else None
        if plugin is None:
            raise StartError(
                f"{named} is not a URL that apprise can use. It is not shown, as it is a secret. "
                "A plain webhook is jsons://HOST/PATH, and apprise's documentation has the form for each service."
            )
        self.service = str(plugin.service_name)
        if incidents.cannot_close(plugin):
            raise StartError(
                f"{named} is for {self.service}, where apprise can open an incident but not close it, so each "
                "recovery would open another. Use another service, or a webhook: jsons://HOST/PATH."
            )
        self.number = number
        self.plugin_name = type(plugin).__name__
        self.space: str | None = space
        self.key = slow_digest(os.fsencode(value), b"takoform-cron channel")
        self.opens_incidents = incidents.can_open_and_close(self.plugin_name)
        self.room: int = min(plugin.body_maxlen, _MOST_CHARACTERS)
        """How many characters a message's body may have."""
        self.escape = _ESCAPES.get(self.plugin_name, escaping.for_people)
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
            return plugins.NO_REPLY

    async def send_test(self) -> str | None:
        """Send a test message, or open a test incident and close it. Returns what went wrong, if anything did."""
        if not self.opens_incidents:
            return await self.send(_TEST)
        test = _TEST._replace(incident=f"takoform-cron-test-{uuid.uuid4().hex}")
        return await self.send(test._replace(type="failure")) or await self.send(test._replace(type="success"))

    def _send(self, message: Message) -> str | None:
        try:
            if self.opens_incidents:
                return incidents.send(self.plugin_name, self._arguments, message)
            return plugins.send(self._arguments, message)
        except Exception as error:  # Its text could quote the URL.
            return type(error).__name__


def parse(values: Sequence[str]) -> list[Channel]:
    """Return the channels in the values of `--notify`. One that is given twice is one channel.

    Commas and semicolons separate URLs too, as they do in apprise's own lists.
    """
    given = (value.strip(_SEPARATORS) for value in values if value not in (",", ";"))
    listed = [url for value in given for url in _BETWEEN_VALUES.split(value)]
    return [Channel(listed.index(value) + 1, value) for value in dict.fromkeys(listed)]
