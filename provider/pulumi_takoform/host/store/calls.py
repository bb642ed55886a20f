"""A run that is still to be called, and the result of calling it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, cast, func, select, update

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store import backends, health, reports, workers
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.health import Ended
from pulumi_takoform.host.store.tables import runs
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
    marked: bool = False
    """The database says that the call may have been sent. None is sent before that."""

    @property
    def closes_at(self) -> int:
        return self.scheduled_for + WINDOW_SECONDS


class Result(NamedTuple):
    call: Call
    verdict: Verdict
    url: str | None
    started_at: float | None
    answered_at: float


def worker_specs(connection: Connection, ids: Iterable[int]) -> dict[int, Worker]:
    return {key: worker for batch in batches(list(set(ids))) for key, worker in workers.load(connection, batch).items()}


def batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    """Few enough for one statement's parameters."""
    return (ids[start : start + 5000] for start in range(0, len(ids), 5000))


def mark_started(connection: Connection, clock: Clock, replica: str, run_ids: Sequence[int]) -> set[int]:
    """Store that these runs' calls are about to be sent. Returns those that are no longer this replica's to send."""
    started_at = func.coalesce(runs.c.started_at, clock.read(connection))
    lost: set[int] = set()
    for batch in batches(run_ids):
        ours = runs.c.id.in_(batch) & _is_with(replica) & runs.c.finished_at.is_(None)
        if connection.execute(update(runs).where(ours).values(started_at=started_at)).rowcount < len(batch):
            lost |= set(batch) - set(connection.scalars(select(runs.c.id).where(ours)))
    return lost


def record(connection: Connection, clock: Clock, replica: str, results: Sequence[Result]) -> list[Ended]:
    """Returns the runs that ended, unless accepted. A run that another replica has taken over is left to it."""
    row = backends.each(connection, list(map(_recorded, results)))
    values = {runs.c[name]: cast(row[place].as_string(), runs.c[name].type) for place, name in enumerate(_RECORDED)}
    connection.execute(update(runs).where(runs.c.id == values.pop(runs.c.id), _is_with(replica)).values(values))
    recorded = runs.c.id.in_([result.call.run_id for result in results]) & _is_with(replica)
    return health.note_ended(connection, recorded, clock.read(connection))


def _is_with(replica: str) -> ColumnElement[bool]:
    """Once a run has a ticket it is no replica's, so recording a reply twice cannot undo its report."""
    return (runs.c.replica == replica) & runs.c.ticket.is_(None)


_RECORDED = ("id", "outcome", "detail", "url", "started_at", "finished_at", "ticket", "report_by")


def _recorded(result: Result) -> tuple[Any, ...]:
    call, (outcome, detail, promise), url, started_at, answered_at = result
    end = (None, reports.digest(promise.ticket), answered_at + promise.time_limit) if promise else (answered_at,)
    return (call.run_id, outcome, detail and backends.storable(detail), url, started_at, *end)
