"""What every class of worker shares."""

from collections.abc import Mapping, Sequence
from typing import Any

import pulumi
from pulumi import dynamic

from pulumi_takoform.form.call_settings import check_call_token, retry_for_seconds
from pulumi_takoform.resources.arguments import NUMBER, TEXT, Shape, apply_or_call, as_output
from pulumi_takoform.resources.registration import problems_with

Headers = pulumi.Input[Mapping[str, pulumi.Input[str]]]
Statuses = pulumi.Input[Sequence[pulumi.Input[int]]]

_HEADERS = Shape(Mapping, 'a mapping, such as {"X-Api-Key": key}')
_STATUSES = Shape(Sequence, "a list of HTTP statuses, such as [502, 503]", NUMBER)
_DURATION = Shape(str, 'a length of time, such as "2h"')


class WorkerResource(dynamic.Resource):
    """A worker on the embedded host. A trigger needs only these outputs, and its id."""

    name: pulumi.Output[str]
    space: pulumi.Output[str]
    handlers: pulumi.Output[list[str]]


def call_inputs(token: Any, headers: Any, retry_statuses: Any, retry_for: Any, problems: list[str]) -> dict[str, Any]:
    """Give the inputs that say how the host calls a worker. One that is not set stays out of state."""
    token, headers = TEXT.take("token", token, problems), _HEADERS.take("headers", headers, problems)
    statuses = _STATUSES.take("retry_statuses", retry_statuses, problems)
    retry_for = as_output(_DURATION.take("retry_for", retry_for, problems))
    problems += problems_with([(check_call_token, token), (retry_for_seconds, retry_for)])
    if isinstance(headers, Mapping):
        headers = {
            TEXT.take("a header's name", name, problems) or "": TEXT.take("a header's value", value, problems)
            for name, value in headers.items()
        } or None
    return only_those_set(
        token=None if token is None else pulumi.Output.secret(token),
        headers=None if headers is None else pulumi.Output.secret(headers).apply(_with_no_none),
        # An empty list differs from no list only beside retry_for, which has statuses by default.
        retry_statuses=apply_or_call(statuses, lambda given: given or None) if retry_for is None else statuses,
        retry_for=retry_for,
    )


def only_those_set(**inputs: Any) -> dict[str, Any]:
    return {name: value for name, value in inputs.items() if value is not None}


def _with_no_none(headers: Any) -> Any:
    """Turn a header whose variable is unset into an empty one, which is refused. The SDK would drop a None."""
    if not isinstance(headers, Mapping):
        return headers
    return {name: "" if value is None else value for name, value in headers.items()} or None
