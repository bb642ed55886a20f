"""Find what a person means by a name or a service, and what to say when nothing has it."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, FromClause, Row, select, true

from pulumi_takoform.form.addresses import service_of
from pulumi_takoform.form.names import HASH_LENGTH, is_derived_from, stem_of, words_of
from pulumi_takoform.form.operator_models import Selection
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.form.specs import WORKER_SPECS
from pulumi_takoform.host.access import Principal, Spaces
from pulumi_takoform.host.errors import ApiError, invalid_request, not_found
from pulumi_takoform.host.store.db.schema import (
    live_triggers,
    resources,
    schedules,
    triggers,
    triggers_with_workers,
    within,
    workers,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.text import quote, quote_all

SEE_LIST = "`takoform-cron list` shows the names on the host."
_MOST_SUGGESTED = 5
_DEFAULT_NAME = '%"resource":"'
"""The start of a pattern for an owner's last field: its resource's default name, made from the name in the program."""


def resolve(tx: Transaction, visible: Spaces, space: str | None, typed: str, *, is_worker: bool = False) -> str:
    """Return the name on the host that `typed` stands for: a name in a program, a name on the host, or a uid.

    Raises if it could mean several, and returns `typed` if it means none. With no `space`, it looks in all that are
    `visible`.
    """
    of_kind = resources.c.form.in_(WORKER_SPECS) if is_worker else resources.c.form.not_in(WORKER_SPECS)
    in_scope = resources.c.space == space if space else within(resources.c.space, visible)
    exactly = (resources.c.name == typed) | (resources.c.program_name == typed) | (resources.c.uid == typed)
    candidates = select(resources).where(of_kind, in_scope)
    found = tx.execute(candidates.where(exactly)).all()
    if any(row.name == typed and row.program_name in (typed, None) for row in found):
        return typed  # It has no other name that could be typed instead.
    unnamed = tx.execute(candidates.where(_may_have_program_name(resources, typed)))
    found = [*found, *(row for row in unnamed if _had_program_name(row, typed))]
    if len({row.name for row in found}) > 1:
        choices = (f"{quote(row.uid if row.name == typed else row.name)} with --space {row.space}" for row in found)
        said = " or ".join(sorted(choices)[:_MOST_SUGGESTED])
        raise invalid_request(f"{quote(typed)} is the name of more than one, so nothing was done. Say {said}.")
    return found[0].name if found else typed


def resolve_service(tx: Transaction, visible: Spaces, space: str | None, typed: str) -> list[str]:
    """Return the services that an origin or a host name stands for. Raises with those that there are, if it is none."""
    in_scope = resources.c.space == space if space else within(resources.c.space, visible)
    in_use = select(resources.c.service).where(in_scope, resources.c.id.in_(select(schedules.c.worker_id)))
    services = sorted(service for (service,) in tx.fetch_many(in_use.distinct()) if service)
    if found := [service for service in services if _is_service(service, typed)]:
        return found
    others = f"The services are {quote_all(services, 100)}." if services else "It has no triggers."
    where = f"Space {quote(space)}" if space else "The host"
    raise not_found(f"{where} has no service {quote(typed)}. {others}")


def selected(tx: Transaction, principal: Principal, selection: Selection) -> ColumnElement[bool]:
    """Return the condition for a selection's triggers in `triggers_with_workers`.

    Raises unless it selects some, and unless each of its names is a trigger's.
    """
    space = selection.space or principal.default_space
    principal.require_space(space)
    in_space = triggers.c.space == space
    if selection.name:
        return in_space & triggers.c.name.in_(_require_triggers(tx, principal.spaces, space, selection.name))
    if selection.service:
        return in_space & workers.c.service.in_(resolve_service(tx, None, space, selection.service))
    worker = selection.worker and resolve(tx, None, space, selection.worker, is_worker=True)
    which = in_space & (workers.c.name == worker if worker else true())
    if tx.scalar(select(triggers.c.id).select_from(triggers_with_workers).where(which).limit(1)) is None:
        missing = f"worker {quote(worker)} with a trigger" if worker else "triggers"
        raise not_found(f"Space {quote(space)} has no {missing}. {SEE_LIST}")
    return which


def contains(table: FromClause, text: str) -> ColumnElement[bool]:
    """Whether `text` is part of a resource's name, on the host or in its program, in any case."""
    named = table.c.name.icontains(text, autoescape=True) | table.c.program_name.icontains(text, autoescape=True)
    if not (text.isascii() and words_of(text)):
        return named
    return named | table.c.owner.like(f"{_DEFAULT_NAME}%{words_of(text)}%")


def no_such_trigger(tx: Transaction, visible: Spaces, space: str, name: str) -> ApiError:
    return not_found(f"Space {quote(space)} has no trigger {quote(name)}. {suggest(tx, visible, name)}")


def suggest(tx: Transaction, visible: Spaces, name: str) -> str:
    """Suggest what was meant. People type the start of a name, or leave out the space."""
    alike = (triggers.c.name == name) | triggers.c.name.startswith(f"{name}-", autoescape=True)
    alike |= (triggers.c.program_name == name) | _may_have_program_name(triggers, name)
    query = select(triggers.c.name, triggers.c.space).select_from(live_triggers)
    found = tx.execute(query.where(within(triggers.c.space, visible), alike).limit(_MOST_SUGGESTED))
    guesses = " or ".join(f"{quote(row.name)} with --space {row.space}" for row in found)
    return f"Did you mean {guesses}? {SEE_LIST}" if guesses else SEE_LIST


def _require_triggers(tx: Transaction, visible: Spaces, space: str, typed: Sequence[str]) -> list[str]:
    names = [resolve(tx, visible, space, name) for name in typed]
    live = select(triggers.c.name).select_from(live_triggers).where(triggers.c.space == space)
    found = set(tx.scalars(live.where(triggers.c.name.in_(names))))
    for name in names:
        if name not in found:
            raise no_such_trigger(tx, visible, space, name)
    return names


def _is_service(service: str, typed: str) -> bool:
    if "://" not in typed:
        parts = urlsplit(service)
        return typed.lower() in (parts.hostname, parts.netloc)
    try:
        return service_of(typed) == service
    except ValueError:
        return False


def _may_have_program_name(table: FromClause, name: str) -> ColumnElement[bool]:
    """Whether a resource has yet to learn its name in the program, and its default name could come from this one."""
    default_name = f'{_DEFAULT_NAME}{stem_of(name)}-{"_" * HASH_LENGTH}"%'
    return table.c.program_name.is_(None) & table.c.owner.like(default_name)


def _had_program_name(resource: Row[Any], name: str) -> bool:
    owner = Owner.model_validate_json(resource.owner)
    return is_derived_from(owner.resource, name, owner.project, owner.stack)
