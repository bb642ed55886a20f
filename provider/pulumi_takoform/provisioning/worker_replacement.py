"""Replacing a worker deletes its triggers before the engine checks them, so their refusals must come from here."""

from collections import Counter
from typing import Any

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Attachment, Host
from pulumi_takoform.form.gate import named_with_owners
from pulumi_takoform.form.ownership import Ownership
from pulumi_takoform.provisioning.decision import Decision
from pulumi_takoform.provisioning.declaration import Declaration, DeclaredTrigger
from pulumi_takoform.provisioning.review import Predecessor, Review
from pulumi_takoform.text import quote, quote_all


def review_replacement(host: Host, review: Review[Any], old: Predecessor) -> None:
    live = host.find(old.space, old.name)
    ownership = host.ownership(live) if live else Ownership()
    adopted = old.state is not None and ownership.owner is not None and ownership.owner.id != old.state.owner_id
    stays = review.declaration.retained or adopted
    if problem := (
        _name_problem(review, live.uid if live else None)
        or _trigger_problem(review, stays=stays)
        or (None if stays else _stranger_problem(review.declaration, ownership))
        or _trigger_name_problem(host, review, ownership)
    ):
        raise TakoformError(f"worker {quote(old.name)} is not replaced, and nothing was deleted: {problem}")
    if any(trigger.wide for trigger in review.declaration.triggers):
        host.check_schedule(Attachment(review.wanted.name, "* * * * *", grammar="standard"))


def _name_problem(review: Review[Any], old_uid: str | None) -> str | None:
    if review.decision is Decision.CREATE_IF_DELETED and review.existing and review.existing.uid != old_uid:
        return f"its new name {quote(review.existing.name)} is taken. Pass adopt=True, or another name."
    return None


def _trigger_problem(review: Review[Any], *, stays: bool) -> str | None:
    triggers, space = review.declaration.triggers, review.wanted.space
    uses = Counter(trigger.name for trigger in triggers)
    for reason, found in [
        ("are refused", [t for t in triggers if t.refused or (t.name and uses[t.name] > 1)]),
        ("are protected", [t for t in triggers if t.protected]),
        ("are retained, and would keep it in use", [t for t in triggers if t.retained and not stays]),
        (
            f"must move to its space too, with space={quote(space)}",
            [t for t in triggers if review.knows("space") and t.space not in (None, space)],
        ),
    ]:
        if found:
            return f"its triggers go with it, and these {reason}: {quote_all(t.logical_name for t in found)}."
    return None


def _stranger_problem(declaration: Declaration, ownership: Ownership) -> str | None:
    """The host keeps a worker that any trigger still calls."""
    declared = {trigger.name for trigger in declaration.triggers}
    before = ownership.owner and (ownership.owner.project, ownership.owner.stack)  # The stack may have been renamed.
    strangers = [
        t
        for t in ownership.triggers
        if t.owner and not declaration.shares_stack_name(t.owner) and (t.owner.project, t.owner.stack) != before
    ]
    # One with no owner may be a declared trigger under an earlier name, but only if there are enough of those.
    unrecorded = [trigger for trigger in ownership.triggers if not trigger.owner and trigger.name not in declared]
    live = {trigger.name for trigger in ownership.triggers}
    if len(unrecorded) > sum(trigger.name not in live for trigger in declaration.triggers):
        strangers += unrecorded
    if not strangers:
        return None
    return (
        f"these triggers call it, and this program does not declare them on it: {named_with_owners(strangers)}. "
        "Move or delete them first, in an update of their own."
    )


def _trigger_name_problem(host: Host, review: Review[Any], ownership: Ownership) -> str | None:
    going = {trigger.uid for trigger in ownership.triggers}

    def is_taken(trigger: DeclaredTrigger) -> bool:
        found = host.find(review.wanted.space, trigger.name, cached=review.cached) if trigger.name else None
        if found is None or found.uid in going:
            return found is not None and trigger.retained
        owner = host.ownership(found).owner  # It may be this trigger, which is moving here from another worker.
        ours = owner and review.declaration.shares_stack_name(owner) and trigger.default_name in (None, owner.resource)
        return not ours

    taken = [t.name or "" for t in review.declaration.triggers if review.knows("space") and is_taken(t)]
    return f"its triggers go with it, and these names for them are taken: {quote_all(taken)}." if taken else None
