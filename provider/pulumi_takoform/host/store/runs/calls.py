"""A run that is still to be called, and how the result of calling it is stored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, select, update

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.digests import digest
from pulumi_takoform.form.endpoint import RunIdentity
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import IS_CALLING, replicas, runs
from pulumi_takoform.host.store.db.transaction import Transaction, storable
from pulumi_takoform.host.store.runs import moves, report_secrets
from pulumi_takoform.host.store.runs.moves import PerRun
from pulumi_takoform.host.store.workers import answering, versions
from pulumi_takoform.host.store.workers.versions import CallableWorker
from pulumi_takoform.protocol import Verdict

WINDOW_CLOSED = "The minute ended before a call could start."
NO_TIME_LEFT = "No time was left for another try."
DELETED = "The trigger was deleted before a call started."
_TRY_COLUMNS = ("detail", "url", "started_at", "tries")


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


class Taken(NamedTuple):
    """The runs that a replica has taken in one transaction."""

    calls: list[Call]
    more: bool = False
    """Whether more may be left to take."""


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

    This also counts as the replica's heartbeat, so the rest stay its own for a lease. None if it counts as dead.
    """
    beat = update(replicas).where(replicas.c.id == replica).values(beats=replicas.c.beats + 1)
    if not tx.execute(beat).rowcount:
        return None
    ours = tx.among(runs.c.id, run_ids) & (runs.c.replica == replica)
    if moves.send(tx, ours) == len(run_ids):
        return set()
    return set(run_ids) - set(tx.scalars(select(runs.c.id).where(ours, IS_CALLING)))


def record(tx: Transaction, replica: str, results: Sequence[CallResult]) -> None:
    """Store results. A run that another replica has taken over, or whose result is stored already, is left alone."""
    held = select(runs.c.id, runs.c.replica, runs.c.state).where(tx.among(runs.c.id, [r.call.run_id for r in results]))
    locked = tx.fetch_many(held.order_by(runs.c.id).with_for_update())
    ours = {run_id for run_id, holder, state in locked if holder == replica and state in (State.QUEUED, State.SENT)}
    ending, waiting, working = (list[tuple[Any, ...]]() for _ in range(3))
    for result in (result for result in results if result.call.run_id in ours):
        row, (outcome, _, promise), now = _as_row(result), result.verdict, result.answered_at
        if result.retry_at is not None:
            waiting.append((*row, result.retry_at, int(result.call.repeated)))
        elif promise:
            working.append((*row, digest(promise.ticket), now + promise.time_limit, now if promise.beats else None))
        else:
            ending.append((*row, outcome, now))
    for move, columns, rows in (
        (moves.wait, ("retry_at", "repeated"), waiting),
        (moves.work, ("ticket", "report_by", "beat_at"), working),
        (moves.finish, ("outcome", "finished_at"), ending),
    ):
        if rows:
            move(tx, tx.among(runs.c.id, [row[0] for row in rows]), PerRun((*_TRY_COLUMNS, *columns), rows))
    awaiting = (result.call for result in results if result.verdict.promise)
    if sealed := {call.run_id: call.worker.sealed for call in awaiting if call.worker and call.worker.sealed}:
        report_secrets.keep(tx, sealed)
    answering.record(tx, _news_of_answering(results))


def _identities(tx: Transaction, run_ids: Sequence[int]) -> dict[int, RunIdentity]:
    if not run_ids:
        return {}
    trigger = runs.c.space + "/" + runs.c.trigger_name
    query = select(runs.c.id, runs.c.trigger_uid, trigger, runs.c.scheduled_for).where(tx.among(runs.c.id, run_ids))
    return {row[0]: RunIdentity(*row) for row in tx.fetch_many(query)}


def _news_of_answering(results: Sequence[CallResult]) -> dict[int, bool]:
    """Return, by worker id, whether its last call got a reply. One that was answering and still is, is left out."""
    last = {result.call.worker_id: result for result in results if result.replied is not None}
    return {key: bool(result.replied) for key, result in last.items() if not (result.replied and result.call.answering)}


def _as_row(result: CallResult) -> tuple[Any, ...]:
    """Return a result's run id, and its values for _TRY_COLUMNS."""
    call, detail, started_at = result.call, result.verdict.detail, result.started_at
    tries = call.tries + (started_at is not None)
    return call.run_id, detail and storable(detail), result.url, call.first_try_at or started_at, tries
