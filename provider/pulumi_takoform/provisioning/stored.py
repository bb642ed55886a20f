"""The inputs and outputs that every resource has. These names are a stored format: see docs/development.md."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.settings import DEFAULT_RETRY_SECONDS
from pulumi_takoform.form.names import NAME_PATTERN, check_name, check_space
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.form.specs import Whole
from pulumi_takoform.state.layout import FORMAT, HIDDEN_KEY, stored_inputs, upgrade

Values = dict[str, Any]
"""Fields by name, in one flat dict. In a preview, a value may be UNKNOWN, or have it inside."""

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
    """Declare a field that only describes the others, so that its change is no change."""
    return Field(default, description=f"Set for you: {description}", json_schema_extra=CHANGES_NOTHING)


def _complete_schema(schema: dict[str, Any], model: Any) -> None:
    schema |= model.schema_rules
    for field in schema["properties"].values():
        field.setdefault(ON_CHANGE, "update")
    properties = stored_inputs(schema["properties"])
    hidden = {"description": "What a diff does not show.", "type": "object", "properties": properties[HIDDEN_KEY]}
    schema["properties"] = properties | {HIDDEN_KEY: hidden}


class Connection(BaseModel):
    """Which host a resource is on, and how long to keep trying it."""

    model_config = ConfigDict(frozen=True)

    endpoint: str | None = Field(None, description="Set for you: the host.")
    endpoint_source: Literal["config", "environment"] = Field(
        "environment", description="Set for you: where the endpoint came from."
    )
    retry_seconds: float = Field(DEFAULT_RETRY_SECONDS, description="Set for you: when retries end.")


class Inputs(Connection):
    """The inputs that every kind of resource has."""

    model_config = ConfigDict(strict=True, json_schema_extra=_complete_schema)
    schema_rules: ClassVar[dict[str, Any]] = {}
    """The rules of the JSON Schema that go across fields."""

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
    lineage: str | None = set_for_you("the part of the owner's id that a replacement inherits.")
    trouble: str | None = Field(None, description="Set by a refresh: why the host may not be running it.")

    @classmethod
    def fields_that(cls, change: str) -> list[str]:
        """List the fields whose change is an "update", or a "replace"."""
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
    """The name of a trigger's worker. A worker has none."""
    cron: str | None = None
    owner_id: str = Field(alias="claim")
    host_id: str | None = None
    """The id of the embedded host's database. An outside host has none, and format 1 did not keep it."""
    change_mark: str = ""
    """New at each update or replacement. The plan check tells an edit from an earlier, equal one by this."""

    @property
    def address(self) -> tuple[str, str]:
        return self.space, self.name

    @property
    def lineage(self) -> str:
        return Owner.model_construct(id=self.owner_id).lineage


def read_state(outputs: dict[str, Any]) -> State:
    """Read a resource's outputs, in any released format."""
    try:
        return State.model_validate(upgrade(outputs))
    except ValidationError as error:
        raise TakoformError(f"This resource's state is damaged. {summary_of(error)}") from None
