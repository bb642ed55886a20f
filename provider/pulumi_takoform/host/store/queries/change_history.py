"""The record of changes, as the API and the page show it."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select, tuple_, union

from pulumi_takoform.form.operator_models import Change
from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.errors import not_found
from pulumi_takoform.host.store.db.schema import change_log, resources, triggers, triggers_with_workers, within, workers
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.scheduling import names
from pulumi_takoform.text import timestamp

_PROGRAM_NAME = (
    select(resources.c.program_name)
    .where(resources.c.space == change_log.c.space, resources.c.name == change_log.c.name)
    .label("program_name")
)


class ChangeView(NamedTuple):
    id: int
    at: float
    asked_by: str
    action: str
    space: str
    kind: str
    name: str
    program_name: str | None
    fields: dict[str, list[str | None]]
    """The old and the new value of each field that changed."""

    @property
    def document(self) -> Change:
        return Change(
            id=self.id,
            at=timestamp(self.at),
            by=self.asked_by,
            action=self.action,
            space=self.space,
            kind=self.kind,
            name=self.name,
            program_name=self.program_name,
            fields={field: {"from": old, "to": new} for field, (old, new) in self.fields.items()},
        )


def newest(
    tx: Transaction, visible: Spaces, space: str | None, name: str | None, before: int | None, limit: int
) -> list[ChangeView]:
    """Return a page of changes, newest first. A `name` is as a person types it, and is refused if nothing had it."""
    spaces = frozenset([space]) if space else visible
    which = [within(change_log.c.space, spaces)]
    if name:
        name = names.resolve(tx, visible, space, name)
        which.append(_concerns(tx, name, spaces))
    found = _newest(tx, [*which, change_log.c.id < before] if before else which, limit)
    if name and not found and not before and not _exists(tx, name, spaces):
        raise not_found(f"Nothing has that name, and no change does. {names.suggest(tx, visible, name)}")
    return found


def of_trigger(tx: Transaction, space: str, name: str, before: int, limit: int) -> list[ChangeView]:
    which = [change_log.c.space == space, _concerns(tx, name, frozenset([space]))]
    return _newest(tx, [*which, change_log.c.id < before] if before else which, limit)


def _newest(tx: Transaction, which: Sequence[ColumnElement[bool]], limit: int) -> list[ChangeView]:
    rows = tx.execute(select(change_log, _PROGRAM_NAME).where(*which).order_by(change_log.c.id.desc()).limit(limit))
    return [
        ChangeView(
            *(row.id, row.at, row.asked_by, row.action, row.space),
            kind="worker" if row.worker is None else "trigger",
            name=row.name,
            program_name=row.program_name,
            fields=json.loads(row.fields),
        )
        for row in rows
    ]


def _concerns(tx: Transaction, name: str, spaces: Spaces) -> ColumnElement[bool]:
    """Whether a change is of what has this name, or of a worker that the trigger of this name has had."""
    past = select(change_log.c.space, change_log.c.worker).where(change_log.c.name == name)
    present = select(triggers.c.space, workers.c.name).select_from(triggers_with_workers).where(triggers.c.name == name)
    both = union(
        past.where(change_log.c.worker.is_not(None), within(change_log.c.space, spaces)),
        present if spaces is None else present.where(triggers.c.space.in_(sorted(spaces))),
    )
    its_workers = [(space, worker) for space, worker in tx.execute(both)]
    of_worker = tuple_(change_log.c.space, change_log.c.name).in_(its_workers) & change_log.c.worker.is_(None)
    either_name = change_log.c.name.in_({name, *(worker for _, worker in its_workers)})  # This has an index.
    return either_name & ((change_log.c.name == name) | of_worker)


def _exists(tx: Transaction, name: str, spaces: Spaces) -> bool:
    named = select(resources.c.id).where(resources.c.name == name, within(resources.c.space, spaces))
    return tx.scalar(named.limit(1)) is not None
