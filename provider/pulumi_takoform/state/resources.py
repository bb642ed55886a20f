"""One resource as Pulumi writes it in JSON, in a plan and in a stack's export."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from pulumi_takoform.state.urns import parse_urn

UNKNOWN_TEXT = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
"""What a plan has in place of a value that is not known yet."""
SECRET_TEXT = "[secret]"
"""What a plan has in place of a secret."""
_SECRET_SIGNATURE = "1b47061264138c4ac30d75fd1eb44270"
"""An export has a secret, encrypted or not, as an object with this among its values."""


def _valid_urn(urn: str) -> str:
    parse_urn(urn)
    return urn


UrnText = Annotated[str, AfterValidator(_valid_urn)]


class PulumiModel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True)


class ResourceState(PulumiModel):
    urn: UrnText
    id: str = ""
    parent: UrnText | None = None
    inputs: dict[str, Any] = Field(default_factory=dict)
    outputs: dict[str, Any] = Field(default_factory=dict)
    delete: bool = False
    """Whether it has been replaced, and Pulumi has yet to delete it."""
    pending_replacement: bool = False
    """Whether Pulumi counts it as deleted, and has yet to create its replacement."""
    external: bool = False
    """Whether the program only reads it, with `id=`."""


def has_secret(value: object) -> bool:
    """Tell whether a value in an export is a secret, or has one inside."""
    if isinstance(value, dict):
        return _SECRET_SIGNATURE in value.values() or any(map(has_secret, value.values()))
    return isinstance(value, list) and any(map(has_secret, value))
