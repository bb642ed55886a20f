"""A run whose work goes on in the background: its signs of life, its report, or the lack of either."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, case, func, select, update

from pulumi_takoform.digests import digest
from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.store.db.schema import IS_RUNNING, host_identity, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction, storable
from pulumi_takoform.host.store.runs import health, report_secrets
from pulumi_takoform.host.store.runs.health import EndedRun
from pulumi_takoform.protocol import SILENCE_SECONDS, Outcome, Verdict

TICKET_USED = "ticket_used"
_REPORT_GRACE_SECONDS = 60
_IS_BEATING = runs.c.beat_at.is_not(None)
_PRESENT_WORKER = select(schedules.c.worker_id).where(schedules.c.trigger_id == runs.c.trigger_id).scalar_subquery()
_AT_WORK = select(runs.c.worker_id, _PRESENT_WORKER).where(
    _IS_BEATING, runs.c.report_by.is_not(None) | _PRESENT_WORKER.is_not(None)
)
_OVERDUE = (
    "The work started in the background, and no report of its end came within its time limit. It may be hung, its "
    "process may have died, or the receiver's report_to may not reach this host. See the service's log."
)
_SILENT = (
    f"The work started in the background, and has sent no sign of life for {SILENCE_SECONDS // 60} minutes. Its "
    "process may have been killed, or the receiver's report_to may not reach this host. See the service's log."
)
_REVIVED = "The work goes on in the background. Its signs of life stopped for a while."


def run_of(tx: Transaction, ticket: str) -> int:
    """Return the id of the run that this ticket can still end. Only its digest is stored, so a dump cannot report."""
    holders = select(runs.c.id, runs.c.reported).where(runs.c.ticket == digest(ticket))
    found = tx.execute(holders.order_by(runs.c.id.desc()).limit(1)).first()
    if found is None:
        raise not_found("No run has that ticket. If its call has only just been answered, try again.")
    if found.reported:
        raise _already_reported()
    return int(found.id)


def record(tx: Transaction, run_id: int, verdict: Verdict) -> list[EndedRun]:
    """End a run by its report, also one that had timed out. Returns the run, unless it was accepted."""
    now = tx.now()
    unreported = update(runs).where(runs.c.id == run_id, ~runs.c.reported)
    if not tx.execute(unreported.values(reported=True, report_by=None, beat_at=None)).rowcount:
        raise _already_reported()
    detail = storable(report_secrets.admit_report(tx, run_id, verdict.detail))
    result = {"outcome": verdict.outcome.value, "detail": detail, "finished_at": now}
    tx.execute(update(runs).where(runs.c.id == run_id).values(result))
    if verdict.outcome is Outcome.ACCEPTED:
        health.retract(tx, run_id)
    return health.record_ended(tx, runs.c.id == run_id, now)


def record_beat(tx: Transaction, run_id: int) -> None:
    """Store a sign of life. A run that was failed for its silence is running again, unless its time limit is over."""
    beat = update(runs).where(runs.c.id == run_id, ~runs.c.reported).values(beat_at=tx.now())
    if not tx.execute(beat).rowcount:
        raise _already_reported()
    failed_in_time = (runs.c.id == run_id) & ~IS_RUNNING & runs.c.report_by.is_not(None)
    running = {"outcome": Outcome.RUNNING.value, "detail": _REVIVED, "finished_at": None}
    if tx.execute(update(runs).where(failed_in_time).values(running)).rowcount:
        health.retract(tx, run_id)


def workers_at_work(tx: Transaction) -> set[int]:
    """Return the ids of the workers that are not to be called, because background work sends signs of life.

    Work holds back the worker that it was sent to, and the one that its trigger has moved to since. A deleted trigger's
    work does so only within its time limit: after that, no failing trigger would tell why nothing is called.
    """
    return {worker_id for pair in tx.execute(_AT_WORK) for worker_id in pair if worker_id is not None}


def fail_unreported(tx: Transaction, limit: int, *, was_away: bool) -> list[EndedRun]:
    """Fail up to `limit` runs that are past their time limit, and as many that are silent. Returns those runs.

    `was_away` says that this replica has only just started, or has been unable to hear from services.
    """
    listening_at = tx.scalar(select(host_identity.c.listening_at).with_for_update())
    now = tx.now()
    if was_away and listening_at is not None and listening_at < now:
        _excuse_absence(tx, now - listening_at, now)
    tx.execute(update(host_identity).values(listening_at=now))
    # A beat in the future was timed by a clock that has since been put back.
    silent = _clear(tx, "beat_at", _IS_BEATING & (func.abs(runs.c.beat_at - now) >= SILENCE_SECONDS), limit)
    overdue = _clear(tx, "report_by", runs.c.report_by <= now, limit)
    return [*_fail(tx, silent, _SILENT, now), *_fail(tx, overdue, _OVERDUE, now)]


def _excuse_absence(tx: Transaction, seconds: float, now: float) -> None:
    """Do not count against beating work the time in which no replica listened, and let its report get through."""
    excused = case((runs.c.beat_at + seconds < now, runs.c.beat_at + seconds), else_=now)
    report_by = case((runs.c.report_by <= now, now + _REPORT_GRACE_SECONDS), else_=runs.c.report_by)
    tx.execute(update(runs).where(_IS_BEATING).values(beat_at=excused, report_by=report_by))


def _clear(tx: Transaction, column: str, which: ColumnElement[bool], limit: int) -> Sequence[int]:
    """Set a column to null in up to `limit` runs, and return their ids."""
    ids = tx.scalars(select(runs.c.id).where(which).limit(limit).with_for_update(skip_locked=True)).all()
    if ids:
        tx.execute(update(runs).where(tx.among(runs.c.id, ids)).values({column: None}))
    return ids


def _fail(tx: Transaction, run_ids: Sequence[int], detail: str, now: float) -> list[EndedRun]:
    """Fail those of the runs that are still running."""
    if not run_ids:
        return []
    result = {"outcome": Outcome.FAILED.value, "detail": detail, "finished_at": now}
    failed = update(runs).where(tx.among(runs.c.id, run_ids), IS_RUNNING).values(result).returning(runs.c.id)
    return health.record_ended(tx, tx.among(runs.c.id, tx.scalars(failed).all()), now)


def _already_reported() -> ApiError:
    return ApiError(TICKET_USED, "That ticket's run has been reported already.")
