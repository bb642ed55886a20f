"""What a preview's steps do to triggers and workers."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pulumi_takoform.cron.grammar import CronError, parse
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.form.gate import SCHEDULED
from pulumi_takoform.plan.preview import Preview, ResourceState, Step, UnreadablePlanError
from pulumi_takoform.text import quote

TRIGGER_TYPE = "pulumi-python:dynamic/takoform:WorkerCronTrigger"
WORKER_TYPE = "pulumi-python:dynamic/takoform:HttpWorker"
_STACK_TYPE = "pulumi:pulumi:Stack"
_UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
_SECRET = "[secret]"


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


@dataclass(frozen=True, slots=True)
class Declared:
    """A trigger's inputs. A value is None if the plan hides it, and `hidden` then says how."""

    cron: str | None
    worker: str | None
    space: str | None
    name: str | None
    hidden: dict[str, str]
    verified: bool
    worker_uid: object
    adopt: bool

    @property
    def schedule(self) -> Cron | None:
        try:
            return parse(self.cron) if self.cron else None
        except CronError:  # Read from a host by a refresh.
            return None

    @property
    def target(self) -> tuple[str, str] | None:
        return (self.space, self.worker) if self.space and self.worker else None


@dataclass(frozen=True, slots=True)
class Trigger:
    urn: str
    action: Action | None
    before: Declared | None
    after: Declared | None
    replace_reasons: list[str]

    @property
    def resource_name(self) -> str:
        return name_in(self.urn)


@dataclass(frozen=True)
class Plan:
    preview: Preview
    triggers: list[Trigger]
    workers_losing_handler: set[tuple[str, str]]
    left_out: int
    """How many unchanged resources the preview counted and did not list."""
    hiding_deletes: list[str]
    """Workers that are replaced in a plan made without --show-replacement-steps.

    A trigger that leaves the program in the same update is deleted with its worker, and such a plan does not say so.
    """


def name_in(urn: str) -> str:
    return urn.split("::", 3)[-1]


def plan_of(preview: Preview) -> Plan:
    _decisive(preview, _STACK_TYPE)  # Every plan has this step, so one that we cannot read is no plan to trust.
    shown = sum(step.op == "same" for step in preview.steps)
    left_out = max(0, (preview.change_summary or {}).get("same", 0) - shown)
    workers = _decisive(preview, WORKER_TYPE)
    losing = {
        (str(_inputs(step.old_state).get("space")), str(_inputs(step.old_state).get("name")))
        for step in workers
        if step.op == "update" and _has_handler(step.old_state) is not False and _has_handler(step.new_state) is False
    }
    hiding = [step.urn for step in workers if step.op == "replace"]  # With the flag, create-replacement comes last.
    return Plan(preview, [_trigger(step) for step in _decisive(preview, TRIGGER_TYPE)], losing, left_out, hiding)


def _decisive(preview: Preview, type_token: str) -> list[Step]:
    """One step for each resource of a type: the one that says what becomes of it."""
    steps = [s for s in preview.steps if _type_in(s.urn) == type_token and s.op not in _NOT_CHANGES]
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
    return state.inputs if state else {}


def _has_handler(state: ResourceState | None) -> bool | None:
    handlers = _inputs(state).get("handlers")
    return SCHEDULED in handlers if isinstance(handlers, list) else None


def _trigger(step: Step) -> Trigger:
    action = _ACTIONS[step.op]
    before = None if action is Action.CREATE else _declared(step.old_state)
    after = None if action is Action.DELETE else _declared(step.new_state)
    reasons = step.replace_reasons or []
    if action is Action.REPLACE and before and after:
        reasons = _full_reasons(reasons, before, after)
    return Trigger(step.urn, action, before, after, reasons)


def _full_reasons(given: list[str], before: Declared, after: Declared) -> list[str]:
    """Of a trigger that is replaced with its worker, Pulumi gives no reason, or the worker alone."""
    reworked = None not in (before.worker_uid, after.worker_uid) and before.worker_uid != after.worker_uid
    reasons = given or (["worker"] if reworked or before.worker != after.worker else [])
    return ["space", *reasons] if before.space != after.space and "space" not in reasons else reasons


def _declared(state: ResourceState | None) -> Declared:
    inputs = _inputs(state)
    shown: dict[str, str] = {}
    hidden: dict[str, str] = {}
    for field in ("cron", "worker", "space", "name"):
        value = inputs.get(field)
        if value == _SECRET or isinstance(value, dict):
            hidden[field] = "secret"
        elif value == _UNKNOWN or not isinstance(value, str):
            hidden[field] = "not known until `up`"
        else:
            shown[field] = value
    verified = inputs.get("gate") == "verified"
    return Declared(
        shown.get("cron"),
        shown.get("worker"),
        shown.get("space"),
        shown.get("name"),
        hidden,
        verified,
        inputs.get("worker_uid"),
        inputs.get("adopt", False) is not False,  # One that is unknown or secret may be True.
    )
