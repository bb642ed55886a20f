"""One call of `check`, with what is known about it."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pulumi.output import Unknown
from pulumi.runtime.rpc import UNKNOWN

from pulumi_takoform.client.port import Resource
from pulumi_takoform.resources.models import Inputs

Props = dict[str, Any]
InputsT = TypeVar("InputsT", bound=Inputs)


def is_unknown(value: object) -> bool:
    """Whether a preview does not know all of `value` yet."""
    if isinstance(value, dict):
        return any(map(is_unknown, value.values()))
    if isinstance(value, list):
        return any(map(is_unknown, value))
    return isinstance(value, Unknown) or value == UNKNOWN


@dataclass
class Review(Generic[InputsT]):
    wanted: InputsT
    """Valid, with a stand-in for each field in `unknown`."""
    unknown: set[str]
    hints: Props
    """What the resource's constructor knew. It is not kept in state."""
    olds: Props
    """Empty when the engine is about to make a resource: for a create, and for a replacement."""
    replaced: Props | None = None
    """The outputs of the resource that will be deleted first, if the engine has let on."""
    existing: Resource | None = None
    """What has the wanted name now."""

    @property
    def destructive(self) -> bool:
        """Whether a delete may follow. `pulumi up --replace` shows only as a name that is already there."""
        return self.replaced is not None or self.existing is not None

    @property
    def cached(self) -> bool:
        """Whether an earlier answer from the host will do. Right before a real delete, it will not."""
        return bool(self.hints.get("preview")) or not self.destructive
