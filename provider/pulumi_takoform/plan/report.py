"""The result of a plan check. Its JSON form is public, and its schema is in schema/."""

from collections.abc import Collection
from datetime import datetime
from functools import lru_cache

from pydantic import BaseModel, Field

from pulumi_takoform.cron.api import Cron, Grammar
from pulumi_takoform.plan.changes import Action, Plan, Trigger, Worker, name_in
from pulumi_takoform.plan.inputs import TriggerInputs, Version, WorkerInputs
from pulumi_takoform.plan.rules import RULES, Severity
from pulumi_takoform.plan.rules.context import Context

_NEXT_RUNS = 3


class Side(BaseModel):
    """A trigger before or after its change. A value is null if it is unknown or secret."""

    cron: str | None
    grammar: Grammar
    timezone: str | None = Field(description="Also null for a WorkerCronTrigger, which is in UTC.")
    schedule: str = Field(description="The cron in words.")
    worker: str | None
    space: str | None
    name: str | None = Field(description="The name on the host.")


class Change(BaseModel):
    urn: str
    resource: str = Field(description="The name in the program.")
    action: Action
    before: Side | None = Field(description="For a create, the live trigger that it adopts.")
    after: Side | None
    replace_reasons: list[str] = Field(description="The arguments that force a replacement.")
    next: list[datetime] = Field(description="The next runs after the change.")


class WorkerSide(BaseModel):
    """A worker before or after its change. A value is null if it is unknown or secret."""

    space: str | None
    name: str | None = Field(description="The name on the host.")
    versions: list[Version] | None
    timeout_seconds: int | None
    has_token: bool
    has_headers: bool
    retry_statuses: list[int] | None
    verify: bool | None


class WorkerChange(BaseModel):
    urn: str
    resource: str = Field(description="The name in the program.")
    action: Action
    before: WorkerSide | None
    after: WorkerSide | None


class Finding(BaseModel):
    rule: str
    severity: Severity
    urn: str | None
    message: str


class Report(BaseModel):
    """What `takoform-cron check --format json` prints."""

    ok: bool = Field(description="Whether the exit code is 0.")
    changes: list[Change] = Field(description="Of triggers.")
    workers: list[WorkerChange]
    findings: list[Finding]
    unchanged: int = Field(description="Triggers that are in the plan and do not change.")
    notes: list[str]


def judge(plan: Plan, now: datetime, *, deny: Collection[str], ignore: Collection[str], strict: bool) -> Report:
    context = Context(plan, now, deny)
    findings = [
        Finding(rule=name, severity=rule.severity, urn=urn, message=message)
        for name, rule in RULES.items()
        if name not in ignore
        for urn, message in rule.find(context)
    ]
    changes = [_change(trigger, trigger.action, now) for trigger in plan.triggers if trigger.action]
    notes = []
    if plan.left_out:
        notes.append(
            f"The plan leaves out unchanged resources ({plan.left_out}), so any triggers among them were not checked. "
            "Add --show-sames to `pulumi preview --json` to include them."
        )
    return Report(
        ok=not any(strict or finding.severity == "error" for finding in findings),
        changes=changes,
        workers=[_worker_change(worker) for worker in plan.workers],
        findings=findings,
        unchanged=len(plan.triggers) - len(changes),
        notes=notes,
    )


@lru_cache(maxsize=4096)
def _next_runs(cron: Cron, now: datetime) -> list[datetime]:
    return cron.next_matches(now, _NEXT_RUNS)


def _change(trigger: Trigger, action: Action, now: datetime) -> Change:
    cron = trigger.after.schedule if trigger.after else None
    return Change(
        urn=trigger.urn,
        resource=trigger.resource_name,
        action=action,
        before=trigger.before and _side(trigger.before),
        after=trigger.after and _side(trigger.after),
        replace_reasons=trigger.replace_reasons,
        next=_next_runs(cron, now) if cron else [],
    )


def _side(inputs: TriggerInputs) -> Side:
    return Side(
        cron=inputs.cron,
        grammar=inputs.grammar,
        timezone=inputs.timezone,
        schedule=inputs.words,
        worker=inputs.worker,
        space=inputs.space,
        name=inputs.name,
    )


def _worker_change(worker: Worker) -> WorkerChange:
    return WorkerChange(
        urn=worker.urn,
        resource=name_in(worker.urn),
        action=worker.action,
        before=worker.before and _worker_side(worker.before),
        after=worker.after and _worker_side(worker.after),
    )


def _worker_side(inputs: WorkerInputs) -> WorkerSide:
    return WorkerSide.model_validate(inputs, from_attributes=True)
