"""A run whose work goes on in the background: its signs of life, its report, or the lack of either."""

from sqlalchemy import case, func, select, union_all, update

from pulumi_takoform.digests import digest
from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import host_identity, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction, storable
from pulumi_takoform.host.store.runs import moves, repeats, report_secrets, tries
from pulumi_takoform.host.store.runs.moves import PerRun
from pulumi_takoform.host.store.runs.repeats import Ground
from pulumi_takoform.host.store.workers import versions
from pulumi_takoform.protocol import SILENCE_SECONDS, Outcome, Verdict

TICKET_USED = "ticket_used"
_REPORT_GRACE_SECONDS = 60
_AWAITS_REPORT = runs.c.state.in_([State.WORKING.value, State.SILENT.value])
_IS_BEATING = runs.c.beat_at.is_not(None)
_work = runs.alias("work")
_work_with_trigger = _work.outerjoin(schedules, schedules.c.trigger_id == _work.c.trigger_id)
_IS_OVERDUE = _work.c.report_by.is_(None)
# Work holds back the worker that it was sent to, and the one that its trigger has moved to since. A deleted trigger's
# work does so only within its time limit, since nobody is told of its failure.
_AT_WORK = union_all(
    *(
        select(worker_id.label("worker_id"), _IS_OVERDUE.label("is_overdue"))
        .select_from(_work_with_trigger)
        .where(_work.c.beat_at.is_not(None), worker_id.is_not(None), ~_IS_OVERDUE | schedules.c.worker_id.is_not(None))
        for worker_id in (_work.c.worker_id, schedules.c.worker_id)
    )
).subquery()
WORKERS_AT_WORK = select(_AT_WORK.c.worker_id)
"""The workers that are not to be called, because background work sends signs of life."""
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
    """End a run by its report, also one that had fallen silent. A fault in time is repeated if its worker says so."""
    tx.lock_runs()
    this = runs.c.id == run_id
    if (run := tx.execute(select(runs.c.state, runs.c.trigger_id).where(this, _AWAITS_REPORT)).first()) is None:
        raise _already_reported()
    verdict = verdict._replace(detail=storable(report_secrets.admit_report(tx, run_id, verdict.detail)))
    if verdict.outcome is Outcome.FAULT and run.state == State.WORKING:
        _repeat_or_end(tx, run_id, run.trigger_id, verdict)
    else:
        moves.end(tx, this, verdict.outcome, verdict.detail)


def _repeat_or_end(tx: Transaction, run_id: int, trigger_id: int, fault: Verdict) -> None:
    """Go by the worker that the trigger has now, which may have replaced the one that did the work."""
    this = runs.c.id == run_id
    [call], now = tries.load(tx, this), tx.now()
    call.tries -= 1  # As it was when the try began.
    if worker := tries.present_worker(tx, trigger_id):
        call.worker = versions.load(tx, [worker["worker_id"]]).get(worker["worker_id"])
    fault, next_try = repeats.plan(call, fault, Ground.RETRIES, call.first_try_at or now, now)
    if next_try:
        moves.wait(tx, this, PerRun(next_try._fields, [(run_id, *next_try)]), detail=fault.detail, **worker)
    else:
        moves.end(tx, this, fault.outcome, fault.detail)


def record_job_heartbeat(tx: Transaction, run_id: int) -> None:
    """Store a sign of life. A run that was failed for its silence is running again, unless its time limit is over."""
    tx.lock_runs()
    if not tx.execute(update(runs).where(runs.c.id == run_id, _AWAITS_REPORT).values(beat_at=tx.now())).rowcount:
        raise _already_reported()
    moves.revive(tx, (runs.c.id == run_id) & runs.c.report_by.is_not(None), _REVIVED)


def workers_at_work(tx: Transaction) -> dict[int, bool]:
    """Return the ids of WORKERS_AT_WORK, each with whether any of its work is past its time limit."""
    return {worker_id: bool(is_overdue) for worker_id, is_overdue in sorted(tx.fetch_many(select(_AT_WORK)))}


def note_listening(tx: Transaction, *, was_away: bool) -> None:
    """Store that a replica can hear from services now. `was_away` says that this one has just started or recovered."""
    tx.lock_runs()
    listening_at = tx.scalar(select(host_identity.c.listening_at))
    now = tx.now()
    if was_away and listening_at is not None and listening_at < now:
        _extend_deadlines_after_downtime(tx, now - listening_at, now)
    tx.execute(update(host_identity).values(listening_at=now))


def fail_unreported(tx: Transaction, limit: int) -> bool:
    """Fail up to `limit` runs that are silent, and as many past their time limit. Returns whether more may be left."""
    tx.lock_runs()
    now, more = tx.now(), False
    for deadline, has_passed, detail in (
        # A heartbeat in the future was timed by a clock that has since been put back.
        ("beat_at", _IS_BEATING & (func.abs(runs.c.beat_at - now) >= SILENCE_SECONDS), _SILENT),
        ("report_by", runs.c.report_by <= now, _OVERDUE),
    ):
        if ids := tx.scalars(select(runs.c.id).where(has_passed).limit(limit)).all():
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
