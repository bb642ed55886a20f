"""Find what a person means by a name, and what to say when nothing has it."""

from sqlalchemy import ColumnElement, FromClause, select

from pulumi_takoform.form.names import HASH_LENGTH, stem_of, words_of
from pulumi_takoform.form.specs import WORKER_SPECS
from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.errors import ApiError, invalid_request, not_found
from pulumi_takoform.host.store.db.schema import live_triggers, resources, triggers, within
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.text import quote

SEE_LIST = "`takoform-cron list` shows the names on the host."
_MOST_SUGGESTED = 5
_DEFAULT_NAME = '%"resource":"'
"""The start of a pattern for an owner's last field: its resource's default name, made from the name in the program."""


def resolve(tx: Transaction, visible: Spaces, space: str | None, typed: str, *, is_worker: bool = False) -> str:
    """Return the name on the host that `typed` stands for: itself, or else that of what a program calls so.

    Raises if programs have given that name to several. With no `space`, it looks in all that are `visible`.
    """
    of_kind = resources.c.form.in_(WORKER_SPECS) if is_worker else resources.c.form.not_in(WORKER_SPECS)
    in_scope = resources.c.space == space if space else within(resources.c.space, visible)
    candidates = select(resources.c.name, resources.c.space).where(of_kind, in_scope)
    if tx.scalar(candidates.where(resources.c.name == typed).limit(1)):
        return typed
    found = tx.execute(candidates.where(_has_program_name(resources, typed)).limit(_MOST_SUGGESTED)).all()
    if len(found) > 1:
        choices = " or ".join(sorted(f"{quote(row.name)} with --space {row.space}" for row in found))
        raise invalid_request(f"{quote(typed)} is the name of more than one in their programs. Say {choices}.")
    return found[0].name if found else typed


def contains(table: FromClause, text: str) -> ColumnElement[bool]:
    """Whether `text` is part of a resource's name, on the host or in its program, in any case."""
    on_host = table.c.name.icontains(text, autoescape=True)
    words = words_of(text)
    return on_host | table.c.owner.like(f"{_DEFAULT_NAME}%{words}%") if words else on_host


def no_such_trigger(tx: Transaction, visible: Spaces, space: str, name: str) -> ApiError:
    return not_found(f"Space {quote(space)} has no trigger {quote(name)}. {suggest(tx, visible, name)}")


def suggest(tx: Transaction, visible: Spaces, name: str) -> str:
    """Suggest what was meant. People type the start of a name, or leave out the space."""
    alike = (triggers.c.name == name) | triggers.c.name.startswith(f"{name}-", autoescape=True)
    query = (
        select(triggers.c.name, triggers.c.space).select_from(live_triggers).where(within(triggers.c.space, visible))
    )
    found = tx.execute(query.where(alike | _has_program_name(triggers, name)).limit(_MOST_SUGGESTED))
    guesses = " or ".join(f"{quote(row.name)} with --space {row.space}" for row in found)
    return f"Did you mean {guesses}? {SEE_LIST}" if guesses else SEE_LIST


def _has_program_name(table: FromClause, name: str) -> ColumnElement[bool]:
    return table.c.owner.like(f'{_DEFAULT_NAME}{stem_of(name)}-{"_" * HASH_LENGTH}"%')
