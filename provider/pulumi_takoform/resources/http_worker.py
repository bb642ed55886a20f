"""The HttpWorker resource."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pulumi

from pulumi_takoform.form.addresses import check_worker_url
from pulumi_takoform.form.call_settings import SECRETS
from pulumi_takoform.resources.arguments import FLAG, NUMBER, TEXT, Shape, apply_or_call, as_output
from pulumi_takoform.resources.auth import Auth
from pulumi_takoform.resources.options import worker_options
from pulumi_takoform.resources.providers import WorkerProvider
from pulumi_takoform.resources.registration import Registration, problems_with
from pulumi_takoform.resources.worker import WorkerResource
from pulumi_takoform.resources.worker_settings import Headers, Statuses, only_those_set, setting_inputs

Handlers = pulumi.Input[Sequence[pulumi.Input[str]]]


@dataclass(frozen=True)
class WorkerVersion:
    """One version of a worker. It gets `weight` calls in 10,000."""

    url: pulumi.Input[str]
    handlers: Handlers
    weight: pulumi.Input[int] = 10_000


_HANDLERS = Shape(Sequence, 'a list of names, such as ["scheduled"]', TEXT)
_VERSIONS = Shape((list, tuple), "a list of WorkerVersion", Shape((WorkerVersion, dict), "a WorkerVersion"))


class HttpWorker(WorkerResource, module="takoform", name="HttpWorker"):
    """A service that answers the cyclic trigger protocol, as a worker on the embedded host.

    Give `url` and `handlers` for one version, or `versions` for up to eight. They change in place.

    :param url: The service's base URL. The host calls `url` + `/.well-known/cyclic-trigger/go`.
    :param handlers: What the service can handle. A trigger needs `"scheduled"`.
    :param versions: The active deployment, with weights that sum to 10,000.
    :param timeout_seconds: How long one call may take: 300 by default, 3600 at most.
    :param token: Sent with each call as `Authorization: Bearer`. It is a secret in state, even if it is passed plain.
    :param headers: Sent with each call, and secret too.
    :param auth: An OAuth2Client, a GoogleIdToken or a GoogleAccessToken, to send a fetched token in place of `token`.
    :param retry_statuses: The HTTP statuses that are tried again, such as `[502, 503]`.
    :param retry_for: How long to keep trying a call, such as `"2h"`: a minute by default, and 24h at most. With it,
        `retry_statuses` are by default a 429, 502, 503 or 521 that comes within 5 s.
    :param retries: How many times to repeat a try that may have started work, from 1 to 10. It needs `retry_for`.
    :param verify: At `up`, require that each version's service answers as a receiver, and takes the token.
    :param name: The name on the host. By default the logical name and a hash. A change replaces the worker.
    :param space: By default the configured one. A change replaces the worker.
    :param adopt: Take over the worker called `name`, if there is one.
    """

    name: pulumi.Output[str]
    space: pulumi.Output[str]
    adopt: pulumi.Output[bool]
    versions: pulumi.Output[list[dict[str, Any]]]
    handlers: pulumi.Output[list[str]]
    """The handlers that every version declares."""
    timeout_seconds: pulumi.Output[int]
    uid: pulumi.Output[str]
    generation: pulumi.Output[int]

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        url: pulumi.Input[str] | None = None,
        handlers: Handlers | None = None,
        versions: pulumi.Input[Sequence[pulumi.Input[WorkerVersion]]] | None = None,
        timeout_seconds: pulumi.Input[int] = 300,
        token: pulumi.Input[str] | None = None,
        headers: Headers | None = None,
        auth: Auth | None = None,
        retry_statuses: Statuses | None = None,
        retry_for: pulumi.Input[str] | None = None,
        retries: pulumi.Input[int] | None = None,
        verify: pulumi.Input[bool] = False,
        name: pulumi.Input[str] | None = None,
        space: pulumi.Input[str] | None = None,
        adopt: pulumi.Input[bool] = False,
    ) -> None:
        paths = {"url": ["versions[*].url"], "handlers": ["versions[*].handlers"]}
        worker = Registration("HttpWorker", resource_name, worker_options(opts, paths), name, space, adopt)
        problems = worker.problems
        if versions is None and url is not None and handlers is not None:
            handlers = as_output(handlers)
            versions = [WorkerVersion(url, handlers)]
        elif versions is None:
            problems.append('pass url and handlers, such as handlers=["scheduled"], or versions.')
        elif url is not None or handlers is not None:
            problems.append("pass either url and handlers, or versions, not both.")
        versions = _VERSIONS.take("versions", versions, problems)
        known = [v for v in versions if isinstance(v, WorkerVersion)] if isinstance(versions, Sequence) else []
        for version in known:
            TEXT.take("url", version.url, problems)
            _HANDLERS.take("handlers", version.handlers, problems)
            NUMBER.take("weight", version.weight, problems)
        if problems:
            versions = handlers = None
        problems += problems_with([(check_worker_url, version.url) for version in known])
        inputs = {
            "adopt": worker.adopt,
            "versions": apply_or_call(versions, _plain),
            "handlers": handlers,
            "timeout_seconds": NUMBER.take("timeout_seconds", timeout_seconds, problems),
        }
        inputs |= setting_inputs(
            problems,
            token=token,
            headers=headers,
            auth=auth,
            retry_statuses=retry_statuses,
            retry_for=retry_for,
            retries=retries,
        )
        inputs |= only_those_set(
            verify=apply_or_call(FLAG.take("verify", verify, problems), lambda given: given or None)
        )
        provider = WorkerProvider()
        may_be_secret = {name: inputs.get(name) for name in ("versions", "retry_for", *SECRETS)}
        super().__init__(provider, resource_name, worker.props(provider, inputs, {}, may_be_secret), worker.opts)
        self.versions = self.versions.apply(_with_whole_weights)
        self.adopt = pulumi.Output.from_input(worker.adopt)

    @property
    def url(self) -> pulumi.Output[str]:
        """The URL of the version with the most weight."""
        return self.versions.apply(lambda versions: str(max(versions, key=lambda version: version["weight"])["url"]))


def _plain(versions: Any) -> Any:
    """Turn versions into dicts for the engine. Whatever is not a version passes through, for `check` to refuse."""
    if not isinstance(versions, list | tuple):
        return None if isinstance(versions, WorkerVersion) else versions
    return [apply_or_call(version, _fields) for version in versions]


def _fields(version: Any) -> Any:
    fields = vars(version) if isinstance(version, WorkerVersion) else version
    if not isinstance(fields, dict):
        return fields
    return {
        name: [*map(as_output, value)] if isinstance(value, list) else as_output(value)
        for name, value in fields.items()
    }


def _with_whole_weights(versions: Any) -> Any:
    """Make the weights ints again. The engine hands every number back as a float."""
    return versions and [
        version | {"weight": int(version["weight"])} if isinstance(version.get("weight"), float) else version
        for version in versions
    ]
