"""Request a URL each minute while the scheduler is well, so that an outside monitor notices when it is not."""

import asyncio
import logging
from collections.abc import Callable

import aiohttp
from yarl import URL

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.matches import minute_of

log = logging.getLogger(__name__)
_TIMEOUT_SECONDS = 10


def parse_url(text: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise StartError("--heartbeat-url must start with http:// or https:// and a host.")
    return url


async def request(url: URL) -> str | None:
    """Returns what went wrong, in words that hold no part of the URL."""
    try:
        async with aiohttp.request("GET", url, timeout=aiohttp.ClientTimeout(_TIMEOUT_SECONDS)) as response:
            return None if response.ok else f"HTTP {response.status}"
    except Exception as error:
        return type(error).__name__


async def keep_requesting(url: URL, clock: Clock, well: Callable[[], bool]) -> None:
    requested = None
    while True:
        if (minute := minute_of(clock.now())) != requested and well():
            requested = minute
            if cause := await request(url):
                log.warning("heartbeat failed", extra={"fields": {"cause": cause}})
        await asyncio.sleep(1)
