"""Keep every stored secret under the keys that this host has, which is how a key is rotated."""

import asyncio
import logging

from pulumi_takoform.host.store import report_secrets, worker_settings
from pulumi_takoform.host.store.database import OUTAGES, Database

log = logging.getLogger(__name__)
_BATCH = 100
_EVERY_SECONDS = 60


async def _seal(database: Database, *, exactly: bool) -> None:
    ids = await database.read(worker_settings.under_other_keys, exactly=exactly)
    unopened = 0
    for start in range(0, len(ids), _BATCH):
        unopened += await database.write(worker_settings.seal_again, ids[start : start + _BATCH], exactly=exactly)
    await database.write(report_secrets.seal_again, exactly=exactly)
    if len(ids) > unopened:
        log.info("secrets encrypted again", extra={"fields": {"workers": len(ids) - unopened}})
    if unopened:
        advice = "They are not called. Set TAKOFORM_SECRET_KEY, or restore the key file, as when they were stored."
        log.error("wrong secret key", extra={"fields": {"workers": unopened, "advice": advice}})


async def seal(database: Database, *, exactly: bool) -> None:
    """With `exactly`, what is under other keys too is no longer."""
    try:
        await _seal(database, exactly=exactly)
    except Exception as error:
        if not isinstance(error, OUTAGES):  # The scheduler logs those.
            log.exception("encrypting secrets again failed")


async def keep_sealing(database: Database) -> None:
    """A replica that does not have the new key yet can still store a secret, under the old one alone."""
    while True:
        await asyncio.sleep(_EVERY_SECONDS)
        await seal(database, exactly=False)
