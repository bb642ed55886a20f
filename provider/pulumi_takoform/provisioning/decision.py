"""Decide what a create does about the resource that has its name: swap it, take it over, or refuse."""

from dataclasses import dataclass
from enum import Enum, auto


class Step(Enum):
    """What the engine is about to do with a declaration."""

    CREATE_FIRST = auto()
    """Create it. If it replaces a resource, that one is deleted later."""
    DELETE_FIRST = auto()
    """Delete its old resource, unless that is retained, and then create it."""
    CANNOT_TELL = auto()
    """One of the two."""


class Holder(Enum):
    """Whose the resource under the wanted name is."""

    PREDECESSOR = auto()
    """The one that the stack's state has for this declaration."""
    SAME_LINEAGE = auto()
    """Another that this declaration made: an earlier one, or one whose create Pulumi did not record."""
    LEAVING = auto()
    """Another declaration's in this stack, which is giving up the name."""
    SAME_STACK_AND_RESOURCE = auto()
    """The host records the same names of project, stack and resource as ours."""
    SAME_STACK_NAME = auto()
    """The host records the same names of project and stack as ours, and another resource."""
    ANOTHER_STACK = auto()
    UNRECORDED = auto()
    """The host records no owner."""


@dataclass(frozen=True)
class ExistingResource:
    """The resource that has the wanted name."""

    holder: Holder
    adoptable: bool = True
    """Whether an update could turn it into the wanted one."""
    identical: bool = False
    on_our_worker: bool = False
    """Whether it is a trigger that calls the very worker resource that the declaration was passed."""


@dataclass(frozen=True)
class CreateOptions:
    """What the declaration is, and what its program and the environment allow."""

    worker: bool = False
    """Whether it is a worker. Otherwise it is a trigger."""
    derived_name: bool = False
    adopt: bool = False
    recover: bool = False
    """Whether TAKOFORM_ADOPT is set."""
    retained: bool = False
    deletes_first: bool = False
    """Whether it has `delete_before_replace`."""


class Decision(Enum):
    CREATE = auto()
    CREATE_IF_DELETED = auto()
    """The existing resource may be the predecessor. Only the engine's delete of it can show that."""
    SWAP = auto()
    """Have the host put the new trigger in the old one's place, in one transaction."""
    TAKE_OVER = auto()
    """Keep the existing resource and its uid, under a new owner id."""
    REFUSE_RETAINED = auto()
    REFUSE_UNPROVED = auto()
    """It looks like this declaration's, and TAKOFORM_ADOPT would take it over."""
    REFUSE_UNFIT = auto()
    REFUSE_TAKEN = auto()


def decide(step: Step, options: CreateOptions, existing: ExistingResource) -> Decision:
    delete_may_come = step is not Step.CREATE_FIRST and not options.retained
    if existing.holder is Holder.LEAVING or (existing.holder is Holder.PREDECESSOR and delete_may_come):
        return Decision.CREATE
    if existing.holder in (Holder.PREDECESSOR, Holder.SAME_LINEAGE):
        return _decide_on_our_own(options, existing)
    if existing.adoptable and options.adopt:
        return Decision.TAKE_OVER
    if existing.holder is Holder.SAME_STACK_AND_RESOURCE and existing.on_our_worker and not options.deletes_first:
        return _decide_on_our_own(options, existing)
    recoverable = existing.adoptable and _looks_like_ours(options, existing)
    if recoverable and options.recover:
        return Decision.TAKE_OVER
    if step is Step.CANNOT_TELL and delete_may_come and _may_be_predecessor(options, existing):
        return Decision.CREATE_IF_DELETED
    if recoverable:
        return Decision.REFUSE_UNPROVED
    return Decision.REFUSE_TAKEN if existing.adoptable else Decision.REFUSE_UNFIT


def _decide_on_our_own(options: CreateOptions, existing: ExistingResource) -> Decision:
    """Decide on a resource that is proved to be this declaration's, and that no delete will come for first."""
    replaced = existing.holder is not Holder.SAME_LINEAGE
    if options.retained:
        may_go_on = existing.identical or options.adopt or not replaced
        return Decision.TAKE_OVER if existing.adoptable and may_go_on else Decision.REFUSE_RETAINED
    if options.worker:
        return Decision.TAKE_OVER
    if replaced and options.deletes_first:
        # Pulumi skipped the delete, so a transform probably set retain_on_delete.
        return Decision.TAKE_OVER if existing.adoptable else Decision.REFUSE_RETAINED
    return Decision.SWAP if replaced or not existing.adoptable else Decision.TAKE_OVER


def _looks_like_ours(options: CreateOptions, existing: ExistingResource) -> bool:
    if (
        options.worker and existing.holder is Holder.SAME_STACK_AND_RESOURCE
    ):  # As it is under `--replace`, whatever else changes.
        return True
    return (
        options.derived_name
        and existing.identical
        and existing.holder in (Holder.SAME_STACK_AND_RESOURCE, Holder.UNRECORDED)
    )


def _may_be_predecessor(options: CreateOptions, existing: ExistingResource) -> bool:
    match existing.holder:
        case Holder.SAME_STACK_AND_RESOURCE:
            return True
        case Holder.SAME_STACK_NAME:  # An alias has renamed it since it was last written.
            return existing.identical
        case Holder.UNRECORDED:
            return existing.identical or options.derived_name
    return False
