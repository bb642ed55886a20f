"""Carry a trigger's matches over a replacement that deletes it first and creates its successor afterwards."""

import json

from sqlalchemy import delete

from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.host.store.db.schema import deleted_triggers
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs.health import LAPSE_SECONDS


def remember(tx: Transaction, owner: Owner, space: str, name: str, next_at: int | None, now: float) -> None:
    """Store the next match of a trigger that is being deleted."""
    values = {"place": _place(owner, space, name), "next_at": next_at, "deleted_at": now}
    insert = tx.insert(deleted_triggers).values(lineage=owner.lineage, **values)
    tx.execute(insert.on_conflict_do_update(index_elements=["lineage"], set_=values))


def inherit_match(tx: Transaction, owner: Owner, space: str, name: str, now: float) -> int | None:
    """Return the first match that has fallen since a new trigger's predecessor was deleted, if one has.

    A predecessor has the same lineage or, since `pulumi up --replace` passes none on, the same place.
    """
    table = deleted_triggers.c
    predecessors = (table.lineage == owner.lineage) | (table.place == _place(owner, space, name))
    found = tx.execute(delete(deleted_triggers).where(predecessors).returning(table.deleted_at, table.next_at))
    last = max(found, key=lambda row: row.deleted_at, default=None)
    if last is None or last.deleted_at <= now - LAPSE_SECONDS or last.next_at is None or last.next_at > now:
        return None
    return int(last.next_at)


def prune(tx: Transaction) -> None:
    lapsed = deleted_triggers.c.deleted_at <= tx.now() - LAPSE_SECONDS
    tx.execute(delete(deleted_triggers).where(lapsed))


def _place(owner: Owner, space: str, name: str) -> str:
    return json.dumps([space, name, owner.project, owner.stack, owner.resource])
