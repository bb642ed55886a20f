"""Request a URL each minute while the scheduler is well, so that an outside monitor notices when it is not."""

import logging
from collections.abc import Callable

import aiohttp
from yarl import URL

from pulumi_takoform.host.alerts.channels import describe_status
from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.store.db.clock import Clock
from pulumi_takoform.host.store.scheduling.matches import minute_of

log = logging.getLogger(__name__)
_TIMEOUT = aiohttp.ClientTimeout(total=10)


def parse_url(text: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise StartError("--heartbeat-url must start with http:// or https:// and a host.")
    return url


class Heartbeat:
    def __init__(self, url: URL, clock: Clock, well: Callable[[], bool]) -> None:
        self._url, self._clock, self._well = url, clock, well
        self._minute: int | None = None

    async def step(self) -> None:
        if (minute := minute_of(self._clock.now())) != self._minute and self._well():
            self._minute = minute
            if cause := await self._request():
                log.warning("heartbeat failed", extra={"fields": {"cause": cause}})

    async def _request(self) -> str | None:
        """Returns what went wrong, in words that hold no part of the URL."""
        try:
            # Like apprise, it goes through the proxy that the environment names.
            async with (
                aiohttp.ClientSession(trust_env=True, timeout=_TIMEOUT) as http,
                http.get(self._url, allow_redirects=False) as reply,
            ):
                return None if 200 <= reply.status < 300 else describe_status(reply.status)
        except Exception as error:
            return type(error).__name__
