"""Narrow a list of triggers by space and name, and cut it into pages."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from sqlalchemy import ColumnElement, select

from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.store.db.schema import live_triggers, resources, schedules, triggers, within
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.scheduling import names

_WORKERS_IN_USE = select(resources.c.id).where(resources.c.id.in_(select(schedules.alias().c.worker_id)))
_SPACES = select(resources.c.space).distinct().subquery()
# One look in the index for each space. For EXISTS, PostgreSQL joins every trigger to its schedule.
_FIRST_TRIGGER = (
    select(triggers.c.id)
    .select_from(live_triggers)
    .where(triggers.c.space == _SPACES.c.space)
    .order_by(triggers.c.name)
    .limit(1)
    .scalar_subquery()
)


class Search(NamedTuple):
    visible: Spaces
    space: str = ""
    text: str = ""
    """Part of the name of a trigger or of its worker, on the host or in its program."""
    worker: str = ""
    """The exact name of a worker."""
    more: Sequence[ColumnElement[bool]] = ()

    def conditions(self) -> list[ColumnElement[bool]]:
        found = [within(triggers.c.space, self.visible), *self.more]
        if self.worker:
            found.append(schedules.c.worker_id.in_(select(resources.c.id).where(resources.c.name == self.worker)))
        if self.space:
            found.append(triggers.c.space == self.space)
        if self.text:
            trigger, worker = (names.contains(table, self.text) for table in (triggers, resources))
            named = _WORKERS_IN_USE.where(worker).cte()
            found.append(trigger | schedules.c.worker_id.in_(select(named)))
        return found


class Page(NamedTuple):
    number: int
    size: int
    total: int

    @classmethod
    def nearest(cls, number: int, size: int, total: int) -> Self:
        """Return the page with this number, or the last one if the list has shrunk since the link was made."""
        return cls(min(number, cls(1, size, total).last), size, total)

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.start + self.size, self.total)


def spaces_with_triggers(tx: Transaction, visible: Spaces, limit: int = 1000) -> list[str]:
    space = _SPACES.c.space
    query = select(space).where(within(space, visible), _FIRST_TRIGGER.is_not(None))
    return list(tx.scalars(query.order_by(space).limit(limit)))
