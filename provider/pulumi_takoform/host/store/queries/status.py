"""Whether all is well: what is failing, what is paused, and whether the scheduler keeps up."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, select

from pulumi_takoform.form.operator_models import NamedPause, Problem, SchedulerStatus, Status
from pulumi_takoform.host import grouping
from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.store.alerts import channels
from pulumi_takoform.host.store.db.schema import (
    live_triggers,
    replicas,
    runs,
    schedules,
    triggers,
    within,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.queries import trigger_problems
from pulumi_takoform.host.store.queries.runs import newest, optional_timestamp
from pulumi_takoform.host.store.queries.search import spaces_with_triggers
from pulumi_takoform.host.store.runs import health
from pulumi_takoform.host.store.scheduling import pauses
from pulumi_takoform.host.store.scheduling.pauses import Pause
from pulumi_takoform.text import timestamp

_BEHIND_SECONDS = 30
_MOST_SHOWN = 1000
_MOST_PROBLEMS = 100
_NAMED_OF_A_PROBLEM = 5
_MOST_SPACES = 100
_LONGEST_DETAIL = 1000
_HEARTBEAT_AND_OLDEST_DUE = select(
    select(func.max(replicas.c.beat_at)).scalar_subquery(), select(func.min(schedules.c.next_at)).scalar_subquery()
)


class SchedulerState(NamedTuple):
    behind: bool
    heartbeat_at: float | None
    """When a replica was last heard from."""


def scheduler_state(tx: Transaction, now: float) -> SchedulerState:
    heartbeat_at, oldest_due = tx.execute(_HEARTBEAT_AND_OLDEST_DUE).one()
    silent = heartbeat_at is None or now - heartbeat_at > _BEHIND_SECONDS
    return SchedulerState(silent or (oldest_due is not None and now - oldest_due > _BEHIND_SECONDS), heartbeat_at)


def failing_names(tx: Transaction, visible: Spaces) -> list[tuple[str, str]]:
    """Return the space and the name of each trigger that is failing."""
    failing = health.failing().where(within(triggers.c.space, visible))
    return [(row.space, row.name) for row in tx.execute(failing)]


def spaces_without_channel(tx: Transaction, visible: Spaces) -> list[str]:
    """Return the spaces that have triggers, and whose failures no channel is told of, on a host that has some."""
    heard = channels.spaces_with_a_channel(tx)
    if not heard or None in heard:
        return []
    return [space for space in spaces_with_triggers(tx, visible) if space not in heard]


def summary(tx: Transaction, space: str | None, visible: Spaces = None) -> Status:
    """Return what `takoform-cron status` shows, for one space or for all that are `visible`."""
    now = tx.now()
    asked = frozenset([space]) if space else visible
    found = tx.fetch_many(health.failing().where(within(triggers.c.space, asked)))
    # Under the trigger's own name, since its run may have been made in another space.
    failing = {run_id: {"space": its_space, "trigger_name": name} for its_space, name, run_id in found}
    shown = newest(tx, [runs.c.id.in_(sorted(failing)[-_MOST_SHOWN:])], _MOST_SHOWN, _LONGEST_DETAIL)
    holding = pauses.holding(now)
    paused = select(holding).where(within(holding.c.space, asked))
    named = paused.add_columns(triggers.c.program_name).join(triggers, triggers.c.id == holding.c.trigger_id)
    first_paused = tx.execute(named.order_by(holding.c.space, holding.c.name).limit(_MOST_SHOWN)).all()
    in_scope = [within(triggers.c.space, asked)]
    retrying = trigger_problems.retrying(tx, in_scope)
    count = _count_triggers(tx, asked)
    behind, heartbeat_at = scheduler_state(tx, now)
    return Status(
        ok=not behind and not failing,
        scheduler=SchedulerStatus(behind=behind, heartbeat_at=optional_timestamp(heartbeat_at)),
        triggers=count,
        other_spaces=[] if count else spaces_with_triggers(tx, visible, _MOST_SPACES),
        paused_count=tx.execute(select(func.count()).select_from(paused.subquery())).scalar_one(),
        paused=[
            NamedPause(name=row.name, program_name=row.program_name, space=row.space, **dict(Pause.of(row).document))
            for row in first_paused
        ],
        failing_count=len(failing),
        failing=[run._replace(**failing[run.id]).document for run in shown],
        retrying_count=trigger_problems.count_triggers(retrying),
        problems=_documents(tx, [*trigger_problems.failing(tx, in_scope)[:_MOST_PROBLEMS], *retrying[:_MOST_PROBLEMS]]),
        spaces_without_channel=spaces_without_channel(tx, asked),
    )


def _documents(tx: Transaction, found: Sequence[grouping.Problem]) -> list[Problem]:
    named = trigger_problems.first_triggers(tx, found, _NAMED_OF_A_PROBLEM)
    return [
        Problem(
            service=problem.service,
            outcome=problem.outcome,
            cause=problem.cause,
            since=timestamp(problem.since),
            count=len(problem.members),
            triggers=[f"{trigger.space}/{trigger.title}" for trigger in first],
        )
        for problem, first in zip(found, named, strict=True)
    ]


def _count_triggers(tx: Transaction, spaces: Spaces) -> int:
    counted = select(func.count()).select_from(schedules if spaces is None else live_triggers)
    return tx.execute(counted if spaces is None else counted.where(triggers.c.space.in_(sorted(spaces)))).scalar_one()
