"""What every resource keeps in Pulumi's state. These names are a stored format: see docs/compatibility.md."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from pulumi_takoform.client.settings import DEFAULT_RETRY_SECONDS
from pulumi_takoform.form.names import NAME_PATTERN, check_name, check_space
from pulumi_takoform.form.specs import Whole

FORMAT = 1
Values = dict[str, Any]
"""Fields by name. In a preview, a value may be UNKNOWN, or have it inside."""

ON_CHANGE = "x-on-change"
REPLACES: Any = {ON_CHANGE: "replace"}
CHANGES_NOTHING: Any = {ON_CHANGE: "nothing"}
"""A change to an input with neither mark is an update."""

UNKNOWN: Any = object()
"""A value that a preview does not know yet. It equals no value in state."""


def is_unknown(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(is_unknown, value.values()))
    if isinstance(value, list):
        return any(map(is_unknown, value))
    return value is UNKNOWN


def set_for_you(description: str, default: object = None) -> Any:
    """A field that only describes the others, so its change is no change."""
    return Field(default, description=f"Set for you: {description}", json_schema_extra=CHANGES_NOTHING)


def _complete_schema(schema: Values, model: Any) -> None:
    schema |= model.schema_rules
    for field in schema["properties"].values():
        field.setdefault(ON_CHANGE, "update")


class Connection(BaseModel):
    model_config = ConfigDict(frozen=True)

    endpoint: str | None = Field(None, description="Set for you: the host.")
    endpoint_source: Literal["config", "environment"] = Field(
        "environment", description="Set for you: where the endpoint came from."
    )
    retry_seconds: float = Field(DEFAULT_RETRY_SECONDS, description="Set for you: when retries end.")


class Inputs(Connection):
    model_config = ConfigDict(strict=True, json_schema_extra=_complete_schema)
    schema_rules: ClassVar[Values] = {}
    """For the JSON Schema: the rules that go across fields."""

    format: Annotated[int, Whole] = set_for_you("the version of this layout.", FORMAT)
    name: Annotated[str, AfterValidator(check_name)] = Field(
        description="The name on the host.", json_schema_extra=REPLACES | {"pattern": NAME_PATTERN}
    )
    derived_name: bool = set_for_you("whether the name is the default one.", False)
    space: Annotated[str, AfterValidator(check_space)] = Field(
        description="The space on the host.", json_schema_extra=REPLACES
    )
    adopt: bool = Field(
        False, description="Take over the resource that has this name, if any.", json_schema_extra=CHANGES_NOTHING
    )
    trouble: str | None = Field(None, description="Set by a refresh: why the host may not be running it.")

    @classmethod
    def fields_that(cls, change: str) -> list[str]:
        """The fields whose change is an "update", or a "replace"."""
        extras: Values = {name: field.json_schema_extra or {} for name, field in cls.model_fields.items()}
        return [name for name, extra in extras.items() if extra.get(ON_CHANGE, "update") == change]


class State(Connection):
    """The outputs that say which resource this is, and where."""

    uid: str
    space: str
    name: str
    api: str
    form: str
    form_digest: str | None = None
    worker: str | None = None
    """Of a trigger: its worker's name."""
    owner_id: str = Field(alias="claim")
    default_name: str = ""

    @property
    def address(self) -> tuple[str, str]:
        return self.space, self.name
