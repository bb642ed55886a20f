"""What a program knows of one of its resources, beyond the inputs. None of it is kept in state."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pulumi_takoform.form.ownership import Owner


@dataclass(frozen=True)
class DeclaredTrigger:
    """A trigger, as its worker sees it. A value is None if it is secret, or waits for the worker."""

    logical_name: str
    default_name: str | None = None
    name: str | None = None
    space: str | None = None
    refused: bool = False
    wide: bool = False
    """Whether it needs more than the closed grammar."""
    protected: bool = False
    retained: bool = False


@dataclass(frozen=True)
class Declaration:
    logical_name: str = ""
    default_name: str = ""
    """It stands for the resource's place in the program, whatever its name is."""
    project: str = ""
    stack: str = ""
    api: str | None = None
    """The Host API that is configured for new resources."""
    preview: bool = False
    refused: bool = False
    """Whether the constructor has already reported a problem with the arguments."""
    retained: bool = False
    """Whether the constructor was given `retain_on_delete`. Pulumi can also retain a resource without saying so."""
    token_in_config: bool = False
    secret_inputs: Sequence[str] = ()
    """The inputs that no message may quote."""
    worker_handlers: Any = None
    """Of a trigger on an HttpWorker, as is `worker_space`. Either may be unknown."""
    worker_space: Any = None
    triggers: tuple[DeclaredTrigger, ...] = ()
    """Of a worker."""

    def as_owner(self, owner_id: str) -> Owner:
        return Owner(id=owner_id, project=self.project, stack=self.stack, resource=self.default_name)

    def shares_stack_name(self, owner: Owner) -> bool:
        """A stack on another backend can have the same name, so this proves only who an owner is not."""
        return (owner.project, owner.stack) == (self.project, self.stack)
