"""Make runs: claim the matches that are due, or start a manual run.

To claim a match is to insert its run and plan its trigger's next match, in one transaction.
"""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, func, select, update

from pulumi_takoform.cron.api import ZONE_RULES_VERSION
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import (
    IS_CALLING,
    live_triggers,
    replicas,
    runs,
    schedules,
    triggers,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import calls, health, moves, reports
from pulumi_takoform.host.store.runs.calls import Call, Taken
from pulumi_takoform.host.store.scheduling import pauses, retries
from pulumi_takoform.host.store.scheduling.due import DueMatches
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of
from pulumi_takoform.protocol import Outcome

_GAP = "No host was running at the time, so no call was made."
_OVERLAP = "The call for an earlier match was still in flight."
_STILL_WORKING = "The worker's background work for an earlier run was still going on."
_UNREADABLE = (
    "This host cannot read the stored cron or time zone, so the trigger no longer fires. Update the host's tzdata "
    "package, or give the trigger another schedule."
)
_SILENT_REPLICA_SECONDS = 30
_DUE = select(schedules.c.trigger_id, schedules.c.cron, schedules.c.zone, schedules.c.next_at)
_PLANNED_BY_OUR_RULES = schedules.c.zone.is_(None) | (schedules.c.zone_rules == ZONE_RULES_VERSION)


def claim(tx: Transaction, replica: str, limit: int, exclude_worker_ids: Collection[int]) -> Taken:
    """Claim up to `limit` due triggers, but none that another replica is claiming, or has planned by other rules."""
    now = tx.now()
    due = _DUE.where(schedules.c.next_at <= int(now), _PLANNED_BY_OUR_RULES).order_by(schedules.c.next_at).limit(limit)
    if exclude_worker_ids:
        due = due.where(~tx.among(schedules.c.worker_id, exclude_worker_ids))
    rows = tx.fetch_many(due.with_for_update(skip_locked=True))
    return Taken(_claim(tx, rows, now, replica) if rows else [], more=len(rows) == limit)


def lock_and_claim(tx: Transaction, trigger_id: int) -> float:
    """Lock a schedule that is about to change, and claim what it has due for any replica to call. Returns the time."""
    row = tx.execute(_DUE.where(schedules.c.trigger_id == trigger_id).with_for_update()).one()
    now = tx.now()
    claim_locked(tx, [row], now)
    return now


def claim_locked(tx: Transaction, locked: Sequence[Row[*tuple[Any, ...]]], now: float) -> None:
    """Claim what these schedules have due, for any replica to call."""
    if due := [row for row in locked if row.next_at is not None and row.next_at <= now]:
        _claim(tx, [(row.trigger_id, row.cron, row.zone, row.next_at) for row in due], now, None)


def start_manual_run(
    tx: Transaction, replica: str, space: str, name: str, asked_by: str
) -> tuple[int | None, list[Call]]:
    """Insert a run that uses up no match, and return its id with its call. The id is None for no such trigger."""
    named = select(triggers.c.id).select_from(live_triggers).where(triggers.c.space == space, triggers.c.name == name)
    ids, now = list(tx.scalars(named)), tx.now()
    values: dict[str, object] = {"scheduled_for": int(now), "manual": True, "asked_by": asked_by}
    if _with_beating_worker(tx, ids):
        return _end_uncalled(tx, ids, Outcome.SKIPPED, _STILL_WORKING, **values)[0], []
    made = _start_runs(tx, _among(tx, ids), replica, **values)
    return made[0].run_id if made else None, made


def _claim(tx: Transaction, due: Sequence[Sequence[Any]], now: float, replica: str | None) -> list[Call]:
    matches = DueMatches(now)
    due_ids = [row[0] for row in due]
    retries.end_for(tx, due_ids, retries.NEXT_MATCH)
    paused = pauses.load(tx, due_ids)
    for trigger_id, cron, zone, due_at in due:
        matches.add(trigger_id, Timing(cron, zone), due_at, paused.get(trigger_id))
    for next_at, ids in matches.plans.items():
        tx.execute(update(schedules).where(_among(tx, ids)).values(next_at=next_at, planned_at=now))

    for (first, last), ids in matches.gaps.items():
        _end_uncalled(tx, ids, Outcome.MISSED, _GAP, scheduled_for=first, missed_until=last)
    for (first, pause), ids in matches.first_paused.items():
        _end_uncalled(
            tx, ids, Outcome.SKIPPED, pause.detail, scheduled_for=first, claimed_match=first, asked_by=pause.paused_by
        )
        pauses.mark_run_written(tx, ids)
        health.record_paused(tx, ids)
    minute = minute_of(now)
    _end_uncalled(tx, matches.unreadable, Outcome.FAILED, _UNREADABLE, scheduled_for=minute)
    calling = _in_flight(tx, matches.open_now, now, replica)
    working = _with_beating_worker(tx, matches.open_now) - calling
    _end_uncalled(tx, calling, Outcome.SKIPPED, _OVERLAP, scheduled_for=minute, claimed_match=minute)
    _end_uncalled(tx, working, Outcome.SKIPPED, _STILL_WORKING, scheduled_for=minute, claimed_match=minute)

    busy = calling | working
    free = [trigger_id for trigger_id in matches.open_now if trigger_id not in busy]
    return _start_runs(tx, _among(tx, free), replica, scheduled_for=minute, claimed_match=minute) if free else []


def _in_flight(tx: Transaction, trigger_ids: list[int], now: float, replica: str | None) -> set[int]:
    """Return those of the triggers whose call for an earlier match is in flight, on a replica that is not silent."""
    is_heard = replicas.c.beat_at > now - _SILENT_REPLICA_SECONDS
    living = select(replicas.c.id).where(is_heard | (replicas.c.id == replica))  # Ours too, if the clock just jumped.
    calling = select(runs.c.trigger_id).where(IS_CALLING, runs.c.replica.in_(living), ~runs.c.manual)
    calling = calling.where(runs.c.scheduled_for < minute_of(now), runs.c.state == State.SENT.value)
    # The triggers are picked here and not in the query, where they would tempt a planner to read their whole history.
    return set(tx.scalars(calling)).intersection(trigger_ids)


def _with_beating_worker(tx: Transaction, trigger_ids: list[int]) -> set[int]:
    """Return those of the triggers whose worker has background work that sends signs of life."""
    if not (workers_at_work := reports.workers_at_work(tx)):
        return set()
    theirs = select(schedules.c.trigger_id).where(tx.among(schedules.c.worker_id, workers_at_work))
    return set(tx.scalars(theirs.where(_among(tx, trigger_ids))))


def _among(tx: Transaction, trigger_ids: Collection[int]) -> ColumnElement[bool]:
    return tx.among(schedules.c.trigger_id, trigger_ids)


def _start_runs(tx: Transaction, which: ColumnElement[bool], replica: str | None, **values: object) -> list[Call]:
    """Insert running runs, and return their calls. With no `replica`, the runs wait for any to take them over."""
    newest = tx.scalar(select(func.max(runs.c.id))) or 0
    tx.execute(moves.queue_new(tx, which, replica, **values))
    return calls.load(tx, (runs.c.id > newest) & (runs.c.replica == replica)) if replica else []


def _end_uncalled(tx: Transaction, ids: Collection[int], outcome: Outcome, detail: str, **values: object) -> list[int]:
    """Give each of these triggers a run that needs no call. Returns the runs' ids."""
    if not ids:
        return []
    made = tx.scalars(moves.queue_new(tx, _among(tx, ids), None, **values).returning(runs.c.id)).all()
    return moves.end(tx, tx.among(runs.c.id, made), outcome, detail)
