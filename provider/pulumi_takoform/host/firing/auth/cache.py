"""Keep each token in memory until shortly before it ends, so that calls with the same credentials share one fetch."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field

from pulumi_takoform.host.firing.auth.token_servers import FETCH_SECONDS, FetchError, Token
from pulumi_takoform.host.store.db.clock import Clock

_MARGIN_SECONDS = 60
"""A token is fetched anew this long before its end, or halfway if that is later."""
_FAILURE_SECONDS = 0.4
"""The calls that start this soon after a fetch has failed share its error. A run's next try comes later."""
_RENEWAL_SECONDS = 60
_LONGEST_WAIT_SECONDS = FETCH_SECONDS + 1


@dataclass(eq=False)
class Fetch:
    """One fetch of a token, which may still be going on."""

    task: asyncio.Future[Token | FetchError] = field(repr=False)
    began_at: float
    """By the host's clock."""
    is_unproven_renewal: bool
    """It follows a token that a service refused, and no service has taken it yet."""


class TokenCache:
    def __init__(self, clock: Clock, most_waiting: int) -> None:
        """A call holds a lane while it waits for a token, so only `most_waiting` wait for any one server."""
        self._clock = clock
        self._fetches: dict[Hashable, Fetch] = {}
        self._most_waiting = most_waiting
        self._waiting: Counter[str] = Counter()

    async def close(self) -> None:
        tasks = [fetch.task for fetch in self._fetches.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def current(self, key: Hashable, start: Callable[[], Awaitable[Token]], refused: Fetch | None = None) -> Fetch:
        """Return the fetch for these credentials. Start one if there is none, or its token is old or `refused`."""
        fetch = self._fetches.get(key)
        if fetch is None or fetch is refused or self._is_old(fetch):
            task = asyncio.ensure_future(_token_or_error(start))
            fetch = self._fetches[key] = new = Fetch(task, self._clock.now(), refused is not None)
            task.add_done_callback(lambda _: self._forget_later(key, new))
        return fetch

    def is_worth_renewing(self, refused: Fetch) -> bool:
        """Not if this token has just replaced another in vain. A herd of refused calls would each fetch one."""
        return not (refused.is_unproven_renewal and 0 <= self._clock.now() - refused.began_at < _RENEWAL_SECONDS)

    async def result(self, fetch: Fetch, server: str) -> Token | FetchError | None:
        """Wait for a fetch. None if this call can wait no longer. The fetch goes on, for its next try."""
        if not fetch.task.done() and self._waiting[server] < self._most_waiting:
            self._waiting[server] += 1
            try:
                await asyncio.wait([fetch.task], timeout=_LONGEST_WAIT_SECONDS)
            finally:
                self._waiting[server] -= 1
        return fetch.task.result() if fetch.task.done() else None

    def _is_old(self, fetch: Fetch) -> bool:
        token = _token_of(fetch)
        if token is None:
            return False
        usable_for = max(token.lifetime - _MARGIN_SECONDS, token.lifetime / 2)
        return not 0 <= self._clock.now() - fetch.began_at < usable_for  # Also if the clock has been put back.

    def _forget_later(self, key: Hashable, fetch: Fetch) -> None:
        def forget() -> None:
            if self._fetches.get(key) is fetch:
                del self._fetches[key]

        token = _token_of(fetch)
        asyncio.get_running_loop().call_later(max(token.lifetime, 0) if token else _FAILURE_SECONDS, forget)


def _token_of(fetch: Fetch) -> Token | None:
    has_result = fetch.task.done() and not fetch.task.cancelled() and not fetch.task.exception()
    return result if has_result and isinstance(result := fetch.task.result(), Token) else None


async def _token_or_error(start: Callable[[], Awaitable[Token]]) -> Token | FetchError:
    """An error is a value here, since many calls share it, and there may be none left to hear of it."""
    try:
        return await start()
    except FetchError as error:
        return error
