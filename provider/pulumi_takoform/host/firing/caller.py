"""One attempt to call a worker."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from functools import lru_cache

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from pulumi_takoform import protocol
from pulumi_takoform.host import service_text
from pulumi_takoform.host.firing.connections import Connections
from pulumi_takoform.host.firing.deadlines import Deadlines
from pulumi_takoform.host.firing.guard import ForbiddenAddressError, Guard, GuardedResolver
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.names import SeparateResolver
from pulumi_takoform.host.store.workers import Target
from pulumi_takoform.protocol import Outcome, Verdict, failed
from pulumi_takoform.text import printable

_Judge = Callable[[aiohttp.ClientResponse, Target], Awaitable[Verdict]]
_CONNECT_SECONDS = 10.0
_FROZEN_SECONDS = 2.0
_FROZEN = Verdict(
    Outcome.INTERRUPTED,
    "The host was frozen or overloaded past the call's time-out, and found no reply afterwards. The work may have run.",
)


class RetryError(Exception):
    """The call can be tried again: no connection was made, or the worker `answered` with one of its retry_statuses."""

    def __init__(self, detail: str, *, answered: bool = False, after: float = 0) -> None:
        super().__init__(detail)
        self.answered = answered
        self.after = after
        """The least wait, in seconds."""


class NoReplyError(Exception):
    """The call's time is over."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.detail)
        self.verdict = verdict


@lru_cache(maxsize=64)
def _connect_within(seconds: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(connect=seconds, ceil_threshold=math.inf)


class Caller:
    def __init__(self, guard: Guard, limits: Limits, resolver: AbstractResolver | None = None) -> None:
        self._guard = guard
        self._deadlines = Deadlines()
        self._url = lru_cache(maxsize=4096)(self._judge_url)
        self._connections = Connections(GuardedResolver(guard, resolver or SeparateResolver()), limits.pooled_files)

    async def close(self) -> None:
        await self._connections.close()

    async def call(self, target: Target, window_seconds: float) -> Verdict:
        """Raises RetryError or NoReplyError. A connection is given no longer than the rest of the window."""
        verdict = await self._request("POST", target, window_seconds, _judge_call)
        return (
            verdict._replace(detail=service_text.admit(verdict.detail, [target.secrets])) if verdict.detail else verdict
        )

    async def readiness_problem(self, target: Target) -> str | None:
        """Ask with OPTIONS, which runs no work."""
        try:
            detail = (await self._request("OPTIONS", target, _CONNECT_SECONDS, _judge_options)).detail
        except (RetryError, NoReplyError) as error:
            detail = str(error)
        return service_text.admit(detail, [target.secrets]) or None

    async def _request(self, method: str, target: Target, window_seconds: float, judge: _Judge) -> Verdict:
        url = self._url(target.url, bool(target.secrets))
        if not isinstance(url, URL):
            return url
        # Short of the whole time, so that a time-out with no connection is known for what it is.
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
            return failed(f"TLS failed: {printable(str(error))}. The service {advice}.")
        except aiohttp.ClientConnectorError as error:
            if isinstance(error.os_error, ForbiddenAddressError):
                return _not_called(str(error.os_error))
            raise RetryError(_no_connection(url, str(error.os_error))) from None
        except aiohttp.ConnectionTimeoutError:
            raise RetryError(_no_connection(url, "it timed out")) from None
        except TimeoutError:
            late = loop.time() - due > _FROZEN_SECONDS
            raise NoReplyError(_FROZEN if late else protocol.timed_out(target.timeout_seconds)) from None
        except (aiohttp.ClientError, OSError) as error:
            return failed(
                f"The connection broke, or the reply was not HTTP: {printable(str(error)[:300])}. The work may have "
                "run, so the call is not repeated. See the service's log."
            )
        finally:
            due_together.remove(limit)

    def _judge_url(self, base_url: str, has_secrets: bool) -> URL | Verdict:
        problem = self._guard.url_problem(base_url, with_secrets=has_secrets)
        try:
            return _not_called(problem) if problem else URL(protocol.trigger_url(base_url))
        except ValueError:
            return _not_called("its host or port is malformed.")


async def _judge_call(reply: aiohttp.ClientResponse, target: Target) -> Verdict:
    if reply.status != 200:
        verdict = protocol.judge_status(reply.status, reply.headers.get("Location"))
        if reply.status not in target.retry_statuses:
            return verdict
        detail = f"{verdict.detail} It is in retry_statuses, but the minute left no time for another try."
        raise RetryError(detail, answered=True, after=_retry_after(reply.headers))
    body = b""
    while len(body) <= protocol.MAX_REPLY_BYTES and not reply.content.at_eof():
        body += await reply.content.read(protocol.MAX_REPLY_BYTES + 1 - len(body))
    return protocol.judge_reply(body, reply.headers.getall(protocol.REPLY_HEADER, []))


async def _judge_options(reply: aiohttp.ClientResponse, target: Target) -> Verdict:
    said = reply.headers.getall(protocol.REPLY_HEADER, [])
    problem = protocol.readiness_problem(reply.status, said, has_token=target.secrets.token is not None)
    return failed(problem) if problem else protocol.ACCEPTED


def _retry_after(headers: Mapping[str, str]) -> float:
    """Seconds, or a date, which goes by the service's own clock if it shows that."""
    after = headers.get("Retry-After", "").strip()
    if after.isascii() and after.isdigit():
        return float(after)
    until, now = (parsedate_tz(text) for text in (after, headers.get("Date", "")))
    try:
        return mktime_tz(until) - (mktime_tz(now) if now else time.time()) if until else 0
    except (ValueError, OverflowError):
        return 0


def _not_called(problem: str) -> Verdict:
    return failed(f"The worker's url was not called: {problem}")


def _no_connection(url: URL, cause: str) -> str:
    return f"No connection to {url.origin()}: {printable(cause)}. Is the service running, and the worker's url right?"
