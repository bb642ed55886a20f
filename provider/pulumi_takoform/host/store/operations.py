"""Operations, which are also the record of idempotency keys."""

import uuid
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, delete, select

from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.host.access import Principal, Role
from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.store import backends
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.tables import operations
from pulumi_takoform.text import timestamp

REPLAY_WINDOW_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Intent:
    """A requested change, as its Operation will describe it."""

    idempotency_key: str
    fingerprint: str
    action: str
    resource_uid: str
    generation: int
    owner: Owner | None = None
    adopts: bool = False


def key_prefix(principal: Principal) -> str:
    """Each token has idempotency keys of its own. Those of the host's have no prefix, and last through its rotation."""
    return "" if principal.role is Role.HOST else f"{principal.id}/"


def begin(connection: Connection, intent: Intent, now: float) -> tuple[dict[str, Any], bool]:
    """The Operation for this key, and whether it is new.

    This is a change's first write, so that a concurrent copy of the request waits here and then replays.
    """
    stored = {name: value for name, value in vars(intent).items() if name in operations.c}
    new = backends.insert(connection, operations).values(id=f"op-{uuid.uuid4().hex}", created_at=now, **stored)
    if made := connection.execute(new.on_conflict_do_nothing().returning(operations)).first():
        return _document(made), True
    first = connection.execute(select(operations).where(operations.c.idempotency_key == intent.idempotency_key)).one()
    if first.fingerprint != intent.fingerprint:
        raise ApiError("idempotency_conflict", "This Idempotency-Key was used for another request.")
    return _document(first), False


def get(connection: Connection, principal: Principal, operation_id: str) -> dict[str, Any]:
    """A token reads only its own Operations, and the host's reads all."""
    found = connection.execute(select(operations).where(operations.c.id == operation_id)).first()
    if found is None or not found.idempotency_key.startswith(key_prefix(principal)):
        raise not_found("There is no such Operation, or its retention has ended.")
    return _document(found)


def prune(connection: Connection, clock: Clock, limit: int) -> int:
    expired = select(operations.c.id).where(operations.c.created_at < clock.read(connection) - REPLAY_WINDOW_SECONDS)
    return connection.execute(delete(operations).where(operations.c.id.in_(expired.limit(limit)))).rowcount


def _document(row: Row[Any]) -> dict[str, Any]:
    created_at = int(row.created_at)
    return {
        "id": row.id,
        "resourceUid": row.resource_uid,
        "action": row.action,
        "generation": row.generation,
        "status": "succeeded",
        "effect": "complete",
        "createdAt": timestamp(created_at),
        "updatedAt": timestamp(created_at),
        "retainUntil": timestamp(created_at + REPLAY_WINDOW_SECONDS),
    }
