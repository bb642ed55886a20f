"""Whether a declaration creates its resource, takes over the one that has its name, or is refused."""

from dataclasses import dataclass
from enum import Enum, auto


class Step(Enum):
    """What the engine is about to do with a declaration."""

    NEW = auto()
    """Create it, and delete nothing first."""
    REPLACING = auto()
    """Delete its old resource, unless that is retained, and then create it."""
    CANNOT_TELL = auto()
    """One of the two."""


class Holder(Enum):
    """Whose the resource under the wanted name is."""

    PREDECESSOR = auto()
    """This declaration's, by the stack's state."""
    LEAVING = auto()
    """Another declaration's in this stack, which is being replaced."""
    NAMESAKE = auto()
    """The host records a project, a stack and a resource that are called as ours are."""
    SAME_STACK_NAME = auto()
    """The host records a project and a stack that are called as ours are."""
    ANOTHER_STACK = auto()
    UNRECORDED = auto()


@dataclass(frozen=True)
class ExistingResource:
    """The resource that has the wanted name."""

    holder: Holder
    adoptable: bool = True
    """Whether an update could turn it into the wanted one."""
    identical: bool = False


@dataclass(frozen=True)
class CreateOptions:
    default_name: bool = False
    adopt: bool = False
    recover: bool = False
    """Whether TAKOFORM_ADOPT is set."""
    retained: bool = False


class Decision(Enum):
    CREATE = auto()
    CREATE_IF_DELETED = auto()
    """The existing may be the predecessor. Only the engine's delete of it can show that."""
    RESUME = auto()
    """Go on with the predecessor, which Pulumi counts as deleted, and which is still there."""
    TAKE_OVER = auto()
    REFUSE_KEPT = auto()
    REFUSE_TWIN = auto()
    REFUSE_UNFIT = auto()
    REFUSE_TAKEN = auto()


def decide(step: Step, options: CreateOptions, existing: ExistingResource | None) -> Decision:
    if existing is None:
        return Decision.CREATE
    holder = existing.holder
    delete_may_come = step is not Step.NEW and not options.retained
    if holder is Holder.LEAVING or (holder is Holder.PREDECESSOR and delete_may_come):
        return Decision.CREATE
    if holder is Holder.PREDECESSOR and step is Step.NEW and existing.adoptable:
        return Decision.RESUME
    twin = options.default_name and existing.identical and holder in (Holder.NAMESAKE, Holder.UNRECORDED)
    if existing.adoptable and (options.adopt or (twin and options.recover)):
        return Decision.TAKE_OVER
    if step is Step.CANNOT_TELL and delete_may_come and _may_be_predecessor(options, existing):
        return Decision.CREATE_IF_DELETED
    if holder is Holder.PREDECESSOR:
        return Decision.REFUSE_KEPT
    if twin:
        return Decision.REFUSE_TWIN
    return Decision.REFUSE_TAKEN if existing.adoptable else Decision.REFUSE_UNFIT


def _may_be_predecessor(options: CreateOptions, existing: ExistingResource) -> bool:
    match existing.holder:
        case Holder.NAMESAKE:
            return True
        case Holder.SAME_STACK_NAME:  # An alias has renamed it since it was last written.
            return existing.identical
        case Holder.UNRECORDED:
            return existing.identical or options.default_name
    return False
