"""A run that is still to be called, and the result of calling it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, case, cast, func, select, update

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store import answering, backends, health, report_secrets, reports, workers
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.health import Ended
from pulumi_takoform.host.store.tables import replicas, runs
from pulumi_takoform.host.store.workers import Worker
from pulumi_takoform.protocol import Verdict

WINDOW_CLOSED = "The window closed before a call started."
DELETED = "The trigger was deleted before a call started."


@dataclass(slots=True)
class Call:
    run_id: int
    worker_id: int
    worker: Worker | None
    """None if it was deleted after the match was claimed."""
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
        return self.scheduled_for + WINDOW_SECONDS


class Result(NamedTuple):
    call: Call
    verdict: Verdict
    url: str | None
    started_at: float | None
    answered_at: float
    replied: bool | None = None
    """None if the worker was not tried."""


def calls_for(connection: Connection, rows: Sequence[tuple[int, int, int, bool, bool]]) -> list[Call]:
    """From each run's id, worker_id, scheduled_for, manual and repeated."""
    found: dict[int, Worker] = {}
    answered: set[int] = set()
    for batch in batches(list({row[1] for row in rows})):
        found |= workers.load(connection, batch)
        answered |= answering.among(connection, batch)
    return [
        Call(run_id, worker_id, found.get(worker_id), scheduled_for, manual, repeated, worker_id in answered)
        for run_id, worker_id, scheduled_for, manual, repeated in rows
    ]


def batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    """Few enough for one statement's parameters."""
    return (ids[start : start + 5000] for start in range(0, len(ids), 5000))


def mark_started(connection: Connection, clock: Clock, replica: str, run_ids: Sequence[int]) -> set[int] | None:
    """Store that these runs' calls are about to be sent. Returns those that are no longer this replica's to send.

    It is a beat too, so the others stay this replica's for a lease. None if it has been taken for dead.
    """
    beat = update(replicas).where(replicas.c.id == replica).values(beats=replicas.c.beats + 1)
    if not connection.execute(beat).rowcount:
        return None
    started_at = func.coalesce(runs.c.started_at, clock.read(connection))
    ours = backends.among(connection, runs.c.id, run_ids) & _is_with(replica) & runs.c.finished_at.is_(None)
    if connection.execute(update(runs).where(ours).values(started_at=started_at)).rowcount == len(run_ids):
        return set()
    return set(run_ids) - set(connection.scalars(select(runs.c.id).where(ours)))


def record(connection: Connection, clock: Clock, replica: str, results: Sequence[Result]) -> list[Ended]:
    """Returns the runs that ended, unless accepted. A run that another replica has taken over is left to it."""
    row = backends.each(connection, list(map(_recorded, results)))
    values = {runs.c[name]: cast(row[place].as_string(), runs.c[name].type) for place, name in enumerate(_RECORDED)}
    # Tied to the row, or PostgreSQL expects one run for a new replica, and reads every result for each of its runs.
    ours = case((row.is_not(None), _is_with(replica)))
    connection.execute(update(runs).where(runs.c.id == values.pop(runs.c.id), ours).values(values))
    recorded = backends.among(connection, runs.c.id, [result.call.run_id for result in results]) & _is_with(replica)
    ended = health.note_ended(connection, recorded, clock.read(connection))
    promised = (result.call for result in results if result.verdict.promise)
    if sealed := {call.run_id: call.worker.sealed for call in promised if call.worker and call.worker.sealed}:
        report_secrets.keep(connection, sealed)
    answering.note(connection, _changes_of_answering(results))
    return ended


def _changes_of_answering(results: Sequence[Result]) -> dict[int, bool]:
    last = {result.call.worker_id: result for result in results if result.replied is not None}
    return {key: bool(result.replied) for key, result in last.items() if not (result.replied and result.call.answering)}


def _is_with(replica: str) -> ColumnElement[bool]:
    """Once a run has a ticket it is no replica's, so recording a reply twice cannot undo its report."""
    return (runs.c.replica == replica) & runs.c.ticket.is_(None)


_RECORDED = ("id", "outcome", "detail", "url", "started_at", "finished_at", "ticket", "report_by")


def _recorded(result: Result) -> tuple[Any, ...]:
    call, (outcome, detail, promise), url, started_at, answered_at, _ = result
    end = (None, reports.digest(promise.ticket), answered_at + promise.time_limit) if promise else (answered_at,)
    return (call.run_id, outcome, detail and backends.storable(detail), url, started_at, *end)
