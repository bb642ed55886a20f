"""Record who changed a trigger or a worker, in the transaction that changes it. No secret is ever passed here."""

import json
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from sqlalchemy import delete, literal, select

from pulumi_takoform.host.store.db.schema import change_log, triggers, triggers_with_workers, workers
from pulumi_takoform.host.store.db.transaction import Transaction

Action = Literal["created", "edited", "replaced", "deleted", "paused", "resumed", "dismissed"]
Fields = Mapping[str, str | None]
"""What a resource is like, in words, by the name of each field. One that is not set is None, or left out."""


class Subject(NamedTuple):
    space: str
    name: str
    worker: str | None = None
    """The name of a trigger's worker. A worker has none."""


def record(tx: Transaction, asked_by: str, action: Action, subject: Subject, before: Fields, after: Fields) -> None:
    """Record a change, unless it is an edit that has changed nothing."""
    fields = _differences(before, after)
    if fields or action != "edited":
        row = {"at": tx.now(), "asked_by": asked_by, "action": action, "fields": json.dumps(fields)}
        tx.execute(change_log.insert(), row | subject._asdict())


def record_for_each(tx: Transaction, asked_by: str, action: Action, ids: Collection[int], after: Fields) -> None:
    """Record the same change for each of the triggers with these ids."""
    same = {"at": tx.now(), "asked_by": asked_by, "action": action, "fields": json.dumps(_differences({}, after))}
    rows = select(triggers.c.space, triggers.c.name, workers.c.name, *map(literal, same.values()))
    rows = rows.select_from(triggers_with_workers).where(tx.among(triggers.c.id, ids))
    tx.execute(change_log.insert().from_select([*Subject._fields, *same], rows))


def prune(tx: Transaction, keep_seconds: float, limit: int) -> int:
    """Delete up to `limit` changes that are older than this, and return how many."""
    old = select(change_log.c.id).where(change_log.c.at < tx.now() - keep_seconds).limit(limit)
    return tx.execute(delete(change_log).where(change_log.c.id.in_(old))).rowcount


def _differences(before: Fields, after: Fields) -> dict[str, tuple[str | None, str | None]]:
    pairs = {field: (before.get(field), after.get(field)) for field in {**before, **after}}
    return {field: (old, new) for field, (old, new) in pairs.items() if old != new}
