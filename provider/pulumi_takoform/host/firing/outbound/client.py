"""Make one HTTP request: only to an address that is allowed, at most once, and within its time."""

import asyncio
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import pycurl

from pulumi_takoform.evidence.compression import CompressionError, Decompressor, decompressor_for
from pulumi_takoform.evidence.reply import Reply
from pulumi_takoform.host.firing.attempts import Reach
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.outbound import errors
from pulumi_takoform.host.firing.outbound.allow_list import AllowList
from pulumi_takoform.host.firing.outbound.destinations import Destination
from pulumi_takoform.host.firing.outbound.errors import RequestError
from pulumi_takoform.host.firing.outbound.multi import Ending, Multi
from pulumi_takoform.host.firing.outbound.resolver import LookUp, Resolver, system_look_up
from pulumi_takoform.host.firing.outbound.transfer import OVERDUE, Pool, Transfer
from pulumi_takoform.host.firing.outbound.trust import trust_stores

_CONNECT_SECONDS = 10.0
_READ_ENOUGH = (pycurl.E_OK, "the rest of the reply is not wanted")
_IDLE_SECONDS = 2.5  # By then libcurl counts a connection as too old to use.
_BYTES_PER_TURN = 128 * 1024
"""Other calls get a turn after this much of one reply has been read."""


class Request(NamedTuple):
    method: str
    url: str
    """Its path and its query are sent exactly as they are."""
    headers: Mapping[str, str]
    body: bytes | None
    timeout_seconds: float
    has_secrets: bool = False
    """If so, it goes over plain HTTP only to loopback, or to what `--allow` names."""
    window_seconds: float = math.inf
    """The request leaves within this time, or not at all."""

    @property
    def seconds_to_connect(self) -> float:
        """Less than the whole time, so that a time-out in connecting can be told from a slow reply."""
        return min(_CONNECT_SECONDS, self.window_seconds, 0.9 * self.timeout_seconds)


class Client:
    """Makes every request to a worker, or for a worker. It follows no redirect, and uses no proxy and no cookie."""

    def __init__(self, allow_list: AllowList, limits: Limits, look_up: LookUp = system_look_up) -> None:
        self._loop = asyncio.get_running_loop()
        self._destination = lru_cache(maxsize=4096)(partial(Destination, allow_list))
        self._resolver = Resolver(look_up)
        self._trust_stores = trust_stores()
        self._multi = Multi(limits.connections)
        self._pool = Pool(self._multi, limits.spare_sockets)
        self._idle: list[Transfer] = []
        self._tidying: asyncio.TimerHandle | None = None
        self._was_busy = False

    def close(self) -> None:
        if self._tidying:
            self._tidying.cancel()
        self._multi.close()

    async def send(self, request: Request, reply: Reply) -> None:
        """Make the request, and read its reply into `reply`. Raises RequestError unless all of that has come."""
        destination, began = self._destination(request.url, request.has_secrets), self._loop.time()
        addresses = await self._addresses(destination, request.seconds_to_connect) if destination.is_name else ()
        while len(addresses) - 1 > max(self._pool.spare_sockets, 0):  # Too few files to try them side by side.
            try:
                return await self._send_to(destination, addresses[:1], request, reply, began)
            except RequestError as error:
                if error.reach is not Reach.NO_CONNECTION or self._loop.time() >= began + request.seconds_to_connect:
                    raise
            addresses = addresses[1:]
        return await self._send_to(destination, addresses, request, reply, began)

    async def _send_to(
        self, destination: Destination, addresses: Sequence[str], request: Request, reply: Reply, began: float
    ) -> None:
        """Start transfers until one has sent the request, or has failed for a reason that the next would meet too."""
        connect_by, due = began + request.seconds_to_connect, began + request.timeout_seconds
        store = first_store = destination.trust_store
        distrust = None
        while True:
            transfer = self._idle.pop() if self._idle else Transfer(self._pool)
            try:
                transfer.prepare(destination.origin, destination.allows, connect_by - self._loop.time())
                transfer.set_request(request.method, destination.target, request.headers, request.body)
                if addresses:
                    transfer.set_addresses(destination.host, destination.port, addresses)
                if destination.is_tls:
                    transfer.set_trust(self._trust_stores[store])
                code, message = ending = await self._run(transfer, reply, due)
                os_error = transfer.os_error if code else None
            except CompressionError as error:
                raise errors.unreadable(reply.status, error) from None
            finally:
                self._release(transfer)
            if transfer.connection:
                destination.trust_store = store
                if ending is OVERDUE:
                    raise errors.timed_out(request.timeout_seconds, self._loop.time() - due)
                if code:
                    raise errors.after_sending(code, message)
                return
            if code in errors.UNTRUSTED:
                distrust = distrust or errors.untrusted(message)
                if (store := (store + 1) % len(self._trust_stores)) == first_store:
                    raise distrust
            elif not transfer.met_retired_connection:
                raise errors.before_sending(destination.origin, code, message, os_error)

    async def _addresses(self, destination: Destination, seconds: float) -> Sequence[str]:
        try:
            return destination.allowed_among(await self._resolver.resolve(destination.host, seconds))
        except OSError as error:
            raise errors.no_connection(destination.origin, str(error)) from None

    async def _run(self, transfer: Transfer, reply: Reply, due: float) -> Ending:
        """Run a transfer until it ends or its time is over."""
        transfer.start(due)
        decompressor: Decompressor | None = None
        while True:
            await transfer.progress()
            ending, left_in_turn = transfer.ending, _BYTES_PER_TURN
            reply.status, reply.headers = transfer.status, transfer.headers
            decompressor = decompressor or decompressor_for(transfer.headers.get("content-encoding"))
            for piece in decompressor.pieces(transfer.take_body()):
                reply.add(piece)
                if reply.size > reply.most_bytes:
                    return _READ_ENOUGH
                left_in_turn -= max(len(piece), 1024)  # Even an empty piece takes time.
                if left_in_turn <= 0:
                    left_in_turn = _BYTES_PER_TURN
                    await asyncio.sleep(0)
                    if transfer.ending is OVERDUE:
                        return OVERDUE
            if ending:
                if not ending[0]:
                    decompressor.finish()
                return ending

    def _release(self, transfer: Transfer) -> None:
        transfer.stop()
        if transfer.ending and not transfer.ending[0]:
            self._idle.append(transfer)
        else:
            transfer.close()
        if transfer.connection in self._pool.retired:
            self._loop.call_later(_IDLE_SECONDS, self._pool.retired.discard, transfer.connection)
        self._was_busy = self._tidying is not None
        if self._tidying is None:
            self._tidying = self._loop.call_later(_IDLE_SECONDS, self._tidy)

    def _tidy(self) -> None:
        """Close the idle connections once calls have stopped, since a small server can serve only one at a time.

        libcurl does that only as a transfer starts. So this starts one that may connect to nothing.
        """
        if self._was_busy:
            self._was_busy = False
            self._tidying = self._loop.call_later(_IDLE_SECONDS, self._tidy)
            return
        self._tidying = None
        while self._idle:
            self._idle.pop().close()
        transfer = Transfer(self._pool)
        transfer.prepare("http://127.0.0.1:0", lambda address: False, _CONNECT_SECONDS)
        self._multi.start(transfer.curl, lambda ending: transfer.close())
