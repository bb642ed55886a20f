"""The handler gate: a trigger exists only while every version of its worker declares `scheduled`."""

from collections.abc import Collection, Sequence

from pulumi_takoform.form.ownership import AttachedTrigger
from pulumi_takoform.text import quote, quote_all

SCHEDULED = "scheduled"

Versions = Sequence[tuple[str, Collection[str]]]
"""The versions in a worker's active deployment. Each is a label for messages, and the handlers that it declares."""


def gate_problem(worker: str, versions: Versions) -> str | None:
    """Say why `worker` cannot take a trigger, or return None if it can."""
    if not versions:
        return f'worker {quote(worker)} has no active deployment. Deploy a version with a "scheduled" handler first.'
    lacking = [label for label, handlers in versions if SCHEDULED not in handlers]
    if not lacking:
        return None
    which = f" in {quote_all(lacking)}" if len(lacking) < len(versions) else ""
    return (
        f'worker {quote(worker)} declares no "scheduled" handler{which}. A trigger needs it in every version of the '
        'active deployment, whatever its weight: add "scheduled" to the handlers.'
    )


def named_with_owners(triggers: Sequence[AttachedTrigger]) -> str:
    """List the triggers' names for a message, followed by the stacks that own them."""
    stacks = list(dict.fromkeys(str(trigger.owner) for trigger in triggers if trigger.owner))
    owned = f" (owned by {', '.join(stacks[:10])})" if stacks else ""
    return quote_all((trigger.name for trigger in triggers), 20) + owned


def in_use_problem(worker: str, change: str, triggers: Sequence[AttachedTrigger]) -> str:
    """Say that `worker` cannot `change` (such as "be deleted") while these triggers call it."""
    return (
        f"worker {quote(worker)} cannot {change} while these triggers call it: {named_with_owners(triggers)}. "
        "Delete them first. Pulumi updates before it deletes, so removing a trigger and its handler takes two "
        "`pulumi up`s: first the trigger, then the handler."
    )


def missing_worker_problem(worker: str, space: str) -> str:
    return (
        f"worker {quote(worker)} does not exist in space {quote(space)}. If this program declares it, pass the "
        "HttpWorker itself instead of a name."
    )
