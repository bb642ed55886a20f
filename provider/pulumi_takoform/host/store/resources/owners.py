"""Who owns each resource, and the rule that only its owner changes it."""

from typing import Any

from sqlalchemy import Row, select, update

from pulumi_takoform.form.ownership import OWNED_BY_ANOTHER, AttachedTrigger, Owner, Ownership, ProgramName
from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.store.db.schema import live_triggers, resources, schedules, triggers
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.text import quote


def parse(stored: str | None) -> Owner | None:
    return Owner.model_validate_json(stored) if stored else None


def require_owner(resource: Row[Any], asking: Owner | None) -> None:
    """Refuse a change if another owner is recorded. One that names no owner is not checked."""
    recorded = parse(resource.owner)
    if recorded and asking and asking.id != recorded.id:
        raise ApiError(OWNED_BY_ANOTHER, f"{quote(resource.name)} is now owned by {recorded}.")


def attached_to(tx: Transaction, worker_id: int) -> list[AttachedTrigger]:
    """Return the triggers that call a worker."""
    calling = select(triggers.c.name, triggers.c.uid, triggers.c.owner).select_from(live_triggers)
    rows = tx.execute(calling.where(schedules.c.worker_id == worker_id).order_by(triggers.c.name))
    return [AttachedTrigger(name=name, uid=uid, owner=parse(owner)) for name, uid, owner in rows]


def ownership(tx: Transaction, uid: str) -> Ownership:
    query = select(resources.c.id, resources.c.owner, schedules.c.paused_in_program, schedules.c.catch_up)
    query = query.where(resources.c.uid == uid)
    found = tx.execute(query.outerjoin_from(resources, schedules, schedules.c.trigger_id == resources.c.id)).first()
    if found is None:
        raise not_found("There is no such resource.")
    return Ownership(
        owner=parse(found.owner),
        triggers=attached_to(tx, found.id),
        paused=bool(found.paused_in_program),
        catch_up=found.catch_up,
    )


def program_names(tx: Transaction, space: str, after: str, limit: int) -> list[ProgramName]:
    """Return a page of a space's resources, in the order of their uids."""
    query = select(resources.c.uid, resources.c.program_name, tx.as_json(resources.c.owner)["resource"].as_string())
    query = query.where(resources.c.space == space, resources.c.uid > after)
    rows = tx.fetch_many(query.order_by(resources.c.uid).limit(limit))
    return [ProgramName(uid=uid, program_name=name, resource=place) for uid, name, place in sorted(rows)]


def set_program_name(tx: Transaction, uid: str, asking: Owner) -> None:
    """Store where a resource now stands in its program, unless it is gone or another has adopted it."""
    this = resources.c.uid == uid
    recorded = parse(tx.scalar(select(resources.c.owner).where(this).with_for_update()))
    if recorded is None or recorded.lineage == asking.lineage:
        tx.execute(update(resources).where(this).values(program_name=asking.program_name or None))
    if recorded and recorded.lineage == asking.lineage and asking.resource:
        moved = asking.model_copy(update={"id": recorded.id})
        tx.execute(update(resources).where(this).values(owner=moved.model_dump_json()))
