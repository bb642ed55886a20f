"""The transactions that pause and resume a trigger, or all of a worker's."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, literal, select, update

from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.errors import invalid_request, not_found
from pulumi_takoform.host.store import backends, claims, history
from pulumi_takoform.host.store.calls import batches
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.matches import Timing, minute_of, next_match
from pulumi_takoform.host.store.pauses import OF_TRIGGER, Pause, in_force, of_triggers, pauses
from pulumi_takoform.host.store.tables import attached, schedules, triggers, workers
from pulumi_takoform.text import quote

MAX_REASON = 500
MAX_SECONDS = 366 * 86_400


class Target(NamedTuple):
    """The trigger with this name or, with `is_worker`, those that the worker with this name has now."""

    space: str
    name: str
    is_worker: bool = False


def pause(
    connection: Connection, clock: Clock, principal: Principal, target: Target, reason: str | None, seconds: int | None
) -> tuple[list[str], Pause]:
    """Returns the triggers' names, and their pause. It replaces any that they had."""
    reason = (reason or "").strip()
    if len(reason) > MAX_REASON:
        raise invalid_request(f"A reason has at most {MAX_REASON} characters.")
    if seconds is not None and not 1 <= seconds <= MAX_SECONDS:
        raise invalid_request("A pause lasts from a second to 366 days, or else until it is resumed.")
    names = _locked(connection, principal, target)
    now = clock.read(connection)
    made = Pause(principal.name, backends.storable(reason) or None, int(now), seconds and int(now) + seconds)
    values = made._asdict() | {"has_run": False}
    columns = select(triggers.c.space, triggers.c.name, *(literal(values[key], pauses.c[key].type) for key in values))
    for ids in batches(list(names)):
        _end(connection, ids, now)
        connection.execute(
            pauses.insert().from_select(["space", "name", *values], columns.where(triggers.c.id.in_(ids)))
        )
    return sorted(names.values()), made


def resume(connection: Connection, clock: Clock, principal: Principal, target: Target) -> list[str]:
    """Returns the names of the triggers that were paused. Each fires at its next match."""
    names = _locked(connection, principal, target)
    now = clock.read(connection)
    return sorted(names[ended] for ids in batches(list(names)) for ended in _end(connection, ids, now))


def _locked(connection: Connection, principal: Principal, target: Target) -> dict[int, str]:
    """The triggers' names, by id. Their schedules are locked, so no claim goes by a pause that is ending."""
    space, name, is_worker = target
    principal.require_space(space)
    table = workers if is_worker else triggers
    query = (
        select(triggers.c.id, triggers.c.name).select_from(attached).where(table.c.space == space, table.c.name == name)
    )
    found = connection.execute(query.order_by(schedules.c.trigger_id).with_for_update(of=schedules)).all()
    if not found and is_worker:
        raise not_found(f"Space {quote(space)} has no worker {quote(name)} with a trigger. {history.SEE_LIST}")
    if not found:
        raise history.no_such_trigger(connection, principal.spaces, space, name)
    return {row.id: row.name for row in found}


def _end(connection: Connection, trigger_ids: Sequence[int], now: float) -> list[int]:
    """End these triggers' pauses, and return the ids of those whose pause was in force."""
    held = select(schedules).select_from(attached.join(pauses, OF_TRIGGER))
    rows = connection.execute(
        held.add_columns(in_force(now).label("in_force")).where(triggers.c.id.in_(trigger_ids))
    ).all()
    claims.claim_due(connection, rows, now)  # While the pause still covers them.
    connection.execute(delete(pauses).where(of_triggers(trigger_ids)))
    _plan_from_now(connection, rows, now)
    return [row.trigger_id for row in rows if row.in_force]


def _plan_from_now(connection: Connection, rows: Sequence[Row[Any]], now: float) -> None:
    """It counts as an edit, so that a clock which is put back does not fire the match that was last paused."""
    plans: defaultdict[tuple[int | None, str | None], list[int]] = defaultdict(list)
    for row in rows:
        timing, minute = Timing(row.cron, row.zone), minute_of(now)
        next_at = next_match(timing, minute) if timing.readable else minute  # Where it fails for all to see.
        plans[next_at, timing.zone_rules].append(row.trigger_id)
    for (next_at, zone_rules), ids in plans.items():
        plan = {"next_at": next_at, "zone_rules": zone_rules, "edited_at": now, "planned_at": now}
        connection.execute(update(schedules).where(schedules.c.trigger_id.in_(ids)).values(plan))
