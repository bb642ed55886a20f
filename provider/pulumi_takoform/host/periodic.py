"""The one loop for work that is done again and again, beside the scheduler's own."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pulumi_takoform.host.store.db.clock import Clock
from pulumi_takoform.host.store.db.database import OUTAGES

log = logging.getLogger(__name__)
_PAST_THE_MINUTE = 30  # Periods begin here, by when a minute's calls have usually been made.
_LOOK_SECONDS = 0.25


async def repeat(
    step: Callable[[], Awaitable[object]], seconds: float, clock: Clock, stopping: asyncio.Event, what: str
) -> None:
    """Run `step` now, and then once in each period of `seconds`, until `stopping` is set. No error ends the loop."""
    done_in = None
    while not stopping.is_set():
        if (period := (clock.now() - _PAST_THE_MINUTE) // seconds) != done_in:
            done_in = period
            try:
                with suppress(*OUTAGES):  # The scheduler logs those.
                    await step()
            except Exception:
                log.exception("%s failed", what)
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), _LOOK_SECONDS)
