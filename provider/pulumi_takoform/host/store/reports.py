"""The end of a run whose work went on in the background: its report, or the lack of one."""

import hashlib

from sqlalchemy import Connection, select, update

from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.store import backends, health, report_secrets
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.health import Ended
from pulumi_takoform.host.store.tables import runs
from pulumi_takoform.protocol import Outcome, Verdict

TICKET_USED = "ticket_used"
_OVERDUE = (
    "The work started in the background, and no report of its end came within its time limit. It may be hung, its "
    "process may have died, or the receiver's report_to may not reach this host. See the service's log."
)


def digest(ticket: str) -> str:
    """What is stored, so that a copy of the database cannot report."""
    return hashlib.sha256(ticket.encode()).hexdigest()


def run_of(connection: Connection, ticket: str) -> int:
    """The run that this ticket can still end."""
    holders = select(runs.c.id, runs.c.reported).where(runs.c.ticket == digest(ticket))
    found = connection.execute(holders.order_by(runs.c.id.desc()).limit(1)).first()
    if found is None:
        raise not_found("No run has that ticket. If its call has only just been answered, try again.")
    if found.reported:
        raise _used()
    return int(found.id)


def record(connection: Connection, clock: Clock, run_id: int, verdict: Verdict) -> list[Ended]:
    """A late report replaces the time-out. Returns the run, unless it was accepted."""
    now = clock.read(connection)
    unreported = update(runs).where(runs.c.id == run_id, ~runs.c.reported)
    if not connection.execute(unreported.values(reported=True, report_by=None)).rowcount:
        raise _used()
    detail = backends.storable(report_secrets.admit_report(connection, run_id, verdict.detail))
    result = {"outcome": verdict.outcome.value, "detail": detail, "finished_at": now}
    connection.execute(update(runs).where(runs.c.id == run_id).values(result))
    return health.note_ended(connection, runs.c.id == run_id, now)


def fail_overdue(connection: Connection, clock: Clock, limit: int) -> list[Ended]:
    now = clock.read(connection)
    overdue = select(runs.c.id).where(runs.c.report_by <= now).limit(limit).with_for_update(skip_locked=True)
    if not (ids := connection.scalars(overdue).all()):
        return []
    result = {"outcome": Outcome.FAILED.value, "detail": _OVERDUE, "finished_at": now}
    connection.execute(update(runs).where(runs.c.id.in_(ids)).values(report_by=None, **result))
    return health.note_ended(connection, runs.c.id.in_(ids), now)


def _used() -> ApiError:
    return ApiError(TICKET_USED, "That ticket's run has been reported already.")
