"""Runs that are between two tries. They wait in the database, so they hold no lane and outlast any replica."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, exists, func, select, update

from pulumi_takoform.host.store.db.schema import IS_WAITING, pauses, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import calls, moves, reports
from pulumi_takoform.host.store.runs.calls import NO_TIME_LEFT, Call
from pulumi_takoform.host.store.scheduling.pauses import in_force
from pulumi_takoform.protocol import Outcome

NEXT_MATCH = "It was not tried again, because the trigger's next match came."
PAUSED = "It was not tried again, because the trigger was paused."
DELETED = "It was not tried again, because the trigger was deleted."

_HELD_BACK_SECONDS = 15
_NEXT_DUE = select(func.min(runs.c.retry_at)).where(IS_WAITING)


def next_due_at(tx: Transaction) -> float | None:
    due_at: float | None = tx.scalar(_NEXT_DUE)
    return due_at


def take_due(tx: Transaction, replica: str, limit: int, exclude_worker_ids: Collection[int]) -> list[Call]:
    """Take up to `limit` runs whose next try is due.

    A run whose worker has background work going on is put off, or a second copy of that work could start.
    """
    now = tx.now()
    due = select(runs.c.id).where(runs.c.retry_at <= now, ~tx.among(runs.c.worker_id, exclude_worker_ids))
    ids = tx.scalars(due.order_by(runs.c.retry_at).limit(limit).with_for_update(skip_locked=True)).all()
    if not ids:
        return []
    taken = tx.among(runs.c.id, ids)
    # A pause or a delete ends the runs that wait at that moment. These were in flight.
    _end(tx, taken & ~exists().where(schedules.c.trigger_id == runs.c.trigger_id), DELETED)
    _end(tx, taken & ~runs.c.manual & _is_paused(now), PAUSED)
    waiting = calls.load(tx, taken & IS_WAITING)
    _end(tx, tx.among(runs.c.id, [call.run_id for call in waiting if not call.is_open(now)]), NO_TIME_LEFT)
    at_work = reports.workers_at_work(tx)
    held_back = tx.among(runs.c.worker_id, at_work)
    tx.execute(update(runs).where(taken, IS_WAITING, held_back).values(retry_at=now + _HELD_BACK_SECONDS))
    moves.queue(tx, taken & ~held_back, replica)
    return [call for call in waiting if call.is_open(now) and call.worker_id not in at_work]


def end_for(tx: Transaction, trigger_ids: Collection[int], why: str) -> None:
    """Fail these triggers' runs that are between two tries."""
    # Adding 0 keeps the planner on the few runs that wait, and off the triggers' whole history.
    _end(tx, tx.among(runs.c.trigger_id + 0, trigger_ids), why)


def _is_paused(now: float) -> ColumnElement[bool]:
    by_operator = exists().where(pauses.c.space == runs.c.space, pauses.c.name == runs.c.trigger_name, in_force(now))
    return by_operator | exists().where(schedules.c.trigger_id == runs.c.trigger_id, schedules.c.paused_in_program)


def _end(tx: Transaction, which: ColumnElement[bool], why: str) -> None:
    """Fail the runs among `which` that are between two tries. Each keeps the detail of its last try."""
    moves.end(tx, IS_WAITING & which, Outcome.FAILED, runs.c.detail + f" {why}")
