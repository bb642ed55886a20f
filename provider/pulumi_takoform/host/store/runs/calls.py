"""A run that is still to be called, and how the result of calling it is stored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, case, cast, func, select, update

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.digests import digest
from pulumi_takoform.host.store.db.schema import replicas, runs
from pulumi_takoform.host.store.db.transaction import Transaction, storable
from pulumi_takoform.host.store.runs import health, report_secrets
from pulumi_takoform.host.store.runs.health import EndedRun
from pulumi_takoform.host.store.workers import answering, versions
from pulumi_takoform.host.store.workers.versions import CallableWorker
from pulumi_takoform.protocol import Verdict

WINDOW_CLOSED = "The window closed before a call started."
DELETED = "The trigger was deleted before a call started."
_RESULT_COLUMNS = ("id", "outcome", "detail", "url", "started_at", "finished_at", "ticket", "report_by")


@dataclass(slots=True)
class Call:
    """A run that this replica is to call."""

    run_id: int
    worker_id: int
    worker: CallableWorker | None
    """None if the worker was deleted after the match was claimed."""
    scheduled_for: int
    manual: bool = False
    repeated: bool = False
    """An earlier call for this run may have started work."""
    answering: bool = False
    """The worker's last call got a reply."""
    marked_at: float = -math.inf
    """When the database was last told that the call may be sent, by the monotonic clock."""
    lost: bool = False
    """Another replica has taken the run over."""

    @property
    def closes_at(self) -> int:
        """The end of the run's window, after which no call starts."""
        return self.scheduled_for + WINDOW_SECONDS


class CallResult(NamedTuple):
    call: Call
    verdict: Verdict
    url: str | None
    started_at: float | None
    answered_at: float
    replied: bool | None = None
    """Whether the worker replied. None if it was not tried."""


def load(tx: Transaction, which: ColumnElement[bool]) -> list[Call]:
    """Return the calls for the runs that `which` selects, oldest first."""
    columns = select(runs.c.id, runs.c.worker_id, runs.c.scheduled_for, runs.c.manual, runs.c.repeated)
    rows = sorted(tx.fetch_many(columns.where(which)))
    if not rows:
        return []
    worker_ids = {row[1] for row in rows}
    workers, answered = versions.load(tx, worker_ids), answering.among(tx, worker_ids)
    return [
        Call(run_id, worker, workers.get(worker), scheduled_for, bool(manual), bool(repeated), worker in answered)
        for run_id, worker, scheduled_for, manual, repeated in rows
    ]


def mark_started(tx: Transaction, replica: str, run_ids: Sequence[int]) -> set[int] | None:
    """Store that these runs' calls are about to be sent, and return those that are no longer this replica's to send.

    This also counts as the replica's beat, so the rest stay its own for a lease. None if it has been taken for dead.
    """
    beat = update(replicas).where(replicas.c.id == replica).values(beats=replicas.c.beats + 1)
    if not tx.execute(beat).rowcount:
        return None
    started_at = func.coalesce(runs.c.started_at, tx.now())
    ours = tx.among(runs.c.id, run_ids) & _belongs_to(replica) & runs.c.finished_at.is_(None)
    if tx.execute(update(runs).where(ours).values(started_at=started_at)).rowcount == len(run_ids):
        return set()
    return set(run_ids) - set(tx.scalars(select(runs.c.id).where(ours)))


def record(tx: Transaction, replica: str, results: Sequence[CallResult]) -> list[EndedRun]:
    """Store results, and return the runs that ended and were not accepted.

    A run that another replica has taken over is left to that replica.
    """
    row = tx.each([_as_row(result) for result in results])
    values = {
        runs.c[name]: cast(row[place].as_string(), runs.c[name].type) for place, name in enumerate(_RESULT_COLUMNS)
    }
    # The CASE ties this test to each result. Without it, PostgreSQL expects a new replica to have a single run, and
    # reads every result once for each of its runs.
    ours = case((row.is_not(None), _belongs_to(replica)))
    tx.execute(update(runs).where(runs.c.id == values.pop(runs.c.id), ours).values(values))
    recorded = tx.among(runs.c.id, [result.call.run_id for result in results]) & _belongs_to(replica)
    ended = health.record_ended(tx, recorded, tx.now())
    awaiting = (result.call for result in results if result.verdict.promise)
    if sealed := {call.run_id: call.worker.sealed for call in awaiting if call.worker and call.worker.sealed}:
        report_secrets.keep(tx, sealed)
    answering.record(tx, _news_of_answering(results))
    return ended


def _news_of_answering(results: Sequence[CallResult]) -> dict[int, bool]:
    """Return, by worker id, whether its last call got a reply. One that was answering and still is, is left out."""
    last = {result.call.worker_id: result for result in results if result.replied is not None}
    return {key: bool(result.replied) for key, result in last.items() if not (result.replied and result.call.answering)}


def _belongs_to(replica: str) -> ColumnElement[bool]:
    """Whether a run is this replica's. One with a ticket is nobody's, so a second recording cannot undo a report."""
    return (runs.c.replica == replica) & runs.c.ticket.is_(None)


def _as_row(result: CallResult) -> tuple[Any, ...]:
    """Return a result's values, in the order of _RESULT_COLUMNS. Those left off the end are null."""
    call, (outcome, detail, promise), url, started_at, answered_at, _ = result
    end = (None, digest(promise.ticket), answered_at + promise.time_limit) if promise else (answered_at,)
    return (call.run_id, outcome, detail and storable(detail), url, started_at, *end)
