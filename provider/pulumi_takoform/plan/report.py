"""The result of a plan check. Its JSON form is public, and its schema is in schema/."""

from collections.abc import Collection
from datetime import datetime
from functools import lru_cache

from pydantic import BaseModel, Field

from pulumi_takoform.cron.api import Cron, Grammar
from pulumi_takoform.plan.inputs import TriggerInputs, Version, WorkerInputs
from pulumi_takoform.plan.rules import RULES, Severity
from pulumi_takoform.plan.rules.context import Context
from pulumi_takoform.plan.steps import Action, Plan, PlannedTrigger, PlannedWorker
from pulumi_takoform.state.urns import program_name

_NEXT_RUNS = 3


class Side(BaseModel):
    """A trigger before or after its change. A value is null if it is unknown or secret."""

    cron: str | None
    grammar: Grammar
    timezone: str | None = Field(description="Also null for a WorkerCronTrigger, which is in UTC.")
    schedule: str = Field(description="The cron in words.")
    paused: bool | None = Field(description="Whether its program declares it paused.")
    runs_per_month: float | None = Field(description="The long-run average, or 0 while it is paused.")
    worker: str | None = Field(description="The worker's name on the host.")
    worker_urn: str | None = Field(description="Also null if the worker is not in the plan.")
    urls: list[str | None] | None = Field(description="The worker's URLs. Null if the worker is not in the plan.")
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
    is_endpoint: bool = Field(description="Whether it is an HttpEndpoint. Otherwise it is an HttpWorker.")
    versions: list[Version] | None = Field(description="An HttpEndpoint has one, whose URL lacks the query.")
    method: str | None
    expect: str | None
    timeout_seconds: int | None
    has_token: bool
    has_headers: bool
    has_query: bool
    has_body: bool
    retry_statuses: list[int] | None
    retry_for: str | None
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
    changes: list[Change] = Field(description="The triggers that change.")
    workers: list[WorkerChange] = Field(description="The workers that change.")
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
    changes = [_change(plan, trigger, trigger.action, now) for trigger in plan.triggers if trigger.action]
    notes = []
    if plan.unlisted:
        notes.append(
            f"The plan leaves out unchanged resources ({plan.unlisted}), so any triggers among them were not checked. "
            "Add --show-sames to `pulumi preview --json` to include them."
        )
    return Report(
        ok=not any(strict or finding.severity == "error" for finding in findings),
        changes=changes,
        workers=[_worker_change(worker, worker.action) for worker in plan.workers if worker.action],
        findings=findings,
        unchanged=len(plan.triggers) - len(changes),
        notes=notes,
    )


@lru_cache(maxsize=4096)
def _next_runs(cron: Cron, now: datetime) -> list[datetime]:
    return cron.next_matches(now, _NEXT_RUNS)


def _change(plan: Plan, trigger: PlannedTrigger, action: Action, now: datetime) -> Change:
    cron = trigger.after.schedule if trigger.after and not trigger.after.paused else None
    old, new = plan.old_worker(trigger), plan.new_worker(trigger)
    return Change(
        urn=trigger.urn,
        resource=program_name(trigger.urn),
        action=action,
        before=trigger.before and _side(trigger.before, old, old.before if old else None),
        after=trigger.after and _side(trigger.after, new, new.after if new else None),
        replace_reasons=trigger.replace_reasons,
        next=_next_runs(cron, now) if cron else [],
    )


def _side(inputs: TriggerInputs, worker: PlannedWorker | None, worker_inputs: WorkerInputs | None) -> Side:
    return Side(
        cron=inputs.cron,
        grammar=inputs.grammar,
        timezone=inputs.timezone,
        schedule=inputs.schedule_words,
        paused=inputs.paused,
        runs_per_month=inputs.runs_per_month,
        worker=inputs.worker,
        worker_urn=worker.urn if worker else None,
        urls=worker_inputs.urls if worker_inputs else None,
        space=inputs.space,
        name=inputs.name,
    )


def _worker_change(worker: PlannedWorker, action: Action) -> WorkerChange:
    return WorkerChange(
        urn=worker.urn,
        resource=program_name(worker.urn),
        action=action,
        before=worker.before and _worker_side(worker.before),
        after=worker.after and _worker_side(worker.after),
    )


def _worker_side(inputs: WorkerInputs) -> WorkerSide:
    return WorkerSide(
        space=inputs.space,
        name=inputs.name,
        is_endpoint=inputs.is_endpoint,
        versions=inputs.versions,
        method=inputs.request.method,
        expect=inputs.expect,
        timeout_seconds=inputs.timeout_seconds,
        has_token=inputs.request.has_token,
        has_headers=inputs.request.has_headers,
        has_query=inputs.request.has_query,
        has_body=inputs.request.has_body,
        retry_statuses=inputs.retry_statuses,
        retry_for=inputs.retry_for,
        verify=inputs.verify,
    )
