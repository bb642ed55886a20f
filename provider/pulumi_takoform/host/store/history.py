"""What has run: the history, each trigger's last outcome, and whether all is well."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, case, func, select

from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.store import health, owners, pauses
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.matches import Timing
from pulumi_takoform.host.store.pauses import Pause
from pulumi_takoform.host.store.tables import attached, replicas, runs, schedules, triggers, troubles, within, workers
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import quote, timestamp

RUN_FILTERS = {
    "space": runs.c.space,
    "name": runs.c.trigger_name,
    "worker": runs.c.worker_name,
    "outcome": runs.c.outcome,
}
_BEHIND_SECONDS = 30
_MOST_SHOWN = 1000
_MOST_SPACES = 100
_STATUS_DETAIL = 1000
SEE_LIST = "`takoform-cron list` shows the names on the host."
_earlier = runs.alias("earlier")
_HEARTBEAT_AND_OLDEST_DUE = select(
    select(func.max(replicas.c.beat_at)).scalar_subquery(), select(func.min(schedules.c.next_at)).scalar_subquery()
)


def _last_run(failing_run: ColumnElement[Any]) -> ColumnElement[Any]:
    """For each trigger, the id of the run that makes it failing, or else of its newest that is accepted or skipped.

    Only the name is searched by, and nothing is joined, which leaves a planner no choice but steps along an index.
    A trigger's runs all come after those of any other that had its name.
    """
    newest = (
        select(case((_earlier.c.trigger_uid == triggers.c.uid, _earlier.c.id)))
        .where(_earlier.c.trigger_name == triggers.c.name, _earlier.c.space == triggers.c.space)
        .where(_earlier.c.outcome.in_([Outcome.ACCEPTED.value, Outcome.SKIPPED.value]))
        .order_by(_earlier.c.id.desc())
        .limit(1)
        .correlate(triggers)
    )
    return func.coalesce(failing_run, newest.scalar_subquery())


def run(connection: Connection, visible: Spaces, run_id: int) -> dict[str, Any]:
    found = connection.execute(select(runs).where(runs.c.id == run_id, within(runs.c.space, visible))).first()
    if found is None:
        raise not_found("There is no such run.")
    return _document(found)


def runs_page(
    connection: Connection, visible: Spaces, filters: Mapping[str, str], before: int | None, limit: int
) -> list[dict[str, Any]]:
    """Newest first. A name's history goes on through a replacement, and outlives a delete."""
    older = [runs.c.id < before] if before else []
    query = select(runs).where(*(RUN_FILTERS[key] == value for key, value in filters.items()), *older)
    query = query.where(within(runs.c.space, visible))
    rows = connection.execute(query.order_by(runs.c.id.desc()).limit(limit)).all()
    if not rows and not before:
        _refuse_unknown_names(connection, visible, filters)
    return [_document(row) for row in rows]


def _refuse_unknown_names(connection: Connection, visible: Spaces, filters: Mapping[str, str]) -> None:
    """A mistyped name must not read as a history with nothing wrong in it."""
    for key, table, kind in (("name", triggers, "trigger"), ("worker", workers, "worker with a trigger")):
        if key not in filters:
            continue
        live = (
            select(table.c.id).select_from(attached).where(table.c.name == filters[key], within(table.c.space, visible))
        )
        past = select(runs.c.id).where(RUN_FILTERS[key] == filters[key], within(runs.c.space, visible))
        if space := filters.get("space"):
            live, past = live.where(table.c.space == space), past.where(runs.c.space == space)
        if all(connection.scalar(query.limit(1)) is None for query in (live, past)):
            advice = _naming_advice(connection, visible, filters[key]) if key == "name" else SEE_LIST
            raise not_found(f"No {kind} has that name, and no run does. {advice}")


def no_such_trigger(connection: Connection, visible: Spaces, space: str, name: str) -> ApiError:
    return not_found(f"Space {quote(space)} has no trigger {quote(name)}. {_naming_advice(connection, visible, name)}")


def _naming_advice(connection: Connection, visible: Spaces, name: str) -> str:
    """For a name that was not found. People type the one in their program, which lacks the hash, or omit the space."""
    alike = (triggers.c.name == name) | triggers.c.name.startswith(f"{name}-", autoescape=True)
    alike &= within(triggers.c.space, visible)
    found = connection.execute(select(triggers.c.name, triggers.c.space).select_from(attached).where(alike).limit(3))
    guesses = " or ".join(f"{quote(row.name)} with --space {row.space}" for row in found)
    return f"{f'Did you mean {guesses}? ' if guesses else ''}{SEE_LIST}"


