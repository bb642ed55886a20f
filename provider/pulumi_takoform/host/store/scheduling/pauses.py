"""What a pause is, and how a claim and a query read it.

A trigger can have several side by side: its own, and those of many triggers. At a pause's first match, a claim writes
one skipped run and plans the trigger's next match for after the pause. So a paused trigger costs nothing from then on.
"""

import math
from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple, Self

from sqlalchemy import (
    ColumnElement,
    Join,
    Row,
    Subquery,
    exists,
    func,
    literal,
    null,
    select,
    union_all,
    update,
)

from pulumi_takoform.form import operator_models
from pulumi_takoform.form.routes import BY_PROGRAM
from pulumi_takoform.host.store.db.schema import live_triggers, pauses, schedules, triggers, triggers_with_workers
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of, next_match
from pulumi_takoform.text import quote, timestamp

OWN = ""
"""The scope of a pause that named its trigger."""
OF_TRIGGER = pauses.c.trigger_id == triggers.c.id


class Pause(NamedTuple):
    paused_by: str
    reason: str | None
    paused_at: float
    until: float | None
    scope: str = OWN

    @classmethod
    def of(cls, row: Row[Any]) -> Self:
        """Read a pause from a row that has `COLUMNS`."""
        return cls(row.paused_by, row.reason, row.paused_at, row.until, row.scope)

    @classmethod
    def in_program(cls, edited_at: float) -> Self:
        """Describe a program's `paused=True`. That is a flag on the schedule, apart from any operator's pause."""
        return cls(BY_PROGRAM, None, int(edited_at), None)

    @property
    def is_in_program(self) -> bool:
        return self.paused_by == BY_PROGRAM

    @property
    def document(self) -> operator_models.Pause:
        until = None if self.until is None else timestamp(self.until)
        return operator_models.Pause(
            by=self.paused_by, reason=self.reason, since=timestamp(self.paused_at), until=until
        )

    @property
    def detail(self) -> str:
        """The detail of the skipped run that stands for it."""
        said = f"Paused by {quote(self.paused_by)}. This run stands for all the matches of the pause."
        return f"{said} Reason: {self.reason}" if self.reason else said

    def covers(self, match: int) -> bool:
        """Whether it still holds at a match that comes after its start."""
        return self.until is None or match < self.until

    def match_after(self, timing: Timing) -> int | None:
        """Return the first match after its end. None if it has no end."""
        return None if self.until is None else next_match(timing, minute_of(math.ceil(self.until) - 1))

    def first_minute(self, now: float) -> int:
        """Return the minute of its start. A start in the future means that the clock was put back: it holds already."""
        return minute_of(min(self.paused_at, now))


class StoredPause(NamedTuple):
    pause: Pause
    has_run: bool
    """Whether its skipped run has been written."""


COLUMNS = [pauses.c[name] for name in Pause._fields]
_NEVER = 1e15
_IN_PROGRAM = schedules.c.next_at.is_(None) & schedules.c.paused_in_program  # The first half has an index.


def in_force(now: float | ColumnElement[float]) -> ColumnElement[bool]:
    return pauses.c.until.is_(None) | (pauses.c.until > now)


def lasts_longest(now: float) -> ColumnElement[bool]:
    """Whether a pause is in force, and is the one of its trigger's that ends last. In a tie, that is its own."""
    other = pauses.alias("other_pause")
    end, others_end = (func.coalesce(table.c.until, _NEVER) for table in (pauses, other))
    outlasts = (others_end > end) | ((others_end == end) & (other.c.scope < pauses.c.scope))
    return in_force(now) & ~exists().where(other.c.trigger_id == pauses.c.trigger_id, outlasts).correlate(pauses)


def holding(now: float) -> Subquery:
    """The `trigger_id`, `space`, `name` and COLUMNS of each paused trigger, by the pause that ends last."""
    named = select(schedules.c.trigger_id, triggers.c.space, triggers.c.name)
    by_operator = named.add_columns(*COLUMNS).select_from(live_triggers.join(pauses, OF_TRIGGER))
    by_operator = by_operator.where(lasts_longest(now), ~schedules.c.paused_in_program)
    by_program = named.add_columns(literal(BY_PROGRAM), null(), schedules.c.edited_at, null(), literal(OWN))
    return union_all(by_operator, by_program.select_from(live_triggers).where(_IN_PROGRAM)).subquery()


def triggers_with_pauses(now: float) -> Join:
    """Each trigger with its schedule, its worker, and the operator's pause that ends last, if it has any."""
    return triggers_with_workers.outerjoin(pauses, OF_TRIGGER & lasts_longest(now))


def load(tx: Transaction, trigger_ids: Collection[int]) -> dict[int, list[StoredPause]]:
    """Return each of these triggers' pauses in the order of their starts, also those that have run out."""
    found = defaultdict[int, list[StoredPause]](list)
    theirs = select(pauses).where(tx.among(pauses.c.trigger_id, trigger_ids))
    for row in tx.execute(theirs.order_by(pauses.c.paused_at, pauses.c.scope)):
        found[row.trigger_id].append(StoredPause(Pause.of(row), row.has_run))
    return dict(found)


def is_paused(tx: Transaction, trigger_id: int, now: float) -> bool:
    by_operator = exists().where(pauses.c.trigger_id == trigger_id, in_force(now))
    return bool(
        tx.scalar(select(schedules.c.paused_in_program | by_operator).where(schedules.c.trigger_id == trigger_id))
    )


def mark_run_written(tx: Transaction, trigger_ids: Collection[int], scope: str) -> None:
    tx.execute(
        update(pauses).where(tx.among(pauses.c.trigger_id, trigger_ids), pauses.c.scope == scope).values(has_run=True)
    )
