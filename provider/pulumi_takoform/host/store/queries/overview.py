"""The page's list of triggers, with the worst first and the outcomes of each one's recent runs.

Open tabs ask for this while the host fires. So there are few statements, and none has more rows than a page has lines.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import exists, func, select, union

from pulumi_takoform.host.grouping import Problem
from pulumi_takoform.host.store.db.schema import (
    IS_CALLING,
    IS_WAITING,
    IS_WORKING,
    live_triggers,
    runs,
    schedules,
    trigger_health,
    triggers,
)
from pulumi_takoform.host.store.db.transaction import Transaction, unpack
from pulumi_takoform.host.store.queries import trigger_problems
from pulumi_takoform.host.store.queries.runs import RunView, newest
from pulumi_takoform.host.store.queries.search import Page, Search
from pulumi_takoform.host.store.queries.triggers import TriggerView, by_name
from pulumi_takoform.host.store.runs import health
from pulumi_takoform.host.store.scheduling import pauses

RECENT_RUNS = 20
_LONGEST_CAUSE = 500

_NAME = (triggers.c.space, triggers.c.name)
_RECENT = (
    select(runs.c.id, runs.c.trigger_id, runs.c.outcome, runs.c.finished_at)
    .where(runs.c.space == triggers.c.space, runs.c.trigger_name == triggers.c.name)
    .order_by(runs.c.id.desc())
    .limit(RECENT_RUNS)
    .correlate(triggers)
)


class RecentRuns(NamedTuple):
    """The last runs under a trigger's name."""

    outcomes: tuple[str, ...] = ()
    """Newest first."""
    last_to_end: str | None = None
    """The outcome of the one that ended last, leaving out those of an earlier trigger with its name."""
    open_runs: Sequence[RunView] = ()
    """Those that have not ended, oldest first."""


class Overview(NamedTuple):
    triggers: list[tuple[TriggerView, RecentRuns]]
    page: Page
    problems: list[Problem]
    """Those of the failing triggers, and then those of the triggers that are only being retried."""
    failing: int
    retrying: int
    paused: int


def overview(tx: Transaction, now: float, search: Search, number: int, size: int) -> Overview:
    """Return a page of the failing triggers, then the retrying, the paused and the rest, each by space and name.

    The four are read apart, so that nothing sorts every trigger, and the first three start from small tables.
    """
    failures, retries = (
        trigger_problems.failing(tx, search.conditions()),
        trigger_problems.retrying(tx, search.conditions()),
    )
    failing_count, retrying_count = trigger_problems.count_triggers(failures), trigger_problems.count_triggers(retries)
    found = select(triggers.c.id).select_from(live_triggers).where(*search.conditions())
    is_failing = exists().where(health.OF_TRIGGER, health.IS_FAILING)
    is_retrying = tx.among(triggers.c.id, [member for problem in retries for member in problem.members])
    failing = found.where(triggers.c.id.in_(select(trigger_health.c.trigger_id).where(health.IS_FAILING)))
    holding = pauses.holding(now)
    paused = found.where(triggers.c.id.in_(select(holding.c.trigger_id)))
    only_paused = paused.where(~is_failing, ~is_retrying)
    rest = found.where(~is_failing, ~is_retrying, ~schedules.c.paused_in_program)
    rest = rest.where(~exists().where(pauses.OF_TRIGGER, pauses.in_force(now)))
    counts = (query.with_only_columns(func.count()).scalar_subquery() for query in (only_paused, paused, found))
    only_paused_count, paused_count, total = tx.execute(select(*counts)).one()

    page = Page.nearest(number, size, total)
    groups = (
        (failing, failing_count),
        (found.where(is_retrying), retrying_count),
        (only_paused, only_paused_count),
        (rest, total),
    )
    shown: list[TriggerView] = []
    skip = page.start
    for group, count in groups:
        if skip < count and (wanted := page.end - page.start - len(shown)):
            ids = group.order_by(*_NAME).offset(skip).limit(wanted).correlate(None)
            shown += by_name(tx, now, [triggers.c.id.in_(ids)])
        skip = max(0, skip - count)
    rows = list(zip(shown, recent_runs(tx, shown), strict=True))
    return Overview(rows, page, failures + retries, failing_count, retrying_count, paused_count)


def of_problem(tx: Transaction, search: Search, key: str) -> Search:
    """Narrow a search to the triggers of one of its problems. It finds none if that problem is over."""
    found = [*trigger_problems.failing(tx, search.conditions()), *trigger_problems.retrying(tx, search.conditions())]
    members = [member for problem in found if problem.key == key for member in problem.members]
    return search._replace(more=[*search.more, tx.among(triggers.c.id, members)])


def recent_runs(tx: Transaction, views: Sequence[TriggerView]) -> list[RecentRuns]:
    """Return the recent runs of each of these triggers, in the same order."""
    ids = [view.id for view in views]
    query = select(triggers.c.id, tx.packed(_RECENT)).where(triggers.c.id.in_(ids))
    newest_first = {trigger_id: sorted(unpack(packed), reverse=True) for trigger_id, packed in tx.execute(query)}
    # Adding 0 keeps the planner on the few runs that are open, and off the triggers' whole history.
    open_runs = select(runs.c.trigger_id, runs.c.id).where((runs.c.trigger_id + 0).in_(ids))
    going_on = tx.execute(union(*map(open_runs.where, (IS_CALLING, IS_WAITING, IS_WORKING)))).all()
    open_ids = [run_id for _, run_id in going_on]
    by_id = (
        {run.id: run for run in newest(tx, [runs.c.id.in_(open_ids)], len(open_ids), _LONGEST_CAUSE)}
        if open_ids
        else {}
    )
    return [
        RecentRuns(
            outcomes=tuple(outcome for _, _, outcome, _ in newest_first.get(view.id, ())),
            last_to_end=_last_to_end(newest_first.get(view.id, []), view.id),
            open_runs=[by_id[run_id] for trigger_id, run_id in sorted(going_on) if trigger_id == view.id],
        )
        for view in views
    ]


def _last_to_end(rows: Sequence[Sequence[Any]], trigger_id: int) -> str | None:
    ended = [
        (ended_at, run_id, outcome) for run_id, whose, outcome, ended_at in rows if whose == trigger_id and ended_at
    ]
    return max(ended)[2] if ended else None
