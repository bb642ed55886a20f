"""Look up each name in a thread of its own.

libcurl's look-ups share a few threads, so a few names that hang would hold up all the others.
"""

import asyncio
import socket
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future

_KEPT_SECONDS = 10

LookUp = Callable[[str], Sequence[str]]
"""Returns a name's addresses, or raises OSError. It may block."""


def system_look_up(name: str) -> list[str]:
    found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM, flags=socket.AI_ADDRCONFIG)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class Resolver:
    """The calls to one name share a look-up, and its answer for a few seconds."""

    def __init__(self, look_up: LookUp) -> None:
        self._look_up = look_up
        self._answers: dict[str, asyncio.Future[Sequence[str]]] = {}

    async def resolve(self, name: str, seconds: float) -> Sequence[str]:
        """Raises OSError if the name has no address, or if that is not known within `seconds`."""
        answer = self._answers.get(name) or self._start(name)
        if not answer.done():
            await asyncio.wait([answer], timeout=seconds)
            if not answer.done():
                raise TimeoutError("the look-up of its name timed out")
        return answer.result()

    def _start(self, name: str) -> asyncio.Future[Sequence[str]]:
        found: Future[Sequence[str]] = Future()

        def look_up() -> None:
            try:
                found.set_result(self._look_up(name))
            except (OSError, UnicodeError) as error:
                found.set_exception(OSError(str(error)))

        def forget(answer: asyncio.Future[Sequence[str]]) -> None:
            answer.get_loop().call_later(0 if answer.exception() else _KEPT_SECONDS, self._answers.pop, name)

        try:
            threading.Thread(target=look_up, name="name-look-up", daemon=True).start()
        except RuntimeError:
            raise OSError("the host has reached its limit of threads, and cannot look up the name") from None
        answer = self._answers[name] = asyncio.wrap_future(found)
        answer.add_done_callback(forget)
        return answer
