"""Runs that wait for their next try. They do so in the database, so they hold no lane and outlast any replica.

Whatever holds a run back is asked each time that the due runs are read. So nothing has to remember to wake one.
"""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import ColumnElement, Double, bindparam, case, exists, select, update

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import (
    CLOSES_AT,
    FIRST_RUN,
    IS_WAITING,
    deleted_triggers,
    first_run,
    is_live,
    pauses,
    runs,
    schedules,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import health, moves, reports, tries
from pulumi_takoform.host.store.runs.call import Call
from pulumi_takoform.host.store.runs.repeats import NO_TIME_LEFT
from pulumi_takoform.host.store.scheduling.pauses import in_force
from pulumi_takoform.protocol import Outcome

_DISMISSED = "It was dismissed."
_ACCEPTED = "It was not tried again, because another run for its match was accepted."
_NEXT_MATCH = "It was not tried again, because the trigger's next match came."
_DELETED = "It was not tried again, because the trigger was deleted."
_IF_NEVER_TRIED = {
    _DISMISSED: "It was dismissed before a call started.",
    _ACCEPTED: "Another run for its match was accepted before a call started.",
    _NEXT_MATCH: "The trigger's next match came before a call could start.",
    _DELETED: tries.DELETED,
    NO_TIME_LEFT: tries.WINDOW_CLOSED,
}

_NOW = bindparam("now", type_=Double[float]())
_other = runs.alias("other")
_ITS_SCHEDULE = exists().where(schedules.c.trigger_id == runs.c.trigger_id)
_AWAITS_SUCCESSOR = exists().where(deleted_triggers.c.trigger_id == runs.c.trigger_id, deleted_triggers.c.awaited)
_IS_OUT_OF_TIME = (CLOSES_AT <= _NOW) | (runs.c.scheduled_for - WINDOW_SECONDS >= _NOW)  # Or the clock was put back.
_IS_HELD = (
    # Whoever fires a paused trigger means it, so a pause holds a manual run only if it began after that run.
    exists().where(
        pauses.c.trigger_id == runs.c.trigger_id,
        in_force(_NOW),
        ~runs.c.manual | (pauses.c.paused_at > runs.c.started_at),
    )
    | _ITS_SCHEDULE.where(schedules.c.paused_in_program, ~runs.c.manual | (schedules.c.edited_at > runs.c.started_at))
    | _AWAITS_SUCCESSOR
    | runs.c.worker_id.in_(reports.WORKERS_AT_WORK)
    | exists().where(_other.c.id == runs.c.waits_for, (_other.c.state + "").in_([State.QUEUED.value, State.SENT.value]))
)
_CAN_MOVE = select(runs.c.retry_at).where(IS_WAITING, _IS_OUT_OF_TIME | ~_IS_HELD).order_by(runs.c.retry_at)
_NEXT_DUE = _CAN_MOVE.limit(1)
_HAS_LATER_MATCH = exists().where(
    _other.c.trigger_id == runs.c.trigger_id,
    _other.c.claimed_match > runs.c.claimed_match,
    _other.c.claimed_match <= _NOW,
    _other.c.outcome != Outcome.SKIPPED.value,
)
_MATCH_IS_ACCEPTED = exists().where(
    _other.c.trigger_id == runs.c.trigger_id,
    first_run(_other) == FIRST_RUN,
    _other.c.outcome == Outcome.ACCEPTED.value,
)
_WHY_IT_ENDS = case(
    (runs.c.settled_at.is_not(None), case((_MATCH_IS_ACCEPTED, _ACCEPTED), else_=_DISMISSED)),
    (_HAS_LATER_MATCH, _NEXT_MATCH),
    (~is_live(runs.c.trigger_id) & ~_AWAITS_SUCCESSOR, _DELETED),
    (_IS_OUT_OF_TIME, NO_TIME_LEFT),
)


def next_due_at(tx: Transaction) -> float | None:
    """Return when the first run that nothing holds back is due."""
    due_at: float | None = tx.scalar(_NEXT_DUE, {"now": tx.clock.now()})
    return due_at


def take_due(tx: Transaction, replica: str, limit: int, exclude_worker_ids: Collection[int]) -> list[Call]:
    """Take up to `limit` runs whose next try is due, and that nothing holds back."""
    tx.lock_runs()
    due = _CAN_MOVE.with_only_columns(runs.c.id, runs.c.trigger_id).params(now=(now := tx.now()))
    due = due.where(runs.c.retry_at <= now, ~tx.among(runs.c.worker_id, exclude_worker_ids))
    if not (found := tx.fetch_many(due.limit(limit))):
        return []
    run_ids, trigger_ids = zip(*found, strict=True)
    end_hopeless(tx, trigger_ids)
    return tries.load(tx, tx.among(runs.c.id, moves.queue(tx, tx.among(runs.c.id, run_ids), replica)))


def end_hopeless(tx: Transaction, trigger_ids: Collection[int]) -> None:
    """End those of these triggers' waiting runs that are to have no further try. Each keeps its last try's detail."""
    # Adding 0 keeps the planner on the few runs that wait, and off the triggers' whole history.
    theirs = select(runs.c.id, runs.c.tries, _WHY_IT_ENDS.label("why"))
    theirs = theirs.where(IS_WAITING, tx.among(runs.c.trigger_id + 0, trigger_ids)).params(now=tx.now())
    endings = defaultdict[tuple[bool, str], list[int]](list)
    for run_id, tried, why in tx.fetch_many(theirs):
        if why:
            endings[bool(tried), why].append(run_id)
    for (was_tried, why), ids in endings.items():
        which: ColumnElement[bool] = tx.among(runs.c.id, ids) & (runs.c.state == State.WAITING.value)
        if was_tried:
            moves.end(tx, which, Outcome.FAILED, runs.c.detail + f" {why}")
        else:
            moves.end(tx, which, Outcome.MISSED, _IF_NEVER_TRIED[why])


def mark_late(tx: Transaction, limit: int) -> bool:
    """Have up to `limit` runs that are late make their triggers failing. Returns whether more may be left."""
    tx.lock_runs()
    now = tx.now()
    late = select(runs.c.id).where(runs.c.late_at <= now).limit(limit)
    if ids := [run_id for (run_id,) in tx.fetch_many(late)]:
        tx.execute(update(runs).where(tx.among(runs.c.id, ids)).values(late_at=None))
        health.take_in(tx, tx.among(runs.c.id, ids), now)
    return len(ids) == limit
