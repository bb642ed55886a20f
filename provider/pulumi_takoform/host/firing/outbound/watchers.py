"""Wait for libcurl's sockets. It starts and stops watching one in each transfer, so that must be cheap."""

import asyncio
import select
import sys
from collections.abc import Callable, Iterable

READ, WRITE = 1, 2
"""The values of libcurl's POLL_IN and POLL_OUT, and of its CSELECT_IN and CSELECT_OUT."""

OnReady = Callable[[Iterable[tuple[int, int]]], None]
"""Takes sockets, each with what it is ready for."""


class LoopWatcher:
    """Asks the event loop, which works on every system."""

    def __init__(self, on_ready: OnReady) -> None:
        self._loop, self._on_ready = asyncio.get_running_loop(), on_ready

    def change(self, socket: int, before: int, wanted: int) -> None:
        if wanted & ~before & READ:
            self._loop.add_reader(socket, self._on_ready, [(socket, READ)])
        if wanted & ~before & WRITE:
            self._loop.add_writer(socket, self._on_ready, [(socket, WRITE)])
        if before & ~wanted & READ:
            self._loop.remove_reader(socket)
        if before & ~wanted & WRITE:
            self._loop.remove_writer(socket)

    def close(self) -> None:
        pass


class EpollWatcher:
    """Has an epoll of its own, and the loop watches only that. On Linux this takes an eighth off the cost of a call."""

    def __init__(self, on_ready: OnReady) -> None:
        self._loop, self._on_ready = asyncio.get_running_loop(), on_ready
        self._epoll = select.epoll()
        self._masks = {READ: select.EPOLLIN, WRITE: select.EPOLLOUT, READ | WRITE: select.EPOLLIN | select.EPOLLOUT}
        self._events = {mask: events for events, mask in self._masks.items()}
        self._loop.add_reader(self._epoll.fileno(), self._poll)

    def change(self, socket: int, before: int, wanted: int) -> None:
        if before and wanted:
            self._epoll.modify(socket, self._masks[wanted])
        elif wanted:
            self._epoll.register(socket, self._masks[wanted])
        elif before:
            self._epoll.unregister(socket)

    def close(self) -> None:
        self._loop.remove_reader(self._epoll.fileno())
        self._epoll.close()

    def _poll(self) -> None:
        # With no events given, as for an error, libcurl looks at the socket itself.
        self._on_ready([(socket, self._events.get(mask, 0)) for socket, mask in self._epoll.poll(0)])


Watcher = EpollWatcher if sys.platform == "linux" else LoopWatcher
