"""Each trigger's next match: planned when it is made or edited, and again when the clock or a zone's rules change."""

from typing import Any, NamedTuple

from sqlalchemy import Row, delete, func, select, update

from pulumi_takoform.cron.api import ZONE_RULES_VERSION
from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.db.schema import replicas, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import health
from pulumi_takoform.host.store.scheduling.claims import lock_and_claim
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of, next_match, previous_match
from pulumi_takoform.protocol import Outcome

_CLOCK_SLACK_SECONDS = 10  # Less than this is jitter between transactions, not a clock that was put back.


class Declared(NamedTuple):
    """When a trigger's program says that it is to fire."""

    timing: Timing
    paused: bool = False
    catch_up: int | None = None
    """In seconds."""


def add(tx: Transaction, trigger_id: int, worker_id: int, declared: Declared, now: float) -> None:
    """Plan a new trigger's first match."""
    plan = _new_plan(declared, next_match(declared.timing, minute_of(now)), now)
    tx.execute(schedules.insert().values(trigger_id=trigger_id, worker_id=worker_id, **plan))


def declared_for(tx: Transaction, trigger_id: int) -> Declared:
    row = tx.execute(select(schedules).where(schedules.c.trigger_id == trigger_id)).one()
    return Declared(Timing(row.cron, row.zone), row.paused_in_program, row.catch_up)


def edit(tx: Transaction, trigger_id: int, declared: Declared, worker_id: int | None = None) -> None:
    """Change a schedule, and in a swap its worker, for later matches only. A match that is due keeps its run."""
    now = lock_and_claim(tx, [trigger_id])
    plan = _new_plan(declared, _next_unclaimed(tx, trigger_id, declared.timing, minute_of(now)), now)
    plan |= {"worker_id": worker_id} if worker_id else {}
    tx.execute(update(schedules).where(schedules.c.trigger_id == trigger_id).values(plan))
    if declared.paused:
        health.forget_skips(tx, [trigger_id])


def rewind(tx: Transaction, limit: int) -> int:
    """Plan again for up to `limit` triggers that were planned by a clock that has since been put back."""
    now = tx.now()
    minute = minute_of(now)
    ahead = select(schedules).where(schedules.c.planned_at > now + _CLOCK_SLACK_SECONDS).limit(limit)
    rows = tx.execute(ahead.with_for_update(skip_locked=True)).all()
    for row in rows:
        tx.lock_runs()
        edited_at = min(row.edited_at, now)
        after = max(minute - WINDOW_SECONDS, minute_of(edited_at))
        _take_back_gaps(tx, row, after)
        _plan_again(tx, row, after, edited_at=edited_at, planned_at=now)
    return len(rows)


def apply_zone_rules(tx: Transaction, limit: int) -> int:
    """If no living replica has newer zone rules, plan again for up to `limit` triggers that were planned by others.

    A replica claims only what was planned by its own rules. So all go by the newest, for as long as one has them.
    """
    if tx.scalar(select(func.max(replicas.c.zone_rules))) != ZONE_RULES_VERSION:
        return 0
    rows: list[Row[Any]] = []
    # Two ranges, since no index serves "not equal".
    for others in (schedules.c.zone_rules < ZONE_RULES_VERSION, schedules.c.zone_rules > ZONE_RULES_VERSION):
        planned = select(schedules).where(others).limit(limit - len(rows))
        rows += tx.execute(planned.with_for_update(skip_locked=True))
    for row in rows:
        # From the last plan and not from now, so that a match which has moved into the past is recorded as missed.
        _plan_again(tx, row, minute_of(row.planned_at))
    return len(rows)


def _take_back_gaps(tx: Transaction, row: Row[Any], after: int) -> None:
    """What a wrong clock wrote off as missed after `after` is still to come, unless an operator has had it done."""
    its_runs = select(runs).where(runs.c.trigger_id == row.trigger_id)
    for gap in tx.execute(its_runs.where(runs.c.claimed_match.is_(None), runs.c.missed_until > after)).all():
        this = runs.c.id == gap.id
        is_done = runs.c.outcome.in_([Outcome.ACCEPTED.value, Outcome.RUNNING.value])
        is_made_good = tx.execute(its_runs.where(runs.c.makes_good == gap.id, is_done)).first()
        if is_made_good and not tx.execute(its_runs.where(runs.c.claimed_match == gap.missed_until)).first():
            tx.execute(update(runs).where(this).values(claimed_match=gap.missed_until))
        elif gap.scheduled_for > after:
            tx.execute(delete(runs).where(this))
        else:
            last = previous_match(Timing(row.cron, row.zone), after + WINDOW_SECONDS)
            tx.execute(update(runs).where(this).values(missed_until=max(gap.scheduled_for, last or 0)))
        health.retract(tx, gap.id, row.trigger_id)


def _new_plan(declared: Declared, next_at: int | None, now: float) -> dict[str, Any]:
    timing, paused, catch_up = declared
    plan = {"next_at": None if paused else next_at, "edited_at": now, "planned_at": now}
    return (
        timing._asdict() | {"zone_rules": timing.zone_rules, "paused_in_program": paused, "catch_up": catch_up} | plan
    )


def _plan_again(tx: Transaction, row: Row[Any], after: int, **times: float) -> None:
    """Plan the first match after `after`. An unreadable schedule keeps its next match, and fails at it."""
    timing = Timing(row.cron, row.zone)
    fires = timing.readable and not row.paused_in_program
    next_at = _next_unclaimed(tx, row.trigger_id, timing, after) if fires else row.next_at
    plan = {"next_at": next_at, "zone_rules": timing.zone_rules, **times}
    tx.execute(update(schedules).where(schedules.c.trigger_id == row.trigger_id).values(plan))


def _next_unclaimed(tx: Transaction, trigger_id: int, timing: Timing, after: int) -> int | None:
    """Return the first match after `after` that has no run. One can have a run if the clock was put back."""
    later = select(runs.c.claimed_match).where(runs.c.trigger_id == trigger_id, runs.c.claimed_match > after)
    claimed = set(tx.scalars(later))
    match = next_match(timing, after)
    while match is not None and match in claimed:
        match = next_match(timing, match)
    return match
