"""The connections to workers, kept within the files that are set aside for them."""

import errno
import socket
import sys
from importlib.metadata import version
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver

_MAX_HEADER_BYTES = 64 * 1024  # A security policy or a cookie can be well over aiohttp's 8 kB.
_KEEP_ALIVE_SECONDS = 1.0  # Below any server's, so that no call is sent down a connection that is being closed.


class Connections:
    """Sends a request through a pool of connections or, if that is full, through one socket that it then closes.

    aiohttp limits neither its idle connections nor the sockets with which it tries a name's addresses at once. So the
    pool is limited here: it gets only the lowest file numbers.
    """

    def __init__(self, resolver: AbstractResolver, pooled_files: int) -> None:
        self._pooled_files = pooled_files
        self._pooled = _session(resolver, keepalive_timeout=_KEEP_ALIVE_SECONDS, socket_factory=self._low_socket)
        self._single = _session(resolver, force_close=True, happy_eyeballs_delay=None)

    async def request(self, *arguments: Any, **options: Any) -> aiohttp.ClientResponse:
        try:
            return await self._pooled.request(*arguments, allow_redirects=False, **options)
        except aiohttp.ClientConnectorError as error:
            if error.errno != errno.EMFILE:
                raise
        return await self._single.request(*arguments, allow_redirects=False, **options)

    async def close(self) -> None:
        await self._pooled.close()
        await self._single.close()

    def _low_socket(self, address: aiohttp.AddrInfoType) -> socket.socket:
        made = socket.socket(*address[:3])
        if sys.platform != "win32" and made.fileno() >= self._pooled_files:  # POSIX gives the lowest free number.
            made.close()
            raise OSError(errno.EMFILE, "the pool of connections is full")
        return made


def _session(resolver: AbstractResolver, **options: Any) -> aiohttp.ClientSession:
    session = aiohttp.ClientSession(
        # No limit here: the dispatcher has them. A shared one would let one worker hold up the rest.
        connector=aiohttp.TCPConnector(limit=0, resolver=resolver, **options),
        headers={"User-Agent": f"takoform-cron/{version('pulumi-takoform')}", "Accept-Encoding": "identity"},
        max_line_size=_MAX_HEADER_BYTES,
        max_field_size=_MAX_HEADER_BYTES,
        cookie_jar=aiohttp.DummyCookieJar(),
    )
    # Or aiohttp sends a GET, a PUT or a DELETE again when the connection breaks, and the job may run twice.
    session._retry_connection = False
    return session
