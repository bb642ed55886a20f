"""One look at a declaration, before anything is done for it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pulumi_takoform.client.port import Resource
from pulumi_takoform.provisioning.decision import Decision, Step
from pulumi_takoform.provisioning.declaration import Declaration
from pulumi_takoform.provisioning.stored import Inputs, State, Values

InputsT = TypeVar("InputsT", bound=Inputs)


@dataclass(frozen=True)
class Predecessor:
    """The resource that the stack's state has for a declaration."""

    space: str
    name: str
    worker: str | None
    state: State | None = None
    """None if the engine has shown only its inputs."""


@dataclass
class Review(Generic[InputsT]):
    wanted: InputsT
    """Valid, with a stand-in for each field in `unknown`."""
    declaration: Declaration
    unknown: Collection[str] = ()
    step: Step | None = None
    """None if the resource exists, and may only change in place."""
    previous: Values = field(default_factory=dict)
    """The inputs that it had, if `step` is None."""
    predecessor: Predecessor | None = None
    leaving: Collection[str] = ()
    """The uids of this stack's resources that are being replaced."""

    existing: Resource | None = None
    """What has the wanted name. The review fills this in, and the two below."""
    decision: Decision = Decision.CREATE
    verified: bool = True
    """Whether the host is known to accept the create, as far as the worker goes."""

    def knows(self, *fields: str) -> bool:
        return not any(name in self.unknown for name in fields)

    @property
    def cached(self) -> bool:
        """Whether an earlier answer from the host will do. Right before a real delete, it will not."""
        return self.declaration.preview or (self.step is not Step.REPLACING and self.existing is None)
