"""The HttpEndpoint resource."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pulumi

from pulumi_takoform.form.addresses import check_endpoint_url
from pulumi_takoform.form.call_settings import SECRETS
from pulumi_takoform.form.endpoint import Method, check_body
from pulumi_takoform.resources.arguments import NUMBER, TEXT, Shape, apply_or_call, as_output, is_deferred
from pulumi_takoform.resources.auth import Auth
from pulumi_takoform.resources.options import worker_options
from pulumi_takoform.resources.providers import EndpointProvider
from pulumi_takoform.resources.registration import Registration, problems_with
from pulumi_takoform.resources.worker import WorkerResource
from pulumi_takoform.resources.worker_settings import Headers, Statuses, only_those_set, setting_inputs

Body = pulumi.Input[str] | pulumi.Input[Mapping[str, Any]] | pulumi.Input[Sequence[Any]]

_JSON_TYPES = (dict, list, tuple)
_BODY = Shape((str, *_JSON_TYPES), "text, or a dict or a list that is sent as JSON")
_PATHS = {"url": ["query"], "body": ["body_is_json"]}


class HttpEndpoint(WorkerResource, module="takoform", name="HttpEndpoint"):
    """One existing HTTP route, as a worker on the embedded host. Every trigger takes it.

    The other arguments are those of an HttpWorker. Each but `name` and `space` changes in place.

    :param url: Called exactly as given. Its query is a secret in state, even if it is passed plain.
    :param method: `"POST"` by default; or `"GET"`, `"PUT"`, `"PATCH"` or `"DELETE"`.
    :param body: Text, or a dict or a list that is sent as JSON, and may have Outputs in it. It is a secret in state.
    :param expect: Text that the reply must contain. It cannot be a secret.
    :param accept_statuses: Statuses from 300 to 399 that count as a 2xx does, such as `[302]`. None is followed.
    """

    name: pulumi.Output[str]
    space: pulumi.Output[str]
    adopt: pulumi.Output[bool]
    url: pulumi.Output[str]
    """The route: the URL without its query."""
    method: pulumi.Output[str]
    timeout_seconds: pulumi.Output[int]
    uid: pulumi.Output[str]
    generation: pulumi.Output[int]

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        url: pulumi.Input[str],
        method: pulumi.Input[Method] = "POST",
        body: Body | None = None,
        expect: pulumi.Input[str] | None = None,
        accept_statuses: Statuses | None = None,
        timeout_seconds: pulumi.Input[int] = 300,
        token: pulumi.Input[str] | None = None,
        headers: Headers | None = None,
        auth: Auth | None = None,
        retry_statuses: Statuses | None = None,
        retry_for: pulumi.Input[str] | None = None,
        retries: pulumi.Input[int] | None = None,
        name: pulumi.Input[str] | None = None,
        space: pulumi.Input[str] | None = None,
        adopt: pulumi.Input[bool] = False,
    ) -> None:
        endpoint = Registration("HttpEndpoint", resource_name, worker_options(opts, _PATHS), name, space, adopt)
        problems = endpoint.problems
        route, query = _route_and_query(url, problems)
        body_text, body_is_json = _body_as_text(body, problems)
        inputs = {
            "url": route,
            "adopt": endpoint.adopt,
            "handlers": ["scheduled"],
            "method": as_output(TEXT.take("method", method, problems)),
            "timeout_seconds": NUMBER.take("timeout_seconds", timeout_seconds, problems),
            **only_those_set(expect=as_output(TEXT.take("expect", expect, problems)), body_is_json=body_is_json),
        }
        inputs |= setting_inputs(
            problems,
            query=query,
            body=body_text,
            accept_statuses=accept_statuses,
            token=token,
            headers=headers,
            auth=auth,
            retry_statuses=retry_statuses,
            retry_for=retry_for,
            retries=retries,
        )
        provider = EndpointProvider()
        may_be_secret = {name: inputs.get(name) for name in ("url", "expect", "retry_for", *SECRETS)}
        super().__init__(provider, resource_name, endpoint.props(provider, inputs, {}, may_be_secret), endpoint.opts)
        self.adopt = pulumi.Output.from_input(endpoint.adopt)


def _route_and_query(url: Any, problems: list[str]) -> tuple[Any, Any]:
    """Split a URL into its route, which plans and the host show, and its query, which is secret.

    The route of a secret URL stays secret in Pulumi too, since the secret may be in any part of it.
    """
    url = as_output(TEXT.take("url", url, problems))
    problems += problems_with([(check_endpoint_url, url)])
    return apply_or_call(url, _route), apply_or_call(url, _query)


def _route(url: object) -> object:
    return url.partition("?")[0] if isinstance(url, str) else url


def _query(url: object) -> str | None:
    return (url.partition("?")[2] or None) if isinstance(url, str) else None


def _body_as_text(body: Any, problems: list[str]) -> tuple[Any, Any]:
    """Return the body's text, and whether it is JSON. The engine would turn its ints into floats, and drop nulls."""
    body = as_output(_BODY.take("body", body, problems))
    if body is None:
        return None, None
    if found := _json_problems(body) if isinstance(body, _JSON_TYPES) else problems_with([(check_body, body)]):
        problems += found
        return None, None
    is_json = apply_or_call(body, lambda known: isinstance(known, _JSON_TYPES) or None)
    return pulumi.Output.from_input(body).apply(_as_text), is_json


def _json_problems(body: object) -> list[str]:
    """List why the parts of `body` that are already known cannot be written as JSON."""

    def stand_in(value: object) -> None:
        if not is_deferred(value):
            raise TypeError(f"it has a value of type {type(value).__name__}")

    try:
        json.dumps(body, allow_nan=False, default=stand_in)
    except (TypeError, ValueError, RecursionError) as error:
        return [f"body cannot be sent as JSON: {error}."]
    return [] if _has_only_text_keys(body) else ["body cannot be sent as JSON: each key must be a string."]


def _has_only_text_keys(value: object) -> bool:
    """Say whether every key, at any depth, is a string. The SDK answers any other with a traceback."""
    if isinstance(value, dict):
        return all(isinstance(key, str) and _has_only_text_keys(item) for key, item in value.items())
    return not isinstance(value, list | tuple) or all(map(_has_only_text_keys, value))


def _as_text(body: object) -> object:
    """Give the text to send. What has no text becomes False, which `check` refuses."""
    if not isinstance(body, _JSON_TYPES):
        return body if isinstance(body, str | None) else False
    return not _json_problems(body) and json.dumps(body, separators=(",", ":"))
