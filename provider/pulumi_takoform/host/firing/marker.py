"""Store that calls are about to be sent. None is sent without a fresh mark.

After a crash, the marks tell the calls that were never sent from those that may have been. A mark also counts as the
replica's heartbeat, so no other replica takes the run over while it is fresh. A replica that was frozen finds that its
marks are stale, and must mark again before it sends.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from pulumi_takoform.host.firing.leases import LEASE_SECONDS
from pulumi_takoform.host.store.db.clock import Clock
from pulumi_takoform.host.store.runs.call import Call

Mark = Callable[[list[int]], Awaitable[set[int] | None]]
"""Stores the marks. Returns the runs that are no longer this replica's, or None if it could not tell."""

_FRESH_SECONDS = LEASE_SECONDS / 2
_RETRY_SECONDS = 0.5


class Marker:
    def __init__(self, clock: Clock, mark: Mark) -> None:
        self._clock, self._mark = clock, mark
        self._wanted: list[Call] = []
        self._last: asyncio.Task[None] | None = None
        self._gathering = False

    def is_fresh(self, call: Call) -> bool:
        return self._clock.monotonic() - call.marked_at < _FRESH_SECONDS

    def request(self, calls: Iterable[Call]) -> asyncio.Task[None]:
        """Return the task that will try to mark these. All that are requested during one transaction share the next."""
        self._wanted += (call for call in calls if not self.is_fresh(call))
        if self._last is None or not self._gathering:
            self._gathering = True
            self._last = asyncio.create_task(self._store(after=self._last))
        return self._last

    async def cancel(self) -> None:
        if self._last:
            self._last.cancel()
            await asyncio.gather(self._last, return_exceptions=True)

    async def _store(self, after: asyncio.Task[None] | None) -> None:
        if after:
            await after
        calls, self._wanted, self._gathering = self._wanted, [], False
        began = self._clock.monotonic()
        lost = await self._mark([call.run_id for call in calls])
        if lost is None:
            await asyncio.sleep(_RETRY_SECONDS)
            return
        for call in calls:
            call.marked_at = began
            call.lost |= call.run_id in lost  # A run that comes back has a new Call, and only that one may be sent.
