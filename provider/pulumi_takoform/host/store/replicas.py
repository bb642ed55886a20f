"""Which replicas are alive, and who is to call the runs of one that is not."""

from collections.abc import Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, delete, exists, select, update

from pulumi_takoform.cron.api import ZONE_RULES_VERSION
from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store import health
from pulumi_takoform.host.store.calls import DELETED, WINDOW_CLOSED, Call, batches, calls_for
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.health import Ended
from pulumi_takoform.host.store.tables import IS_CALLING, replicas, runs, schedules
from pulumi_takoform.protocol import Outcome

_INTERRUPTED = "The host died before it recorded a reply, and the call was not repeated. The work may have run."


def beat(connection: Connection, clock: Clock, replica: str, *, claiming: bool) -> tuple[bool, dict[str, int]]:
    """Say that `replica` is alive. Returns whether it was still counted so, and the others' beat counts."""
    state = {"beat_at": clock.read(connection), "zone_rules": ZONE_RULES_VERSION if claiming else None}
    mine = update(replicas).where(replicas.c.id == replica).values(beats=replicas.c.beats + 1, **state)
    counted = connection.execute(mine).rowcount == 1
    if not counted:
        connection.execute(replicas.insert().values(id=replica, beats=0, **state))
    others = connection.execute(select(replicas.c.id, replicas.c.beats).where(replicas.c.id != replica))
    return counted, {other: beats for other, beats in others}  # noqa: C416 (a result has keys(), which misleads dict)


def remove_silent(connection: Connection, silent: Mapping[str, int]) -> None:
    """Stop counting replicas, unless they have beaten since they were last seen."""
    for replica, beats in silent.items():
        connection.execute(delete(replicas).where(replicas.c.id == replica, replicas.c.beats == beats))


def leave(connection: Connection, replica: str) -> None:
    connection.execute(delete(replicas).where(replicas.c.id == replica))


def release(connection: Connection, replica: str, calls: Sequence[Call]) -> None:
    """Leave runs with no call in flight to any other replica. One that no call has reached counts as never started."""
    for repeated, values in ((True, {}), (False, {"started_at": None})):
        released = update(runs).where(runs.c.replica == replica).values(replica=None, **values)
        for batch in batches([call.run_id for call in calls if call.repeated == repeated]):
            connection.execute(released.where(runs.c.id.in_(batch)))


def take_over(connection: Connection, clock: Clock, replica: str, limit: int) -> tuple[list[Call], list[Ended]]:
    """Take up to `limit` runs that no living replica has. Returns those to call, and those that ended."""
    orphaned = IS_CALLING & ~exists().where(replicas.c.id == runs.c.replica)
    live = exists().where(schedules.c.trigger_id == runs.c.trigger_id).label("live")
    started = runs.c.started_at.is_not(None)
    found = select(runs.c.id, runs.c.scheduled_for, runs.c.manual, started.label("started"), live).where(orphaned)
    rows = connection.execute(found.limit(limit).with_for_update(skip_locked=True, of=runs)).all()
    if not rows:
        return [], []
    now = clock.read(connection)
    taken, endings = [], dict[tuple[Outcome, str], list[int]]()
    for row in rows:
        if row.live and now < row.scheduled_for + WINDOW_SECONDS and not (row.manual and row.started):
            taken.append(row.id)
        elif row.started:
            endings.setdefault((Outcome.INTERRUPTED, _INTERRUPTED), []).append(row.id)
        else:
            endings.setdefault((Outcome.MISSED, WINDOW_CLOSED if row.live else DELETED), []).append(row.id)
    for (outcome, detail), ids in endings.items():
        values = {"outcome": outcome.value, "detail": detail, "finished_at": now}
        connection.execute(update(runs).where(runs.c.id.in_(ids)).values(values))
    connection.execute(update(runs).where(runs.c.id.in_(taken)).values(replica=replica, repeated=started))
    ended = health.note_ended(connection, runs.c.id.in_([row.id for row in rows]), now)
    return _calls(connection, runs.c.id.in_(taken)), ended


def owned(connection: Connection, replica: str) -> list[Call]:
    """Every run that the database expects `replica` to finish."""
    return _calls(connection, IS_CALLING & (runs.c.replica == replica))


def _calls(connection: Connection, which: ColumnElement[bool]) -> list[Call]:
    wanted = select(runs.c.id, runs.c.worker_id, runs.c.scheduled_for, runs.c.manual, runs.c.repeated)
    return calls_for(connection, [(*row,) for row in connection.execute(wanted.where(which))])
