"""Each trigger's next match, and the transaction that claims it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Insert, delete, literal, select, update

from pulumi_takoform.cron.grammar import parse
from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store import backends, health
from pulumi_takoform.host.store.calls import Call, worker_specs
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.health import Ended
from pulumi_takoform.host.store.tables import attached, runs, schedules, triggers, workers
from pulumi_takoform.protocol import Outcome

_GAP = "No host was firing while the window was open."
_CLOCK_SLACK_SECONDS = 10  # Less than this is jitter between transactions, not a clock that was put back.
_DUE = select(schedules.c.trigger_id, schedules.c.cron, schedules.c.next_at)


@dataclass
class Claimed:
    calls: list[Call] = field(default_factory=list)
    ended: list[Ended] = field(default_factory=list)
    more: bool = False


def minute_of(moment: float) -> int:
    return int(moment // WINDOW_SECONDS) * WINDOW_SECONDS


@lru_cache(maxsize=4096)
def _next_match(cron: str, minute: int) -> int | None:
    match = parse(cron).next_match(datetime.fromtimestamp(minute, UTC))
    return int(match.timestamp()) if match else None


@lru_cache(maxsize=4096)
def _previous_match(cron: str, minute: int) -> int:
    match = parse(cron).previous_match(datetime.fromtimestamp(minute, UTC))
    assert match is not None, "asked only of a cron that has fired"
    return int(match.timestamp())


def add(connection: Connection, trigger_id: int, worker_id: int, cron: str, now: float) -> None:
    plan = {"cron": cron, "next_at": _next_match(cron, minute_of(now)), "edited_at": now, "planned_at": now}
    connection.execute(schedules.insert().values(trigger_id=trigger_id, worker_id=worker_id, **plan))


def edit(connection: Connection, clock: Clock, trigger_id: int, cron: str) -> None:
    """The new cron applies to later matches only. A match that is already due keeps its run."""
    now = _lock_and_claim_due(connection, clock, trigger_id)
    next_at = _next_unclaimed(connection, trigger_id, cron, minute_of(now))
    plan = {"cron": cron, "next_at": next_at, "edited_at": now, "planned_at": now}
    connection.execute(update(schedules).where(schedules.c.trigger_id == trigger_id).values(plan))


def remove(connection: Connection, clock: Clock, trigger_id: int) -> None:
    _lock_and_claim_due(connection, clock, trigger_id)
    connection.execute(delete(schedules).where(schedules.c.trigger_id == trigger_id))


def claim(connection: Connection, clock: Clock, replica: str, limit: int) -> Claimed:
    """Claim up to `limit` due triggers. Rows that another replica is claiming are left to it."""
    now = clock.read(connection)
    due = _DUE.where(schedules.c.next_at <= int(now)).order_by(schedules.c.next_at).limit(limit)
    rows = connection.execute(due.with_for_update(skip_locked=True)).all()
    claimed = _claim(connection, rows, now, replica)
    claimed.more = len(rows) == limit
    return claimed


def start_manual_run(connection: Connection, clock: Clock, replica: str, space: str, name: str) -> Call | None:
    """None if there is no such trigger."""
    now = clock.read(connection)
    named = (triggers.c.space == space) & (triggers.c.name == name)
    values = {"scheduled_for": int(now), "manual": True, "replica": replica}
    made = connection.execute(_new_runs(connection, named, values).returning(runs.c.id, runs.c.worker_id)).first()
    if made is None:
        return None
    return Call(made.id, made.worker_id, worker_specs(connection, [made.worker_id]).get(made.worker_id), int(now), True)


def rewind(connection: Connection, clock: Clock, limit: int) -> int:
    """Plan again for up to `limit` triggers that were planned by a clock that has since been put back."""
    now = clock.read(connection)
    minute = minute_of(now)
    ahead = select(schedules).where(schedules.c.planned_at > now + _CLOCK_SLACK_SECONDS).limit(limit)
    rows = connection.execute(ahead.with_for_update(skip_locked=True)).all()
    for row in rows:
        edited_at = min(row.edited_at, now)
        after = max(minute - WINDOW_SECONDS, minute_of(edited_at))
        next_at = _next_unclaimed(connection, row.trigger_id, row.cron, after)
        plan = {"next_at": next_at, "edited_at": edited_at, "planned_at": now}
        connection.execute(update(schedules).where(schedules.c.trigger_id == row.trigger_id).values(plan))
        # What the wrong clock wrote off as missed is still to come.
        gaps = (runs.c.trigger_id == row.trigger_id) & runs.c.claimed_match.is_(None) & (runs.c.missed_until >= minute)
        mistaken = delete(runs).where(gaps, runs.c.scheduled_for >= minute).returning(runs.c.id)
        for run_id in connection.scalars(mistaken).all():
            health.retract(connection, run_id, now)
        connection.execute(update(runs).where(gaps).values(missed_until=minute - WINDOW_SECONDS))
    return len(rows)


def _next_unclaimed(connection: Connection, trigger_id: int, cron: str, after: int) -> int | None:
    later = select(runs.c.claimed_match).where(runs.c.trigger_id == trigger_id, runs.c.claimed_match > after)
    claimed = set(connection.scalars(later))
    match = _next_match(cron, after)
    while match is not None and match in claimed:
        match = _next_match(cron, match)
    return match


def _lock_and_claim_due(connection: Connection, clock: Clock, trigger_id: int) -> float:
    """Lock a schedule that is about to change, and claim what it has due for any replica to call. Returns the time."""
    row = connection.execute(_DUE.where(schedules.c.trigger_id == trigger_id).with_for_update()).one()
    now = clock.read(connection)
    if row.next_at is not None and row.next_at <= now:
        _claim(connection, [row], now, None)
    return now


def _claim(connection: Connection, due: Sequence[Sequence[Any]], now: float, replica: str | None) -> Claimed:
    minute = minute_of(now)
    gaps: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    plans: defaultdict[int | None, list[int]] = defaultdict(list)
    open_now = []
    for trigger_id, cron, next_at in due:
        if next_at < minute:
            gaps[next_at, _previous_match(cron, minute)].append(trigger_id)
        if next_at == minute or _next_match(cron, minute - WINDOW_SECONDS) == minute:
            open_now.append(trigger_id)
        plans[_next_match(cron, minute)].append(trigger_id)
    uncalled: list[int] = []
    for (first, last), ids in gaps.items():
        gap = {"scheduled_for": first, "missed_until": last, "finished_at": now, "outcome": Outcome.MISSED.value}
        new = _new_runs(connection, schedules.c.trigger_id.in_(ids), gap | {"detail": _GAP})
        uncalled += connection.scalars(new.returning(runs.c.id))
    for next_at, ids in plans.items():
        connection.execute(
            update(schedules).where(schedules.c.trigger_id.in_(ids)).values(next_at=next_at, planned_at=now)
        )
    claimed = Claimed(ended=health.note_ended(connection, runs.c.id.in_(uncalled), now) if uncalled else [])
    if open_now:
        run = {"scheduled_for": minute, "claimed_match": minute, "replica": replica}
        new = _new_runs(connection, schedules.c.trigger_id.in_(open_now), run)
        made = connection.execute(new.returning(runs.c.id, runs.c.worker_id)).all()
        specs = worker_specs(connection, (worker_id for _, worker_id in made))
        claimed.calls = [Call(run_id, worker_id, specs.get(worker_id), minute) for run_id, worker_id in made]
    return claimed


def _new_runs(connection: Connection, which: ColumnElement[bool], values: dict[str, Any]) -> Insert:
    """One run for each trigger that `which` selects, unless its match has one already."""
    values = {"outcome": Outcome.RUNNING.value, "detail": "", "manual": False} | values
    columns = {
        "trigger_id": triggers.c.id,
        "trigger_uid": triggers.c.uid,
        "trigger_name": triggers.c.name,
        "space": triggers.c.space,
        "worker_id": workers.c.id,
        "worker_name": workers.c.name,
        **{name: literal(value, runs.c[name].type) for name, value in values.items()},
    }
    source = select(*columns.values()).select_from(attached).where(which)
    return backends.insert(connection, runs).from_select(list(columns), source).on_conflict_do_nothing()
