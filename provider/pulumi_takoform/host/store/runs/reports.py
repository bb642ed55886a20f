"""A run whose work goes on in the background: its signs of life, its report, or the lack of either."""

from sqlalchemy import case, func, select, update

from pulumi_takoform.digests import digest
from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import host_identity, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction, storable
from pulumi_takoform.host.store.runs import moves, report_secrets
from pulumi_takoform.protocol import SILENCE_SECONDS, Verdict

TICKET_USED = "ticket_used"
_REPORT_GRACE_SECONDS = 60
_AWAITS_REPORT = runs.c.state.in_([State.WORKING.value, State.SILENT.value])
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
    holders = select(runs.c.id, _AWAITS_REPORT.label("awaits_report")).where(runs.c.ticket == digest(ticket))
    found = tx.execute(holders.order_by(runs.c.id.desc()).limit(1)).first()
    if found is None:
        raise not_found("No run has that ticket. If its call has only just been answered, try again.")
    if not found.awaits_report:
        raise _already_reported()
    return int(found.id)


def record(tx: Transaction, run_id: int, verdict: Verdict) -> None:
    """End a run by its report, also one that had fallen silent."""
    if tx.scalar(select(runs.c.id).where(runs.c.id == run_id, _AWAITS_REPORT).with_for_update()) is None:
        raise _already_reported()
    detail = storable(report_secrets.admit_report(tx, run_id, verdict.detail))
    moves.end(tx, runs.c.id == run_id, verdict.outcome, detail)


def record_job_heartbeat(tx: Transaction, run_id: int) -> None:
    """Store a sign of life. A run that was failed for its silence is running again, unless its time limit is over."""
    if not tx.execute(update(runs).where(runs.c.id == run_id, _AWAITS_REPORT).values(beat_at=tx.now())).rowcount:
        raise _already_reported()
    moves.revive(tx, (runs.c.id == run_id) & runs.c.report_by.is_not(None), _REVIVED)


def workers_at_work(tx: Transaction) -> set[int]:
    """Return the ids of the workers that are not to be called, because background work sends signs of life.

    Work holds back the worker that it was sent to, and the one that its trigger has moved to since. A deleted trigger's
    work does so only within its time limit: after that, no failing trigger would tell why nothing is called.
    """
    return {worker_id for pair in tx.execute(_AT_WORK) for worker_id in pair if worker_id is not None}


def note_listening(tx: Transaction, *, was_away: bool) -> None:
    """Store that a replica can hear from services now. `was_away` says that this one has just started or recovered."""
    listening_at = tx.scalar(select(host_identity.c.listening_at).with_for_update())
    now = tx.now()
    if was_away and listening_at is not None and listening_at < now:
        _extend_deadlines_after_downtime(tx, now - listening_at, now)
    tx.execute(update(host_identity).values(listening_at=now))


def fail_unreported(tx: Transaction, limit: int) -> bool:
    """Fail up to `limit` runs that are silent, and as many past their time limit. Returns whether more may be left."""
    now, more = tx.now(), False
    for deadline, has_passed, detail in (
        # A heartbeat in the future was timed by a clock that has since been put back.
        ("beat_at", _IS_BEATING & (func.abs(runs.c.beat_at - now) >= SILENCE_SECONDS), _SILENT),
        ("report_by", runs.c.report_by <= now, _OVERDUE),
    ):
        if ids := tx.scalars(select(runs.c.id).where(has_passed).limit(limit).with_for_update(skip_locked=True)).all():
            moves.silence(tx, tx.among(runs.c.id, ids), detail)
            tx.execute(update(runs).where(tx.among(runs.c.id, ids)).values({deadline: None}))
        more |= len(ids) == limit
    return more


def _extend_deadlines_after_downtime(tx: Transaction, seconds: float, now: float) -> None:
    """Do not count against beating work the time in which no replica listened, and let its report get through."""
    beat_at = case((runs.c.beat_at + seconds < now, runs.c.beat_at + seconds), else_=now)
    report_by = case((runs.c.report_by <= now, now + _REPORT_GRACE_SECONDS), else_=runs.c.report_by)
    tx.execute(update(runs).where(_IS_BEATING).values(beat_at=beat_at, report_by=report_by))


def _already_reported() -> ApiError:
    return ApiError(TICKET_USED, "That ticket's run has been reported already.")
