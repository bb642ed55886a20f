"""Read resources as Host API v2 shows them."""

import json
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, select

from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.errors import not_found
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.matches import Timing
from pulumi_takoform.host.store.tables import resources, schedules, within
from pulumi_takoform.text import timestamp

_NO_SUCH = "There is no such resource."
_RESOURCES = select(resources, schedules.c.cron, schedules.c.zone, schedules.c.next_at).select_from(
    resources.outerjoin(schedules, schedules.c.trigger_id == resources.c.id)
)


def get(connection: Connection, clock: Clock, uid: str) -> dict[str, Any]:
    found = connection.execute(_RESOURCES.where(resources.c.uid == uid)).first()
    if found is None:
        raise not_found(_NO_SUCH)
    return _document(found, timestamp(clock.now()))


def refuse_if_hidden(connection: Connection, uid: str, visible: Spaces) -> None:
    if connection.scalar(select(resources.c.id).where(resources.c.uid == uid, ~within(resources.c.space, visible))):
        raise not_found(_NO_SUCH)


def page(
    connection: Connection, clock: Clock, visible: Spaces, filters: Mapping[str, str], after: str, limit: int
) -> list[dict[str, Any]]:
    query = _RESOURCES.where(*(resources.c[name] == value for name, value in filters.items()))
    query = query.where(within(resources.c.space, visible))
    if after:
        query = query.where(resources.c.uid > after)
    observed_at = timestamp(clock.now())
    return [_document(row, observed_at) for row in connection.execute(query.order_by(resources.c.uid).limit(limit))]


def _document(row: Row[Any], observed_at: str) -> dict[str, Any]:
    observed: dict[str, Any] = {}
    if row.cron is not None:
        observed = {
            "cron": row.cron,
            "timezone": row.zone or "UTC",
            "scheduleReady": Timing(row.cron, row.zone).readable,
        }
    if row.next_at is not None:
        observed["nextMatchAt"] = timestamp(row.next_at)
    return {
        "uid": row.uid,
        "form": row.form,
        "space": row.space,
        "name": row.name,
        "generation": row.generation,
        "observedGeneration": row.generation,
        "observedAt": observed_at,
        "phase": "idle",
        "spec": json.loads(row.spec),
        "observed": observed,
        "output": {},
        "lastOperation": row.last_operation,
    }
