"""Claim the matches that are due. To claim one is to insert its run and plan its trigger's next match, together."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, func, select, update

from pulumi_takoform.cron.api import ZONE_RULES_VERSION
from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import IS_CALLING, replicas, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import health, moves, reports, tries
from pulumi_takoform.host.store.runs.call import Call, Taken
from pulumi_takoform.host.store.runs.moves import PerRun
from pulumi_takoform.host.store.runs.repeats import LATE_SECONDS
from pulumi_takoform.host.store.scheduling import pauses, waiting
from pulumi_takoform.host.store.scheduling.due import DueMatches, DueTrigger
from pulumi_takoform.host.store.scheduling.matches import minute_of
from pulumi_takoform.protocol import Outcome

STILL_WORKING = "The worker's background work for an earlier run was still going on."
_OVERDUE_WORK = (
    "No call was made, because the worker's background work for an earlier run was still going on, past its time "
    "limit. Stop that work."
)
_GAP = "No host was running at the time, so no call was made."
_OVERLAP = "The call for an earlier match was still in flight."
_CATCHING_UP = "No host was running at the time. It is being caught up."
_BEHIND = "It waits for the last try of an earlier match."
_UNREADABLE = (
    "This host cannot read the stored cron or time zone, so the trigger no longer fires. Update the host's tzdata "
    "package, or give the trigger another schedule."
)
_SILENT_REPLICA_SECONDS = 30
_DUE = select(*(schedules.c[name] for name in DueTrigger._fields))
_IS_CATCHING_UP = runs.c.waits_for.is_(None) & (runs.c.started_at >= runs.c.scheduled_for + WINDOW_SECONDS)
_IS_AT_FIRST_TRY = ((runs.c.state == State.SENT.value) & (runs.c.tries == 0) & ~_IS_CATCHING_UP).label("first_try")
_PLANNED_BY_OUR_RULES = schedules.c.zone.is_(None) | (schedules.c.zone_rules == ZONE_RULES_VERSION)


def claim(tx: Transaction, replica: str, limit: int, exclude_worker_ids: Collection[int]) -> Taken:
    """Claim up to `limit` due triggers, but none that another replica is claiming, or has planned by other rules.

    The latest matches come first, so that what an outage has left does not hold up a match that is on time.
    """
    now = tx.now()
    due = _DUE.where(schedules.c.next_at <= int(now), _PLANNED_BY_OUR_RULES).order_by(schedules.c.next_at.desc())
    if exclude_worker_ids:
        due = due.where(~tx.among(schedules.c.worker_id, exclude_worker_ids))
    rows = tx.fetch_many(due.limit(limit).with_for_update(skip_locked=True))
    return Taken(_claim(tx, rows, now, replica) if rows else [], more=len(rows) == limit)


def lock_and_claim(tx: Transaction, trigger_ids: Collection[int]) -> float:
    """Lock schedules that are about to change, and claim what they have due for any replica. Returns the time."""
    locked = tx.execute(_DUE.where(_among(tx, trigger_ids)).order_by(schedules.c.trigger_id).with_for_update()).all()
    tx.lock_runs()
    now = tx.now()
    if due := [row for row in locked if row.next_at is not None and row.next_at <= now]:
        _claim(tx, due, now, None)
    return now


def end_uncalled(
    tx: Transaction, trigger_ids: Collection[int], outcome: Outcome, detail: str, **values: object
) -> list[int]:
    """Give each of these triggers a run that needs no call. Returns the runs' ids."""
    if not trigger_ids:
        return []
    return moves.end(tx, tx.among(runs.c.id, new_runs(tx, trigger_ids, None, **values)), outcome, detail)


def new_runs(tx: Transaction, trigger_ids: Collection[int], replica: str | None, **values: object) -> list[int]:
    """Give each of these triggers a queued run, unless its match has one. Returns the runs' ids."""
    if not trigger_ids:
        return []
    tx.lock_runs()
    newest = tx.scalar(select(func.max(runs.c.id))) or 0
    tx.execute(moves.queue_new(tx, _among(tx, trigger_ids), replica, **values))
    return sorted(run_id for (run_id,) in tx.fetch_many(select(runs.c.id).where(runs.c.id > newest)))


def with_work_going_on(tx: Transaction, trigger_ids: Collection[int]) -> dict[int, bool]:
    """Return those of the triggers whose worker has background work that beats, each with whether that is overdue."""
    if not (is_overdue := reports.workers_at_work(tx)):
        return {}
    theirs = select(schedules.c.trigger_id, schedules.c.worker_id).where(tx.among(schedules.c.worker_id, is_overdue))
    return {key: is_overdue[worker_id] for key, worker_id in tx.fetch_many(theirs.where(_among(tx, trigger_ids)))}


