"""How long runs are kept."""

from sqlalchemy import ColumnElement, delete, exists, func, select

from pulumi_takoform.form.specs import CALENDAR_FORM, STANDARD_TRIGGER_FORM, ZONED_FORM
from pulumi_takoform.host.store.db.schema import IS_RUNNING, resources, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import health
from pulumi_takoform.protocol import Outcome

ALWAYS_KEPT = 5
"""A live trigger keeps this many runs at any age, so that a yearly one has a history, and a clock that jumps far
ahead cannot erase the record of a claim."""

_other = runs.alias("other")
_first = runs.alias("first_run")
_SHOWS_MATCH_IS_DONE = (runs.c.outcome == Outcome.ACCEPTED.value) & exists().where(_first.c.id == runs.c.makes_good)
"""Without this run, its match's first run could be fired again."""
_IS_NEEDED = health.is_evidence(runs.c.id) | runs.c.beat_at.is_not(None) | _SHOWS_MATCH_IS_DONE


def prune_old(tx: Transaction, keep_seconds: float, after: int, limit: int) -> int | None:
    """Delete the expired among the next `limit` runs. Returns the id to go on after, or None at the end."""
    ids = select(runs.c.id, runs.c.scheduled_for).where(runs.c.id > after).order_by(runs.c.id).limit(limit).subquery()
    last, oldest = tx.execute(select(func.max(ids.c.id), func.min(ids.c.scheduled_for))).one()
    cutoff = int(tx.now() - keep_seconds)
    if last is None or oldest >= cutoff:
        return None if last is None else int(last)
    newer = select(_other.c.id).where(_other.c.trigger_name == runs.c.trigger_name, _other.c.space == runs.c.space)
    enough_newer = newer.where(_other.c.id > runs.c.id).offset(ALWAYS_KEPT - 1).limit(1).correlate(runs).exists()
    deleted = ~exists().where(schedules.c.trigger_id == runs.c.trigger_id)
    expired = (runs.c.scheduled_for < cutoff) & ~IS_RUNNING & (deleted | enough_newer)
    _delete_unless_needed(tx, (runs.c.id > after) & (runs.c.id <= last) & expired)
    return int(last)


def trim(tx: Transaction, keep: int, after: int, limit: int) -> int | None:
    """Cut the history of the next `limit` triggers that can fire every minute down to `keep` accepted runs and `keep`
    others, besides a run that makes it failing. Returns the id to go on after, or None at the end.
    """
    # Adding "" keeps the planner on the primary key.
    frequent = select(resources.c.id).where(
        (resources.c.form + "").in_([STANDARD_TRIGGER_FORM, ZONED_FORM, CALENDAR_FORM])
    )
    ids = tx.scalars(frequent.where(resources.c.id > after).order_by(resources.c.id).limit(limit)).all()
    if not ids:
        return None
    kind = (_other.c.trigger_id, _other.c.outcome == Outcome.ACCEPTED.value)
    ranked = select(_other.c.id, func.row_number().over(partition_by=kind, order_by=_other.c.id.desc()).label("place"))
    finished = ranked.where(_other.c.trigger_id.in_(ids), _other.c.outcome != Outcome.RUNNING.value).subquery()
    surplus = select(finished.c.id).where(finished.c.place > keep)
    _delete_unless_needed(tx, runs.c.id.in_(surplus))
    return int(ids[-1])


def _delete_unless_needed(tx: Transaction, which: ColumnElement[bool]) -> None:
    tx.lock_runs()  # Or another transaction could come to need a run just as it goes.
    tx.execute(delete(runs).where(which, ~_IS_NEEDED))
