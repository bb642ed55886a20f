"""Which replicas are alive, and who is to call the runs of one that is not."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, delete, exists, select, update

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.calls import DELETED, WINDOW_CLOSED, Call, batches, worker_specs
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.tables import IS_RUNNING, replicas, runs, schedules
from pulumi_takoform.protocol import Outcome

_INTERRUPTED = "The host died before it recorded a reply, and none took over within the window. The work may have run."


def beat(connection: Connection, clock: Clock, replica: str) -> tuple[bool, dict[str, int]]:
    """Say that `replica` is alive. Returns whether it was still counted so, and the others' beat counts."""
    now = clock.read(connection)
    mine = update(replicas).where(replicas.c.id == replica).values(beats=replicas.c.beats + 1, beat_at=now)
    counted = connection.execute(mine).rowcount == 1
    if not counted:
        connection.execute(replicas.insert().values(id=replica, beats=0, beat_at=now))
    others = connection.execute(select(replicas.c.id, replicas.c.beats).where(replicas.c.id != replica))
    return counted, {other: beats for other, beats in others}  # noqa: C416 (a result has keys(), which misleads dict)


def remove_silent(connection: Connection, silent: Mapping[str, int]) -> None:
    """Stop counting replicas, unless they have beaten since they were last seen."""
    for replica, beats in silent.items():
        connection.execute(delete(replicas).where(replicas.c.id == replica, replicas.c.beats == beats))


def leave(connection: Connection, replica: str) -> None:
    connection.execute(delete(replicas).where(replicas.c.id == replica))


def release(connection: Connection, replica: str, run_ids: Sequence[int]) -> None:
    """Leave runs whose calls have not started to any other replica."""
    for batch in batches(run_ids):
        connection.execute(update(runs).where(runs.c.id.in_(batch), runs.c.replica == replica).values(replica=None))


def take_over(connection: Connection, clock: Clock, replica: str, limit: int) -> tuple[list[Call], Counter[Outcome]]:
    """Take up to `limit` runs that no living replica has. Returns those to call, and a count of those that ended."""
    orphaned = IS_RUNNING & ~exists().where(replicas.c.id == runs.c.replica)
    live = exists().where(schedules.c.trigger_id == runs.c.trigger_id).label("live")
    found = select(runs.c.id, runs.c.scheduled_for, runs.c.replica, live).where(orphaned).limit(limit)
    rows = connection.execute(found.with_for_update(skip_locked=True, of=runs)).all()
    ended: Counter[Outcome] = Counter()
    if not rows:
        return [], ended
    now = clock.read(connection)
    taken, endings = [], dict[tuple[Outcome, str], list[int]]()
    for row in rows:
        if row.live and now < row.scheduled_for + WINDOW_SECONDS:
            taken.append(row.id)
        elif row.replica is None:
            endings.setdefault((Outcome.MISSED, WINDOW_CLOSED if row.live else DELETED), []).append(row.id)
        else:
            endings.setdefault((Outcome.INTERRUPTED, _INTERRUPTED), []).append(row.id)
    for (outcome, detail), ids in endings.items():
        never_started = {"started_at": None} if outcome is Outcome.MISSED else {}
        values = {"outcome": outcome.value, "detail": detail, "finished_at": now, **never_started}
        connection.execute(update(runs).where(runs.c.id.in_(ids)).values(values))
        ended[outcome] += len(ids)
    connection.execute(update(runs).where(runs.c.id.in_(taken)).values(replica=replica))
    return _calls(connection, runs.c.id.in_(taken)), ended


def owned(connection: Connection, replica: str) -> list[Call]:
    """Every run that the database expects `replica` to finish."""
    return _calls(connection, IS_RUNNING & (runs.c.replica == replica))


def _calls(connection: Connection, which: ColumnElement[bool]) -> list[Call]:
    rows = connection.execute(
        select(runs.c.id, runs.c.worker_id, runs.c.scheduled_for, runs.c.manual).where(which)
    ).all()
    specs = worker_specs(connection, (row.worker_id for row in rows))
    return [Call(row.id, row.worker_id, specs.get(row.worker_id), row.scheduled_for, row.manual) for row in rows]
