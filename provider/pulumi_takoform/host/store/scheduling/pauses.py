"""What a pause is, and how a claim and a query read it. `pausing` starts and ends one.

A pause goes by space and name, so it lasts through a replacement. At its first match, a claim writes one skipped run
and plans the trigger's next match for after the pause. So a paused trigger costs nothing from then on.
"""

import math
from collections.abc import Collection
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Join, Row, Subquery, delete, literal, null, select, tuple_, union_all, update

from pulumi_takoform.form import operator_models
from pulumi_takoform.form.routes import BY_PROGRAM
from pulumi_takoform.host.store.db.schema import live_triggers, pauses, schedules, triggers, triggers_with_workers
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs.health import LAPSE_SECONDS
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of, next_match
from pulumi_takoform.text import quote, timestamp

OF_TRIGGER = (pauses.c.space == triggers.c.space) & (pauses.c.name == triggers.c.name)


class Pause(NamedTuple):
    paused_by: str
    reason: str | None
    paused_at: float
    until: float | None

    @classmethod
    def of(cls, row: Row[Any]) -> Self:
        """Read a pause from a row that has `COLUMNS`."""
        return cls(row.paused_by, row.reason, row.paused_at, row.until)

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
_IN_PROGRAM = schedules.c.next_at.is_(None) & schedules.c.paused_in_program  # The first half has an index.


def in_force(now: float) -> ColumnElement[bool]:
    return pauses.c.until.is_(None) | (pauses.c.until > now)


def holding(now: float) -> Subquery:
    """The `space`, `name` and COLUMNS of each paused trigger. As for one trigger, a program's pause hides another."""
    declared = select(triggers.c.space, triggers.c.name).select_from(live_triggers).where(_IN_PROGRAM)
    by_operator = select(pauses.c.space, pauses.c.name, *COLUMNS).where(in_force(now), pauses.c.freed_at.is_(None))
    by_operator = by_operator.where(tuple_(pauses.c.space, pauses.c.name).not_in(declared))
    by_program = declared.add_columns(literal(BY_PROGRAM), null(), schedules.c.edited_at, null())
    return union_all(by_operator, by_program).subquery()


def triggers_with_pauses(now: float) -> Join:
    """Each trigger with its schedule, its worker, and the pause that holds it now if there is one."""
    return triggers_with_workers.outerjoin(pauses, OF_TRIGGER & in_force(now))


def of_triggers(tx: Transaction, trigger_ids: Collection[int]) -> ColumnElement[bool]:
    names = select(triggers.c.space, triggers.c.name).where(tx.among(triggers.c.id, trigger_ids))
    return tuple_(pauses.c.space, pauses.c.name).in_(names)


def load(tx: Transaction, trigger_ids: Collection[int]) -> dict[int, StoredPause]:
    """Return these triggers' pauses by trigger id, also those that have run out."""
    query = select(triggers.c.id, pauses.c.has_run, *COLUMNS).join_from(triggers, pauses, OF_TRIGGER)
    rows = tx.execute(query.where(tx.among(triggers.c.id, trigger_ids)))
    return {row.id: StoredPause(Pause.of(row), row.has_run) for row in rows}


def mark_run_written(tx: Transaction, trigger_ids: Collection[int]) -> None:
    tx.execute(update(pauses).where(of_triggers(tx, trigger_ids)).values(has_run=True))


def name_freed(tx: Transaction, space: str, name: str, now: float) -> None:
    """Start the hour after which a deleted trigger's pause lapses."""
    tx.execute(update(pauses).where(pauses.c.space == space, pauses.c.name == name).values(freed_at=now))


def name_taken(tx: Transaction, space: str, name: str, now: float) -> None:
    """Give a new trigger the pause of the last one with its name, unless that has lapsed."""
    named = (pauses.c.space == space) & (pauses.c.name == name)
    tx.execute(delete(pauses).where(named, _lapsed(now)))
    tx.execute(update(pauses).where(named).values(freed_at=None))


def prune(tx: Transaction) -> None:
    """Delete the pauses that have lapsed. One that has run out stays, as the clock may be wrong and be put back."""
    tx.execute(delete(pauses).where(_lapsed(tx.now())))


def _lapsed(now: float) -> ColumnElement[bool]:
    return pauses.c.freed_at <= now - LAPSE_SECONDS
