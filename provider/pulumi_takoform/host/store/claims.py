"""The transactions that make runs: the claim of due matches, and the start of a manual run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Connection, Insert, Row, func, literal, select, update

from pulumi_takoform.cron.api import ZONE_RULES_VERSION
from pulumi_takoform.host.store import backends, health, pauses
from pulumi_takoform.host.store.calls import Call, calls_for
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.due import DueMatches
from pulumi_takoform.host.store.health import Ended
from pulumi_takoform.host.store.matches import Timing, minute_of
from pulumi_takoform.host.store.tables import IS_CALLING, attached, replicas, runs, schedules, triggers, workers
from pulumi_takoform.protocol import Outcome

_GAP = "No host was firing while the window was open."
_OVERLAP = "The call for an earlier match was still in flight."
_UNREADABLE = (
    "This host cannot read the stored cron or time zone, so the trigger no longer fires. Update the host's tzdata "
    "package, or give the trigger another schedule."
)
_SILENT_SECONDS = 30
_DUE = select(schedules.c.trigger_id, schedules.c.cron, schedules.c.zone, schedules.c.next_at)
_BY_OUR_RULES = schedules.c.zone.is_(None) | (schedules.c.zone_rules == ZONE_RULES_VERSION)


@dataclass
class Claimed:
    calls: list[Call] = field(default_factory=list)
    ended: list[Ended] = field(default_factory=list)
    more: bool = False


def claim(connection: Connection, clock: Clock, replica: str, limit: int) -> Claimed:
    """Claim up to `limit` due triggers, but none that another replica is claiming, or has planned by other rules."""
    now = clock.read(connection)
    due = _DUE.where(schedules.c.next_at <= int(now), _BY_OUR_RULES).order_by(schedules.c.next_at).limit(limit)
    rows = backends.rows_of(connection, due.with_for_update(skip_locked=True))
    claimed = _claim(connection, rows, now, replica)
    claimed.more = len(rows) == limit
    return claimed


def lock_and_claim_due(connection: Connection, clock: Clock, trigger_id: int) -> float:
    """Lock a schedule that is about to change, and claim what it has due for any replica to call. Returns the time."""
    row = connection.execute(_DUE.where(schedules.c.trigger_id == trigger_id).with_for_update()).one()
    now = clock.read(connection)
    claim_due(connection, [row], now)
    return now


def claim_due(connection: Connection, locked: Sequence[Row[*tuple[Any, ...]]], now: float) -> None:
    """Claim what these schedules have due, for any replica to call."""
    if due := [row for row in locked if row.next_at is not None and row.next_at <= now]:
        _claim(connection, [(row.trigger_id, row.cron, row.zone, row.next_at) for row in due], now, None)


def start_manual_run(connection: Connection, clock: Clock, replica: str, space: str, name: str) -> Call | None:
    """None if there is no such trigger."""
    now = int(clock.read(connection))
    named = (triggers.c.space == space) & (triggers.c.name == name)
    calls = _new_calls(connection, named, {"scheduled_for": now, "manual": True, "replica": replica})
    return calls[0] if calls else None


def note_asker(connection: Connection, run_id: int, name: str) -> None:
    connection.execute(update(runs).where(runs.c.id == run_id).values(asked_by=name))


def _claim(connection: Connection, due: Sequence[Sequence[Any]], now: float, replica: str | None) -> Claimed:
    minute = minute_of(now)
    matches = DueMatches(now)
    held = pauses.for_claim(connection, [row[0] for row in due]) if due else {}
    for trigger_id, cron, zone, due_at in due:
        matches.add(trigger_id, Timing(cron, zone), due_at, held.get(trigger_id))
    for next_at, ids in matches.plans.items():
        connection.execute(update(schedules).where(_among(connection, ids)).values(next_at=next_at, planned_at=now))

    uncalled: list[int] = []

    def end(ids: list[int], outcome: Outcome, detail: str, more: Mapping[str, object]) -> None:
        if ids:
            values = {"outcome": outcome.value, "detail": detail, "finished_at": now, **more}
            uncalled.extend(
                connection.scalars(_new_runs(connection, _among(connection, ids), values).returning(runs.c.id))
            )

    this_match, open_now = {"scheduled_for": minute, "claimed_match": minute}, matches.open_now
    for (first, last), ids in matches.gaps.items():
        end(ids, Outcome.MISSED, _GAP, {"scheduled_for": first, "missed_until": last})
    for (first, pause), ids in matches.first_paused.items():
        end(
            ids,
            Outcome.SKIPPED,
            pause.detail,
            {"scheduled_for": first, "claimed_match": first, "asked_by": pause.paused_by},
        )
        pauses.note_run(connection, ids)
        health.note_paused(connection, ids, first)
    end(matches.unreadable, Outcome.FAILED, _UNREADABLE, {"scheduled_for": minute})
    busy = _in_flight(connection, open_now, now) if open_now else set()
    end(sorted(busy), Outcome.SKIPPED, _OVERLAP, this_match)
    free = [trigger_id for trigger_id in open_now if trigger_id not in busy]
    return Claimed(
        _new_calls(connection, _among(connection, free), {**this_match, "replica": replica}) if free else [],
        health.note_ended(connection, runs.c.id.in_(uncalled), now) if uncalled else [],
    )


def _in_flight(connection: Connection, trigger_ids: list[int], now: float) -> set[int]:
    """Those of the triggers whose call for an earlier match is in flight. A replica that is long silent has none."""
    living = select(replicas.c.id).where(replicas.c.beat_at > now - _SILENT_SECONDS)
    calling = select(runs.c.trigger_id).where(
        IS_CALLING, runs.c.replica.in_(living), runs.c.scheduled_for < minute_of(now)
    )
    # The triggers are picked here and not in the query, where they would tempt a planner to read their whole history.
    found = connection.scalars(calling.where(runs.c.started_at.is_not(None), ~runs.c.manual))
    return set(found).intersection(trigger_ids)


def _among(connection: Connection, trigger_ids: list[int]) -> ColumnElement[bool]:
    return backends.among(connection, schedules.c.trigger_id, trigger_ids)


def _new_calls(connection: Connection, which: ColumnElement[bool], values: dict[str, Any]) -> list[Call]:
    newest = connection.scalar(select(func.max(runs.c.id))) or 0
    connection.execute(_new_runs(connection, which, values))
    ours = select(runs.c.id, runs.c.worker_id).where(runs.c.id > newest, runs.c.replica == values["replica"])
    made = backends.rows_of(connection, ours)
    scheduled_for, manual = values["scheduled_for"], values.get("manual", False)
    return calls_for(connection, [(run_id, worker_id, scheduled_for, manual, False) for run_id, worker_id in made])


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