def triggers_page(
    connection: Connection, clock: Clock, visible: Spaces, space: str | None, after: int | None, limit: int
) -> list[dict[str, Any]]:
    now = clock.read(connection)
    failing_run = health.failing_run(now)
    query = select(
        *(schedules.c.trigger_id, schedules.c.cron, schedules.c.zone, schedules.c.next_at),
        *(triggers.c.uid, triggers.c.name, triggers.c.space, triggers.c.owner, workers.c.name.label("worker")),
        *(failing_run.label("failing_run"), runs.c.outcome, runs.c.scheduled_for, *pauses.COLUMNS),
    )
    joined = attached.outerjoin(troubles, health.OF_TRIGGER).outerjoin(runs, runs.c.id == _last_run(failing_run))
    joined = joined.outerjoin(pauses.pauses, pauses.OF_TRIGGER & pauses.in_force(now))
    query = query.select_from(joined).where(schedules.c.trigger_id > (after or 0), within(triggers.c.space, visible))
    if space:  # The concatenation keeps SQLite from using the index on space, and sorting it anew for each page.
        query = query.where(triggers.c.space + "" == space)
    return [_listed(row) for row in connection.execute(query.order_by(schedules.c.trigger_id).limit(limit))]


def _listed(row: Row[Any]) -> dict[str, Any]:
    pause = Pause.of(row) if row.paused_by else None
    return {
        "id": row.trigger_id,
        "uid": row.uid,
        "name": row.name,
        "space": row.space,
        "worker": row.worker,
        "cron": row.cron,
        "timezone": row.zone or "UTC",
        "next_run": _time(pause.match_after(Timing(row.cron, row.zone)) if pause else row.next_at),
        "failing": row.failing_run is not None,
        "paused": pause.document if pause else None,
        "last_outcome": row.outcome,
        "last_run": _time(row.scheduled_for),
        "owner": owners.shown(row.owner),
    }


def failing_names(connection: Connection, clock: Clock, visible: Spaces) -> list[tuple[str, str]]:
    failing = health.failing(clock.read(connection)).where(within(troubles.c.space, visible))
    return [(row.space, row.name) for row in connection.execute(failing)]


def status(connection: Connection, clock: Clock, space: str | None, visible: Spaces = None) -> dict[str, Any]:
    now = clock.read(connection)
    troubled = health.failing(now, space).where(within(troubles.c.space, visible))
    failing = sorted(row.run for row in connection.execute(troubled))
    shown = select(runs).where(runs.c.id.in_(failing[-_MOST_SHOWN:])).order_by(runs.c.id.desc())
    live = schedules.join(triggers, triggers.c.id == schedules.c.trigger_id)
    seen = within(triggers.c.space, visible)
    counted = select(func.count()).select_from(live if space or visible else schedules).where(seen)
    count = connection.scalar(counted.where(triggers.c.space == space) if space else counted)
    spaces = select(triggers.c.space).select_from(live).where(seen).distinct().order_by(triggers.c.space)
    paused = pauses.paused(now).where(within(pauses.pauses.c.space, frozenset([space]) if space else visible))
    first_paused = connection.execute(paused.order_by("space", "name").limit(_MOST_SHOWN)).all()
    behind, heartbeat = scheduler_state(connection, now)
    return {
        "ok": not behind and not failing,
        "scheduler": {"behind": behind, "heartbeat_at": _time(heartbeat)},
        "triggers": count,
        "other_spaces": [] if count else connection.scalars(spaces.limit(_MOST_SPACES)).all(),
        "paused_count": connection.scalar(select(func.count()).select_from(paused.subquery())),
        "paused": [{"name": row.name, "space": row.space} | Pause.of(row).document for row in first_paused],
        "failing_count": len(failing),
        "failing": [_document(row) | {"detail": _cut(row.detail)} for row in connection.execute(shown)],
    }


def scheduler_state(connection: Connection, now: float) -> tuple[bool, float | None]:
    """Whether the scheduler is behind, and when a replica was last heard from."""
    heartbeat, oldest_due = connection.execute(_HEARTBEAT_AND_OLDEST_DUE).one()
    silent = heartbeat is None or now - heartbeat > _BEHIND_SECONDS
    return silent or (oldest_due is not None and now - oldest_due > _BEHIND_SECONDS), heartbeat


def _cut(detail: str) -> str:
    return detail if len(detail) <= _STATUS_DETAIL else f"{detail[:_STATUS_DETAIL]}..."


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
        "asked_by": row.asked_by,
        "missed_until": _time(row.missed_until),
        "url": row.url,
    }
