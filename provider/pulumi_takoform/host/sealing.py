"""Keep every stored secret under the keys that this host has, which is how a key is rotated."""

import logging

from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.runs import report_secrets
from pulumi_takoform.host.store.workers import settings

log = logging.getLogger(__name__)
SEAL_SECONDS = 60
"""How often to seal again: a replica that lacks the new key can still store a secret under the old one alone."""
_BATCH = 100


async def seal(database: Database, *, exactly: bool) -> None:
    """Put every secret under all this host's keys. With `exactly`, delete its copies under any other key."""
    ids = await database.read(settings.under_other_keys, exactly=exactly)
    unopened = 0
    for start in range(0, len(ids), _BATCH):
        unopened += await database.write(settings.seal_again, ids[start : start + _BATCH], exactly=exactly)
    await database.write(report_secrets.seal_again, exactly=exactly)
    if len(ids) > unopened:
        log.info("secrets encrypted again", extra={"fields": {"workers": len(ids) - unopened}})
    if unopened:
        advice = "They are not called. Set TAKOFORM_SECRET_KEY, or restore the key file, as when they were stored."
        log.error("wrong secret key", extra={"fields": {"workers": unopened, "advice": advice}})
