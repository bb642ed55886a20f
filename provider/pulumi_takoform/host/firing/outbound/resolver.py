"""Look up each name in a thread of its own. In a shared pool, a few names that hang would hold up all the others."""

import asyncio
import socket
import threading
from concurrent.futures import Future

from aiohttp.abc import AbstractResolver, ResolveResult


class SeparateResolver(AbstractResolver):
    """aiohttp caches the answers, and has the calls to one origin share a look-up."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found: Future[list[ResolveResult]] = Future()
        found.set_running_or_notify_cancel()

        def look_up() -> None:
            try:
                found.set_result(_addresses(host, port, family))
            except Exception as error:
                found.set_exception(error)

        try:
            threading.Thread(target=look_up, name="name-look-up", daemon=True).start()
        except RuntimeError:
            raise OSError("the host has reached its limit of threads, and cannot look up the name") from None
        return await asyncio.wrap_future(found)

    async def close(self) -> None:
        pass


def _addresses(host: str, port: int, family: socket.AddressFamily) -> list[ResolveResult]:
    found = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM, flags=socket.AI_ADDRCONFIG)
    numeric = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
    return [
        ResolveResult(hostname=host, host=str(address[0]), port=port, family=kind, proto=protocol, flags=numeric)
        for kind, _, protocol, _, address in found
    ]
