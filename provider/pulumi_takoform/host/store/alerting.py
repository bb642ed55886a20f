"""Compare what is failing with what the alerts last said, and store each difference as an alert."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, FromClause, delete, func, select, true, union

from pulumi_takoform.host.store import backends, health
from pulumi_takoform.host.store.alert_tables import Kind, alerts, failure_starts, lock_channels, states
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.tables import runs, troubles
from pulumi_takoform.protocol import Outcome

_STREAK_SECONDS = 3600
_FLAPPING_STREAK = 3
CALM_SECONDS = 1800
"""The recovery of a flapping trigger waits until no failure has started for this long."""
_CAUSE_LENGTH = 300

Name = tuple[str, str]
"""A space, and a trigger's name in it."""


class _State(NamedTuple):
    space: str
    name: str
    failing: bool
    streak: int
    noted_at: float
    run: int
    failed_at: float
    cause: str


def changed(connection: Connection, clock: Clock) -> list[Name]:
    """The names for which `note` may have something to store. This only reads, so it holds up no call."""
    now = clock.read(connection)
    failing = health.failing(now).subquery()
    told = select(states.c.failing).where(_same(states, failing)).scalar_subquery()
    begun = select(failing.c.space, failing.c.name).where(told.is_not(true()))
    ended = select(states.c.space, states.c.name).where(_is_over(now))
    names = union(select(failure_starts.c.space, failure_starts.c.name), begun, ended)
    return sorted((space, name) for space, name in connection.execute(names))


def note(connection: Connection, clock: Clock, names: Sequence[Name]) -> None:
    lock_channels(connection)
    now = clock.read(connection)
    _note_failures(connection, names, now)
    _note_endings(connection, names, now)


def forget_calm(connection: Connection, clock: Clock, limit: int) -> int:
    """Delete up to about `limit` states that no longer count towards a streak."""
    lock_channels(connection)
    calm = ~states.c.failing & (states.c.noted_at < clock.read(connection) - _STREAK_SECONDS)
    names = [(row.space, row.name) for row in connection.execute(select(states).where(calm).limit(limit))]
    return connection.execute(delete(states).where(calm, _among(states, names))).rowcount if names else 0


def _note_failures(connection: Connection, names: Sequence[Name], now: float) -> None:
    known = {
        (row.space, row.name): _State(*row) for row in connection.execute(select(states).where(_among(states, names)))
    }
    taken = delete(failure_starts).where(_among(failure_starts, names)).returning(failure_starts.c.run)
    started = set(connection.scalars(taken))
    failing = connection.execute(health.failing(now).where(_among(troubles, names)))
    untold = {run for space, name, run in failing if (space, name) not in known or not known[space, name].failing}
    # A late report can have made a failed run accepted since.
    found = select(runs.c.id, runs.c.space, runs.c.trigger_name, runs.c.outcome, runs.c.finished_at)
    found = found.add_columns(func.substr(runs.c.detail, 1, _CAUSE_LENGTH + 1).label("detail"))
    found = found.where(runs.c.id.in_(started | untold), runs.c.outcome != Outcome.ACCEPTED.value)
    latest, new = {}, []
    for run in connection.execute(found.where(health.is_live(runs.c.space, runs.c.trigger_name)).order_by(runs.c.id)):
        name = run.space, run.trigger_name
        before = known.get(name)
        if before and before.failing and (before.run == run.id or run.id not in started):
            continue  # The same failure goes on.
        streak = before.streak + 1 if before and abs(now - before.noted_at) < _STREAK_SECONDS else 1
        state = _State(*name, True, streak, now, run.id, run.finished_at, _cause(run.outcome, run.detail))
        known[name] = latest[name] = state
        if not (before and before.failing):
            kind = Kind.FLAPPING if streak >= _FLAPPING_STREAK else Kind.FAILING
            new.append(_alert(state, kind, run.finished_at, now))
    _store(connection, list(latest.values()), new)


def _note_endings(connection: Connection, names: Sequence[Name], now: float) -> None:
    since = (runs.c.id >= states.c.run) | (runs.c.finished_at >= states.c.failed_at)
    success = select(runs.c.finished_at).where(runs.c.trigger_name == states.c.name, runs.c.space == states.c.space)
    success = success.where(runs.c.outcome == Outcome.ACCEPTED.value, since).order_by(runs.c.id.desc()).limit(1)
    over = select(success.scalar_subquery(), health.is_live(states.c.space, states.c.name), states)
    latest, new = [], []
    for succeeded_at, live, *columns in connection.execute(over.where(_among(states, names), _is_over(now))):
        latest.append(state := _State(*columns)._replace(failing=False))
        kind = Kind.RECOVERED if succeeded_at else Kind.CLEARED if live else Kind.DELETED
        new.append(_alert(state, kind, succeeded_at or now, now))
    _store(connection, latest, new)


def _is_over(now: float) -> ColumnElement[bool]:
    """A name that is free keeps its row in `troubles` until the failure lapses, so a replacement ends nothing."""
    lasting = select(health.failing_run(now)).where(_same(troubles, states)).correlate(states).scalar_subquery()
    flapping = (states.c.streak >= _FLAPPING_STREAK) & (func.abs(now - states.c.noted_at) < CALM_SECONDS)
    return states.c.failing & ~flapping & lasting.is_(None)


def _same(one: FromClause, other: FromClause) -> ColumnElement[bool]:
    return (one.c.space == other.c.space) & (one.c.name == other.c.name)


def _among(table: FromClause, names: Sequence[Name]) -> ColumnElement[bool]:
    """It can take in other pairs of these spaces and names, which does no harm. Unlike pairs, it uses the index."""
    return table.c.space.in_({space for space, _ in names}) & table.c.name.in_({name for _, name in names})


def _cause(outcome: str, detail: str) -> str:
    if outcome == Outcome.SKIPPED:
        return "skipped: The receiver has skipped every match for 12 hours."
    return f"{outcome}: {detail[:_CAUSE_LENGTH]}{'...' * (len(detail) > _CAUSE_LENGTH)}"


def _alert(state: _State, kind: Kind, happened_at: float, now: float) -> dict[str, object]:
    named = {"space": state.space, "name": state.name}
    return named | {"kind": kind.value, "cause": state.cause, "happened_at": happened_at, "noted_at": now}


def _store(connection: Connection, latest: Sequence[_State], new: Sequence[dict[str, object]]) -> None:
    if latest:
        insert = backends.insert(connection, states)
        upsert = insert.on_conflict_do_update(index_elements=["space", "name"], set_=dict(insert.excluded))
        connection.execute(upsert, [state._asdict() for state in latest])
    if new:
        connection.execute(alerts.insert(), new)
