"""Judge a match that the receiver skipped, 12 hours later.

A receiver skips a match because of other work. If the host knows of that work, or the worker has done its work since,
the skip is harmless. Otherwise nobody can say that the job ran, and the skip makes its trigger failing.
"""

from typing import Any

from sqlalchemy import Row, case, func, select

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.db.schema import IS_RUNNING, live_triggers, runs, schedules, trigger_health
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import health
from pulumi_takoform.host.store.runs.health import Health
from pulumi_takoform.protocol import THROTTLED, Outcome

_PATIENCE_SECONDS = 12 * 3600
_THROTTLE_SECONDS = 3600
"""A run explains a throttled call for this long after its end. The host does not know a receiver's `min_interval`."""


def judge(tx: Transaction, limit: int) -> None:
    """Judge the skips of up to `limit` triggers whose 12 hours are over."""
    tx.lock_runs()
    now = tx.now()
    due = select(trigger_health, schedules.c.worker_id).join_from(live_triggers, trigger_health, health.OF_TRIGGER)
    due = due.where(trigger_health.c.skipped_since <= int(now) - _PATIENCE_SECONDS, ~health.IS_FAILING)
    due = due.where(func.coalesce(schedules.c.next_at, now + 1) > now)  # A due match comes first: it may be paused.
    rows = tx.execute(due.limit(limit)).all()
    worked_until = {worker_id: _end_of_known_work(tx, worker_id, now) for worker_id in {row.worker_id for row in rows}}
    health.store(tx, {row.trigger_id: _verdict(tx, row, worked_until[row.worker_id], now) for row in rows})


def _end_of_known_work(tx: Transaction, worker_id: int, now: float) -> float:
    """Return the last moment at which a run of any of the worker's triggers had it working."""
    of_trigger = runs.c.trigger_id == schedules.c.trigger_id
    latest = select(func.max(func.coalesce(runs.c.finished_at, now))).join_from(schedules, runs, of_trigger)
    worked = runs.c.started_at.is_not(None) & (runs.c.outcome != Outcome.SKIPPED.value)
    may_yet_be_skipped = IS_RUNNING & (runs.c.started_at > now - WINDOW_SECONDS)
    return tx.scalar(latest.where(schedules.c.worker_id == worker_id, worked, ~may_yet_be_skipped)) or 0


def _verdict(tx: Transaction, row: Row[Any], worked_until: float, now: float) -> Health:
    """Find the trigger's first skip that no work explains or follows, and fail it if its own 12 hours are over."""
    by_receiver = (runs.c.outcome == Outcome.SKIPPED.value) & runs.c.url.is_not(None) & ~runs.c.manual
    explained_for = case(
        (runs.c.detail.startswith(THROTTLED, autoescape=True), _THROTTLE_SECONDS), else_=WINDOW_SECONDS
    )
    unexplained = select(runs.c.id, runs.c.scheduled_for).where(
        (runs.c.trigger_id == row.trigger_id) & by_receiver,
        runs.c.scheduled_for >= row.skipped_since,
        runs.c.started_at - explained_for > worked_until,
    )
    if (first := tx.execute(unexplained.order_by(runs.c.id).limit(1)).first()) is None:
        return Health()
    if first.scheduled_for > now - _PATIENCE_SECONDS:
        return Health(skipped_since=first.scheduled_for)
    return Health(
        failed_run=first.id, failed_at=now, failed_match=first.scheduled_for, failing_since=first.scheduled_for
    )
