"""A run that is still to be called, and the result of calling it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, cast, select, update

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.form.specs import WorkerSpec
from pulumi_takoform.host.store import backends
from pulumi_takoform.host.store.tables import resources, runs
from pulumi_takoform.protocol import Outcome

WINDOW_CLOSED = "The window closed before a call started."
DELETED = "The trigger was deleted before a call started."


@dataclass(slots=True)
class Call:
    run_id: int
    worker_id: int
    worker: WorkerSpec | None
    """None if it was deleted after the match was claimed."""
    scheduled_for: int
    manual: bool = False

    @property
    def closes_at(self) -> int:
        return self.scheduled_for + WINDOW_SECONDS


class Result(NamedTuple):
    call: Call
    outcome: Outcome
    detail: str
    url: str | None
    started_at: float | None
    finished_at: float


@lru_cache(maxsize=1024)
def _worker(spec: str) -> WorkerSpec:
    return WorkerSpec.model_validate_json(spec)


def worker_specs(connection: Connection, ids: Iterable[int]) -> dict[int, WorkerSpec]:
    wanted = list(set(ids))
    specs = select(resources.c.id, resources.c.spec)
    found = (connection.execute(specs.where(resources.c.id.in_(batch))) for batch in batches(wanted))
    return {worker_id: _worker(spec) for rows in found for worker_id, spec in rows}


def batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    """Few enough for one statement's parameters."""
    return (ids[start : start + 5000] for start in range(0, len(ids), 5000))


def record(connection: Connection, replica: str, results: Sequence[Result]) -> None:
    """A run that another replica has taken over is left to it."""
    rows = [
        (call.run_id, outcome, detail and _storable(detail), url, started_at, finished_at)
        for call, outcome, detail, url, started_at, finished_at in results
    ]
    row = backends.each(connection, rows)
    columns = (runs.c.id, runs.c.outcome, runs.c.detail, runs.c.url, runs.c.started_at, runs.c.finished_at)
    values = {column: cast(row[place].as_string(), column.type) for place, column in enumerate(columns)}
    connection.execute(update(runs).where(runs.c.id == values.pop(runs.c.id), runs.c.replica == replica).values(values))


def _storable(text: str) -> str:
    """JSON can carry a NUL or half a surrogate pair, and a database cannot."""
    return text.replace("\0", "\\x00").encode(errors="backslashreplace").decode()
