"""The problems that the triggers have now, for the page and `status`."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from sqlalchemy import ColumnElement, Text, case, cast, func, select

from pulumi_takoform.host.grouping import LATE, OF_THE_HOST, Failure, Problem, problems_among
from pulumi_takoform.host.store.db.excerpts import excerpt
from pulumi_takoform.host.store.db.schema import (
    IS_RUNNING,
    runs,
    trigger_health,
    triggers,
    triggers_with_workers,
    workers,
)
from pulumi_takoform.host.store.db.transaction import AnySelect, Transaction
from pulumi_takoform.host.store.runs import health, owed
from pulumi_takoform.protocol import Outcome

_IS_BEING_RETRIED = runs.c.id.in_(select(owed.being_retried().subquery().c.id))
_ANY_IS_RETRIED = select(owed.being_retried().exists())
_LONGEST_CAUSE = 300


def of_failed_run(column: ColumnElement[str]) -> ColumnElement[str]:
    """A value of the run that makes a trigger failing. It is a look-up: for a join, PostgreSQL can read every run."""
    return select(column).where(runs.c.id == trigger_health.c.failed_run).correlate(trigger_health).scalar_subquery()


_FAILING = (
    select(
        triggers.c.id,
        workers.c.service,
        of_failed_run(case((IS_RUNNING, LATE), else_=runs.c.outcome)).label("outcome"),
        of_failed_run(excerpt(runs.c.detail, _LONGEST_CAUSE)).label("detail"),
        trigger_health.c.failed_at.label("at"),
        trigger_health.c.failing_since.label("since"),
    )
    .select_from(triggers_with_workers.join(trigger_health, health.OF_TRIGGER))
    .where(health.IS_FAILING)
)
_ONLY_RETRYING = (
    select(
        triggers.c.id,
        workers.c.service,
        runs.c.outcome,
        excerpt(runs.c.detail, _LONGEST_CAUSE).label("detail"),
        runs.c.scheduled_for.label("at"),
        runs.c.scheduled_for.label("since"),
    )
    # Adding 0 keeps the planner on the few runs that are open, and off the triggers' whole history.
    .select_from(triggers_with_workers.join(runs, runs.c.trigger_id + 0 == triggers.c.id))
    .where(_IS_BEING_RETRIED, ~select(trigger_health).where(health.OF_TRIGGER, health.IS_FAILING).exists())
)


class NamedTrigger(NamedTuple):
    space: str
    name: str
    title: str
    """Its name in the program, or else on the host."""


def failing(tx: Transaction, which: Sequence[ColumnElement[bool]]) -> list[Problem]:
    """Return the problems of the failing triggers that meet the conditions. Their members are triggers' ids."""
    return problems_among(_failures(tx, _FAILING.where(*which)))


def retrying(tx: Transaction, which: Sequence[ColumnElement[bool]]) -> list[Problem]:
    """Return the same for the triggers that are not failing, and have a run that is being retried."""
    return problems_among(_failures(tx, _ONLY_RETRYING.where(*which))) if tx.scalar(_ANY_IS_RETRIED) else []


def count_triggers(problems: Sequence[Problem]) -> int:
    return len({member for problem in problems for member in problem.members})


def first_triggers(tx: Transaction, problems: Sequence[Problem], most: int) -> list[list[NamedTrigger]]:
    """Return the first few triggers of each problem."""
    firsts = [problem.members[:most] for problem in problems]
    title = func.coalesce(triggers.c.program_name, triggers.c.name)
    query = select(triggers.c.id, triggers.c.space, triggers.c.name, title)
    rows = tx.fetch_many(query.where(tx.among(triggers.c.id, [*chain(*firsts)]))) if problems else []
    named = {id_: NamedTrigger(*names) for id_, *names in rows}
    return [[named[id_] for id_ in ids if id_ in named] for ids in firsts]


def _failures(tx: Transaction, each: AnySelect) -> Iterator[Failure]:
    """The database puts together those that are sure to be of one problem, since an outage can have 10,000."""
    row = each.cte().prefix_with("MATERIALIZED").c  # Or each use of a column would repeat its look-up.
    start = func.substr(row.detail, 1, len("HTTP 503"), type_=Text)
    cause = case(
        (start.between("HTTP 100", "HTTP 599") & (row.outcome != Outcome.FAULT.value), start), else_=row.detail
    )
    outage = case((row.outcome.in_(OF_THE_HOST), row.at))  # Only the time tells one from another.
    ids = func.aggregate_strings(cast(row.id, Text), ",")
    query = select(ids, row.service, row.outcome, func.max(row.detail), func.max(row.at), func.min(row.since))
    found = tx.fetch_many(query.group_by(row.service, row.outcome, cause, outage))
    return (Failure([*map(int, members.split(","))], *rest) for members, *rest in found)
