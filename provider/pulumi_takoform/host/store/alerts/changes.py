"""Compare what is failing with what the alerts last said, and store each difference as an alert."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, FromClause, delete, func, select, true, union

from pulumi_takoform.host.store.alerts.kinds import AlertKind
from pulumi_takoform.host.store.alerts.outbox import lock_channels
from pulumi_takoform.host.store.db.schema import alert_states, alerts, failure_starts, runs, trigger_health
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import health
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import shorten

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


def changed(tx: Transaction) -> list[Name]:
    """The names for which `note` may have something to store. This only reads, so it holds up no call."""
    now = tx.now()
    failing = health.failing().subquery()
    told = select(alert_states.c.failing).where(_same(alert_states, failing)).scalar_subquery()
    begun = select(failing.c.space, failing.c.name).where(told.is_not(true()))
    ended = select(alert_states.c.space, alert_states.c.name).where(_is_over(now))
    names = union(select(failure_starts.c.space, failure_starts.c.name), begun, ended)
    return sorted((space, name) for space, name in tx.execute(names))


def note(tx: Transaction, names: Sequence[Name]) -> None:
    lock_channels(tx)
    now = tx.now()
    _note_failures(tx, names, now)
    _note_endings(tx, names, now)


def prune_alert_states(tx: Transaction, limit: int) -> int:
    """Delete up to about `limit` states that no longer count towards a streak."""
    lock_channels(tx)
    calm = ~alert_states.c.failing & (alert_states.c.noted_at < tx.now() - _STREAK_SECONDS)
    names = [(row.space, row.name) for row in tx.execute(select(alert_states).where(calm).limit(limit))]
    return tx.execute(delete(alert_states).where(calm, _among(alert_states, names))).rowcount if names else 0


def _note_failures(tx: Transaction, names: Sequence[Name], now: float) -> None:
    known = {
        (row.space, row.name): _State(*row)
        for row in tx.execute(select(alert_states).where(_among(alert_states, names)))
    }
    taken = delete(failure_starts).where(_among(failure_starts, names)).returning(failure_starts.c.run)
    started = set(tx.scalars(taken))
    failing = tx.execute(health.failing().where(_among(trigger_health, names)))
    untold = {run for space, name, run in failing if (space, name) not in known or not known[space, name].failing}
    # A late report can have made a failed run accepted since.
    found = select(runs.c.id, runs.c.space, runs.c.trigger_name, runs.c.outcome, runs.c.finished_at)
    found = found.add_columns(func.substr(runs.c.detail, 1, _CAUSE_LENGTH + 1).label("detail"))
    found = found.where(runs.c.id.in_(started | untold), runs.c.outcome != Outcome.ACCEPTED.value)
    latest, new = {}, []
    for run in tx.execute(found.where(health.is_live(runs.c.space, runs.c.trigger_name)).order_by(runs.c.id)):
        name = run.space, run.trigger_name
        before = known.get(name)
        if before and before.failing and (before.run == run.id or run.id not in started):
            continue  # The same failure goes on.
        streak = before.streak + 1 if before and abs(now - before.noted_at) < _STREAK_SECONDS else 1
        state = _State(*name, True, streak, now, run.id, run.finished_at, _cause(run.outcome, run.detail))
        known[name] = latest[name] = state
        if not (before and before.failing):
            kind = AlertKind.FLAPPING if streak >= _FLAPPING_STREAK else AlertKind.FAILING
            new.append(_alert(state, kind, run.finished_at, now))
    _store(tx, list(latest.values()), new)


def _note_endings(tx: Transaction, names: Sequence[Name], now: float) -> None:
    since = (runs.c.id >= alert_states.c.run) | (runs.c.finished_at >= alert_states.c.failed_at)
    success = select(runs.c.finished_at).where(
        runs.c.trigger_name == alert_states.c.name, runs.c.space == alert_states.c.space
    )
    success = success.where(runs.c.outcome == Outcome.ACCEPTED.value, since).order_by(runs.c.id.desc()).limit(1)
    over = select(success.scalar_subquery(), health.is_live(alert_states.c.space, alert_states.c.name), alert_states)
    latest, new = [], []
    for succeeded_at, live, *columns in tx.execute(over.where(_among(alert_states, names), _is_over(now))):
        latest.append(state := _State(*columns)._replace(failing=False))
        kind = AlertKind.RECOVERED if succeeded_at else AlertKind.CLEARED if live else AlertKind.DELETED
        new.append(_alert(state, kind, succeeded_at or now, now))
    _store(tx, latest, new)


def _is_over(now: float) -> ColumnElement[bool]:
    """A name that is free keeps its row in `trigger_health` until the failure lapses, so a replacement ends nothing."""
    lasting = (
        select(trigger_health.c.failed_run)
        .where(_same(trigger_health, alert_states))
        .correlate(alert_states)
        .scalar_subquery()
    )
    flapping = (alert_states.c.streak >= _FLAPPING_STREAK) & (func.abs(now - alert_states.c.noted_at) < CALM_SECONDS)
    return alert_states.c.failing & ~flapping & lasting.is_(None)


def _same(one: FromClause, other: FromClause) -> ColumnElement[bool]:
    return (one.c.space == other.c.space) & (one.c.name == other.c.name)


def _among(table: FromClause, names: Sequence[Name]) -> ColumnElement[bool]:
    """It can take in other pairs of these spaces and names, which does no harm. Unlike pairs, it uses the index."""
    return table.c.space.in_({space for space, _ in names}) & table.c.name.in_({name for _, name in names})


def _cause(outcome: str, detail: str) -> str:
    if outcome == Outcome.SKIPPED:
        return "skipped: The receiver skipped a match, and nothing has been accepted for 12 hours since."
    return f"{outcome}: {shorten(detail, _CAUSE_LENGTH)}"


def _alert(state: _State, kind: AlertKind, happened_at: float, now: float) -> dict[str, object]:
    named = {"space": state.space, "name": state.name}
    return named | {"kind": kind.value, "cause": state.cause, "happened_at": happened_at, "noted_at": now}


def _store(tx: Transaction, latest: Sequence[_State], new: Sequence[dict[str, object]]) -> None:
    if latest:
        insert = tx.insert(alert_states)
        upsert = insert.on_conflict_do_update(index_elements=["space", "name"], set_=dict(insert.excluded))
        tx.execute(upsert, [state._asdict() for state in latest])
    if new:
        tx.execute(alerts.insert(), new)
