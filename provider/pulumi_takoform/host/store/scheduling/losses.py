"""Fail a trigger that has replaced another with no word to the host, and so lacks what that one had."""

from sqlalchemy import exists, select

from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import is_live, pauses, runs, triggers
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import owed
from pulumi_takoform.host.store.scheduling import claims
from pulumi_takoform.host.store.scheduling.pauses import in_force
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import quote, timestamp


def successor_of(tx: Transaction, trigger_id: int, declared: Owner, *, is_named: bool) -> int | None:
    """Return the newest other trigger of this declaration.

    An older one may only have been retained. It counts if the delete has named the declaration, which has adopted it.
    """
    if not declared.resource:
        return None
    recorded = tx.as_json(triggers.c.owner)
    same = (recorded[key].as_string() == getattr(declared, key) for key in ("project", "stack", "resource"))
    other = triggers.c.id != trigger_id if is_named else triggers.c.id > trigger_id
    found = select(triggers.c.id).where(other, is_live(triggers.c.id), *same)
    newest: int | None = tx.scalar(found.order_by(triggers.c.id.desc()).limit(1))
    return newest


def what_it_has(tx: Transaction, trigger_id: int, now: float) -> list[str]:
    """List, in words, what a successor with another id would lack."""
    has = []
    if tx.scalar(select(exists().where(pauses.c.trigger_id == trigger_id, in_force(now)))):
        has.append("its pause")
    if debt := owed.by_trigger(tx, [trigger_id]).get(trigger_id):
        has.append(f"the match at {timestamp(debt.match)}, which it owed" if debt.match else "its failure")
    if tx.scalar(select(exists().where(runs.c.trigger_id == trigger_id, runs.c.state == State.WORKING.value))):
        has.append("its background work")
    return has


def report(tx: Transaction, successor_id: int, old_space: str, old_name: str, lost: list[str]) -> None:
    detail = (
        f"This trigger has replaced {quote(old_name)} in space {quote(old_space)}, but Pulumi hid that from the host. "
        f"So it has not kept {' or '.join(lost)}. See to that, and then dismiss this."
    )
    claims.end_uncalled(tx, [successor_id], Outcome.FAILED, detail, scheduled_for=int(tx.now()), manual=True)
