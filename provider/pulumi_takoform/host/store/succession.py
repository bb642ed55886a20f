"""Carry a trigger's matches over a replacement that deletes it first and creates its successor afterwards."""

import json

from sqlalchemy import Connection, delete

from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.host.store import backends
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.health import LAPSE_SECONDS
from pulumi_takoform.host.store.tables import deleted_triggers


def remember(connection: Connection, owner: Owner, space: str, name: str, next_at: int | None, now: float) -> None:
    """Store the next match of a trigger that is being deleted."""
    values = {"place": _place(owner, space, name), "next_at": next_at, "deleted_at": now}
    insert = backends.insert(connection, deleted_triggers).values(lineage=owner.lineage, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["lineage"], set_=values))


def inherit_match(connection: Connection, owner: Owner, space: str, name: str, now: float) -> int | None:
    """Return the first match that has fallen since a new trigger's predecessor was deleted, if one has.

    A predecessor has the same lineage or, since `pulumi up --replace` passes none on, the same place.
    """
    table = deleted_triggers.c
    predecessors = (table.lineage == owner.lineage) | (table.place == _place(owner, space, name))
    found = connection.execute(delete(deleted_triggers).where(predecessors).returning(table.deleted_at, table.next_at))
    last = max(found, key=lambda row: row.deleted_at, default=None)
    if last is None or last.deleted_at <= now - LAPSE_SECONDS or last.next_at is None or last.next_at > now:
        return None
    return int(last.next_at)


def prune(connection: Connection, clock: Clock) -> None:
    lapsed = deleted_triggers.c.deleted_at <= clock.read(connection) - LAPSE_SECONDS
    connection.execute(delete(deleted_triggers).where(lapsed))


def _place(owner: Owner, space: str, name: str) -> str:
    return json.dumps([space, name, owner.project, owner.stack, owner.resource])
