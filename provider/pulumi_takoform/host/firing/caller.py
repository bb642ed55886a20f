"""One attempt to call a worker."""

import math
from functools import lru_cache

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from pulumi_takoform import protocol
from pulumi_takoform.host.firing.guard import ForbiddenAddressError, Guard, GuardedResolver
from pulumi_takoform.protocol import Verdict, failed
from pulumi_takoform.text import printable

_CONNECT_SECONDS = 10.0
_MAX_HEADER_BYTES = 64 * 1024  # A security policy or a cookie can be well over aiohttp's 8 kB.
_KEEP_ALIVE_SECONDS = 1.0  # Below any server's, so that no call is sent down a connection that is being closed.


class NoConnectionError(Exception):
    """Nothing was sent, so the call can safely be tried again."""


@lru_cache(maxsize=64)
def _timeout(total: float, connect: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(total=total, connect=connect, ceil_threshold=math.inf)


class Caller:
    def __init__(self, guard: Guard, resolver: AbstractResolver | None = None) -> None:
        self._guard = guard
        self._target = lru_cache(maxsize=4096)(self._judge_target)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0,  # The dispatcher limits each worker. A shared limit would let one worker hold up the rest.
                resolver=GuardedResolver(guard, resolver or aiohttp.ThreadedResolver()),
                keepalive_timeout=_KEEP_ALIVE_SECONDS,
            ),
            headers=protocol.HEADERS,
            auto_decompress=False,
            max_line_size=_MAX_HEADER_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def close(self) -> None:
        await self._session.close()

    async def call(self, base_url: str, timeout_seconds: float, window_seconds: float) -> Verdict:
        """Raises NoConnectionError if no connection was made within the rest of the window."""
        url = self._target(base_url)
        if not isinstance(url, URL):
            return url
        timeout = _timeout(timeout_seconds, min(_CONNECT_SECONDS, window_seconds))
        try:
            async with self._session.post(url, data=protocol.BODY, allow_redirects=False, timeout=timeout) as reply:
                if reply.status != 200:
                    return protocol.judge_status(reply.status, reply.headers.get("Location"))
                body = b""
                while len(body) <= protocol.MAX_REPLY_BYTES and not reply.content.at_eof():
                    body += await reply.content.read(protocol.MAX_REPLY_BYTES + 1 - len(body))
                return protocol.judge_reply(body, reply.headers.getall(protocol.REPLY_HEADER, []))
        except aiohttp.ClientSSLError as error:
            untrusted = isinstance(error, aiohttp.ClientConnectorCertificateError)
            advice = "needs a certificate that this host trusts" if untrusted else "may speak plain http:// there"
            return failed(f"TLS failed: {printable(str(error))}. The service {advice}.")
        except aiohttp.ClientConnectorError as error:
            if isinstance(error.os_error, ForbiddenAddressError):
                return _not_called(str(error.os_error))
            raise NoConnectionError(_no_connection(url, str(error.os_error))) from None
        except aiohttp.ConnectionTimeoutError:
            raise NoConnectionError(_no_connection(url, "it timed out")) from None
        except TimeoutError:
            return protocol.timed_out(timeout_seconds)
        except (aiohttp.ClientError, OSError) as error:
            return failed(
                f"The connection broke, or the reply was not HTTP: {printable(str(error)[:300])}. The work may have "
                "run, so the call is not repeated. See the service's log."
            )

    def _judge_target(self, base_url: str) -> URL | Verdict:
        problem = self._guard.url_problem(base_url)
        try:
            return _not_called(problem) if problem else URL(protocol.trigger_url(base_url))
        except ValueError:
            return _not_called("its host or port is malformed.")


def _not_called(problem: str) -> Verdict:
    return failed(f"The worker's url was not called: {problem}")


def _no_connection(url: URL, cause: str) -> str:
    return f"No connection to {url.origin()}: {printable(cause)}. Is the service running, and the worker's url right?"
