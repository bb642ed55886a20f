"""What a pause is, and how it is stored. `pausing` has the transactions that start and end one.

A pause goes by space and name, so it lasts through a replacement. At its first match, a claim writes one skipped run
and plans the trigger's next match for after the pause. So a paused trigger costs nothing from then on.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Row,
    Select,
    Table,
    Text,
    delete,
    exists,
    select,
    tuple_,
    update,
)

from pulumi_takoform.host.store import backends
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.health import LAPSE_SECONDS
from pulumi_takoform.host.store.matches import Timing, minute_of, next_match
from pulumi_takoform.host.store.tables import metadata, schedules, triggers
from pulumi_takoform.text import quote, timestamp

pauses = Table(
    "pauses",
    metadata,
    Column("space", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("paused_by", Text, nullable=False),  # A token's name.
    Column("reason", Text),
    Column("paused_at", Double, nullable=False),
    Column("until", Double),  # Null for "until it is resumed". The row outlasts this, for the matches that it covered.
    Column("has_run", Boolean, nullable=False),  # Its skipped run has been written.
    Column("freed_at", Double),  # Set while no trigger has the name.
)
OF_TRIGGER = (pauses.c.space == triggers.c.space) & (pauses.c.name == triggers.c.name)


class Pause(NamedTuple):
    paused_by: str
    reason: str | None
    paused_at: float
    until: float | None

    @classmethod
    def of(cls, row: Row[Any]) -> "Pause":
        """From a row that has `COLUMNS`."""
        return cls(row.paused_by, row.reason, row.paused_at, row.until)

    @property
    def document(self) -> dict[str, Any]:
        until = None if self.until is None else timestamp(self.until)
        return {"by": self.paused_by, "reason": self.reason, "since": timestamp(self.paused_at), "until": until}

    @property
    def detail(self) -> str:
        """For its skipped run."""
        until = "" if self.until is None else f" until {timestamp(self.until)}"
        said = f"Paused by {quote(self.paused_by)}{until}. This run stands for all the matches of the pause."
        return f"{said} Reason: {self.reason}" if self.reason else said

    def covers(self, match: int) -> bool:
        """Of a match that is not from before the pause."""
        return self.until is None or match < self.until

    def match_after(self, timing: Timing) -> int | None:
        """The first that it does not cover."""
        return None if self.until is None else next_match(timing, minute_of(math.ceil(self.until) - 1))

    def first_minute(self, now: float) -> int:
        """A pause that starts in the future was timed by a clock that has been put back, and holds already."""
        return minute_of(min(self.paused_at, now))


COLUMNS = [pauses.c[name] for name in Pause._fields]


def in_force(now: float) -> ColumnElement[bool]:
    """With `OF_TRIGGER`, what joins a trigger to the pause that holds it now."""
    return pauses.c.until.is_(None) | (pauses.c.until > now)


def paused(now: float) -> Select[Any]:
    """The `space`, `name` and `COLUMNS` of each live trigger that is paused."""
    return select(pauses.c.space, pauses.c.name, *COLUMNS).where(in_force(now), pauses.c.freed_at.is_(None))


def of_triggers(trigger_ids: Sequence[int]) -> ColumnElement[bool]:
    names = select(triggers.c.space, triggers.c.name).where(triggers.c.id.in_(trigger_ids))
    return tuple_(pauses.c.space, pauses.c.name).in_(names)


def for_claim(connection: Connection, trigger_ids: Sequence[int]) -> dict[int, tuple[Pause, bool]]:
    """Each of these triggers' pause, in force or not, and whether its skipped run has been written."""
    query = select(triggers.c.id, pauses.c.has_run, *COLUMNS).join_from(triggers, pauses, OF_TRIGGER)
    rows = connection.execute(query.where(backends.among(connection, triggers.c.id, trigger_ids)))
    return {trigger_id: (Pause(*pause), has_run) for trigger_id, has_run, *pause in rows}


def note_run(connection: Connection, trigger_ids: Sequence[int]) -> None:
    connection.execute(update(pauses).where(of_triggers(trigger_ids)).values(has_run=True))


def name_freed(connection: Connection, space: str, name: str, now: float) -> None:
    connection.execute(update(pauses).where(pauses.c.space == space, pauses.c.name == name).values(freed_at=now))


def name_taken(connection: Connection, space: str, name: str, now: float) -> None:
    named = (pauses.c.space == space) & (pauses.c.name == name)
    connection.execute(delete(pauses).where(named, _lapsed(now)))
    connection.execute(update(pauses).where(named).values(freed_at=None))


def prune(connection: Connection, clock: Clock) -> None:
    """A pause that has run out is kept until its trigger has been planned again, since no claim needs it then."""
    spent = exists().where(OF_TRIGGER, schedules.c.trigger_id == triggers.c.id, schedules.c.planned_at > pauses.c.until)
    connection.execute(delete(pauses).where(_lapsed(clock.read(connection)) | spent.correlate(pauses)))


def _lapsed(now: float) -> ColumnElement[bool]:
    return pauses.c.freed_at <= now - LAPSE_SECONDS
