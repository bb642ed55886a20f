"""What to say when no trigger has the name that was asked for."""

from sqlalchemy import select

from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.store.db.schema import live_triggers, triggers, within
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.text import quote

SEE_LIST = "`takoform-cron list` shows the names on the host."


def no_such_trigger(tx: Transaction, visible: Spaces, space: str, name: str) -> ApiError:
    return not_found(f"Space {quote(space)} has no trigger {quote(name)}. {suggest(tx, visible, name)}")


def suggest(tx: Transaction, visible: Spaces, name: str) -> str:
    """Suggest what was meant. People type the name in their program, which lacks the hash, or leave out the space."""
    alike = (triggers.c.name == name) | triggers.c.name.startswith(f"{name}-", autoescape=True)
    query = select(triggers.c.name, triggers.c.space).select_from(live_triggers)
    found = tx.execute(query.where(alike, within(triggers.c.space, visible)).limit(3))
    guesses = " or ".join(f"{quote(row.name)} with --space {row.space}" for row in found)
    return f"Did you mean {guesses}? {SEE_LIST}" if guesses else SEE_LIST
