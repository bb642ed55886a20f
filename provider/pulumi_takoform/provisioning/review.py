"""One look at a declaration, before anything is done for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pulumi_takoform.client.port import Address, Resource
from pulumi_takoform.provisioning.decision import Decision, Step
from pulumi_takoform.provisioning.declaration import Declaration
from pulumi_takoform.provisioning.stored import Inputs, State, Values

InputsT = TypeVar("InputsT", bound=Inputs)


@dataclass(frozen=True)
class Predecessor:
    """The resource that the stack's state has for a declaration."""

    address: Address
    worker: str | None
    lineage: str | None
    """None if the engine has shown only inputs of format 1."""
    state: State | None = None
    """None if the engine has shown only its inputs."""

    @classmethod
    def from_inputs(cls, inputs: Values) -> "Predecessor":
        return cls((inputs["space"], inputs["name"]), inputs.get("worker"), inputs.get("lineage"))

    @classmethod
    def from_state(cls, state: State) -> "Predecessor":
        return cls(state.address, state.worker, state.lineage, state)


@dataclass
class Review(Generic[InputsT]):
    wanted: InputsT
    """The inputs. They are valid, with a stand-in for each field in `unknown`."""
    declaration: Declaration
    unknown: frozenset[str] = frozenset()
    step: Step | None = None
    """None if the resource exists, and may only change in place."""
    previous: Values = field(default_factory=dict)
    """The inputs that it had, if `step` is None."""
    predecessor: Predecessor | None = None
    is_leaving: Callable[[str], bool] = lambda uid: False
    """Whether a uid is that of a trigger which this preview has planned to give up its name."""
    is_in_state: Callable[[Address], bool] = lambda address: False
    """Whether the engine has shown a resource at this address in the stack's state."""
    old_worker_uid: str | None = None
    """The uid that state has for the worker resource that a trigger was passed. That worker may be being replaced."""

    # The review fills in the rest.
    existing: Resource | None = None
    """The resource that has the wanted name."""
    decision: Decision = Decision.CREATE
    swapped: Resource | None = None
    """The trigger that gives way to the new one, under the wanted name or another."""
    verified: bool = True
    """Whether the worker is known to have a scheduled handler."""

    def knows(self, *fields: str) -> bool:
        return self.unknown.isdisjoint(fields)

    @property
    def cached(self) -> bool:
        """Say whether an earlier answer from the host will do. Right before a real delete, it will not."""
        return self.declaration.preview or (self.step is not Step.DELETE_FIRST and self.existing is None)
