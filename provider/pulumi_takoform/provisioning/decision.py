"""Whether a declaration creates its resource, takes over the one that has its name, or is refused."""

from dataclasses import dataclass
from enum import Enum, auto


class Intent(Enum):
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
class Occupant:
    """The resource that has the wanted name."""

    holder: Holder
    adoptable: bool = True
    """Whether an update could turn it into the wanted one."""
    identical: bool = False


@dataclass(frozen=True)
class Wish:
    default_name: bool = False
    adopt: bool = False
    recover: bool = False
    """Whether TAKOFORM_ADOPT is set."""
    retained: bool = False


class Decision(Enum):
    CREATE = auto()
    CREATE_IF_DELETED = auto()
    """The occupant may be the predecessor. Only the engine's delete of it can show that."""
    RESUME = auto()
    """Go on with the predecessor, which Pulumi counts as deleted, and which is still there."""
    TAKE_OVER = auto()
    REFUSE_KEPT = auto()
    REFUSE_TWIN = auto()
    REFUSE_UNFIT = auto()
    REFUSE_TAKEN = auto()


def decide(intent: Intent, wish: Wish, occupant: Occupant | None) -> Decision:
    if occupant is None:
        return Decision.CREATE
    holder = occupant.holder
    delete_may_come = intent is not Intent.NEW and not wish.retained
    if holder is Holder.LEAVING or (holder is Holder.PREDECESSOR and delete_may_come):
        return Decision.CREATE
    if holder is Holder.PREDECESSOR and intent is Intent.NEW and occupant.adoptable:
        return Decision.RESUME
    twin = wish.default_name and occupant.identical and holder in (Holder.NAMESAKE, Holder.UNRECORDED)
    if occupant.adoptable and (wish.adopt or (twin and wish.recover)):
        return Decision.TAKE_OVER
    if intent is Intent.CANNOT_TELL and delete_may_come and _may_be_predecessor(wish, occupant):
        return Decision.CREATE_IF_DELETED
    if holder is Holder.PREDECESSOR:
        return Decision.REFUSE_KEPT
    if twin:
        return Decision.REFUSE_TWIN
    return Decision.REFUSE_TAKEN if occupant.adoptable else Decision.REFUSE_UNFIT


def _may_be_predecessor(wish: Wish, occupant: Occupant) -> bool:
    match occupant.holder:
        case Holder.NAMESAKE:
            return True
        case Holder.SAME_STACK_NAME:  # An alias has renamed it since it was last written.
            return occupant.identical
        case Holder.UNRECORDED:
            return occupant.identical or wish.default_name
    return False
