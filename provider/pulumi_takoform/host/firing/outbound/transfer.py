"""One libcurl handle: its options, and the callbacks by which a request is guarded, sent once, and read."""

import asyncio
import math
import os
import socket
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from typing import Any

import pycurl

from pulumi_takoform.host.firing.outbound.multi import Ending, Multi
from pulumi_takoform.host.firing.outbound.timers import MovableTimer
from pulumi_takoform.host.firing.outbound.trust import TrustStore

OVERDUE = (pycurl.E_OPERATION_TIMEDOUT, "its time is over")
_GRACE_SECONDS = 0.2
"""A request ends this long after its time. If the process has stood still, a reply that came in time may be unread."""
_MOST_UNREAD_BYTES = 128 * 1024
_METHODS_WITHOUT_A_BODY = ("GET", "OPTIONS")
_NO_DEFAULT_HEADERS = ("Content-Type:", "Expect:")  # A name with no value keeps libcurl from adding that header.
_OPTIONS = {
    pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
    pycurl.PROXY: "",  # Through a proxy, the address that is really reached could not be checked.
    pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,  # In HTTP/2, calls would share a connection and its fate.
    pycurl.USERAGENT: f"takoform-cron/{version('pulumi-takoform')}",
    pycurl.TCP_KEEPALIVE: True,
    pycurl.MAXAGE_CONN: 1,  # Seconds idle. Below any server's, so that none is used while it is being closed.
    pycurl.DNS_CACHE_TIMEOUT: -1,  # Each request brings its addresses.
    pycurl.NOSIGNAL: True,
    pycurl.SSL_OPTIONS: pycurl.SSLOPT_NATIVE_CA if sys.platform == "win32" else 0,
}

Connection = tuple[str, str, int, int]
"""The addresses and the ports of its two ends."""


@dataclass
class Pool:
    """What the transfers of one client share."""

    multi: Multi
    spare_sockets: int
    """For trying several addresses of a name at once."""
    retired: set[Connection] = field(default_factory=set)
    """The connections that must carry no further request."""


