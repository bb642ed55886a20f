"""Operations: Host API v2's record of each change, by which a repeated request is answered and not done again."""

import uuid
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, delete, select

from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.host.access import HOST_NAME, Principal, Role, Spaces
from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.store.db.schema import operations
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.text import timestamp

REPLAY_WINDOW_SECONDS = 24 * 3600


@dataclass(frozen=True)
class ChangeRequest:
    """A requested change, as its Operation will describe it."""

    idempotency_key: str
    fingerprint: str
    action: str
    resource_uid: str
    generation: int
    """The one that the resource has after the change."""
    owner: Owner | None = None
    adopts: bool = False
    """Whether `owner` takes the resource from the recorded one."""
    paused: bool | None = None
    """Whether a trigger's program declares it paused. With None, an update leaves that as it is."""
    catch_up: int | None = None
    """A trigger's `catch_up` in seconds, or 0 for none. With None, an update leaves that as it is."""
    awaits_successor: bool = False
    """Whether a trigger's delete is the first half of a replacement."""
    spaces: Spaces = None
    """Those of the token that asks."""
    asked_by: str = HOST_NAME
    """The name of the token that asks."""


def key_prefix(principal: Principal) -> str:
    """Return what keeps a token's idempotency keys its own. The host's has none, so its keys outlast a rotation."""
    return "" if principal.role is Role.HOST else f"{principal.id}/"


def begin(tx: Transaction, request: ChangeRequest) -> tuple[dict[str, Any], bool]:
    """Return the Operation for this idempotency key, and whether it is new.

    This is a change's first write, so that a concurrent copy of the request waits here and then replays.
    """
    stored = {name: value for name, value in vars(request).items() if name in operations.c}
    new = tx.insert(operations).values(id=f"op-{uuid.uuid4().hex}", created_at=tx.now(), **stored)
    if made := tx.execute(new.on_conflict_do_nothing().returning(operations)).first():
        return _document(made), True
    first = tx.execute(select(operations).where(operations.c.idempotency_key == request.idempotency_key)).one()
    if first.fingerprint != request.fingerprint:
        raise ApiError("idempotency_conflict", "This Idempotency-Key was used for another request.")
    return _document(first), False


def get(tx: Transaction, principal: Principal, operation_id: str) -> dict[str, Any]:
    """Return an Operation. A token reads only its own, and the host's token reads all."""
    found = tx.execute(select(operations).where(operations.c.id == operation_id)).first()
    if found is None or not found.idempotency_key.startswith(key_prefix(principal)):
        raise not_found("There is no such Operation, or its retention has ended.")
    return _document(found)


def prune(tx: Transaction, limit: int) -> int:
    """Delete up to `limit` Operations that can no longer be replayed, and return how many."""
    expired = select(operations.c.id).where(operations.c.created_at < tx.now() - REPLAY_WINDOW_SECONDS)
    return tx.execute(delete(operations).where(operations.c.id.in_(expired.limit(limit)))).rowcount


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
