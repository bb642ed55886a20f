"""What an operator's request about some triggers begins with."""

from sqlalchemy import select

from pulumi_takoform.form.operator_models import Selection
from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.errors import invalid_request
from pulumi_takoform.host.store.db.schema import schedules, triggers, triggers_with_workers
from pulumi_takoform.host.store.db.transaction import Transaction, storable
from pulumi_takoform.host.store.scheduling import names

MAX_REASON = 500


def checked_reason(reason: str | None) -> str | None:
    reason = (reason or "").strip()
    if len(reason) > MAX_REASON:
        raise invalid_request(f"A reason has at most {MAX_REASON} characters.")
    return storable(reason) or None


def lock_triggers(tx: Transaction, principal: Principal, selection: Selection) -> dict[int, str]:
    """Lock the triggers' schedules, so that no claim runs beside the request. Returns their names by id."""
    query = select(triggers.c.id, triggers.c.name).select_from(triggers_with_workers)
    query = query.where(names.selected(tx, principal, selection)).order_by(schedules.c.trigger_id)
    return {row.id: row.name for row in tx.execute(query.with_for_update(of=schedules))}
