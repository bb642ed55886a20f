"""What a preview's steps do to triggers and workers."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from pulumi_takoform.plan.preview import Diagnostic, Preview, Step, UnreadablePlanError
from pulumi_takoform.plan.shown import shown_text
from pulumi_takoform.plan.trigger_inputs import TriggerInputs, adopted_trigger, trigger_inputs
from pulumi_takoform.plan.worker_inputs import Request, WorkerAddress, WorkerInputs, worker_inputs
from pulumi_takoform.state.layout import is_format_1, upgrade
from pulumi_takoform.state.resources import ResourceState
from pulumi_takoform.state.urns import STACK_TYPE, TRIGGER_TYPES, WORKER_TYPES, parse_urn, program_name
from pulumi_takoform.text import quote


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
_IGNORED_OPS = {"read", "read-replacement", "refresh", "discard", "discard-replaced", "remove-pending-replace"}


class Stored(NamedTuple):
    """What the stack's state has of a resource before the update, beside its inputs."""

    parent_name: str = ""
    change_mark: str | None = None


@dataclass(slots=True, eq=False)
class PlannedTrigger:
    urn: str
    action: Action | None
    """None if it does not change."""
    before: TriggerInputs | None
    """For a create, the trigger that it adopts, if any."""
    after: TriggerInputs | None
    adopted: TriggerInputs | None
    """The live trigger that a create or a replacement adopts."""
    replace_reasons: list[str]
    stored: Stored


@dataclass(slots=True, eq=False)
class PlannedWorker:
    urn: str
    action: Action | None
    """None if it does not change."""
    before: WorkerInputs | None
    after: WorkerInputs | None
    stored: Stored


Planned = PlannedTrigger | PlannedWorker


@dataclass(frozen=True)
class Plan:
    errors: list[Diagnostic]
    triggers: list[PlannedTrigger]
    workers: list[PlannedWorker]
    unlisted: int
    """How many unchanged resources the preview counted and did not list."""
    workers_hiding_deletes: list[str]
    """The URNs of workers that are replaced delete-first, in a plan made without --show-replacement-steps.

    A trigger that leaves the program in the same update is deleted with its worker, and such a plan does not say so.
    """

    def old_worker(self, trigger: PlannedTrigger) -> PlannedWorker | None:
        """Find the worker that a trigger calls before the update, if the plan shows it."""
        address = trigger.before and trigger.before.worker_address
        return self._workers_before.get(address) if address else None

    def new_worker(self, trigger: PlannedTrigger) -> PlannedWorker | None:
        """Find the worker that a trigger calls after the update, if the plan shows it."""
        address = trigger.after and trigger.after.worker_address
        return self._workers_after.get(address) if address else None

    def old_request(self, trigger: PlannedTrigger) -> Request | None:
        worker = self.old_worker(trigger)
        return worker.before.request if worker and worker.before else None

    def new_request(self, trigger: PlannedTrigger) -> Request | None:
        worker = self.new_worker(trigger)
        return worker.after.request if worker and worker.after else None

    def workers_of(self, trigger: PlannedTrigger) -> set[PlannedWorker]:
        """Find the workers that a trigger calls before the update or after it."""
        return {worker for worker in (self.old_worker(trigger), self.new_worker(trigger)) if worker}

    @cached_property
    def by_urn(self) -> dict[str, Planned]:
        resources: list[Planned] = [*self.triggers, *self.workers]
        return {resource.urn: resource for resource in resources}

    @cached_property
    def _workers_before(self) -> dict[WorkerAddress | None, PlannedWorker]:
        return {worker.before.address: worker for worker in self.workers if worker.before}

    @cached_property
    def _workers_after(self) -> dict[WorkerAddress | None, PlannedWorker]:
        return {worker.after.address: worker for worker in self.workers if worker.after}


