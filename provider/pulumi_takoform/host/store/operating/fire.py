"""Call a trigger by hand: for the match that it owes, for the match of an earlier run, or anew."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, select

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.form.operator_models import FireRequest, Selection
from pulumi_takoform.form.routes import NOT_OWED
from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.errors import ApiError, invalid_request, not_found
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import (
    FIRST_RUN,
    IS_RUNNING,
    MATCH,
    live_triggers,
    runs,
    triggers,
    within,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import moves, owed, tries
from pulumi_takoform.host.store.runs.call import Call
from pulumi_takoform.host.store.scheduling import claims, names, pauses, waiting
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import timestamp

_IN_FLIGHT = "Run {} of this trigger was still in flight, so no call was made. `fire --new` calls beside it."
_RUNS = select(runs, MATCH.label("match"), FIRST_RUN.label("first_run"))


Check = Callable[[Transaction], None]
"""Runs once the trigger is locked, and raises ApiError if it is not to be called after all."""


class Fired(NamedTuple):
    run_id: int
    calls: list[Call]
    """The call for this replica to make. Empty if the run was skipped."""


def fire(tx: Transaction, replica: str, principal: Principal, wanted: FireRequest, check: Check | None = None) -> Fired:
    """The trigger's schedule is locked first, so that of two who fire at once, the second finds the first's call."""
    trigger_id = _trigger_of(tx, principal, wanted)
    now = claims.lock_and_claim(tx, [trigger_id])
    if tx.scalar(select(triggers.c.id).where(triggers.c.id == trigger_id)) is None:
        raise not_found("The trigger has just been deleted, so nothing was run.")
    if check:
        check(tx)
    if wanted.unless_paused and pauses.is_paused(tx, trigger_id, now):
        raise ApiError(NOT_OWED, "The trigger is paused, so nothing was run.")
    waiting.end_hopeless(tx, [trigger_id])
    still_open = select(runs).where(runs.c.trigger_id == trigger_id, IS_RUNNING).order_by(runs.c.id)
    open_runs = tx.execute(still_open).all()
    earlier = _run_to_make_good(tx, trigger_id, wanted)
    if earlier and earlier.match - WINDOW_SECONDS >= now:
        raise invalid_request(
            f"The match at {timestamp(earlier.match)} is in the future, since the host's clock has been put back, so "
            "nothing was run. Fire it once that time has come, or use `fire NAME --new`."
        )
    values: dict[str, Any] = {"scheduled_for": int(now), "manual": True, "asked_by": principal.name}
    if earlier:  # With these, the call has the first run's Idempotency-Key.
        values |= {"scheduled_for": earlier.match, "makes_good": earlier.first_run}
        values |= {"trigger_uid": earlier.trigger_uid, "keyed_by_match": earlier.keyed_by_match}
    if not wanted.new and (obstacle := _obstacle(tx, trigger_id, open_runs, earlier)):
        return Fired(claims.end_uncalled(tx, [trigger_id], Outcome.SKIPPED, obstacle, **values)[0], [])
    if earlier and earlier.state == State.WAITING:
        closes_at = max(earlier.closes_at or 0, now + WINDOW_SECONDS)
        [run_id] = moves.queue(tx, runs.c.id == earlier.id, replica, asked_by=principal.name, closes_at=closes_at)
    else:
        [run_id] = claims.new_runs(tx, [trigger_id], replica, closes_at=now + WINDOW_SECONDS, **values)
    return Fired(run_id, tries.load(tx, runs.c.id == run_id))


def _trigger_of(tx: Transaction, principal: Principal, wanted: FireRequest) -> int:
    live = select(triggers.c.id, triggers.c.space).select_from(live_triggers)
    if wanted.name is not None:
        named = names.selected(tx, principal, Selection(space=wanted.space, name=[wanted.name]))
        return int(tx.execute(live.where(named)).one().id)
    in_scope = runs.c.space == wanted.space if wanted.space else within(runs.c.space, principal.spaces)
    if wanted.space:
        principal.require_space(wanted.space)
    if (trigger_id := tx.scalar(select(runs.c.trigger_id).where(runs.c.id == wanted.run, in_scope))) is None:
        raise not_found(f"There is no run {wanted.run}. `takoform-cron runs` shows the ids.")
    if (trigger := tx.execute(live.where(triggers.c.id == trigger_id)).first()) is None:
        raise not_found(f"The trigger of run {wanted.run} has been deleted, so nothing was run.")
    if not principal.sees(trigger.space):
        raise ApiError("forbidden", f"The trigger of run {wanted.run} has moved to a space that this token is not for.")
    return int(trigger_id)


def _run_to_make_good(tx: Transaction, trigger_id: int, wanted: FireRequest) -> Row[Any] | None:
    """Return a run of the match that is to be called for: the one that waits, if any does. None for a new run."""
    debt = owed.by_trigger(tx, [trigger_id]).get(trigger_id)
    if wanted.only_for and wanted.only_for != (debt and debt.run_id):
        raise ApiError(NOT_OWED, f"The trigger no longer owes run {wanted.only_for}, so nothing was run.")
    if wanted.run is None:
        if wanted.new or debt is None or debt.match is None:
            return None
        return tx.execute(_RUNS.where(runs.c.id == debt.run_id)).one()
    run = tx.execute(_RUNS.where(runs.c.id == wanted.run)).one()
    if run.match is None:
        raise invalid_request(f"Run {run.id} is a manual run, which has no match. `fire NAME --new` makes another.")
    same_match = tx.execute(_RUNS.where(runs.c.trigger_id == trigger_id, run.first_run == FIRST_RUN)).all()
    if any(other.outcome == Outcome.ACCEPTED for other in same_match):
        raise ApiError(
            NOT_OWED,
            f"The match of run {run.id}, at {timestamp(run.match)}, has been accepted, so nothing was run. "
            "`fire NAME --new` makes a new run.",
        )
    return next((other for other in same_match if other.state == State.WAITING), run)


def _obstacle(tx: Transaction, trigger_id: int, open_runs: Sequence[Row[Any]], earlier: Row[Any] | None) -> str | None:
    """Say why a call now could start a second copy of work that is going on."""
    if claims.with_work_going_on(tx, [trigger_id]):
        return claims.STILL_WORKING
    for run in open_runs:
        is_for_this_match = earlier is not None and (run.makes_good or run.id) == earlier.first_run
        if run.state == State.WORKING:  # Work that does not beat may have died, so it holds back only its own match.
            is_in_flight = is_for_this_match
        elif run.state == State.WAITING:
            is_in_flight = run.manual and not (earlier and run.id == earlier.id)
        else:
            is_in_flight = True
        if is_in_flight:
            return _IN_FLIGHT.format(run.id)
    return None
