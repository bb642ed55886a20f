"""What a preview's steps do to triggers and workers."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pulumi_takoform.plan.inputs import TriggerInputs, WorkerInputs, live_trigger, trigger_inputs, worker_inputs
from pulumi_takoform.plan.preview import Diagnostic, Preview, ResourceState, Step, UnreadablePlanError
from pulumi_takoform.text import quote

_ZONED_TYPE = "pulumi-python:dynamic/takoform:TimezoneSchedule"
_TRIGGER_TYPE = "pulumi-python:dynamic/takoform:WorkerCronTrigger"
_WORKER_TYPE = "pulumi-python:dynamic/takoform:HttpWorker"
_STACK_TYPE = "pulumi:pulumi:Stack"
_PROVIDER_INPUTS = "__takoform"


class Action(StrEnum):
    CREATE = "create"
    UPDATE = "update"
    REPLACE = "replace"
    DELETE = "delete"


_ACTIONS: dict[str, Action | None] = {
    "same": None,
    "create": Action.CREATE,
    "update": Action.UPDATE,
    "replace": Action.REPLACE,
    "create-replacement": Action.REPLACE,
    "delete": Action.DELETE,
    "delete-replaced": Action.DELETE,
}
_NOT_CHANGES = {"read", "read-replacement", "refresh", "discard", "discard-replaced", "remove-pending-replace"}


@dataclass(slots=True)
class Trigger:
    urn: str
    action: Action | None
    before: TriggerInputs | None
    """For a create, `live`."""
    after: TriggerInputs | None
    live: TriggerInputs | None
    """The live trigger that a create or a replacement adopts."""
    replace_reasons: list[str]

    @property
    def resource_name(self) -> str:
        return name_in(self.urn)


@dataclass(slots=True)
class Worker:
    urn: str
    action: Action
    before: WorkerInputs | None
    after: WorkerInputs | None


@dataclass(frozen=True)
class Plan:
    errors: list[Diagnostic]
    triggers: list[Trigger]
    workers: list[Worker]
    """Those that change."""
    left_out: int
    """How many unchanged resources the preview counted and did not list."""
    hiding_deletes: list[str]
    """Workers that are replaced in a plan made without --show-replacement-steps.

    A trigger that leaves the program in the same update is deleted with its worker, and such a plan does not say so.
    """


def name_in(urn: str) -> str:
    return urn.split("::", 3)[-1]


def plan_of(preview: Preview) -> Plan:
    by_type = defaultdict(list)
    for step in preview.steps:
        if step.op not in _NOT_CHANGES:
            by_type[_type_in(step.urn)].append(step)
    _decisive(by_type[_STACK_TYPE])  # Every plan has this step, so one that we cannot read is no plan to trust.
    counted = preview.change_summary.same if preview.change_summary else 0
    workers = _decisive(by_type[_WORKER_TYPE])
    return Plan(
        preview.errors,
        [_trigger(step) for step in _decisive(by_type[_TRIGGER_TYPE] + by_type[_ZONED_TYPE])],
        [_worker(step, action) for step in workers if (action := _ACTIONS[step.op])],
        left_out=max(0, counted - sum(step.op == "same" for step in preview.steps)),
        # With --show-replacement-steps, create-replacement comes last.
        hiding_deletes=[step.urn for step in workers if step.op == "replace"],
    )


def _decisive(steps: list[Step]) -> list[Step]:
    """One step for each resource: the one that says what becomes of it."""
    if strange := next((step for step in steps if step.op not in _ACTIONS), None):
        raise UnreadablePlanError(f"The plan has a step that this release does not know: {quote(strange.op)}.")
    # An alias gives the old half of a replacement another URN than the new half.
    replaced = {s.old_state.urn for s in steps if _ACTIONS[s.op] is Action.REPLACE and s.old_state}
    kept = (s for s in steps if not (s.op == "delete-replaced" and s.urn in replaced))
    return sorted({step.urn: step for step in kept}.values(), key=lambda step: (name_in(step.urn), step.urn))


def _type_in(urn: str) -> str:
    parts = urn.split("::", 3)
    if len(parts) < 4:
        raise UnreadablePlanError(f"The plan is damaged: {quote(urn)} is not a URN.")
    return parts[2].rpartition("$")[2]


def _inputs(state: ResourceState | None) -> dict[str, Any]:
    """Give a resource's inputs in one flat dict. State format 2 nests those that only the provider reads."""
    if state is None:
        return {}
    nested = state.inputs.get(_PROVIDER_INPUTS)
    return state.inputs | nested if isinstance(nested, dict) else state.inputs


def _worker(step: Step, action: Action) -> Worker:
    before = None if action is Action.CREATE else worker_inputs(_inputs(step.old_state))
    after = None if action is Action.DELETE else worker_inputs(_inputs(step.new_state))
    return Worker(step.urn, action, before, after)


def _trigger(step: Step) -> Trigger:
    action = _ACTIONS[step.op]
    after = None if action is Action.DELETE else _trigger_inputs(step.new_state)
    live = live_trigger(_inputs(step.new_state)) if action in (Action.CREATE, Action.REPLACE) else None
    before = live if action is Action.CREATE else _trigger_inputs(step.old_state)
    reasons = step.replace_reasons or []
    if action is Action.REPLACE and before and after:
        reasons = _full_reasons(reasons, before, after)
    return Trigger(step.urn, action, before, after, live, reasons)


def _full_reasons(given: list[str], before: TriggerInputs, after: TriggerInputs) -> list[str]:
    """Of a trigger that is replaced with its worker, Pulumi gives no reason, or the worker alone."""
    reworked = None not in (before.worker_uid, after.worker_uid) and before.worker_uid != after.worker_uid
    reasons = given or (["worker"] if reworked or before.worker != after.worker else [])
    return ["space", *reasons] if before.space != after.space and "space" not in reasons else reasons


def _trigger_inputs(state: ResourceState | None) -> TriggerInputs:
    return trigger_inputs(_inputs(state), zoned=state is not None and _type_in(state.urn) == _ZONED_TYPE)
