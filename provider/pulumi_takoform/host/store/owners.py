"""Who owns each resource, and the rule that only its owner changes it."""

from typing import Any

from sqlalchemy import Connection, Row, select

from pulumi_takoform.form.ownership import OWNED_BY_ANOTHER, AttachedTrigger, Owner, Ownership
from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.store.operations import Intent
from pulumi_takoform.host.store.tables import attached, resources, schedules, triggers
from pulumi_takoform.text import quote


def parse(stored: str | None) -> Owner | None:
    return Owner.model_validate_json(stored) if stored else None


def shown(stored: str | None) -> dict[str, str] | None:
    owner = parse(stored)
    return {"project": owner.project, "stack": owner.stack} if owner else None


def recorded_by(intent: Intent) -> dict[str, str]:
    """The columns that a create or an update sets. One that names no owner leaves the record as it is."""
    return {"owner": intent.owner.model_dump_json()} if intent.owner else {}


def refuse_a_stranger(current: Row[Any], intent: Intent) -> None:
    owner = parse(current.owner)
    if owner and intent.owner and intent.owner.id != owner.id and not intent.adopts:
        raise ApiError(OWNED_BY_ANOTHER, f"{quote(current.name)} is now owned by {owner}.")


def attached_to(connection: Connection, worker_id: int) -> list[AttachedTrigger]:
    calling = select(triggers.c.name, triggers.c.uid, triggers.c.owner).select_from(attached)
    rows = connection.execute(calling.where(schedules.c.worker_id == worker_id).order_by(triggers.c.name))
    return [AttachedTrigger(name=name, uid=uid, owner=parse(owner)) for name, uid, owner in rows]


def ownership(connection: Connection, uid: str) -> Ownership:
    found = connection.execute(select(resources.c.id, resources.c.owner).where(resources.c.uid == uid)).first()
    if found is None:
        raise not_found("There is no such resource.")
    return Ownership(owner=parse(found.owner), triggers=attached_to(connection, found.id))
