"""An operator's pause and resume: of some triggers, of a worker's or a service's, or of a whole space."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, delete, literal, select, update

from pulumi_takoform.form.operator_models import Selection
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.errors import ApiError, invalid_request
from pulumi_takoform.host.store import change_log
from pulumi_takoform.host.store.db.schema import (
    live_triggers,
    pauses,
    schedules,
    triggers,
    triggers_with_workers,
)
from pulumi_takoform.host.store.db.transaction import Transaction, storable
from pulumi_takoform.host.store.scheduling import claims, names, retries
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of, next_match
from pulumi_takoform.host.store.scheduling.pauses import OF_TRIGGER, Pause, in_force, of_triggers
from pulumi_takoform.text import quote_all, timestamp

MAX_REASON = 500
MAX_SECONDS = 366 * 86_400


class Resumed(NamedTuple):
    names: list[str]
    """The triggers that were paused, and fire again."""
    paused_in_program: list[str]


def pause(
    tx: Transaction, principal: Principal, selection: Selection, reason: str | None, seconds: int | None
) -> tuple[list[str], Pause]:
    """Pause triggers, in place of any pause that they had. Returns their names, and the pause."""
    reason = (reason or "").strip()
    if len(reason) > MAX_REASON:
        raise invalid_request(f"A reason has at most {MAX_REASON} characters.")
    if seconds is not None and not 1 <= seconds <= MAX_SECONDS:
        raise invalid_request("A pause lasts from a second to 366 days, or else until it is resumed.")
    chosen = _lock_triggers(tx, principal, selection)
    now = tx.now()
    _end_pauses(tx, chosen.keys(), now)
    retries.end_for(tx, chosen.keys(), retries.PAUSED)
    made = Pause(principal.name, storable(reason) or None, int(now), seconds and int(now) + seconds)
    values = made._asdict() | {"has_run": False}
    rows = select(triggers.c.space, triggers.c.name, *(literal(values[key], pauses.c[key].type) for key in values))
    tx.execute(pauses.insert().from_select(["space", "name", *values], rows.where(tx.among(triggers.c.id, chosen))))
    terms = {"reason": made.reason, "until": None if made.until is None else timestamp(made.until)}
    change_log.record_for_each(tx, principal.name, "paused", chosen, terms)
    return sorted(chosen.values()), made


def resume(tx: Transaction, principal: Principal, selection: Selection) -> Resumed:
    """Have triggers fire again from their next match. Refuses if their programs have paused them all."""
    chosen = _lock_triggers(tx, principal, selection)
    declared = select(triggers.c.id, triggers.c.owner).select_from(live_triggers).where(schedules.c.paused_in_program)
    owners = {row.id: row.owner for row in tx.execute(declared.where(tx.among(triggers.c.id, chosen)))}
    still_paused = sorted(chosen[trigger_id] for trigger_id in owners)
    if len(owners) == len(chosen):
        stacks = sorted({str(Owner.model_validate_json(owner)) for owner in owners.values() if owner})
        raise ApiError(
            "paused_in_program",
            f"The program of {', '.join(stacks[:10]) or 'its stack'} declares {quote_all(still_paused)} with "
            "paused=True, so nothing was resumed. Take that out, and run `pulumi up`.",
        )
    ended = _end_pauses(tx, chosen.keys(), tx.now())
    change_log.record_for_each(tx, principal.name, "resumed", ended, {})
    return Resumed(sorted(chosen[trigger_id] for trigger_id in ended if trigger_id not in owners), still_paused)


def _lock_triggers(tx: Transaction, principal: Principal, selection: Selection) -> dict[int, str]:
    """Lock the triggers' schedules, so that no claim goes by a pause that is ending. Returns their names by id."""
    query = select(triggers.c.id, triggers.c.name).select_from(triggers_with_workers)
    query = query.where(names.selected(tx, principal, selection)).order_by(schedules.c.trigger_id)
    return {row.id: row.name for row in tx.execute(query.with_for_update(of=schedules))}


def _end_pauses(tx: Transaction, trigger_ids: Collection[int], now: float) -> list[int]:
    """End these triggers' pauses, and return the ids of those whose pause was in force."""
    paused = select(schedules, in_force(now).label("in_force")).select_from(live_triggers.join(pauses, OF_TRIGGER))
    rows = tx.execute(paused.where(tx.among(triggers.c.id, trigger_ids))).all()
    claims.claim_locked(tx, rows, now)  # While the pause still covers what is due.
    tx.execute(delete(pauses).where(of_triggers(tx, trigger_ids)))
    _plan_from_now(tx, [row for row in rows if not row.paused_in_program], now)
    return [row.trigger_id for row in rows if row.in_force]


def _plan_from_now(tx: Transaction, rows: Sequence[Row[Any]], now: float) -> None:
    """Plan each schedule's next match as an edit does, so that a clock put back does not fire a paused match."""
    plans: defaultdict[tuple[int | None, str | None], list[int]] = defaultdict(list)
    for row in rows:
        timing, minute = Timing(row.cron, row.zone), minute_of(now)
        next_at = next_match(timing, minute) if timing.readable else minute  # An unreadable one fails at once.
        plans[next_at, timing.zone_rules].append(row.trigger_id)
    for (next_at, zone_rules), ids in plans.items():
        plan = {"next_at": next_at, "zone_rules": zone_rules, "edited_at": now, "planned_at": now}
        tx.execute(update(schedules).where(tx.among(schedules.c.trigger_id, ids)).values(plan))
