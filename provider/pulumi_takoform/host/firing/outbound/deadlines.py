"""End calls whose time is over. Those that are due together share a timer, since one each slows a herd."""

import asyncio
import math

_TICK_SECONDS = 0.1
_GRACE_SECONDS = 0.2


class Deadlines:
    def __init__(self) -> None:
        self._ticks: dict[int, set[asyncio.Timeout]] = {}

    def at(self, due: float) -> set[asyncio.Timeout]:
        """Return the set of time-outs that end soon after `due`, by the loop's time. Add one only inside its block."""
        tick = math.ceil(due / _TICK_SECONDS)
        if (limits := self._ticks.get(tick)) is None:
            limits = self._ticks[tick] = set()
            asyncio.get_running_loop().call_at(tick * _TICK_SECONDS, self._end_soon, tick)
        return limits

    def _end_soon(self, tick: int) -> None:
        """End them after a moment: if this process has stood still, a reply that came in time may be unread."""
        for limit in self._ticks.pop(tick):
            limit.reschedule(asyncio.get_running_loop().time() + _GRACE_SECONDS)
