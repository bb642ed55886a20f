"""Request a URL each minute while a failed job would be told of, so that an outside monitor notices when not."""

import logging
from collections.abc import Callable, Mapping

import aiohttp
from sqlalchemy import exists, select
from sqlalchemy.exc import SQLAlchemyError
from yarl import URL

from pulumi_takoform.host.alerts.plugins import describe_status
from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.store.alerts import outbox
from pulumi_takoform.host.store.alerts.outbox import Subscription
from pulumi_takoform.host.store.db.database import Database, cause_of
from pulumi_takoform.host.store.db.schema import schedules
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.scheduling.matches import minute_of

log = logging.getLogger(__name__)
_TIMEOUT = aiohttp.ClientTimeout(total=10)
_STUCK_SECONDS = 600


def parse_url(text: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise StartError("--heartbeat-url must start with http:// or https:// and a host.")
    return url


class Heartbeat:
    def __init__(
        self, url: URL, database: Database, ready: Callable[[], bool], channels: Mapping[int, Subscription]
    ) -> None:
        """`ready` says whether the scheduler is, and `channels` has this replica's channels by their numbers."""
        self._url = url
        self._database = database
        self._ready = ready
        self._channels = channels
        self._sent_in: int | None = None
        self._withheld_in: int | None = None

    async def step(self) -> None:
        """Send this minute's heartbeat, as soon as there is no reason to withhold it."""
        minute = minute_of(self._database.clock.now())
        if minute == self._sent_in or not self._ready():
            return
        try:
            reason = await self._database.read(self._reason_to_withhold)
        except SQLAlchemyError as error:
            reason = f"the database cannot be read: {cause_of(error)}"
        if reason is None:
            self._sent_in = minute
            if cause := await self._request():
                log.warning("heartbeat failed", extra={"fields": {"cause": cause}})
        elif minute != self._withheld_in:
            self._withheld_in = minute
            log.warning("heartbeat withheld", extra={"fields": {"cause": reason}})

    def _reason_to_withhold(self, tx: Transaction) -> str | None:
        if not tx.scalar(select(exists().select_from(schedules))):
            return "the host has no triggers"
        for number, subscription in self._channels.items():
            if outbox.is_stuck(tx, subscription, _STUCK_SECONDS):
                return f"an alert has waited over {_STUCK_SECONDS // 60} minutes for channel {number}"
        return None

    async def _request(self) -> str | None:
        """Request the URL, and return what went wrong in words that hold no part of it."""
        try:
            # Like apprise, it goes through the proxy that the environment names.
            async with (
                aiohttp.ClientSession(trust_env=True, timeout=_TIMEOUT) as http,
                http.get(self._url, allow_redirects=False) as reply,
            ):
                return None if 200 <= reply.status < 300 else describe_status(reply.status)
        except Exception as error:
            return type(error).__name__