def _claim(tx: Transaction, due: Sequence[Sequence[Any]], now: float, replica: str | None) -> list[Call]:
    tx.lock_runs()
    matches, due_ids = DueMatches(now), [row[0] for row in due]
    paused = pauses.load(tx, due_ids)
    for trigger in map(DueTrigger._make, due):
        matches.add(trigger, paused.get(trigger.trigger_id, ()))
    for next_at, ids in matches.plans.items():
        tx.execute(update(schedules).where(_among(tx, ids)).values(next_at=next_at, planned_at=now))
    for (first, last), ids in matches.gaps.items():
        end_uncalled(tx, ids, Outcome.MISSED, _GAP, scheduled_for=first, missed_until=last)
    for (first, pause), ids in matches.first_paused.items():
        end_uncalled(tx, ids, Outcome.SKIPPED, pause.detail, **_of_match(first), asked_by=pause.paused_by)
        pauses.mark_run_written(tx, ids, pause.scope)
        health.forget_skips(tx, ids)
    for match, ids in matches.unreadable.items():
        end_uncalled(tx, ids, Outcome.FAILED, _UNREADABLE, scheduled_for=match)
    queued = _catch_up(tx, matches, now, replica)
    queued += _start_this_minute(tx, matches.open_now, now, replica)
    waiting.end_hopeless(tx, due_ids)
    return tries.load(tx, tx.among(runs.c.id, queued)) if replica else []


def _catch_up(tx: Transaction, matches: DueMatches, now: float, replica: str | None) -> list[int]:
    """Make the runs for matches that are caught up, and return those that are to be called at once.

    The others wait, and so are taken a few at a time. That leaves the lanes to the matches that are on time.
    """
    open_now = set(matches.open_now) if matches.caught_up else set()
    at_once, later = list[int](), list[int]()
    for (match, catch_up), ids in matches.caught_up.items():
        # One that is only just young enough still gets a minute.
        values = {**_of_match(match), "closes_at": max(match + catch_up, now + WINDOW_SECONDS), "detail": _CATCHING_UP}
        blocking = open_now.intersection(ids) - with_work_going_on(tx, ids).keys() if open_now else set()
        at_once += new_runs(tx, blocking, replica, **values)
        later += new_runs(tx, set(ids) - blocking, None, **values)
    if later:
        moves.wait(tx, tx.among(runs.c.id, later), retry_at=now, late_at=now + LATE_SECONDS)
    return at_once


def _start_this_minute(tx: Transaction, trigger_ids: list[int], now: float, replica: str | None) -> list[int]:
    """Make the runs for this minute's matches, and return those that are to be called at once."""
    if not trigger_ids:
        return []
    match = _of_match(minute_of(now))
    overlapping, last_tries = _earlier_calls(tx, trigger_ids, now, replica)
    working = {key: overdue for key, overdue in with_work_going_on(tx, trigger_ids).items() if key not in overlapping}
    end_uncalled(tx, overlapping, Outcome.SKIPPED, _OVERLAP, **match)
    end_uncalled(tx, [key for key in working if not working[key]], Outcome.SKIPPED, STILL_WORKING, **match)
    end_uncalled(tx, [key for key in working if working[key]], Outcome.FAILED, _OVERDUE_WORK, **match)
    ended = overlapping | working.keys()
    _wait_behind(tx, {key: run_id for key, run_id in last_tries.items() if key not in ended}, now)
    free = [key for key in trigger_ids if key not in ended and key not in last_tries]
    # With `catch_up`, the first try can start that late, in case this host dies before it is sent.
    return new_runs(tx, free, replica, **match, closes_at=minute_of(now) + schedules.c.catch_up)


def _earlier_calls(
    tx: Transaction, trigger_ids: list[int], now: float, replica: str | None
) -> tuple[set[int], dict[int, int]]:
    """Find the calls for earlier matches, on replicas that are not silent.

    Returns the triggers whose first try is in flight, and by trigger the runs that are at any other point. A call
    that is catching up counts among the latter: it is in the way only because it started late.
    """
    is_heard = replicas.c.beat_at > now - _SILENT_REPLICA_SECONDS
    living = select(replicas.c.id).where(is_heard | (replicas.c.id == replica))  # Ours too, if the clock just jumped.
    calling = select(runs.c.trigger_id, runs.c.id, _IS_AT_FIRST_TRY).where(IS_CALLING, ~runs.c.manual)
    calling = calling.where(runs.c.replica.in_(living), runs.c.scheduled_for < minute_of(now))
    # The triggers are picked here and not in the query, where they would tempt a planner to read their whole history.
    wanted = set(trigger_ids)
    found = [row for row in tx.fetch_many(calling) if row[0] in wanted]
    overlapping = {key for key, _, is_at_first_try in found if is_at_first_try}
    return overlapping, {key: run_id for key, run_id, _ in sorted(found)}


def _wait_behind(tx: Transaction, earlier_runs: Mapping[int, int], now: float) -> None:
    """Give each trigger a run that waits for its earlier run's last try, for as long as that can take."""
    if not earlier_runs:
        return
    earlier = {call.run_id: call for call in tries.load(tx, tx.among(runs.c.id, earlier_runs.values()))}
    made = tx.among(runs.c.id, new_runs(tx, earlier_runs, None, **_of_match(minute_of(now)), detail=_BEHIND))
    rows = []
    for run_id, trigger_id in tx.fetch_many(select(runs.c.id, runs.c.trigger_id).where(made)):
        call = earlier[earlier_runs[trigger_id]]
        longest = call.worker.timeout_seconds if call.worker else 0
        rows.append((run_id, call.run_id, now + longest + 2 * WINDOW_SECONDS))
    moves.wait(tx, made, PerRun(("waits_for", "closes_at"), rows), retry_at=now)


def _of_match(match: int) -> dict[str, Any]:
    return {"scheduled_for": match, "claimed_match": match}


def _among(tx: Transaction, trigger_ids: Collection[int]) -> ColumnElement[bool]:
    return tx.among(schedules.c.trigger_id, trigger_ids)
