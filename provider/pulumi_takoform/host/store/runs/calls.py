"""A run that is still to be called, and how the result of calling it is stored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, case, cast, func, select, update

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.digests import digest
from pulumi_takoform.form.endpoint import RunIdentity
from pulumi_takoform.host.store.db.schema import replicas, runs
from pulumi_takoform.host.store.db.transaction import Transaction, storable
from pulumi_takoform.host.store.runs import health, report_secrets
from pulumi_takoform.host.store.runs.health import EndedRun
from pulumi_takoform.host.store.workers import answering, versions
from pulumi_takoform.host.store.workers.versions import CallableWorker
from pulumi_takoform.protocol import Verdict

WINDOW_CLOSED = "The minute ended before a call could start."
NO_TIME_LEFT = "No time was left for another try."
DELETED = "The trigger was deleted before a call started."
_ANSWER_COLUMNS = ("id", "detail", "url", "started_at", "tries")
_RESULT_COLUMNS = (*_ANSWER_COLUMNS, "outcome", "finished_at", "ticket", "report_by", "beat_at")
_RETRY_COLUMNS = (*_ANSWER_COLUMNS, "retry_at")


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
    tries: int = 0
    """How many calls for this run have ended."""
    first_try_at: float | None = None
    answering: bool = False
    """The worker's last call got a reply."""
    claimed_at: float = 0
    """When this replica took the run. Its call is no earlier, so it comes after any failure that was known by then."""
    identity: RunIdentity | None = None
    """Set only for a call to an HttpEndpoint."""
    marked_at: float = -math.inf
    """When the database was last told that the call may be sent, by the monotonic clock."""
    lost: bool = False
    """Another replica has taken the run over."""

    @property
    def retry_for(self) -> int:
        """For how many seconds after its match the run is tried again. A manual run keeps to its minute."""
        return WINDOW_SECONDS if self.manual or not self.worker else max(self.worker.retry_for, WINDOW_SECONDS)

    @property
    def closes_at(self) -> int:
        """The moment after which this call does not start. A first try starts within its minute, or never."""
        return self.scheduled_for + (self.retry_for if self.tries else WINDOW_SECONDS)

    def is_open(self, now: float) -> bool:
        """Whether the call may still start. Not if the clock has been put back by more than a minute."""
        return self.scheduled_for - WINDOW_SECONDS < now < self.closes_at


class CallResult(NamedTuple):
    call: Call
    verdict: Verdict
    url: str | None
    started_at: float | None
    """When this try began. None if no call was made."""
    answered_at: float
    replied: bool | None = None
    """Whether the worker replied. None if it was not tried."""
    retry_at: float | None = None
    """Set if the run is not over, but is to be tried again at this time."""


def load(tx: Transaction, which: ColumnElement[bool]) -> list[Call]:
    """Return the calls for the runs that `which` selects, oldest first."""
    columns = ("id", "worker_id", "scheduled_for", "manual", "repeated", "tries", "started_at")
    rows = sorted(tx.fetch_many(select(*(runs.c[name] for name in columns)).where(which)))
    if not rows:
        return []
    worker_ids = {row[1] for row in rows}
    workers, answered = versions.load(tx, worker_ids), answering.among(tx, worker_ids)
    identities = _identities(tx, [row[0] for row in rows if row[1] in workers and workers[row[1]].is_endpoint])
    now = tx.now()
    return [
        Call(
            run_id,
            worker_id,
            workers.get(worker_id),
            scheduled_for,
            manual=bool(manual),
            repeated=bool(repeated),
            tries=tries,
            first_try_at=first_try_at,
            answering=worker_id in answered,
            claimed_at=now,
            identity=identities.get(run_id),
        )
        for run_id, worker_id, scheduled_for, manual, repeated, tries, first_try_at in rows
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
    if tx.execute(update(runs).where(ours).values(started_at=started_at, retry_at=None)).rowcount == len(run_ids):
        return set()
    return set(run_ids) - set(tx.scalars(select(runs.c.id).where(ours)))


def record(tx: Transaction, replica: str, results: Sequence[CallResult]) -> list[EndedRun]:
    """Store results, and return the runs that ended and were not accepted.

    A run that another replica has taken over is left to that replica.
    """
    final = [result for result in results if result.retry_at is None]
    _update_each(tx, replica, _RESULT_COLUMNS, [_as_result_row(result) for result in final], retry_at=None)
    for repeated in (False, True):
        waiting = (result for result in results if result.retry_at is not None and result.call.repeated == repeated)
        rows = [(*_as_answer_row(result), result.retry_at) for result in waiting]
        _update_each(tx, replica, _RETRY_COLUMNS, rows, replica=None, repeated=repeated)
    recorded = tx.among(runs.c.id, [result.call.run_id for result in final]) & _belongs_to(replica)
    ended = health.record_ended(tx, recorded, tx.now())
    awaiting = (result.call for result in results if result.verdict.promise)
    if sealed := {call.run_id: call.worker.sealed for call in awaiting if call.worker and call.worker.sealed}:
        report_secrets.keep(tx, sealed)
    answering.record(tx, _news_of_answering(results))
    return ended


def _identities(tx: Transaction, run_ids: Sequence[int]) -> dict[int, RunIdentity]:
    if not run_ids:
        return {}
    trigger = runs.c.space + "/" + runs.c.trigger_name
    query = select(runs.c.id, runs.c.trigger_uid, trigger, runs.c.scheduled_for).where(tx.among(runs.c.id, run_ids))
    return {row[0]: RunIdentity(*row) for row in tx.fetch_many(query)}


def _update_each(
    tx: Transaction, replica: str, columns: Sequence[str], rows: Sequence[tuple[Any, ...]], /, **for_all: object
) -> None:
    """Give each of this replica's runs its own values, in one statement. Columns left off a row's end become null."""
    if not rows:
        return
    row = tx.each(rows)
    values = {name: cast(row[place].as_string(), runs.c[name].type) for place, name in enumerate(columns)}
    # The CASE ties this test to each result. Without it, PostgreSQL expects a new replica to have a single run, and
    # reads every result once for each of its runs.
    ours = case((row.is_not(None), _belongs_to(replica)))
    tx.execute(update(runs).where(runs.c.id == values.pop("id"), ours).values(values | for_all))


def _news_of_answering(results: Sequence[CallResult]) -> dict[int, bool]:
    """Return, by worker id, whether its last call got a reply. One that was answering and still is, is left out."""
    last = {result.call.worker_id: result for result in results if result.replied is not None}
    return {key: bool(result.replied) for key, result in last.items() if not (result.replied and result.call.answering)}


def _belongs_to(replica: str) -> ColumnElement[bool]:
    """Whether a run is this replica's. One with a ticket is nobody's, so a second recording cannot undo a report."""
    return (runs.c.replica == replica) & runs.c.ticket.is_(None)


def _as_answer_row(result: CallResult) -> tuple[Any, ...]:
    """Return a result's values for _ANSWER_COLUMNS."""
    call, detail, started_at = result.call, result.verdict.detail, result.started_at
    tries = call.tries + (started_at is not None)
    return call.run_id, detail and storable(detail), result.url, call.first_try_at or started_at, tries


def _as_result_row(result: CallResult) -> tuple[Any, ...]:
    """Return a result's values for _RESULT_COLUMNS."""
    (outcome, _, promise), answered_at = result.verdict, result.answered_at
    if promise is None:
        return *_as_answer_row(result), outcome, answered_at
    report_by, beat_at = answered_at + promise.time_limit, answered_at if promise.beats else None
    return *_as_answer_row(result), outcome, None, digest(promise.ticket), report_by, beat_at
