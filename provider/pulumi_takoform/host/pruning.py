"""Delete old runs and Operations, in transactions short enough not to hold up a claim."""

import asyncio
import logging
import math
import time

from pulumi_takoform.host.store import answering, health, operations, pauses, retention, succession
from pulumi_takoform.host.store.database import Database

log = logging.getLogger(__name__)
_BATCH = 2000
_TRIM_BATCH = 5000  # Runs of one kind.
_PRUNE_SECONDS = 3600
_PAST_THE_MINUTE = 30  # By then its calls have usually been made.


async def prune(database: Database, keep_days: float) -> None:
    while await database.write(operations.prune, database.clock, _BATCH) == _BATCH:
        pass
    await database.write(health.prune, database.clock)
    await database.write(pauses.prune, database.clock)
    await database.write(succession.prune, database.clock)
    await database.write(answering.prune)
    after: int | None = 0
    while after is not None:
        after = await database.write(retention.prune_old, database.clock, keep_days * 86_400, after, _BATCH)


async def trim(database: Database, keep_runs: int) -> None:
    triggers = max(1, min(_BATCH, _TRIM_BATCH // keep_runs))
    after: int | None = 0
    while after is not None:
        after = await database.write(retention.trim, keep_runs, after, triggers)


async def keep_pruning(database: Database, keep_days: float, keep_runs: int) -> None:
    # A trim reads all that is kept, so it waits until an every-minute trigger has gained a tenth.
    trim_seconds = min(max(keep_runs // 10, 1) * 60, _PRUNE_SECONDS)
    prune_at, trimmed = -math.inf, None
    while True:
        try:
            if time.monotonic() >= prune_at:
                prune_at = time.monotonic() + _PRUNE_SECONDS
                await prune(database, keep_days)
            if (period := (database.clock.now() - _PAST_THE_MINUTE) // trim_seconds) != trimmed:
                trimmed = period
                await trim(database, keep_runs)
        except Exception:
            log.exception("pruning failed")
        await asyncio.sleep(1)
