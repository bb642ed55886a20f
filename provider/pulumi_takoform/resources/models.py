"""What the resources keep in Pulumi's state. These names are a stored format: see docs/compatibility.md."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.settings import DEFAULT_RETRY_SECONDS
from pulumi_takoform.form.names import IDENTIFIER_PATTERN, NAME_PATTERN, check_name, check_space, check_worker_name
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.form.specs import (
    DEFAULT_TIMEOUT_SECONDS,
    ClosedCron,
    Deployment,
    Identifier,
    TimeoutSeconds,
    Whole,
)

FORMAT = 1
ON_CHANGE = "x-on-change"
UPDATES: Any = {ON_CHANGE: "update"}
REPLACES: Any = {ON_CHANGE: "replace"}


class Connection(BaseModel):
    model_config = ConfigDict(frozen=True)

    endpoint: str | None = Field(None, description="Set for you: the host.", json_schema_extra=UPDATES)
    endpoint_source: Literal["config", "environment"] = Field(
        "environment", description="Set for you: where the endpoint came from.", json_schema_extra=UPDATES
    )
    retry_seconds: float = Field(DEFAULT_RETRY_SECONDS, description="Set for you: when retries end.")


class Inputs(Connection):
    model_config = ConfigDict(strict=True)

    format: Annotated[int, Whole] = Field(FORMAT, description="Set for you: the version of this layout.")
    name: Annotated[str, AfterValidator(check_name)] = Field(
        description="The name on the host.", json_schema_extra=REPLACES | {"pattern": NAME_PATTERN}
    )
    derived_name: bool = Field(False, description="Set for you: whether the name is the default one.")
    space: Annotated[str, AfterValidator(check_space)] = Field(
        description="The space on the host.", json_schema_extra=REPLACES
    )
    adopt: bool = Field(False, description="Take over the resource that has this name, if there is one.")


class OfferingInput(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    id: Identifier
    revision: str = Field(min_length=1)


class TriggerInputs(Inputs):
    """The inputs of a WorkerCronTrigger, as they stand in a plan and in state."""

    cron: ClosedCron = Field(description="When it fires, in UTC.", json_schema_extra=UPDATES)
    worker: Annotated[str, AfterValidator(check_worker_name)] = Field(
        description="The worker's name on the host.", json_schema_extra=REPLACES | {"pattern": IDENTIFIER_PATTERN}
    )
    worker_uid: str | None = Field(None, description="Set for you: the id of an HttpWorker.")
    deployment: Identifier | None = Field(None, description="The worker's deployment on a v1 host.")
    offering: OfferingInput | None = Field(
        None, description="On a v2 host that requires one. Only a new id is a change.", json_schema_extra=REPLACES
    )
    schedule: str | None = Field(None, description="Set for you: the cron in words.")
    gate: Literal["verified", "unverified"] | None = Field(
        None, description="Set for you: whether the worker is known to have a scheduled handler."
    )


class WorkerInputs(Inputs):
    """The inputs of an HttpWorker, as they stand in a plan and in state."""

    versions: Deployment = Field(description="The active deployment.", json_schema_extra=UPDATES)
    timeout_seconds: TimeoutSeconds = Field(
        DEFAULT_TIMEOUT_SECONDS, description="How long one call may take.", json_schema_extra=UPDATES
    )
    handlers: list[str] | None = Field(None, description="Set for you: the handlers that every version declares.")


class State(Connection):
    """The outputs that say which resource this is, and where."""

    uid: str
    space: str
    name: str
    api: str
    form: str
    claim: str
    """Random, and new each time a Pulumi resource creates or adopts this uid."""


def check_format(props: dict[str, Any]) -> None:
    if props.get("format", FORMAT) != FORMAT:
        raise TakoformError("This stack was last updated with a newer pulumi-takoform. Upgrade the package.")


def read_state(outputs: dict[str, Any]) -> State:
    check_format(outputs)
    try:
        return State.model_validate(outputs)
    except ValidationError as error:
        raise TakoformError(f"This resource's state is damaged. {summary_of(error)}") from None


def fields_that(change: dict[str, str], model: type[Inputs]) -> list[str]:
    """The fields marked UPDATES, or those marked REPLACES."""
    extras = {name: field.json_schema_extra for name, field in model.model_fields.items()}
    return [name for name, extra in extras.items() if isinstance(extra, dict) and change.items() <= extra.items()]