def plan_of(preview: Preview) -> Plan:
    stack, triggers, workers = list[Step](), list[Step](), list[Step]()
    steps_by_type = {STACK_TYPE: stack} | dict.fromkeys(TRIGGER_TYPES, triggers) | dict.fromkeys(WORKER_TYPES, workers)
    for step in preview.steps:
        if step.op not in _IGNORED_OPS and (steps := steps_by_type.get(parse_urn(step.urn).type)) is not None:
            if step.op not in _ACTIONS:
                raise UnreadablePlanError(f"The plan has a step that this release does not know: {quote(step.op)}.")
            steps.append(step)
    unchanged = preview.change_summary.same if preview.change_summary else 0
    return Plan(
        preview.errors,
        [_trigger(step) for step in _one_step_each(triggers)],
        [_worker(step) for step in _one_step_each(workers)],
        unlisted=max(0, unchanged - sum(step.op == "same" for step in preview.steps)),
        workers_hiding_deletes=_workers_hiding_deletes(workers),
    )


def _one_step_each(steps: list[Step]) -> list[Step]:
    """Keep, for each resource, the step that says what becomes of it. Sort them by name."""
    # An alias gives the old half of a replacement another URN than the new half.
    replaced = {step.old_state.urn for step in steps if _ACTIONS[step.op] is Action.REPLACE and step.old_state}

    def deletes_an_old_half(step: Step) -> bool:
        left_by_an_earlier_update = bool(step.old_state and step.old_state.delete)
        return step.op == "delete-replaced" and (step.urn in replaced or left_by_an_earlier_update)

    by_urn = {step.urn: step for step in steps if not deletes_an_old_half(step)}
    return sorted(by_urn.values(), key=lambda step: (program_name(step.urn), step.urn))


def _workers_hiding_deletes(steps: list[Step]) -> list[str]:
    """Find the workers that a provider with state format 1 replaces. It deleted them first, and later ones do not."""
    if any(step.op == "create-replacement" for step in steps):  # The plan shows replacement steps.
        return []
    replacements = (step for step in steps if step.op == "replace")
    return sorted(step.urn for step in replacements if step.new_state and is_format_1(step.new_state.inputs))


def _inputs(state: ResourceState | None) -> dict[str, Any]:
    return upgrade(state.inputs if state else {})


def _stored(state: ResourceState | None) -> Stored:
    if state is None:
        return Stored()
    parent_name = program_name(state.parent) if state.parent else ""
    return Stored(parent_name, shown_text(state.outputs.get("change_mark")))


def _worker(step: Step) -> PlannedWorker:
    action, new_inputs = _ACTIONS[step.op], _inputs(step.new_state)
    live_names = {field: new_inputs.get(f"live_{field}") for field in ("query_names", "header_names")}
    before = None if action is Action.CREATE else worker_inputs(live_names | _inputs(step.old_state))
    after = None if action is Action.DELETE else worker_inputs(new_inputs)
    return PlannedWorker(step.urn, action, before, after, _stored(step.old_state))


def _trigger(step: Step) -> PlannedTrigger:
    action, new_inputs = _ACTIONS[step.op], _inputs(step.new_state)
    after = None if action is Action.DELETE else trigger_inputs(new_inputs)
    adopted = adopted_trigger(new_inputs) if action in (Action.CREATE, Action.REPLACE) else None
    before = adopted if action is Action.CREATE else trigger_inputs(_inputs(step.old_state))
    reasons = set(step.replace_reasons or ())  # Pulumi lists them in another order from one preview to the next.
    if action is Action.REPLACE and before and after:
        reasons = _complete_reasons(reasons, before, after)
    return PlannedTrigger(step.urn, action, before, after, adopted, sorted(reasons), _stored(step.old_state))


def _complete_reasons(given: set[str], before: TriggerInputs, after: TriggerInputs) -> set[str]:
    """Add the reasons that Pulumi leaves out when a trigger is replaced together with its worker."""
    new_uid = None not in (before.worker_uid, after.worker_uid) and before.worker_uid != after.worker_uid
    reasons = given or ({"worker"} if new_uid or before.worker != after.worker else set())
    return reasons | {"space"} if before.space != after.space else reasons
