"""Between the engine's dicts and typed values."""

import json
from typing import Any

from pulumi.output import UNKNOWN as PULUMI_UNKNOWN
from pulumi.output import Unknown
from pulumi.runtime.rpc import UNKNOWN as WIRE_UNKNOWN

from pulumi_takoform.client.settings import STACK_SETTINGS, from_environment
from pulumi_takoform.provisioning.declaration import Declaration
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.locating import LocatedResource, id_of
from pulumi_takoform.provisioning.stored import UNKNOWN, Values
from pulumi_takoform.state.layout import FORMAT, upgrade, without_defaults

Props = dict[str, Any]
"""A resource's inputs or outputs, as the engine has them."""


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
    """Split what `resources.registration` packed into the inputs and the declaration."""
    given: Values = from_engine(news)
    packed = given.pop("declaration", {})
    given |= json.loads(packed.pop("known", "{}")) | packed
    given = with_own_environment(given)
    declared = {name: given.pop(name) for name in Declaration.__dataclass_fields__ if name in given}
    if given.pop("inherits_retention", False):
        declared["retained"] = True
    if given.pop("refused_options", False):
        declared["refused"] = True
    return upgrade(given), Declaration(**declared)


def with_own_environment(given: Values) -> Values:
    """Read what stack config leaves open from this process's environment, and fill in the default space.

    Where this process has no such variable, the program's value stands.
    """
    values = dict(given)
    for name in values.pop("unconfigured", ()):
        if text := from_environment(STACK_SETTINGS[name].variable):
            values[name] = STACK_SETTINGS[name].parse(text)
    if (default_space := values.pop("default_space", None)) and values.get("space") is None:
        values["space"] = default_space
    return values


def outputs_of(kind: ResourceKind[Any], inputs: Values, located: LocatedResource) -> Props:
    """Give the outputs that state keeps. They are flat in every format."""
    resource = located.resource
    assert resource.content is not None
    observed = kind.observed(resource.content, inputs)
    found = {
        "format": FORMAT,
        "endpoint": located.host.endpoint,
        "host_id": id_of(located.host),
        "api": located.host.api,
        "form": resource.form,
        # A refresh adds nothing to a state from before digests were kept, or it would count as a change.
        "form_digest": inputs.get("form_digest") or (resource.form_digest if "uid" not in inputs else None),
        "space": resource.space,
        "name": resource.name,
        "uid": resource.uid,
        "generation": resource.generation,
        "claim": located.owner_id,
        "settings_revision": located.settings_revision or inputs.get("settings_revision"),
        "lineage": None,  # It is part of the owner's id.
        "trouble": resource.trouble or observed.get("trouble"),
        **({"offering": vars(resource.offering)} if resource.offering else {}),
    }
    outputs = without_defaults(inputs | observed | found)
    return {name: value for name, value in outputs.items() if value is not None and not name.startswith("live_")}