class Transfer:
    """Makes one request at a time. A handle is used again, since a new one is slow to set up."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._spare_sockets = 0
        self._last_request: object = None
        self._sent_headers: object = None
        self._loop = asyncio.get_running_loop()
        self._timer = MovableTimer(self._on_time)
        self.curl = pycurl.Curl()
        for option, value in _OPTIONS.items():
            self.curl.setopt(option, value)
        self.curl.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)
        self.curl.setopt(pycurl.PREREQFUNCTION, self._before_sending)
        self.curl.setopt(pycurl.HEADERFUNCTION, self._on_header)
        self.curl.setopt(pycurl.WRITEFUNCTION, self._on_body)

    def prepare(self, origin: str, may_connect_to: Callable[[str], bool], connect_seconds: float) -> None:
        """Forget the last request, and say where the next one goes."""
        self.curl.setopt(pycurl.URL, origin)
        self.curl.setopt(pycurl.CONNECTTIMEOUT_MS, max(int(connect_seconds * 1000), 1))
        self._may_connect_to = may_connect_to
        self.connection: Connection | None = None
        """Set just before the request leaves. While it is None, nothing has been sent."""
        self.met_retired_connection = False
        self.status = 0
        self.headers: dict[str, str] = {}
        self.ending: Ending | None = None
        self._socket_errno = 0
        self._header_lines: list[bytes] = []
        self._unread = bytearray()
        self._is_paused = self._is_in_grace = False
        self._waiter: asyncio.Future[None] | None = None

    def set_addresses(self, host: str, port: int, addresses: Sequence[str]) -> None:
        """Give libcurl a name's addresses. It tries the next beside one that is slow, so each may take a socket."""
        self.curl.setopt(pycurl.RESOLVE, [f"{host}:{port}:{','.join(addresses)}"])
        self._spare_sockets = len(addresses) - 1
        self._pool.spare_sockets -= self._spare_sockets

    def _return_spare_sockets(self) -> None:
        self._pool.spare_sockets += self._spare_sockets
        self._spare_sockets = 0

    def set_trust(self, store: TrustStore) -> None:
        self.curl.setopt(pycurl.CAINFO, store.file)
        self.curl.setopt(pycurl.CAPATH, store.folder)

    def set_request(self, method: str, target: str, headers: Mapping[str, str], body: bytes | None) -> None:
        """Set only what differs from the last request, which is most often to the same worker."""
        if headers != self._sent_headers:
            self._sent_headers = dict(headers)
            lines = [*map(": ".join, headers.items()), *_NO_DEFAULT_HEADERS]
            if "Accept-Encoding" not in headers:
                lines.append("Accept-Encoding: identity")
            self.curl.setopt(pycurl.HTTPHEADER, lines)
        if (method, target, body) != self._last_request:
            self._last_request = method, target, body
            self.curl.setopt(pycurl.REQUEST_TARGET, target)  # In a URL, libcurl would normalise the path.
            if body is None and method in _METHODS_WITHOUT_A_BODY:
                self.curl.setopt(pycurl.HTTPGET, True)
            else:
                self.curl.setopt(pycurl.POSTFIELDS, body or b"")
            self.curl.setopt(pycurl.CUSTOMREQUEST, method)

    def start(self, due: float) -> None:
        """Run the request. It ends as OVERDUE if the loop's clock passes `due` before `stop`."""
        self._pool.multi.start(self.curl, self._on_end)
        self._timer.move_to(due)

    def stop(self) -> None:
        """Be done with the request. One that is still running loses its connection."""
        self._timer.move_to(math.inf)
        if not self.ending:
            self._pool.multi.stop(self.curl)
        if self._spare_sockets:
            self._return_spare_sockets()

    def close(self) -> None:
        self._timer.close()
        self.curl.close()

    def progress(self) -> asyncio.Future[None]:
        """Return a future that is done when the transfer has ended, or has some of a long body to be taken."""
        self._waiter = waiter = self._loop.create_future()
        if self.ending:
            self._wake()
        elif self._is_paused:
            self._is_paused = False
            self.curl.pause(pycurl.PAUSE_CONT)
        return waiter

    def take_body(self) -> bytes:
        """Return what has come of the body since the last time."""
        taken = bytes(self._unread)
        self._unread.clear()
        return taken

    @property
    def os_error(self) -> str | None:
        """Why no connection was made, if the operating system said."""
        number = self._socket_errno or self.curl.getinfo(pycurl.OS_ERRNO)
        return os.strerror(number) if number else None

    def _on_time(self) -> None:
        if self._is_in_grace:
            self._pool.multi.stop(self.curl)
            self._on_end(OVERDUE)
        else:
            self._is_in_grace = True
            self._timer.move_to(self._loop.time() + _GRACE_SECONDS)

    def _on_end(self, ending: Ending) -> None:
        # libcurl sees no error in a connection that closes in the middle of the headers.
        self.ending = ending if ending[0] or self.status else (pycurl.E_GOT_NOTHING, "its headers were cut off")
        self._wake()

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def _open_socket(self, _purpose: int, address: Any) -> socket.socket | int:
        if self.connection or not self._may_connect_to(address.addr[0]):
            return pycurl.SOCKET_BAD
        try:
            return socket.socket(address.family, address.socktype, address.protocol)
        except OSError as error:
            self._socket_errno = error.errno or 0
            return pycurl.SOCKET_BAD

    def _before_sending(self, remote: str, local: str, remote_port: int, local_port: int) -> int:
        if self.connection:  # libcurl sends a request again, even a POST, when a reused connection dies in silence.
            return pycurl.PREREQFUNC_ABORT
        connection = remote, local, remote_port, local_port
        if connection in self._pool.retired:  # Only a failure of its transfer makes libcurl close a connection.
            self._pool.retired.remove(connection)
            self.met_retired_connection = True
            return pycurl.PREREQFUNC_ABORT
        self.connection = connection
        if self._spare_sockets:
            self._return_spare_sockets()
        return pycurl.PREREQFUNC_OK

    def _on_header(self, line: bytes) -> None:
        if len(line) > 2:
            self._header_lines.append(line)
        elif not self.status:
            self._end_headers()

    def _end_headers(self) -> None:
        lines, self._header_lines = self._header_lines, []
        status = int(lines[0].split()[1][:3])
        if 100 <= status < 200 and status != 101:  # The real reply follows.
            return
        fields = [*map(_parse_header, lines[1:])]
        self.status, self.headers = status, dict(fields)
        if len(self.headers) < len(fields):
            self.headers = _with_repeats_joined(fields)
        if self.connection and not 200 <= status < 300:  # A server often closes after an error, and does not say so.
            self._pool.retired.add(self.connection)

    def _on_body(self, data: bytes) -> int | None:
        if len(self._unread) >= _MOST_UNREAD_BYTES:
            self._is_paused = True
            self._wake()
            return pycurl.WRITEFUNC_PAUSE
        self._unread += data
        return None


def _with_repeats_joined(fields: list[tuple[str, str]]) -> dict[str, str]:
    values = defaultdict(list)
    for name, value in fields:
        values[name].append(value)
    return {name: ", ".join(each) for name, each in values.items()}


@lru_cache(maxsize=128)  # Most lines of a reply are those of the one before.
def _parse_header(line: bytes) -> tuple[str, str]:
    name, _, value = line.decode(errors="replace").partition(":")
    return name.lower(), value.strip()
