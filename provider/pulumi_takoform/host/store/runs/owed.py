"""The match that a trigger owes: that of its run which is being retried, or else of the run that makes it failing."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Select, select, union_all

from pulumi_takoform.host.store.db.schema import IS_CALLING, IS_WAITING, MATCH, runs, trigger_health
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import health


class Owed(NamedTuple):
    run_id: int
    match: int | None
    """None if what makes the trigger failing is a manual run, which has no match."""


def being_retried() -> Select[int, int, int]:
    """The `trigger_id`, `id` and `scheduled_for` of each match's run that waits, or is at a try after its first."""
    open_runs = select(runs.c.trigger_id, runs.c.id, runs.c.scheduled_for)
    open_runs = open_runs.where(~runs.c.manual, runs.c.settled_at.is_(None))
    is_only_behind = runs.c.waits_for.is_not(None) & (runs.c.tries == 0)  # Nothing has gone wrong with that match.
    both = union_all(
        open_runs.where(IS_WAITING, ~is_only_behind), open_runs.where(IS_CALLING, runs.c.tries > 0)
    ).subquery()
    return select(both.c.trigger_id, both.c.id, both.c.scheduled_for)


def by_trigger(tx: Transaction, trigger_ids: Collection[int]) -> dict[int, Owed]:
    """Return what each of these triggers owes, leaving out those that are neither failing nor being retried."""
    failing = select(trigger_health.c.trigger_id, runs.c.id, MATCH.label("match"))
    failing = failing.join_from(trigger_health, runs, runs.c.id == trigger_health.c.failed_run)
    failing = failing.where(health.IS_FAILING, tx.among(trigger_health.c.trigger_id, trigger_ids))
    retried = being_retried()
    # Adding 0 keeps the planner on the few runs that are open, and off the triggers' whole history.
    retried = retried.where(tx.among(retried.selected_columns.trigger_id + 0, trigger_ids))
    rows = [*tx.fetch_many(failing), *sorted(tx.fetch_many(retried))]
    return {trigger_id: Owed(run_id, match) for trigger_id, run_id, match in rows}
