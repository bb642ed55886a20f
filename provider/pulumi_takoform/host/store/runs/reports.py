"""The end of a run whose work went on in the background: its report, or the lack of one."""

from sqlalchemy import select, update

from pulumi_takoform.digests import digest
from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.store.db.schema import runs
from pulumi_takoform.host.store.db.transaction import Transaction, storable
from pulumi_takoform.host.store.runs import health, report_secrets
from pulumi_takoform.host.store.runs.health import EndedRun
from pulumi_takoform.protocol import Outcome, Verdict

TICKET_USED = "ticket_used"
_OVERDUE = (
    "The work started in the background, and no report of its end came within its time limit. It may be hung, its "
    "process may have died, or the receiver's report_to may not reach this host. See the service's log."
)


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
    if not tx.execute(unreported.values(reported=True, report_by=None)).rowcount:
        raise _already_reported()
    detail = storable(report_secrets.admit_report(tx, run_id, verdict.detail))
    result = {"outcome": verdict.outcome.value, "detail": detail, "finished_at": now}
    tx.execute(update(runs).where(runs.c.id == run_id).values(result))
    return health.record_ended(tx, runs.c.id == run_id, now)


def fail_overdue(tx: Transaction, limit: int) -> list[EndedRun]:
    """Fail up to `limit` runs whose time for a report is over, and return them."""
    now = tx.now()
    overdue = select(runs.c.id).where(runs.c.report_by <= now).limit(limit).with_for_update(skip_locked=True)
    if not (ids := tx.scalars(overdue).all()):
        return []
    result = {"outcome": Outcome.FAILED.value, "detail": _OVERDUE, "finished_at": now}
    tx.execute(update(runs).where(tx.among(runs.c.id, ids)).values(report_by=None, **result))
    return health.record_ended(tx, tx.among(runs.c.id, ids), now)


def _already_reported() -> ApiError:
    return ApiError(TICKET_USED, "That ticket's run has been reported already.")
