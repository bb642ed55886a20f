"""Delete old runs and Operations, in transactions short enough not to hold up a claim."""

import asyncio
import logging

from pulumi_takoform.host.store import health, operations, retention
from pulumi_takoform.host.store.database import Database

log = logging.getLogger(__name__)
_BATCH = 2000
_EVERY_SECONDS = 3600


async def prune(database: Database, keep_days: float) -> None:
    while await database.write(operations.prune, database.clock, _BATCH) == _BATCH:
        pass
    await database.write(health.prune, database.clock)
    after: int | None = 0
    while after is not None:
        after = await database.write(retention.prune_old, database.clock, keep_days * 86_400, after, _BATCH)


async def keep_pruning(database: Database, keep_days: float) -> None:
    while True:
        try:
            await prune(database, keep_days)
        except Exception:
            log.exception("pruning failed")
        await asyncio.sleep(_EVERY_SECONDS)
