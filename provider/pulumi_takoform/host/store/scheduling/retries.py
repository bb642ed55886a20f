"""Runs that are between two tries. They wait in the database, so they hold no lane and outlast any replica."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, func, select, update

from pulumi_takoform.host.store.db.schema import AWAITS_RETRY, pauses, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import calls, health, reports
from pulumi_takoform.host.store.runs.calls import NO_TIME_LEFT, Call
from pulumi_takoform.host.store.runs.health import EndedRun
from pulumi_takoform.host.store.scheduling.pauses import in_force
from pulumi_takoform.protocol import Outcome

NEXT_MATCH = "It was not tried again, because the trigger's next match came."
PAUSED = "It was not tried again, because the trigger was paused."
DELETED = "It was not tried again, because the trigger was deleted."

_HELD_BACK_SECONDS = 15
_NEXT_DUE = select(func.min(runs.c.retry_at)).where(AWAITS_RETRY)


class TakenRetries(NamedTuple):
    calls: list[Call]
    ended: list[EndedRun]
    next_due_at: float | None


def next_due_at(tx: Transaction) -> float | None:
    due_at: float | None = tx.scalar(_NEXT_DUE)
    return due_at


def take_due(tx: Transaction, replica: str, limit: int, but_not_for: Collection[int]) -> TakenRetries:
    """Take up to `limit` runs whose next try is due, leaving out those of the workers with these ids.

    A run whose worker has background work going on is put off, or a second copy of that work could start.
    """
    now = tx.now()
    due = select(runs.c.id).where(AWAITS_RETRY, runs.c.retry_at <= now, ~tx.among(runs.c.worker_id, but_not_for))
    ids = tx.scalars(due.order_by(runs.c.retry_at).limit(limit).with_for_update(skip_locked=True)).all()
    if not ids:
        return TakenRetries([], [], next_due_at(tx))
    taken = tx.among(runs.c.id, ids)
    # A pause or a delete ends the runs that wait at that moment. These were in flight.
    ended = _end(tx, taken & ~exists().where(schedules.c.trigger_id == runs.c.trigger_id), DELETED, now)
    ended += _end(tx, taken & ~runs.c.manual & _is_paused(now), PAUSED, now)
    waiting = calls.load(tx, taken & runs.c.retry_at.is_not(None))
    ended += _end(
        tx, tx.among(runs.c.id, [call.run_id for call in waiting if not call.is_open(now)]), NO_TIME_LEFT, now
    )
    at_work = reports.workers_at_work(tx)
    still_waiting = update(runs).where(taken, runs.c.retry_at.is_not(None))
    held_back = tx.among(runs.c.worker_id, at_work)
    tx.execute(still_waiting.where(held_back).values(retry_at=now + _HELD_BACK_SECONDS))
    tx.execute(still_waiting.where(~held_back).values(replica=replica))
    to_call = [call for call in waiting if call.is_open(now) and call.worker_id not in at_work]
    return TakenRetries(to_call, ended, next_due_at(tx))


def end_for(tx: Transaction, trigger_ids: Collection[int], why: str, now: float) -> list[EndedRun]:
    """Fail these triggers' runs that are between two tries, and return them."""
    # Adding 0 keeps the planner on the few runs that wait, and off the triggers' whole history.
    return _end(tx, tx.among(runs.c.trigger_id + 0, trigger_ids), why, now)


def _is_paused(now: float) -> ColumnElement[bool]:
    by_operator = exists().where(pauses.c.space == runs.c.space, pauses.c.name == runs.c.trigger_name, in_force(now))
    return by_operator | exists().where(schedules.c.trigger_id == runs.c.trigger_id, schedules.c.paused_in_program)


def _end(tx: Transaction, which: ColumnElement[bool], why: str, now: float) -> list[EndedRun]:
    """Fail the runs among `which` that are between two tries. Each keeps the detail of its last try."""
    result = {"outcome": Outcome.FAILED.value, "detail": runs.c.detail + f" {why}", "finished_at": now}
    ending = update(runs).where(runs.c.retry_at.is_not(None), which).values(retry_at=None, replica=None, **result)
    ids = tx.scalars(ending.returning(runs.c.id)).all()
    return health.record_ended(tx, tx.among(runs.c.id, ids), now) if ids else []
