"""Give up what triggers owe, with no call."""

from sqlalchemy import select

from pulumi_takoform.form.operator_models import Dismissal, DismissRequest
from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.errors import invalid_request
from pulumi_takoform.host.store import change_log
from pulumi_takoform.host.store.alerts.failures import Ending
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import runs, trigger_health
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.operating.selection import checked_reason, lock_triggers
from pulumi_takoform.host.store.runs import health, moves, owed
from pulumi_takoform.host.store.scheduling import claims, waiting
from pulumi_takoform.text import quote_all, timestamp


def dismiss(tx: Transaction, principal: Principal, wanted: DismissRequest) -> list[Dismissal]:
    """Return what was given up. A trigger that owes nothing is left as it is."""
    if not (reason := checked_reason(wanted.reason)):
        raise invalid_request("A dismissal needs a reason, for whoever later asks why the work was not done.")
    chosen = lock_triggers(tx, principal, wanted)
    now = claims.lock_and_claim(tx, chosen)
    debts = owed.by_trigger(tx, chosen)
    if wanted.only_for is not None:
        debts = {key: debt for key, debt in debts.items() if debt.run_id in wanted.only_for}
    if unreadable := health.with_unreadable_schedule(tx, debts):
        raise invalid_request(
            f"This host cannot read the schedule of {quote_all(sorted(chosen[key] for key in unreadable))}, so nothing "
            "was dismissed. It would never fire again: give it another schedule."
        )
    failing = tx.among(trigger_health.c.trigger_id, debts)
    failed_runs = tx.scalars(select(trigger_health.c.failed_run).where(failing, health.IS_FAILING)).all()
    # A try that is in flight goes on. Its run has no other, and does not make the trigger failing again.
    given_up = health.settle(tx, tx.among(runs.c.id, {*failed_runs, *(debt.run_id for debt in debts.values())}), now)
    moves.wait(tx, tx.among(runs.c.id, given_up) & (runs.c.state == State.QUEUED.value), retry_at=now)
    waiting.end_hopeless(tx, debts)
    health.forget(tx, failing, Ending.DISMISSED)
    dismissals = {
        key: Dismissal(
            trigger=chosen[key], run=debt.run_id, scheduled_for=timestamp(debt.match) if debt.match else None
        )
        for key, debt in debts.items()
    }
    for match in {dismissal.scheduled_for for dismissal in dismissals.values()}:
        ids = [key for key, dismissal in dismissals.items() if dismissal.scheduled_for == match]
        change_log.record_for_each(tx, principal.name, "dismissed", ids, {"match": match, "reason": reason})
    return sorted(dismissals.values(), key=lambda dismissal: dismissal.trigger)
