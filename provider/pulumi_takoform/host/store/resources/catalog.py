"""Read resources as Host API v2 shows them."""

import json
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Row, exists, select

from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.errors import not_found
from pulumi_takoform.host.store.db.schema import host_identity, pauses, resources, schedules, within, worker_settings
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of, next_match
from pulumi_takoform.host.store.workers.settings import StoredSettings
from pulumi_takoform.text import timestamp

_NO_SUCH = "There is no such resource."
_HAS_PAUSE = exists().where(pauses.c.trigger_id == resources.c.id)
_RESOURCES = (
    select(resources, schedules.c.cron, schedules.c.zone, schedules.c.next_at)
    .add_columns(schedules.c.paused_in_program, schedules.c.catch_up, _HAS_PAUSE.label("has_pause"))
    .outerjoin_from(resources, schedules, schedules.c.trigger_id == resources.c.id)
)


def get(tx: Transaction, uid: str) -> dict[str, Any]:
    found = tx.execute(_RESOURCES.where(resources.c.uid == uid)).first()
    if found is None:
        raise not_found(_NO_SUCH)
    return _document(found, tx.clock.now())


def refuse_if_hidden(tx: Transaction, uid: str, visible: Spaces) -> None:
    """Answer for a resource outside a token's spaces as for one that does not exist."""
    if tx.scalar(select(resources.c.id).where(resources.c.uid == uid, ~within(resources.c.space, visible))):
        raise not_found(_NO_SUCH)


def page(tx: Transaction, visible: Spaces, filters: Mapping[str, str], after: str, limit: int) -> list[dict[str, Any]]:
    query = _RESOURCES.where(*(resources.c[name] == value for name, value in filters.items()))
    query = query.where(within(resources.c.space, visible))
    if after:
        query = query.where(resources.c.uid > after)
    now = tx.clock.now()
    return [_document(row, now) for row in tx.execute(query.order_by(resources.c.uid).limit(limit))]


def owned_page(
    tx: Transaction, visible: Spaces, project: str, stack: str, after: str, limit: int
) -> list[dict[str, Any]]:
    """List the resources that a stack of this name owns, each with its owner and its settings' revision."""
    owner = tx.as_json(resources.c.owner)
    query = _RESOURCES.add_columns(worker_settings.c.settings)
    query = query.outerjoin(worker_settings, worker_settings.c.worker_id == resources.c.id)
    query = query.where(owner["project"].as_string() == project, owner["stack"].as_string() == stack)
    query = query.where(within(resources.c.space, visible), resources.c.uid > after)
    now = tx.clock.now()
    return [
        _document(row, now)
        | {
            "paused": bool(row.paused_in_program),
            "catchUp": row.catch_up,
            "owner": json.loads(row.owner),
            "settingsRevision": StoredSettings.parse(row.settings).revision,
        }
        for row in tx.execute(query.order_by(resources.c.uid).limit(limit))
    ]


def host_id(tx: Transaction) -> str:
    return str(tx.execute(select(host_identity.c.id)).scalar_one())


def _document(row: Row[Any], now: float) -> dict[str, Any]:
    observed: dict[str, Any] = {}
    if row.cron is not None:
        timing = Timing(row.cron, row.zone)
        observed = {
            "cron": row.cron,
            "timezone": row.zone or "UTC",
            "scheduleReady": timing.readable,
        }
        # A pause puts off the planned match, but changes nothing that a provider sees.
        next_at = next_match(timing, minute_of(now)) if row.has_pause or row.paused_in_program else row.next_at
        if next_at is not None:
            observed["nextMatchAt"] = timestamp(next_at)
    return {
        "uid": row.uid,
        "form": row.form,
        "space": row.space,
        "name": row.name,
        "generation": row.generation,
        "observedGeneration": row.generation,
        "observedAt": timestamp(now),
        "phase": "idle",
        "spec": json.loads(row.spec),
        "observed": observed,
        "output": {},
        "lastOperation": row.last_operation,
    }
