"""What a program knows of one of its resources, beyond the inputs. None of it is kept in state."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pulumi_takoform.form.names import LONGEST_PROGRAM_NAME
from pulumi_takoform.form.ownership import Owner


@dataclass(frozen=True)
class Declaration:
    default_name: str = ""
    """The derived name. It stands for the resource's place in the program, even if the user chose another."""
    former_names: Sequence[str] = ()
    """The default names that it had, by its aliases."""
    program_name: str = ""
    """The name that the program gives the resource: the first argument of its constructor."""
    project: str = ""
    stack: str = ""
    api: str | None = None
    """The Host API that is configured for new resources."""
    preview: bool = False
    refused: bool = False
    """Whether the constructor has already reported a problem with the arguments."""
    retained: bool = False
    """Whether it has `retain_on_delete`, or inherits it. A transformation can also set that, unseen."""
    deletes_first: bool = False
    """Whether it has `delete_before_replace`."""
    ignores_worker: bool = False
    """Whether its `ignore_changes` names `worker`."""
    token_in_config: bool = False
    secret_inputs: Sequence[str] = ()
    """The inputs that no message may quote."""
    worker_handlers: Any = None
    """The handlers of the worker resource that a trigger was passed, if any. They may be unknown."""
    worker_space: Any = None
    """That worker's space. It may be unknown."""

    def as_owner(self, owner_id: str) -> Owner:
        can_be_stored = len(self.program_name) <= LONGEST_PROGRAM_NAME and "\0" not in self.program_name
        program_name = self.program_name if can_be_stored else ""
        return Owner(
            id=owner_id, project=self.project, stack=self.stack, resource=self.default_name, program_name=program_name
        )

    @property
    def names(self) -> tuple[str, ...]:
        """What the host may have recorded as its owner's `resource`."""
        return self.default_name, *self.former_names

    def is_named_by(self, owner: Owner) -> bool:
        """Say whether `owner` has this project, stack and resource."""
        return self.shares_stack_name(owner) and owner.resource in self.names

    def shares_stack_name(self, owner: Owner) -> bool:
        """Say whether `owner` has this project and stack. So can a stack on another backend, so it proves nothing."""
        return (owner.project, owner.stack) == (self.project, self.stack)
