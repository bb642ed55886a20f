"""Between the engine's dicts and typed values."""

import json
from typing import Any

from pulumi.output import UNKNOWN as PULUMI_UNKNOWN
from pulumi.output import Unknown
from pulumi.runtime.rpc import UNKNOWN as WIRE_UNKNOWN
from pydantic import ValidationError

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.provisioning.declaration import Declaration, DeclaredTrigger
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.provisioner import LocatedResource
from pulumi_takoform.provisioning.stored import FORMAT, UNKNOWN, State, Values

Props = dict[str, Any]
"""As the engine has them."""


def from_engine(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: from_engine(item) for key, item in value.items()}
    if isinstance(value, list):
        return [from_engine(item) for item in value]
    return UNKNOWN if isinstance(value, Unknown) or value == WIRE_UNKNOWN else value


def to_engine(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: to_engine(item) for key, item in value.items()}
    if isinstance(value, list):
        return [to_engine(item) for item in value]
    return PULUMI_UNKNOWN if value is UNKNOWN else value


def take_apart(news: Props) -> tuple[Values, Declaration]:
    """The inputs, and the rest of what `resources.registration` packed."""
    given: Values = from_engine(news)
    packed = given.pop("declaration", {})
    facts = json.loads(packed.pop("known", "{}")) | packed
    triggers = tuple(DeclaredTrigger(**trigger) for trigger in json.loads(facts.pop("triggers", "[]")))
    declared = {name: facts.pop(name) for name in [*facts] if name in Declaration.__dataclass_fields__}
    return given | facts, Declaration(**declared, triggers=triggers)


def check_format(props: Props) -> None:
    if props.get("format", FORMAT) != FORMAT:
        raise TakoformError("This stack was last updated with a newer pulumi-takoform. Upgrade the package.")


def state_in(outputs: Props) -> State:
    check_format(outputs)
    try:
        return State.model_validate(outputs)
    except ValidationError as error:
        raise TakoformError(f"This resource's state is damaged. {summary_of(error)}") from None


def outputs_of(kind: ResourceKind[Any], inputs: Props, located: LocatedResource) -> Props:
    resource = located.resource
    assert resource.content is not None
    observed = kind.observed(resource.content, inputs)
    found = {
        "format": FORMAT,
        "endpoint": located.host.endpoint,
        "api": located.host.api,
        "form": resource.form,
        # A refresh adds nothing to a state from before digests were kept, or it would count as a change.
        "form_digest": inputs.get("form_digest") or (resource.form_digest if "uid" not in inputs else None),
        "space": resource.space,
        "name": resource.name,
        "uid": resource.uid,
        "generation": resource.generation,
        "claim": located.owner_id,
        "default_name": located.default_name or None,
        "trouble": resource.trouble or observed.get("trouble"),
        **({"offering": vars(resource.offering)} if resource.offering else {}),
    }
    outputs = inputs | observed | found
    return {name: value for name, value in outputs.items() if value is not None and not name.startswith("live_")}
