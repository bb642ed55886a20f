"""Wait for libcurl's sockets. It starts and stops watching one in each transfer, so that must be cheap."""

import asyncio
import select
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress

import pycurl

OnReady = Callable[[Iterable[tuple[int, int]]], None]
"""Takes sockets, each with what it is ready for."""


class LoopWatcher:
    """Asks the event loop, which works on every system."""

    def __init__(self, on_ready: OnReady) -> None:
        self._loop, self._on_ready = asyncio.get_running_loop(), on_ready
        self._watched: set[int] = set()

    def watch(self, wanted: int, socket: int, *_: object) -> None:
        """libcurl's socket callback."""
        self._forget(socket)
        if wanted in (pycurl.POLL_IN, pycurl.POLL_INOUT):
            self._loop.add_reader(socket, self._on_ready, [(socket, pycurl.CSELECT_IN)])
        if wanted in (pycurl.POLL_OUT, pycurl.POLL_INOUT):
            self._loop.add_writer(socket, self._on_ready, [(socket, pycurl.CSELECT_OUT)])
        if wanted != pycurl.POLL_REMOVE:
            self._watched.add(socket)

    def close(self) -> None:
        for socket in list(self._watched):
            self._forget(socket)

    def _forget(self, socket: int) -> None:
        if socket in self._watched:
            self._watched.remove(socket)
            self._loop.remove_reader(socket)
            self._loop.remove_writer(socket)


class EpollWatcher:
    """Has an epoll of its own, and the loop watches only that. On Linux this takes a sixth off the cost of a call.

    A socket stays in the epoll between its calls. It leaves as it closes, or at an event that nobody waits for.
    """

    def __init__(self, on_ready: OnReady) -> None:
        self._loop, self._on_ready = asyncio.get_running_loop(), on_ready
        self._epoll = select.epoll()
        self._watched: set[int] = set()
        both = select.EPOLLIN | select.EPOLLOUT
        self._masks = {pycurl.POLL_IN: select.EPOLLIN, pycurl.POLL_OUT: select.EPOLLOUT, pycurl.POLL_INOUT: both}
        self._events = {select.EPOLLIN: pycurl.CSELECT_IN, select.EPOLLOUT: pycurl.CSELECT_OUT}
        self._events[both] = pycurl.CSELECT_IN | pycurl.CSELECT_OUT
        self._loop.add_reader(self._epoll.fileno(), self._poll)

    def watch(self, wanted: int, socket: int, *_: object) -> None:
        """libcurl's socket callback."""
        if wanted not in self._masks:
            self._watched.discard(socket)
            return
        self._watched.add(socket)
        try:
            self._epoll.modify(socket, self._masks[wanted])
        except FileNotFoundError:
            self._epoll.register(socket, self._masks[wanted])

    def close(self) -> None:
        self._loop.remove_reader(self._epoll.fileno())
        self._epoll.close()

    def _poll(self) -> None:
        ready = []
        for socket, mask in self._epoll.poll(0):
            if socket in self._watched:
                ready.append((socket, self._events.get(mask, 0)))  # With none, as for an error, libcurl looks itself.
            else:
                with suppress(OSError):  # It is closed, and a child process has yet to close its copy.
                    self._epoll.unregister(socket)
        self._on_ready(ready)


Watcher = EpollWatcher if sys.platform == "linux" else LoopWatcher
