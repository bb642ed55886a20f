"""An operator's pause and resume: of some triggers, of a worker's or a service's, or of a whole space."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, delete, literal, select, true, update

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
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.operating.selection import checked_reason, lock_triggers
from pulumi_takoform.host.store.scheduling import claims
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of, next_match
from pulumi_takoform.host.store.scheduling.pauses import OWN, Pause, in_force
from pulumi_takoform.text import quote_all, timestamp

MAX_SECONDS = 366 * 86_400


class Resumed(NamedTuple):
    names: list[str]
    """The triggers that were paused, and fire again."""
    paused_in_program: list[str]
    still_paused: list[str]
    """The triggers that have a pause of their own, which a resume of many does not end."""


def pause(
    tx: Transaction, principal: Principal, selection: Selection, reason: str | None, seconds: int | None
) -> tuple[list[str], Pause]:
    """Pause triggers, and return their names and the pause. It replaces only a pause of the same selection."""
    reason = checked_reason(reason)
    if seconds is not None and not 1 <= seconds <= MAX_SECONDS:
        raise invalid_request("A pause lasts from a second to 366 days, or else until it is resumed.")
    chosen, scope = lock_triggers(tx, principal, selection), _scope_of(selection)
    now = tx.now()
    _end_pauses(tx, chosen, pauses.c.scope == scope, now)
    made = Pause(principal.name, reason, int(now), seconds and int(now) + seconds, scope)
    values = made._asdict() | {"has_run": False}
    rows = select(triggers.c.id, *(literal(values[key], pauses.c[key].type) for key in values))
    tx.execute(pauses.insert().from_select(["trigger_id", *values], rows.where(tx.among(triggers.c.id, chosen))))
    terms = {"reason": made.reason, "until": None if made.until is None else timestamp(made.until)}
    change_log.record_for_each(tx, principal.name, "paused", chosen, terms)
    return sorted(chosen.values()), made


def resume(tx: Transaction, principal: Principal, selection: Selection) -> Resumed:
    """End all of an operator's pauses on named triggers, or the pauses of many on the others.

    Refuses if their programs have paused them all.
    """
    chosen = lock_triggers(tx, principal, selection)
    declared = select(triggers.c.id, triggers.c.owner).select_from(live_triggers).where(schedules.c.paused_in_program)
    owners = {row.id: row.owner for row in tx.execute(declared.where(tx.among(triggers.c.id, chosen)))}

    def named(ids: Iterable[int]) -> list[str]:
        return sorted(chosen[trigger_id] for trigger_id in ids)

    if len(owners) == len(chosen):
        stacks = sorted({str(Owner.model_validate_json(owner)) for owner in owners.values() if owner})
        raise ApiError(
            "paused_in_program",
            f"The program of {', '.join(stacks[:10]) or 'its stack'} declares {quote_all(named(owners))} with "
            "paused=True, so nothing was resumed. Take that out, and run `pulumi up`.",
        )
    now = tx.now()
    ended = _end_pauses(tx, chosen, true() if selection.name else pauses.c.scope != OWN, now)
    change_log.record_for_each(tx, principal.name, "resumed", ended, {})
    left = set(tx.scalars(select(pauses.c.trigger_id).where(tx.among(pauses.c.trigger_id, chosen), in_force(now))))
    return Resumed(named(ended - left - owners.keys()), named(owners), named(left))


def _scope_of(selection: Selection) -> str:
    if selection.name:
        return OWN
    return (
        "all" if selection.all else f"worker {selection.worker}" if selection.worker else f"service {selection.service}"
    )


def _end_pauses(tx: Transaction, trigger_ids: Collection[int], which: ColumnElement[bool], now: float) -> set[int]:
    """End some pauses of these triggers, and return the ids of those for which one of them was in force."""
    which &= tx.among(pauses.c.trigger_id, trigger_ids)
    ending = select(schedules, in_force(now).label("in_force")).where(which)
    rows = tx.execute(ending.join_from(schedules, pauses, pauses.c.trigger_id == schedules.c.trigger_id)).all()
    now = claims.lock_and_claim(tx, {row.trigger_id for row in rows})  # While the pause still covers what is due.
    tx.execute(delete(pauses).where(which))
    _plan_from_now(tx, [row for row in rows if not row.paused_in_program], now)
    return {row.trigger_id for row in rows if row.in_force}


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
