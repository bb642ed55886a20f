"""The problems that the triggers have now, for the page and `status`."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from sqlalchemy import ColumnElement, Text, case, cast, func, null, select

from pulumi_takoform.host.grouping import LATE, Failure, Problem, problems_among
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

IS_BEING_RETRIED = runs.c.id.in_(select(owed.being_retried().subquery().c.id))
_LONGEST_CAUSE = 300
_AT = func.coalesce(runs.c.finished_at, runs.c.scheduled_for)
_ALIKE = select(
    triggers.c.id,
    workers.c.service,
    runs.c.detail,
    _AT.label("at"),
    # Only the time tells one outage of the host from another.
    case((runs.c.outcome.in_([Outcome.MISSED.value, Outcome.INTERRUPTED.value]), _AT), else_=null()).label("outage"),
)
_FAILING = _ALIKE.add_columns(
    case((IS_RUNNING, LATE), else_=runs.c.outcome).label("outcome"), trigger_health.c.failing_since.label("since")
).select_from(
    triggers_with_workers.join(trigger_health, health.OF_TRIGGER).join(runs, runs.c.id == trigger_health.c.failed_run)
)
_ONLY_RETRYING = (
    _ALIKE.add_columns(runs.c.outcome, runs.c.scheduled_for.label("since"))
    .select_from(triggers_with_workers.join(runs, runs.c.trigger_id == triggers.c.id))
    .where(
        IS_BEING_RETRIED,
        ~select(trigger_health).where(health.OF_TRIGGER, health.IS_FAILING).exists(),
    )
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
    return problems_among(_failures(tx, _ONLY_RETRYING.where(*which)))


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
    row = each.subquery().c
    detail = excerpt(row.detail, _LONGEST_CAUSE)
    start = func.substr(row.detail, 1, len("HTTP 503"), type_=Text)
    cause = case((start.between("HTTP 100", "HTTP 599") & (row.outcome != Outcome.FAULT.value), start), else_=detail)
    ids = func.aggregate_strings(cast(row.id, Text), ",")
    query = select(ids, row.service, row.outcome, func.max(detail), func.max(row.at), func.min(row.since))
    found = tx.fetch_many(query.group_by(row.service, row.outcome, cause, row.outage))
    return (Failure([*map(int, members.split(","))], *rest) for members, *rest in found)
