"""The pauses that may have been forgotten: an operator's, with no end, and over a day old. A reminder lists them."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, func, select

from pulumi_takoform.host.store.db.schema import pauses, triggers
from pulumi_takoform.host.store.db.transaction import Transaction

_AGE_SECONDS = 86_400
_MOST_LISTED = 10


class OldPause(NamedTuple):
    """What one request paused in one space."""

    space: str
    paused_by: str
    reason: str | None
    paused_at: float
    first_name: str
    """The name of its first trigger, in the program if the host knows that."""
    triggers: int


class OldPauses(NamedTuple):
    listed: Sequence[OldPause] = ()
    """The oldest few."""
    triggers: int = 0
    """How many triggers they all hold, listed or not."""


def exist(space: str | None, now: float) -> ColumnElement[bool]:
    """Whether there are any in a space or, with None, in any."""
    return exists().where(_is_old(space, now))


def read(tx: Transaction, space: str | None) -> OldPauses:
    is_old = _is_old(space, tx.now())
    request = (triggers.c.space, pauses.c.paused_by, pauses.c.reason, pauses.c.paused_at)
    grouped = select(*request, func.min(func.coalesce(triggers.c.program_name, triggers.c.name)), func.count())
    rows = tx.execute(grouped.where(is_old).group_by(*request).order_by(pauses.c.paused_at).limit(_MOST_LISTED))
    listed = [OldPause._make(row) for row in rows]
    return OldPauses(listed, tx.execute(select(func.count(pauses.c.trigger_id.distinct())).where(is_old)).scalar_one())


def _is_old(space: str | None, now: float) -> ColumnElement[bool]:
    is_old = (
        (pauses.c.trigger_id == triggers.c.id) & pauses.c.until.is_(None) & (pauses.c.paused_at < now - _AGE_SECONDS)
    )
    return is_old & (triggers.c.space == space) if space else is_old
