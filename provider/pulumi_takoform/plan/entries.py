"""Arrange a report for a reader: one entry for each job, and one for findings that only repeat each other."""

from collections import defaultdict
from typing import NamedTuple

from pulumi_takoform.plan.report import Change, Finding, Report, WorkerChange

_MAX_REPEATS = 3
"""Up to this many findings with the same words are each shown in full."""


class Job(NamedTuple):
    change: Change
    endpoint: WorkerChange | None
    """The change of an endpoint that has only this trigger."""


class Entries(NamedTuple):
    findings: list[list[Finding]]
    """Groups with the same words. Those that are accepted come last."""
    jobs: list[Job]
    workers: list[WorkerChange]
    notes: list[list[Finding]]
    """The warnings that the stack had before, in groups too."""


def entries_of(report: Report) -> Entries:
    told = _told_by_findings(report)
    workers = {worker.urn: worker for worker in report.workers if worker.urn not in told}
    jobs = [
        Job(change, workers.pop(change.own_endpoint or "", None)) for change in report.changes if change.urn not in told
    ]
    groups = _groups(sorted(report.findings, key=lambda finding: finding.accepted))
    return Entries(
        findings=[group for group in groups if group[0].severity != "note"],
        jobs=jobs,
        workers=[*workers.values()],
        notes=[group for group in groups if group[0].severity == "note"],
    )


def _groups(findings: list[Finding]) -> list[list[Finding]]:
    alike = defaultdict(list)
    for finding in findings:
        alike[finding.rule, finding.severity, finding.explanation, finding.accepted, finding.reason].append(finding)
    groups = []
    for group in alike.values():
        groups += [group] if len(group) > _MAX_REPEATS else [[finding] for finding in group]
    return groups


def _told_by_findings(report: Report) -> set[str]:
    """Give the URNs of the deletes and creates that are only a rename, since its finding says all that there is."""
    aliases = [alias for finding in report.findings for alias in finding.aliases]
    if not aliases:
        return set()
    changes: list[Change | WorkerChange] = [*report.changes, *report.workers]
    settings = {change.urn: _settings(change) for change in changes}
    return {urn for a in aliases if settings[a.urn] == settings[a.old_urn] for urn in (a.urn, a.old_urn)}


def _settings(created_or_deleted: Change | WorkerChange) -> object:
    side = created_or_deleted.after or created_or_deleted.before
    return side and side.model_dump(exclude={"name", "worker", "worker_urn"})
