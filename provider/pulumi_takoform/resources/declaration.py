"""The program's side of both resources: what a constructor hands to the engine.

This runs once for each resource in every preview, so it imports nothing heavy, and plain values stay plain. The SDK
makes an Output of each top-level prop, which is most of what a resource costs, so there are few of them.
"""

import gc
import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import pulumi

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.settings import from_environment, normal_endpoint, retry_seconds
from pulumi_takoform.form.names import DEFAULT_SPACE, check_name, check_space, derive_name
from pulumi_takoform.resources.arguments import FLAG, TEXT, is_deferred
from pulumi_takoform.text import quote

T = TypeVar("T")
Rule = tuple[Callable[[str], object], object]

_declared = itertools.count(1)
_LARGE_PROGRAM = 100
_RARE_COLLECTIONS = 100_000


def settled(value: Any) -> Any:
    """An awaitable as an Output, which can be read more than once; anything else as it is."""
    return pulumi.Output.from_input(value) if is_deferred(value) else value


def then(value: Any, function: Callable[[Any], T]) -> T | pulumi.Output[T]:
    return pulumi.Output.from_input(value).apply(function) if is_deferred(value) else function(value)


def _config(key: str) -> str | None:
    return str(pulumi.runtime.get_config(f"takoform:{key}") or "").strip() or None


def connection_props() -> dict[str, Any]:
    """Raises TakoformError for a setting that is malformed."""
    endpoint = _config("endpoint") or from_environment("ENDPOINT")
    return {
        "endpoint": endpoint and normal_endpoint(endpoint),
        "endpoint_source": "config" if _config("endpoint") else "environment",
        "retry_seconds": retry_seconds(_config("retrySeconds") or from_environment("RETRY_SECONDS")),
    }


def space_or_default(space: pulumi.Input[str] | None) -> Any:
    return then(
        space,
        lambda given: (_config("space") or from_environment("SPACE") or DEFAULT_SPACE) if given is None else given,
    )


def declare(
    kind: str,
    logical_name: str,
    opts: pulumi.ResourceOptions,
    *,
    name: pulumi.Input[str] | None,
    space: pulumi.Input[str] | None,
    adopt: pulumi.Input[bool] | None,
    rules: Sequence[Rule],
    problems: list[str],
) -> dict[str, Any]:
    """The props that both resources have. `check` takes `declaration` apart: its `inputs` go into state, and the rest
    are hints, which do not.

    A preview ends at its first failed check, so what can be refused here is reported here, for every resource. The
    resource is still registered, and fails its check: one that was left out would be deleted.
    """
    if next(_declared) == _LARGE_PROGRAM:
        _collect_rarely()
    name, space = settled(TEXT.take("name", name, problems)), space_or_default(TEXT.take("space", space, problems))
    adopt = FLAG.take("adopt", adopt, problems)
    for rule, value in [*rules, (check_name, name), (check_space, space)]:
        try:
            if isinstance(value, str):
                rule(value)
        except ValueError as error:
            problems.append(str(error))
    try:
        connection = connection_props()
    except TakoformError as error:
        connection = {}
        problems.append(str(error))
    for problem in problems:
        pulumi.log.error(f"{kind} {quote(logical_name)}: {problem}")
    derived = _derived_name(kind, logical_name, opts.parent)
    flags = {
        "refused": problems,
        "preview": pulumi.runtime.is_dry_run(),
        "retained": opts.retain_on_delete,
        "token_in_config": _config("token"),
    }
    inputs = connection | {"derived_name": then(name, lambda given: given is None)}
    return ({} if adopt is False else {"adopt": adopt}) | {
        "name": then(name, lambda given: derived if given is None else given),
        "space": space,
        "uid": None,
        "generation": None,
        "declaration": {"key": derived, "inputs": inputs} | {flag: True for flag, value in flags.items() if value},
    }


def deleting_first(opts: pulumi.ResourceOptions | None) -> pulumi.ResourceOptions:
    """Without this option, `pulumi up --replace` creates first, whatever the provider's diff says."""
    ours = pulumi.ResourceOptions(delete_before_replace=True)
    return pulumi.ResourceOptions.merge(opts, ours) if opts else ours


def _collect_rarely() -> None:
    """A large program otherwise spends a third of its time in the garbage collector, which walks the SDK's pending
    futures again and again, and finds them all alive."""
    if 0 < gc.get_threshold()[0] < _RARE_COLLECTIONS:
        gc.set_threshold(_RARE_COLLECTIONS)


def _derived_name(kind: str, logical_name: str, parent: pulumi.Resource | None) -> str | pulumi.Output[str]:
    project, stack = pulumi.get_project(), pulumi.get_stack()
    if parent is None:
        return derive_name(logical_name, project, stack, "", kind)

    async def under_parent() -> str:  # Not `urn.apply`, which would make the name depend on the parent.
        return derive_name(logical_name, project, stack, await parent.urn.future() or "", kind)

    return pulumi.Output.from_input(under_parent())
