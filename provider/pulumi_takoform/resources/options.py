"""The resource options that a constructor hands to the engine, given those of the user."""

import copy
from collections.abc import Mapping, Sequence
from typing import cast

import pulumi
from pulumi.runtime.mocks import MockMonitor
from pulumi.runtime.settings import get_monitor

from pulumi_takoform.text import quote

_TYPE_PREFIX = "pulumi-python:dynamic/takoform:"
_TRIGGER_TYPES = (f"{_TYPE_PREFIX}WorkerCronTrigger", f"{_TYPE_PREFIX}TimezoneSchedule")
_SAME_OPTIONS = cast(pulumi.ResourceOptions, None)
"""In a transform's result, this makes the engine keep the options that it has."""
_LOST_IN_A_TRANSFORM = ("replacement_trigger", "replace_with", "hide_diffs")
"""The options that the SDK drops or mangles when a transform returns options."""
_CANNOT_DROP_DELETED_WITH = (
    "it inherits a deleted_with that names a worker or a trigger, so Pulumi would skip its delete. That cannot be "
    f"undone beside any of {', '.join(_LOST_IN_A_TRANSFORM)}. Remove deleted_with from its parent."
)


def under_mocks() -> bool:
    """Say whether `pulumi.runtime.set_mocks` stands in for the engine, so that no provider will be called."""
    return isinstance(get_monitor(), MockMonitor)


def worker_options(given: pulumi.ResourceOptions | None, paths: Mapping[str, Sequence[str]]) -> pulumi.ResourceOptions:
    """Give a worker's options. `paths` has, for an argument that an option may name, the inputs that it travels in."""
    opts = _common_options(given)
    # With this option, the engine would delete the worker's triggers before it checks their successors.
    opts.delete_before_replace = None
    for option in ("ignore_changes", "replace_on_changes"):
        if named := getattr(opts, option):
            setattr(opts, option, [*named, *(path for argument in named for path in paths.get(argument, ()))])
    return opts


def trigger_options(given: pulumi.ResourceOptions | None, *, on_worker_resource: bool) -> pulumi.ResourceOptions:
    """Give a trigger's options. Only the embedded host can swap a trigger, and only a worker resource implies that."""
    opts = _common_options(given)
    if not on_worker_resource:  # Without the option, `--replace` creates first, whatever the provider's diff says.
        opts.delete_before_replace = True
    if opts.parent is not None and not under_mocks():
        is_fragile = any(getattr(opts, option) is not None for option in _LOST_IN_A_TRANSFORM)
        opts.transforms = [*(opts.transforms or ()), _inherit_or_refuse if is_fragile else _inherit]
    return opts


def _common_options(given: pulumi.ResourceOptions | None) -> pulumi.ResourceOptions:
    opts = copy.copy(given) if given else pulumi.ResourceOptions()
    # The host deletes nothing with a worker or a trigger, so Pulumi must not skip the delete.
    if getattr(opts.deleted_with, "pulumi_resource_type", "").startswith(_TYPE_PREFIX):
        opts.deleted_with = None
    return opts


async def _inherit(args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult | None:
    """Act on the options that a trigger inherits from its parent. The engine adds those, and shows them only here."""
    if args.type_ not in _TRIGGER_TYPES:  # A trigger's children inherit this transform.
        return None
    opts = _SAME_OPTIONS
    if await _is_deleted_with_ours(args):
        opts = copy.copy(args.opts)
        opts.deleted_with = None
    elif not args.opts.retain_on_delete:
        return None
    return pulumi.ResourceTransformResult({**args.props, "inherits_retention": bool(args.opts.retain_on_delete)}, opts)


async def _inherit_or_refuse(args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult | None:
    """Do the same for a trigger whose own options would not last through a change of them."""
    if args.type_ in _TRIGGER_TYPES and await _is_deleted_with_ours(args):
        pulumi.log.error(f"{args.type_.removeprefix(_TYPE_PREFIX)} {quote(args.name)}: {_CANNOT_DROP_DELETED_WITH}")
        return pulumi.ResourceTransformResult({**args.props, "refused_options": True}, _SAME_OPTIONS)
    return await _inherit(args)


async def _is_deleted_with_ours(args: pulumi.ResourceTransformArgs) -> bool:
    return args.opts.deleted_with is not None and _is_ours(await args.opts.deleted_with.urn.future() or "")


def _is_ours(urn: str) -> bool:
    """Say whether a URN names a worker or a trigger. Its third part lists the parents' types, and then its own."""
    return urn.split("::")[2].rpartition("$")[2].startswith(_TYPE_PREFIX)
