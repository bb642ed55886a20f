"""What the triggers owe, for an operator who is to run it all again or dismiss it."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select, union_all

from pulumi_takoform.form import operator_models
from pulumi_takoform.form.operator_models import Debts, Selection
from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.grouping import gist
from pulumi_takoform.host.store.db.excerpts import excerpt
from pulumi_takoform.host.store.db.schema import (
    IS_CALLING,
    IS_WAITING,
    IS_WORKING,
    runs,
    trigger_health,
    triggers,
    triggers_with_workers,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.queries.runs import optional_timestamp
from pulumi_takoform.host.store.runs import health, owed
from pulumi_takoform.host.store.scheduling import names, pauses

MOST_AT_ONCE = 10_000
_LONGEST_CAUSE = 120
_OPEN_RUNS = select(runs.c.id, runs.c.trigger_id)
_IN_FLIGHT = union_all(
    _OPEN_RUNS.where(IS_CALLING),
    _OPEN_RUNS.where(IS_WAITING, runs.c.manual),
    _OPEN_RUNS.where(IS_WORKING, runs.c.manual),
).subquery()


class Debt(NamedTuple):
    """A trigger that is failing, or owes a match."""

    space: str
    name: str
    uid: str
    program_name: str | None
    run_id: int
    match: int | None
    paused: bool
    in_flight: int | None

    @property
    def title(self) -> str:
        return self.program_name or self.name

    def document(self, outcome: str, cause: str) -> operator_models.Debt:
        return operator_models.Debt(
            trigger=self.name,
            uid=self.uid,
            program_name=self.program_name,
            space=self.space,
            run=self.run_id,
            scheduled_for=optional_timestamp(self.match),
            outcome=outcome,
            cause=cause,
            paused=self.paused,
            in_flight=self.in_flight,
        )


def of_selection(tx: Transaction, principal: Principal, selection: Selection, calls_at_once: int) -> Debts:
    found = among(tx, [names.selected(tx, principal, selection)])
    listed = found[:MOST_AT_ONCE]
    said = select(runs.c.id, runs.c.outcome, excerpt(runs.c.detail, _LONGEST_CAUSE).label("detail"))
    rows = tx.fetch_many(said.where(tx.among(runs.c.id, [debt.run_id for debt in listed])))
    results = {run_id: (outcome, gist(detail)) for run_id, outcome, detail in rows}
    return Debts(
        space=selection.space or principal.default_space,
        debts=[debt.document(*results[debt.run_id]) for debt in listed if debt.run_id in results],
        more=len(found) - len(listed),
        calls_at_once=calls_at_once,
    )


def among(tx: Transaction, which: Sequence[ColumnElement[bool]]) -> list[Debt]:
    """Return the debts of the triggers that meet the conditions, by space and name, and those of paused ones last."""
    retried = owed.being_retried().subquery()
    owing = union_all(select(trigger_health.c.trigger_id).where(health.IS_FAILING), select(retried.c.trigger_id))
    named = select(triggers.c.id, triggers.c.space, triggers.c.name, triggers.c.uid, triggers.c.program_name)
    rows = tx.fetch_many(named.select_from(triggers_with_workers).where(triggers.c.id.in_(owing), *which))
    by_trigger = owed.by_trigger(tx, [row[0] for row in rows])
    paused = {trigger_id for (trigger_id,) in tx.fetch_many(select(pauses.holding(tx.now()).c.trigger_id))}
    in_flight = {trigger_id: run_id for run_id, trigger_id in sorted(tx.fetch_many(select(_IN_FLIGHT)))}
    found = [
        Debt(space, name, uid, program_name, *by_trigger[id_], id_ in paused, in_flight.get(id_))
        for id_, space, name, uid, program_name in rows
        if id_ in by_trigger
    ]
    return sorted(found, key=lambda debt: (debt.paused, debt.space, debt.name))
