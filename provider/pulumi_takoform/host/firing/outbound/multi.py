"""Run libcurl's transfers on the event loop."""

import asyncio
import math
from collections.abc import Callable, Iterable
from functools import partial

import pycurl

from pulumi_takoform.host.firing.outbound import watchers
from pulumi_takoform.host.firing.outbound.timers import MovableTimer

Ending = tuple[int, str]
"""How a transfer ended: libcurl's error code, which is 0 for none, and its message."""
Ended = Callable[[Ending], None]
_TIME_HAS_COME = [(pycurl.SOCKET_TIMEOUT, 0)]


class Multi:
    """libcurl says which sockets and which time to wait for, and this tells it when one has come."""

    def __init__(self, most_connections: int) -> None:
        self._loop = asyncio.get_running_loop()
        self._running: dict[pycurl.Curl, Ended] = {}
        self._watcher = watchers.Watcher(self._act)
        self._timer = MovableTimer(partial(self._act, _TIME_HAS_COME))
        self._is_due_now = False
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_SOCKETFUNCTION, self._watcher.watch)
        self._multi.setopt(pycurl.M_TIMERFUNCTION, self._set_timer)
        self._multi.setopt(pycurl.M_MAXCONNECTS, most_connections)
        self._multi.setopt(pycurl.M_MAX_TOTAL_CONNECTIONS, most_connections)  # It closes an idle one to make room.

    def start(self, curl: pycurl.Curl, ended: Ended) -> None:
        self._multi.add_handle(curl)
        self._running[curl] = ended

    def stop(self, curl: pycurl.Curl) -> None:
        """Stop a transfer at once, unless it has ended. That closes its connection."""
        if self._running.pop(curl, None):
            self._multi.remove_handle(curl)

    def close(self) -> None:
        for curl in list(self._running):
            self._end(curl, pycurl.E_ABORTED_BY_CALLBACK, "the host is stopping")
        self._watcher.close()
        self._multi.setopt(pycurl.M_SOCKETFUNCTION, lambda *_: None)
        self._multi.close()
        self._timer.close()
        self._is_due_now = False

    def _act(self, ready: Iterable[tuple[int, int]]) -> None:
        for socket, events in ready:
            self._multi.socket_action(socket, events)
        _, succeeded, failed = self._multi.info_read()
        for curl in succeeded:
            self._end(curl, pycurl.E_OK, "")
        for curl, code, message in failed:
            self._end(curl, code, message)

    def _end(self, curl: pycurl.Curl, code: int, message: str) -> None:
        self._multi.remove_handle(curl)
        self._running.pop(curl)((code, message))

    def _set_timer(self, milliseconds: int) -> None:
        if milliseconds:
            self._timer.move_to(math.inf if milliseconds < 0 else self._loop.time() + milliseconds / 1000)
        elif not self._is_due_now:
            self._is_due_now = True
            self._loop.call_soon(self._on_due_now)

    def _on_due_now(self) -> None:
        if self._is_due_now:
            self._is_due_now = False
            self._act(_TIME_HAS_COME)
