"""One attempt to call a worker."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import NamedTuple

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from pulumi_takoform import protocol, retry_after
from pulumi_takoform.host import service_text
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.outbound.allow_list import AllowList, AllowListResolver, ForbiddenAddressError
from pulumi_takoform.host.firing.outbound.connections import Connections
from pulumi_takoform.host.firing.outbound.deadlines import Deadlines
from pulumi_takoform.host.firing.outbound.resolver import SeparateResolver
from pulumi_takoform.host.store.workers.versions import CallTarget
from pulumi_takoform.protocol import Outcome, Verdict, failed
from pulumi_takoform.text import printable, shorten

_Judge = Callable[[aiohttp.ClientResponse, CallTarget], Awaitable["Attempt"]]
_CONNECT_SECONDS = 10.0
_FROZEN_SECONDS = 2.0
_FROZEN = Verdict(
    Outcome.INTERRUPTED,
    "The host was frozen or overloaded past the call's time-out, and found no reply afterwards. The work may have run.",
)


class Attempt(NamedTuple):
    """What came of one try at a call."""

    verdict: Verdict
    replied: bool = True
    """False if no connection was made, or the call's time ran out."""
    retry_after: float | None = None
    """If the call may be tried again: the least wait, in seconds."""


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

    async def call(self, target: CallTarget, window_seconds: float) -> Attempt:
        """Try a call once. A connection is given no longer than the rest of the window."""
        return await self._attempt("POST", target, window_seconds, _judge_call)

    async def readiness_problem(self, target: CallTarget) -> str | None:
        """Ask with OPTIONS, which runs no work, and return why that does not show a receiver."""
        return (await self._attempt("OPTIONS", target, _CONNECT_SECONDS, _judge_options)).verdict.detail or None

    async def _attempt(self, method: str, target: CallTarget, window_seconds: float, judge: _Judge) -> Attempt:
        """Make a request. Whatever it leads to passes here, where the worker's secrets are cut out of it."""
        attempt = await self._request(method, target, window_seconds, judge)
        if not attempt.verdict.detail:
            return attempt
        detail = service_text.admit(attempt.verdict.detail, [target.secrets])
        return attempt._replace(verdict=attempt.verdict._replace(detail=detail))

    async def _request(self, method: str, target: CallTarget, window_seconds: float, judge: _Judge) -> Attempt:
        url = self._url(target.url, bool(target.secrets))
        if not isinstance(url, URL):
            return url
        # Connecting gets less than the whole time, so that a time-out there can be told from a slow reply.
        timeout = _connect_within(min(_CONNECT_SECONDS, window_seconds, 0.9 * target.timeout_seconds))
        body = protocol.BODY if method == "POST" else None
        loop = asyncio.get_running_loop()
        due, limit = loop.time() + target.timeout_seconds, asyncio.timeout(None)
        (due_together := self._deadlines.at(due)).add(limit)
        try:
            async with limit:
                reply = await self._connections.request(
                    method, url, data=body, headers=target.secrets.sent, allow_redirects=False, timeout=timeout
                )
                async with reply:
                    return await judge(reply, target)
        except aiohttp.ClientSSLError as error:
            untrusted = isinstance(error, aiohttp.ClientConnectorCertificateError)
            advice = "needs a certificate that this host trusts" if untrusted else "may speak plain http:// there"
            return Attempt(failed(f"TLS failed: {printable(str(error))}. The service {advice}."))
        except aiohttp.ClientConnectorError as error:
            if isinstance(error.os_error, ForbiddenAddressError):
                return _not_called(str(error.os_error))
            return _no_connection(url, str(error.os_error))
        except aiohttp.ConnectionTimeoutError:
            return _no_connection(url, "it timed out")
        except TimeoutError:
            late = loop.time() - due > _FROZEN_SECONDS
            return Attempt(_FROZEN if late else protocol.timed_out(target.timeout_seconds), replied=False)
        except (aiohttp.ClientError, OSError) as error:
            broken = f"The connection broke, or the reply was not HTTP: {printable(shorten(str(error), 300))}."
            return Attempt(
                failed(f"{broken} The work may have run, so the call is not repeated. See the service's log.")
            )
        finally:
            due_together.remove(limit)

    def _allowed_url(self, base_url: str, has_secrets: bool) -> URL | Attempt:
        problem = self._allow_list.url_problem(base_url, with_secrets=has_secrets)
        try:
            return _not_called(problem) if problem else URL(protocol.trigger_url(base_url))
        except ValueError:
            return _not_called("its host or port is malformed.")


async def _judge_call(reply: aiohttp.ClientResponse, target: CallTarget) -> Attempt:
    if reply.status != 200:
        verdict = protocol.judge_status(reply.status, reply.headers.get("Location"))
        if reply.status not in target.retry_statuses:
            return Attempt(verdict)
        return Attempt(verdict, retry_after=retry_after.seconds_to_wait(reply.headers) or 0)
    body = b""
    while len(body) <= protocol.MAX_REPLY_BYTES and not reply.content.at_eof():
        body += await reply.content.read(protocol.MAX_REPLY_BYTES + 1 - len(body))
    return Attempt(protocol.judge_reply(body, reply.headers.getall(protocol.REPLY_HEADER, [])))


async def _judge_options(reply: aiohttp.ClientResponse, target: CallTarget) -> Attempt:
    said = reply.headers.getall(protocol.REPLY_HEADER, [])
    problem = protocol.readiness_problem(reply.status, said, has_token=target.secrets.token is not None)
    return Attempt(failed(problem) if problem else protocol.ACCEPTED)


def _not_called(problem: str) -> Attempt:
    return Attempt(failed(f"The worker's url was not called: {problem}"))


def _no_connection(url: URL, cause: str) -> Attempt:
    detail = f"No connection to {url.origin()}: {printable(cause)}. Is the service running, and the worker's url right?"
    return Attempt(failed(detail), replied=False, retry_after=0)
