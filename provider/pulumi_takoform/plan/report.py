"""The result of a plan check. Its JSON form is public, and its schema is in schema/."""

from collections.abc import Collection
from datetime import datetime
from functools import lru_cache

from pydantic import BaseModel, Field

from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.words import describe_text
from pulumi_takoform.plan.changes import Action, Declared, Plan, Trigger
from pulumi_takoform.plan.rules import RULES, Context, Severity

_NEXT_RUNS = 3


class Side(BaseModel):
    """A trigger before or after its change. A value is null if it is unknown or secret."""

    cron: str | None
    schedule: str = Field(description="The cron in words.")
    worker: str | None
    space: str | None
    name: str | None = Field(description="The name on the host.")


class Change(BaseModel):
    urn: str
    resource: str = Field(description="The name in the program.")
    action: Action
    before: Side | None
    after: Side | None
    replace_reasons: list[str] = Field(description="The arguments that force a replacement.")
    next: list[datetime] = Field(description="The next runs after the change.")


class Finding(BaseModel):
    rule: str
    severity: Severity
    urn: str | None
    message: str


class Report(BaseModel):
    """What `takoform-cron check --format json` prints."""

    ok: bool = Field(description="Whether the exit code is 0.")
    changes: list[Change]
    findings: list[Finding]
    unchanged: int = Field(description="Triggers that are in the plan and do not change.")
    notes: list[str]


def judge(plan: Plan, now: datetime, *, deny: Collection[Action], ignore: Collection[str], strict: bool) -> Report:
    context = Context(plan, now, deny)
    findings = [
        Finding(rule=rule.name, severity=rule.severity, urn=urn, message=message)
        for rule in RULES.values()
        if rule.name not in ignore
        for urn, message in rule.find(context)
    ]
    changes = [_change(trigger, trigger.action, now) for trigger in plan.triggers if trigger.action]
    notes = []
    if plan.left_out:
        notes.append(
            f"The plan leaves out unchanged resources ({plan.left_out}), so any triggers among them were not checked. "
            "Add --show-sames to `pulumi preview --json` to include them."
        )
    ok = not any(strict or finding.severity == "error" for finding in findings)
    return Report(ok=ok, changes=changes, findings=findings, unchanged=len(plan.triggers) - len(changes), notes=notes)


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


def _side(declared: Declared) -> Side:
    words = f"A schedule that is {declared.hidden['cron']}" if declared.cron is None else describe_text(declared.cron)
    return Side(cron=declared.cron, schedule=words, worker=declared.worker, space=declared.space, name=declared.name)
