"""What a trigger keeps through a replacement.

Its pauses, its health, its runs and its alerts go by its id, which a swap keeps. For a replacement that deletes first,
the deleted trigger is remembered, and its successor is made with the same id.
"""

import json
from collections.abc import Callable
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, exists, select, update

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.store.alerts.failures import Ending, begin_failures, rename_alerts
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import (
    change_log,
    deleted_triggers,
    is_live,
    pauses,
    runs,
    schedules,
    trigger_health,
    triggers,
    within,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import health, tries
from pulumi_takoform.host.store.scheduling import claims, losses, waiting
from pulumi_takoform.host.store.scheduling import pauses as trigger_pauses
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of, next_match, previous_match
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import timestamp

_KEPT_SECONDS = 3600
_AWAITED_SECONDS = 30 * 86_400
"""How long a trigger is remembered if its delete said that a successor is to come. That create can be refused."""
_BETWEEN = "A replacement had deleted the trigger, and had yet to make its successor, so no call was made."


def remember(
    tx: Transaction, trigger: Row[Any], recorded: Owner | None, asking: Owner | None, *, awaited: bool
) -> None:
    """Delete the schedule of a trigger that is being deleted, and keep what a successor needs of it.

    If `asking` names a resource, that is the declaration which replaces the trigger.
    """
    now = claims.lock_and_claim(tx, [trigger.id])
    declared = asking if asking and asking.resource else recorded
    lost = losses.what_it_has(tx, trigger.id, now) if declared and not awaited else []
    if declared and lost and (successor := losses.successor_of(tx, trigger.id, declared, is_named=declared is asking)):
        losses.report(tx, successor, trigger.space, trigger.name, lost)
    plan = (schedules.c.cron, schedules.c.zone, schedules.c.next_at)
    schedule = tx.execute(delete(schedules).where(schedules.c.trigger_id == trigger.id).returning(*plan)).one()
    whose = {"trigger_id": trigger.id, "space": trigger.space, "name": trigger.name}
    whose |= {"lineage": recorded and recorded.lineage, "place": _place(declared) if awaited else None}
    tx.execute(deleted_triggers.insert().values(**whose, **schedule._asdict(), deleted_at=now, awaited=awaited))
    waiting.end_hopeless(tx, [trigger.id])


def take_predecessor(tx: Transaction, owner: Owner | None, visible: Spaces, space: str, name: str) -> Row[Any] | None:
    """Return the deleted trigger that a new one succeeds: that of its lineage or, if none is recorded, of its name."""
    tx.lock_runs()
    gone = deleted_triggers.c
    same_name = (gone.space == space) & (gone.name == name)
    candidates = select(deleted_triggers).where(~_has_lapsed(tx.now()), within(gone.space, visible))
    found = None
    for kin in [*([gone.lineage == owner.lineage] if owner else []), same_name & gone.lineage.is_(None)]:
        found = found or tx.execute(candidates.where(kin).order_by(gone.deleted_at.desc())).first()
    if found:
        tx.execute(delete(deleted_triggers).where(gone.trigger_id == found.trigger_id))
    _forget(tx, same_name & ~gone.awaited)  # So that no message tells of a delete after the name is back in use.
    return found


def report_passed_over(tx: Transaction, owner: Owner | None, visible: Spaces, trigger_id: int) -> None:
    """Tell of each deleted trigger that awaits a successor, now that its declaration has made or adopted another."""
    gone = deleted_triggers.c
    if (place := _place(owner)) is None:
        return
    for old in tx.execute(select(deleted_triggers).where(gone.place == place, within(gone.space, visible))).all():
        tx.lock_runs()
        lost = losses.what_it_has(tx, old.trigger_id, now := tx.now())
        if old.next_at is not None and old.next_at <= now:
            lost.append(f"its matches from {timestamp(old.next_at)} on")
        if lost:
            losses.report(tx, trigger_id, old.space, old.name, lost)
        _forget(tx, gone.trigger_id == old.trigger_id)
        waiting.end_hopeless(tx, [old.trigger_id])


def inherit_matches(tx: Transaction, predecessor: Row[Any], timing: Timing, now: float) -> None:
    """Give a new trigger the matches that fell after its predecessor's delete, and that both schedules have."""
    trigger_id, since, minute = predecessor.trigger_id, predecessor.next_at, minute_of(now)
    if since is None or since > minute or predecessor.lineage is None:
        return
    both = (Timing(predecessor.cron, predecessor.zone) if predecessor.cron else timing, timing)
    first = _shared_match(both, _at_or_after, since, minute)
    last = _shared_match(both, _at_or_before, minute - WINDOW_SECONDS, since) if since < minute else None
    its_pauses = [pause for pause, _ in trigger_pauses.load(tx, [trigger_id]).get(trigger_id, ())]
    if first and last and not any(pause.covers(last) for pause in its_pauses):
        claims.end_uncalled(tx, [trigger_id], Outcome.MISSED, _BETWEEN, scheduled_for=first, missed_until=last)
    if _shared_match(both, _at_or_after, minute, minute):
        tx.execute(update(schedules).where(schedules.c.trigger_id == trigger_id).values(next_at=minute))


def follow(tx: Transaction, trigger_id: int, old_space: str, old_name: str, until: float) -> None:
    """Bring along what a replaced trigger has. `until` is when it gave up its old name.

    A run that has not ended goes to the new space and the new worker. The others stay in the space that made them.
    """
    space, name = tx.execute(select(triggers.c.space, triggers.c.name).where(triggers.c.id == trigger_id)).one()
    its_runs = update(runs).where(runs.c.trigger_id == trigger_id)
    to_call = its_runs.where(runs.c.state.in_([State.QUEUED.value, State.SENT.value, State.WAITING.value]))
    tx.execute(to_call.values(tries.present_worker(tx, trigger_id)))
    if (space, name) == (old_space, old_name):
        return
    tx.execute(its_runs.where(runs.c.state != State.ENDED.value).values(space=space, trigger_name=name))
    if space == old_space:
        of_earlier = (runs.c.trigger_id < trigger_id) & ~is_live(runs.c.trigger_id)
        history = update(runs).where(runs.c.trigger_name == old_name, runs.c.space == space)
        tx.execute(history.where((runs.c.trigger_id == trigger_id) | of_earlier).values(trigger_name=name))
        changes = update(change_log).where(change_log.c.name == old_name, change_log.c.space == space)
        tx.execute(changes.where(change_log.c.worker.is_not(None), change_log.c.at <= until).values(name=name))
    failed_run = select(trigger_health.c.failed_run).where(trigger_health.c.trigger_id == trigger_id)
    failing = tx.scalar(failed_run)
    rename_alerts(tx, trigger_id, space, name)
    if failing:  # For the channels of the new space.
        begin_failures(tx, runs.c.id == failing, tx.now())


def prune(tx: Transaction) -> None:
    """Forget the deleted triggers that no successor has come for, and what their last runs have left since."""
    tx.lock_runs()
    _forget(tx, _has_lapsed(tx.now()))
    is_remembered = exists().where(deleted_triggers.c.trigger_id == trigger_health.c.trigger_id)
    health.forget(tx, ~is_live(trigger_health.c.trigger_id) & ~is_remembered, Ending.DELETED)


def _forget(tx: Transaction, which: ColumnElement[bool]) -> None:
    if ids := tx.scalars(delete(deleted_triggers).where(which).returning(deleted_triggers.c.trigger_id)).all():
        tx.execute(delete(pauses).where(tx.among(pauses.c.trigger_id, ids)))
        health.forget(tx, tx.among(trigger_health.c.trigger_id, ids), Ending.DELETED)


def _place(owner: Owner | None) -> str | None:
    return json.dumps([owner.project, owner.stack, owner.resource]) if owner and owner.resource else None


def _has_lapsed(now: float) -> ColumnElement[bool]:
    deleted_at, awaited = deleted_triggers.c.deleted_at, deleted_triggers.c.awaited
    return (deleted_at <= now - _AWAITED_SECONDS) | (~awaited & (deleted_at <= now - _KEPT_SECONDS))


def _at_or_after(timing: Timing, minute: int) -> int | None:
    return next_match(timing, minute - WINDOW_SECONDS)


def _at_or_before(timing: Timing, minute: int) -> int | None:
    return previous_match(timing, minute + WINDOW_SECONDS)


def _shared_match(
    both: tuple[Timing, Timing], nearest: Callable[[Timing, int], int | None], start: int, end: int
) -> int | None:
    """Return the match of both schedules that is nearest to `start`, and not past `end`."""
    match = nearest(both[0], start)
    while match is not None and min(start, end) <= match <= max(start, end):
        if (other := nearest(both[1], match)) == match:
            return match
        match = other and nearest(both[0], other)
    return None
