"""Whose a resource on the host is: the owner that a create records, and what a recorded one proves."""

import secrets
from collections.abc import Iterator
from typing import Any

from pulumi_takoform.client.port import Address, Attachment, Host, Resource
from pulumi_takoform.digests import digest
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.provisioning.decision import Holder, Step
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import State


def new_lineage() -> str:
    return secrets.token_hex(8)


def new_owner(review: Review[Any]) -> Owner:
    """Give the owner that a create records."""
    old = review.predecessor
    # If the engine hid the predecessor until its delete, the check has put a new lineage in the inputs.
    lineage = (old and old.lineage) or review.wanted.lineage or new_lineage()
    mark = _successor_mark(old.state) if old and old.state else ""
    return review.declaration.as_owner(f"{lineage}-{secrets.token_hex(8)}{mark}")


def holder_of(found: Resource, owner: Owner | None, review: Review[Any]) -> Holder:
    declaration, old = review.declaration, review.predecessor
    if old:
        in_state = old.state.uid == found.uid if old.state else old.address == found.address
        if owner and owner.lineage == old.lineage:
            return Holder.PREDECESSOR if in_state else Holder.SAME_LINEAGE
        # After `--replace`, the inputs have another lineage than the owner. A delete will show the state.
        lineage_is_open = not old.lineage or (old.state is None and review.step is Step.DELETE_FIRST)
        if in_state and (owner is None or (lineage_is_open and declaration.shares_stack_name(owner))):
            return Holder.PREDECESSOR
    if owner and not declaration.shares_stack_name(owner):
        return Holder.ANOTHER_STACK
    if review.is_leaving(found.uid) and not (old and old.state and old.state.uid == found.uid):
        return Holder.LEAVING
    if owner is None:
        return Holder.UNRECORDED
    return Holder.SAME_STACK_AND_RESOURCE if declaration.is_named_by(owner) else Holder.SAME_STACK_NAME


def calls_our_worker(found: Resource, review: Review[Any]) -> bool:
    """Say whether `found` calls this state's worker. That is the proof under `--replace`, which shows no old state."""
    live = found.content
    if (review.predecessor and review.predecessor.state) or not isinstance(live, Attachment):
        return False
    if review.old_worker_uid and live.worker_uid == review.old_worker_uid:
        return True
    if not review.knows("worker_uid"):  # The worker is being made or taken over, and `up` looks again.
        return bool(live.worker == review.wanted.worker)
    return review.wanted.worker_uid is not None and live.worker_uid == review.wanted.worker_uid


def find_renamed(host: Host, review: Review[Any], *, cached: bool) -> Resource | None:
    """Return the declaration's trigger that has another name or space than is wanted, if a swap is to replace it."""
    declaration = review.declaration
    if not host.embedded or review.step is not Step.CREATE_FIRST or declaration.retained or declaration.deletes_first:
        return None
    for address in _likely_addresses(host, review):
        found = host.find(*address, cached=cached)
        if found and isinstance(found.content, Attachment):
            holder = holder_of(found, host.ownership(found).owner, review)
            if holder in (Holder.PREDECESSOR, Holder.SAME_LINEAGE):
                return found
            if holder is Holder.SAME_STACK_AND_RESOURCE and calls_our_worker(found, review):
                return found
    return None


def _likely_addresses(host: Host, review: Review[Any]) -> Iterator[Address]:
    """Yield the address in state, and then the only one whose owner fits. Of several, some were retained."""
    declaration, old = review.declaration, review.predecessor
    if old:
        yield old.address
    if not (old.state if old else review.old_worker_uid):  # Nothing could prove a trigger ours.
        return
    owners = host.trigger_owners(declaration.project, declaration.stack).items()
    if old and old.state:  # A swap that Pulumi never recorded may have renamed it.
        fitting = [address for address, owner in owners if owner.id.endswith(_successor_mark(old.state))]
    else:
        fitting = [at for at, owner in owners if declaration.is_named_by(owner) and not review.is_in_state(at)]
    if len(fitting) == 1:
        yield fitting[0]


def _successor_mark(predecessor: State) -> str:
    """Give the end of a successor's owner id. It tells a later trigger of a lineage from an earlier, retained one."""
    return f"-{digest(predecessor.owner_id)[:8]}"
