"""Turn the arguments that say how a worker is called into its inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

import pulumi

from pulumi_takoform.form.call_settings import WHOLE_SECRETS
from pulumi_takoform.form.setting_rules import check_token, retry_for_seconds
from pulumi_takoform.resources.arguments import NUMBER, TEXT, Shape, apply_or_call, as_output
from pulumi_takoform.resources.auth import AUTH, auth_input
from pulumi_takoform.resources.registration import problems_with

Headers = pulumi.Input[Mapping[str, pulumi.Input[str]]]
Statuses = pulumi.Input[Sequence[pulumi.Input[int]]]

_SHAPES = {
    "headers": Shape(Mapping, 'a mapping, such as {"X-Api-Key": key}'),
    "auth": AUTH,
    "retry_statuses": Shape(Sequence, "a list of HTTP statuses, such as [502, 503]", NUMBER),
    "retry_for": Shape(str, 'a length of time, such as "2h"'),
    "retries": NUMBER,
    "accept_statuses": Shape(Sequence, "a list of HTTP statuses, such as [302]", NUMBER),
}
"""Any other setting is text."""


def setting_inputs(problems: list[str], **arguments: Any) -> dict[str, Any]:
    """Turn the arguments that are call settings into inputs. One that is not set stays out of state."""
    inputs = {
        name: as_output(_SHAPES.get(name, TEXT).take(name, argument, problems)) for name, argument in arguments.items()
    }
    problems += problems_with([(check_token, inputs["token"]), (retry_for_seconds, inputs["retry_for"])])
    inputs["headers"] = _headers_input(inputs["headers"], problems)
    inputs["auth"] = auth_input(inputs["auth"], problems)
    # An empty list is the same as none, except that beside retry_for it turns off the statuses of the default.
    for name in ["accept_statuses"] if inputs["retry_for"] is not None else ["accept_statuses", "retry_statuses"]:
        inputs[name] = apply_or_call(inputs.get(name), lambda statuses: statuses or None)
    return {
        name: pulumi.Output.secret(value) if name in WHOLE_SECRETS else value
        for name, value in only_those_set(**inputs).items()
    }


def only_those_set(**inputs: Any) -> dict[str, Any]:
    return {name: value for name, value in inputs.items() if value is not None}


def _headers_input(headers: Any, problems: list[str]) -> Any:
    if isinstance(headers, Mapping):
        headers = {
            TEXT.take("a header's name", name, problems) or "": TEXT.take("a header's value", value, problems)
            for name, value in headers.items()
        } or None
    return None if headers is None else pulumi.Output.from_input(headers).apply(_with_no_none)


def _with_no_none(headers: Any) -> Any:
    """Turn a header whose variable is unset into an empty one, which is refused. The SDK would drop a None."""
    if not isinstance(headers, Mapping):
        return headers
    return {name: "" if value is None else value for name, value in headers.items()} or None
