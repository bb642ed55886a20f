"""Delete what is no longer needed, in transactions short enough not to hold up a claim."""

from pulumi_takoform.host.store import change_log
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.resources import operations
from pulumi_takoform.host.store.runs import retention
from pulumi_takoform.host.store.scheduling import succession
from pulumi_takoform.host.store.workers import answering

PRUNE_SECONDS = 3600
_BATCH = 2000
_TRIM_BATCH = 5000  # Runs of one kind.


async def prune(database: Database, keep_days: float) -> None:
    """Delete old runs, changes and Operations, and what deleted triggers and workers have left."""
    while await database.write(operations.prune, _BATCH) == _BATCH:
        pass
    while await database.write(change_log.prune, keep_days * 86_400, _BATCH) == _BATCH:
        pass
    for leftovers in (succession, answering):
        await database.write(leftovers.prune)
    after: int | None = 0
    while after is not None:
        after = await database.write(retention.prune_old, keep_days * 86_400, after, _BATCH)


async def trim(database: Database, keep_runs: int) -> None:
    """Cut each frequent trigger's history down to `keep_runs`."""
    triggers = max(1, min(_BATCH, _TRIM_BATCH // keep_runs))
    after: int | None = 0
    while after is not None:
        after = await database.write(retention.trim, keep_runs, after, triggers)


def trim_seconds(keep_runs: int) -> int:
    """Return how often to trim. That reads all that is kept, so it waits until a history can have grown by a tenth."""
    return min(max(keep_runs // 10, 1) * 60, PRUNE_SECONDS)
