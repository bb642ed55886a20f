"""Narrow a list of triggers by space, service and text, and cut it into pages."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from sqlalchemy import ColumnElement, select, union_all

from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.store.db.schema import (
    live_triggers,
    resources,
    runs,
    schedules,
    trigger_health,
    triggers,
    within,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.queries.trigger_problems import of_failed_run
from pulumi_takoform.host.store.runs import owed
from pulumi_takoform.host.store.scheduling import names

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
    """Part of a trigger's name or its worker's, of SPACE/NAME, of its service's address, or of its cause."""
    service: str = ""
    """The exact origin of a service."""
    more: Sequence[ColumnElement[bool]] = ()

    def conditions(self) -> list[ColumnElement[bool]]:
        found = [within(triggers.c.space, self.visible), *self.more]
        if self.service:
            found.append(schedules.c.worker_id.in_(select(resources.c.id).where(resources.c.service == self.service)))
        if self.space:
            found.append(triggers.c.space == self.space)
        if self.text:
            found.append(_has_text(self.text))
        return found

    def with_text_looked_up(self, tx: Transaction) -> "Search":
        """Return the same search with ids in place of its text, which is too slow to look for in each statement."""
        if not self.text:
            return self
        found = tx.fetch_many(select(triggers.c.id).select_from(live_triggers).where(*self.conditions()))
        return Search(self.visible, more=[tx.among(triggers.c.id, [id_ for (id_,) in found])])


def _has_text(text: str) -> ColumnElement[bool]:
    worker = names.contains(resources, text) | resources.c.service.icontains(text, autoescape=True)
    found_workers = select(resources.c.id).where(resources.c.service.is_not(None), worker).correlate(None)
    failing = select(trigger_health.c.trigger_id).where(of_failed_run(runs.c.detail).icontains(text, autoescape=True))
    retried = owed.being_retried().subquery()
    its_detail = select(runs.c.detail).where(runs.c.id == retried.c.id).correlate(retried).scalar_subquery()
    retrying = select(retried.c.trigger_id).where(its_detail.icontains(text, autoescape=True))
    found = triggers.c.id.in_(union_all(failing.correlate(None), retrying)) | schedules.c.worker_id.in_(found_workers)
    found |= names.contains(triggers, text)
    space, slash, name = text.partition("/")
    return found | ((triggers.c.space == space) & names.contains(triggers, name)) if slash else found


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
