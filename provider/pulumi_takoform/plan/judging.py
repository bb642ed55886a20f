"""Apply the rules to a plan, and build its report."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.plan.ids import change_digest, finding_id
from pulumi_takoform.plan.report import Change, Finding, Report, Side, WorkerChange, WorkerSide, remedy
from pulumi_takoform.plan.rules import RULES
from pulumi_takoform.plan.rules.context import Context
from pulumi_takoform.plan.steps import Action, Plan, PlannedTrigger, PlannedWorker
from pulumi_takoform.plan.trigger_inputs import TriggerInputs
from pulumi_takoform.plan.worker_inputs import WorkerInputs
from pulumi_takoform.state.urns import program_name

_NEXT_RUNS = 3


@dataclass(frozen=True)
class Policy:
    """The options of `check` that decide what fails."""

    deny: Collection[str]
    ignore: Collection[str]
    strict: bool
    accepted: Mapping[str, str]
    """The reason for each accepted id."""

    def fails(self, finding: Finding) -> bool:
        return not finding.accepted and (finding.severity == "error" or (self.strict and finding.severity == "warning"))


def judge(plan: Plan, now: datetime, policy: Policy) -> Report:
    findings = [*_findings(Context(plan, now, policy.deny), policy)]
    endpoints = _own_endpoints(plan)
    changes = [_change(plan, t, t.action, endpoints.get(t), now) for t in plan.triggers if t.action]
    notes = []
    if plan.unlisted:
        notes.append(
            f"The plan leaves out unchanged resources ({plan.unlisted}), so any triggers among them were not checked. "
            "Add --show-sames to `pulumi preview --json` to include them."
        )
    return Report(
        ok=not any(map(policy.fails, findings)),
        changes=changes,
        workers=[_worker_change(worker, worker.action) for worker in plan.workers if worker.action],
        findings=findings,
        unchanged=len(plan.triggers) - len(changes),
        notes=notes,
    )


def _findings(context: Context, policy: Policy) -> Iterator[Finding]:
    for name, rule in RULES.items():
        for found in rule.find(context) if name not in policy.ignore else ():
            subject = context.plan.by_urn.get(found.urn or "")
            change = change_digest({*found.involves, subject} if subject else ())
            its_id = finding_id(name, found.urn, found.aspect, change)
            reason = policy.accepted.get(its_id) if rule.can_be_accepted else None
            yield Finding(
                id=its_id,
                rule=name,
                severity="note" if found.is_old else rule.severity,
                urn=found.urn,
                message=f"{found.message} {remedy(found.aliases)}".rstrip(),
                explanation=found.message,
                aliases=[*found.aliases],
                accepted=reason is not None,
                reason=reason or None,
            )


def _own_endpoints(plan: Plan) -> dict[PlannedTrigger, str]:
    """Give the URN of a trigger's endpoint, if each of the two has only the other, before the update and after it."""
    endpoints = {worker for worker in plan.workers if any(s and s.is_endpoint for s in (worker.before, worker.after))}
    called = {trigger: plan.workers_of(trigger) for trigger in plan.triggers} if endpoints else {}
    trigger_counts = Counter(worker for workers in called.values() for worker in workers)
    own = {}
    for trigger, workers in called.items():
        if len(workers) == 1 and (worker := workers.pop()) in endpoints and trigger_counts[worker] == 1:
            may_have_unlisted_triggers = plan.unlisted and worker.before and worker.after
            if not may_have_unlisted_triggers:
                own[trigger] = worker.urn
    return own


@lru_cache(maxsize=4096)
def _next_runs(cron: Cron, now: datetime) -> list[datetime]:
    return cron.next_matches(now, _NEXT_RUNS)


def _change(plan: Plan, trigger: PlannedTrigger, action: Action, endpoint: str | None, now: datetime) -> Change:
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
        own_endpoint=endpoint,
    )


def _side(inputs: TriggerInputs, worker: PlannedWorker | None, worker_inputs: WorkerInputs | None) -> Side:
    return Side(
        cron=inputs.cron,
        grammar=inputs.grammar,
        timezone=inputs.timezone,
        schedule=inputs.schedule_words,
        paused=inputs.paused,
        catch_up=inputs.catch_up,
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
    target, secrets, query_names, header_names = inputs.request
    return WorkerSide(
        space=inputs.space,
        name=inputs.name,
        is_endpoint=inputs.is_endpoint,
        versions=inputs.versions,
        method=target.method,
        expect=inputs.expect,
        timeout_seconds=inputs.timeout_seconds,
        secrets=[*secrets],
        has_token="token" in secrets,
        has_headers="headers" in secrets,
        header_names=None if header_names is None else [*header_names],
        has_query="query" in secrets,
        query_names=None if query_names is None else [*query_names],
        has_body="body" in secrets,
        retry_statuses=inputs.retry_statuses,
        retry_for=inputs.retry_for,
        retries=inputs.retries,
        accept_statuses=inputs.accept_statuses,
        auth=inputs.auth,
        verify=inputs.verify,
    )
