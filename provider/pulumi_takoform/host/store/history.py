"""What has run: the history, each trigger's last outcome, and how long both are kept."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, ScalarSelect, and_, case, delete, exists, func, select

from pulumi_takoform.host.errors import not_found
from pulumi_takoform.host.store import owners
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.tables import IS_RUNNING, attached, replicas, runs, schedules, triggers, workers
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import quote, timestamp

ALWAYS_KEPT = 5
"""A live trigger keeps this many runs at any age, so that a yearly one has a history, and a clock that jumps far
ahead cannot erase the record of a claim."""

_BEHIND_SECONDS = 30
_MOST_FAILING = 1000
_earlier = runs.alias("earlier")


def _of_latest_finished(column: ColumnElement[Any], *conditions: ColumnElement[bool]) -> ScalarSelect[Any]:
    """For each trigger, a column of its latest finished run; null if there is none, or it fails a condition.

    Only the name is searched by, and nothing is joined, which leaves a planner no choice but one step along an index.
    A trigger's runs all come after those of any other that had its name.
    """
    return (
        select(case((and_(runs.c.trigger_id == triggers.c.id, *conditions), column)))
        .where(runs.c.trigger_name == triggers.c.name, runs.c.space == triggers.c.space, ~IS_RUNNING)
        .order_by(runs.c.id.desc())
        .limit(1)
        .correlate(triggers)
        .scalar_subquery()
    )


def run(connection: Connection, run_id: int) -> dict[str, Any]:
    found = connection.execute(select(runs).where(runs.c.id == run_id)).first()
    if found is None:
        raise not_found("There is no such run.")
    return _document(found)


def runs_page(
    connection: Connection, space: str | None, name: str | None, before: int | None, limit: int
) -> list[dict[str, Any]]:
    """Newest first. A name's history goes on through a replacement, and outlives a delete."""
    named = [runs.c.trigger_name == name] if name else []
    within = [runs.c.space == space] if space else []
    older = [runs.c.id < before] if before else []
    rows = connection.execute(select(runs).where(*named, *within, *older).order_by(runs.c.id.desc()).limit(limit)).all()
    if name and not rows and not before:
        live = select(triggers.c.id).select_from(attached).where(triggers.c.name == name)
        if connection.scalar(live.where(triggers.c.space == space) if space else live) is None:
            raise not_found(f"No trigger has that name, and no run does. {naming_advice(connection, name)}")
    return [_document(row) for row in rows]


def naming_advice(connection: Connection, name: str) -> str:
    """For a name that was not found. People type the one in their program, which lacks the hash, or omit the space."""
    alike = (triggers.c.name == name) | triggers.c.name.startswith(f"{name}-", autoescape=True)
    found = connection.execute(select(triggers.c.name, triggers.c.space).select_from(attached).where(alike).limit(3))
    guesses = " or ".join(f"{quote(row.name)} with --space {row.space}" for row in found)
    return f"{f'Did you mean {guesses}? ' if guesses else ''}`takoform-cron list` shows the names on the host."


def triggers_page(connection: Connection, space: str | None, after: int | None, limit: int) -> list[dict[str, Any]]:
    shown = (triggers.c.uid, triggers.c.name, triggers.c.space, workers.c.name.label("worker"), schedules.c.cron)
    latest = map(_of_latest_finished, (runs.c.outcome, runs.c.scheduled_for))
    query = select(schedules.c.trigger_id, *shown, schedules.c.next_at, triggers.c.owner, *latest)
    query = query.select_from(attached).where(schedules.c.trigger_id > (after or 0))
    if space:  # The concatenation keeps SQLite from using the index on space, and sorting it anew for each page.
        query = query.where(triggers.c.space + "" == space)
    return [
        {
            "id": trigger_id,
            "uid": uid,
            "name": name,
            "space": in_space,
            "worker": worker,
            "cron": cron,
            "next_run": _time(next_at),
            "last_outcome": outcome,
            "last_run": _time(last_at),
            "owner": owners.shown(owner),
        }
        for trigger_id, uid, name, in_space, worker, cron, next_at, owner, outcome, last_at in connection.execute(
            query.order_by(schedules.c.trigger_id).limit(limit)
        )
    ]


def status(connection: Connection, clock: Clock, space: str | None) -> dict[str, Any]:
    now = clock.read(connection)
    within = [triggers.c.space == space] if space else []
    if_failing = _of_latest_finished(runs.c.id, runs.c.outcome != Outcome.ACCEPTED.value)
    latest = connection.scalars(select(if_failing).select_from(attached).where(*within)).all()
    failing = sorted(filter(None, latest))
    shown = select(runs).where(runs.c.id.in_(failing[-_MOST_FAILING:])).order_by(runs.c.id.desc())
    heartbeat = connection.scalar(select(func.max(replicas.c.beat_at)))
    oldest_due = connection.scalar(select(func.min(schedules.c.next_at)))
    silent = heartbeat is None or now - heartbeat > _BEHIND_SECONDS
    behind = silent or (oldest_due is not None and now - oldest_due > _BEHIND_SECONDS)
    return {
        "ok": not behind and not failing,
        "scheduler": {"behind": behind, "heartbeat_at": _time(heartbeat)},
        "triggers": len(latest),
        "failing_count": len(failing),
        "failing": [_document(row) for row in connection.execute(shown)],
    }


def prune(connection: Connection, clock: Clock, keep_seconds: float, after: int, limit: int) -> int | None:
    """Delete the expired among the next `limit` runs. Returns the id to go on after, or None when that is all."""
    ids = select(runs.c.id, runs.c.scheduled_for).where(runs.c.id > after).order_by(runs.c.id).limit(limit).subquery()
    last, oldest = connection.execute(select(func.max(ids.c.id), func.min(ids.c.scheduled_for))).one()
    cutoff = int(clock.read(connection) - keep_seconds)
    if last is None or oldest >= cutoff:
        return None if last is None else int(last)
    newer = select(_earlier.c.id).where(
        _earlier.c.trigger_name == runs.c.trigger_name, _earlier.c.space == runs.c.space
    )
    enough_newer = newer.where(_earlier.c.id > runs.c.id).offset(ALWAYS_KEPT - 1).limit(1).correlate(runs).exists()
    deleted = ~exists().where(schedules.c.trigger_id == runs.c.trigger_id)
    expired = (runs.c.scheduled_for < cutoff) & ~IS_RUNNING & (deleted | enough_newer)
    connection.execute(delete(runs).where(runs.c.id > after, runs.c.id <= last, expired))
    return int(last)


def _time(moment: float | None) -> str | None:
    return None if moment is None else timestamp(moment)


def _document(row: Row[Any]) -> dict[str, Any]:
    return {
        "id": row.id,
        "trigger": row.trigger_name,
        "trigger_uid": row.trigger_uid,
        "space": row.space,
        "worker": row.worker_name,
        "scheduled_for": timestamp(row.scheduled_for),
        "started_at": _time(row.started_at),
        "finished_at": _time(row.finished_at),
        "outcome": row.outcome,
        "detail": row.detail,
        "manual": row.manual,
        "missed_until": _time(row.missed_until),
        "url": row.url,
    }
