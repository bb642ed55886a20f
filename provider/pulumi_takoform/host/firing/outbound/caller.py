"""One attempt to call a worker."""

import asyncio
import math
from functools import lru_cache

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from pulumi_takoform import protocol, retry_after
from pulumi_takoform.form.endpoint import RunIdentity
from pulumi_takoform.host import service_text
from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.outbound import exchanges
from pulumi_takoform.host.firing.outbound.allow_list import AllowList, AllowListResolver, ForbiddenAddressError
from pulumi_takoform.host.firing.outbound.connections import Connections
from pulumi_takoform.host.firing.outbound.deadlines import Deadlines
from pulumi_takoform.host.firing.outbound.exchanges import Exchange
from pulumi_takoform.host.firing.outbound.resolver import SeparateResolver
from pulumi_takoform.host.store.workers.versions import CallTarget
from pulumi_takoform.protocol import Outcome, Verdict, failed
from pulumi_takoform.text import printable, shorten

_NO_TYPE = ["Content-Type"]  # Or a POST with no body would claim to have one.
_CONNECT_SECONDS = 10.0
_FROZEN_SECONDS = 2.0
_FROZEN = Verdict(
    Outcome.INTERRUPTED,
    "The host was frozen or overloaded past the call's time-out, and found no reply afterwards. The work may have run.",
)


@lru_cache(maxsize=64)
def _connect_within(seconds: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(connect=seconds, ceil_threshold=math.inf)


class Caller:
    def __init__(self, allow_list: AllowList, limits: Limits, resolver: AbstractResolver | None = None) -> None:
        self._allow_list = allow_list
        self._deadlines = Deadlines()
        self._url = lru_cache(maxsize=4096)(self._allowed_url)
        self._connections = Connections(
            AllowListResolver(allow_list, resolver or SeparateResolver()), limits.pooled_files
        )

    async def close(self) -> None:
        await self._connections.close()

    async def call(self, target: CallTarget, window_seconds: float, run: RunIdentity | None = None) -> Attempt:
        """Try a call once. A connection is given no longer than the rest of the window."""
        if target.endpoint and run:
            return await self._attempt(exchanges.call_endpoint(target, target.endpoint, run), target, window_seconds)
        return await self._attempt(exchanges.wake_worker(target), target, window_seconds)

    async def readiness_problem(self, target: CallTarget) -> str | None:
        """Ask with OPTIONS, which runs no work, and return why that does not show a receiver."""
        return (await self._attempt(exchanges.ask_readiness(target), target, _CONNECT_SECONDS)).verdict.detail or None

    async def _attempt(self, exchange: Exchange, target: CallTarget, window_seconds: float) -> Attempt:
        """Make a request. Whatever it leads to passes here, where the worker's secrets are cut out of it."""
        attempt = await self._request(exchange, target, window_seconds)
        if not attempt.verdict.detail:
            return attempt
        detail = service_text.admit(attempt.verdict.detail, [target.settings.secrets])
        return attempt._replace(verdict=attempt.verdict._replace(detail=detail))

    async def _request(self, exchange: Exchange, target: CallTarget, window_seconds: float) -> Attempt:
        url = self._url(target.url, target.settings.has_secrets, target.endpoint is not None, target.settings.query)
        if not isinstance(url, URL):
            return url
        # Connecting gets less than the whole time, so that a time-out there can be told from a slow reply.
        timeout = _connect_within(min(_CONNECT_SECONDS, window_seconds, 0.9 * target.timeout_seconds))
        loop = asyncio.get_running_loop()
        due, limit = loop.time() + target.timeout_seconds, asyncio.timeout(None)
        (due_together := self._deadlines.at(due)).add(limit)
        try:
            async with limit:
                reply = await self._connections.request(
                    exchange.method,
                    url,
                    data=exchange.body,
                    headers=exchange.headers,
                    timeout=timeout,
                    skip_auto_headers=None if exchange.body else _NO_TYPE,
                )
                async with reply:
                    wait = retry_after.seconds_to_wait(reply.headers) if reply.status >= 400 else None
                    return Attempt(await exchange.judge(reply), status=reply.status, retry_after=wait or 0)
        except aiohttp.ClientSSLError as error:
            untrusted = isinstance(error, aiohttp.ClientConnectorCertificateError)
            advice = "needs a certificate that this host trusts" if untrusted else "may speak plain http:// there"
            return Attempt(failed(f"TLS failed: {printable(str(error))}. The service {advice}."), Reach.NOT_CALLED)
        except aiohttp.ClientConnectorError as error:
            if isinstance(error.os_error, ForbiddenAddressError):
                return _not_called(str(error.os_error))
            return _no_connection(url, str(error.os_error))
        except aiohttp.ConnectionTimeoutError:
            return _no_connection(url, "it timed out")
        except TimeoutError:
            late = loop.time() - due > _FROZEN_SECONDS
            return Attempt(_FROZEN if late else protocol.timed_out(target.timeout_seconds), Reach.NO_REPLY)
        except (aiohttp.ClientError, OSError) as error:
            broken = f"The connection broke, or the reply was not HTTP: {printable(shorten(str(error), 300))}."
            return Attempt(failed(f"{broken} The work may have run. See the service's log."), Reach.NO_REPLY)
        finally:
            due_together.remove(limit)

    def _allowed_url(self, url: str, has_secrets: bool, is_endpoint: bool, query: str | None) -> URL | Attempt:
        if problem := self._allow_list.url_problem(url, with_secrets=has_secrets):
            return _not_called(problem)
        try:
            if is_endpoint:  # `encoded` leaves the path and the query exactly as they were given.
                return URL(f"{url}?{query}" if query else url, encoded=True)
            return URL(protocol.trigger_url(url))
        except ValueError:
            return _not_called("its host or port is malformed.")


def _not_called(problem: str) -> Attempt:
    return Attempt(failed(f"The worker's url was not called: {problem}"), Reach.NOT_CALLED)


def _no_connection(url: URL, cause: str) -> Attempt:
    detail = f"No connection to {url.origin()}: {printable(cause)}. Is the service running, and the worker's url right?"
    return Attempt(failed(detail), Reach.NO_CONNECTION)
