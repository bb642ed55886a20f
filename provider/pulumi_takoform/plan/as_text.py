"""A report as text, for a terminal or a log."""

from collections import defaultdict

from pulumi_takoform.cron.words import describe_match
from pulumi_takoform.plan import wording
from pulumi_takoform.plan.report import Change, Report, Side, WorkerChange
from pulumi_takoform.plan.steps import Action
from pulumi_takoform.text import quote

_SIGNS = {Action.CREATE: "+", Action.UPDATE: "~", Action.REPLACE: "+-", Action.DELETE: "-"}


def as_text(report: Report) -> str:
    lines = []
    for finding in report.findings:
        lines += [f"{finding.severity} [{finding.rule}]{wording.subject(finding)}", f"    {finding.message}", ""]
    for worker in report.workers:
        lines += [*_worker_lines(worker), ""]
    for heading, changes in _changes_by_worker(report):
        lines += [heading, *map(_change, changes), ""]
    lines += [f"Note: {note}" for note in report.notes]
    return "\n".join([*lines, f"{wording.verdict(report)} {wording.totals(report)}"])


def _worker_lines(worker: WorkerChange) -> list[str]:
    before, after = (
        "; ".join([wording.worker_urls(side), *wording.worker_details(worker, side)]) if side else ""
        for side in (worker.before, worker.after)
    )
    if worker.action is Action.UPDATE and before == after:
        after = wording.UNSEEN_CHANGE
    sides = [f"    {label:<7} {words}" for label, words in (("before", before), ("after", after)) if words]
    return [f"{_SIGNS[worker.action]} {worker.action} worker {quote(worker.resource)}", *sides]


def _changes_by_worker(report: Report) -> list[tuple[str, list[Change]]]:
    """Give a heading for each worker, with the changes of its triggers. One that moves goes under its new worker."""
    groups = defaultdict(list)
    for change in report.changes:
        side = _latest_side(change)
        groups[side.worker_urn, side.worker, side.space].append(change)
    headed = [(_heading(_latest_side(changes[0])), changes) for changes in groups.values()]
    return sorted(headed, key=lambda group: group[0])


def _heading(side: Side) -> str:
    urls = f", at {wording.urls_of(side)}" if side.urls else ""
    return f"Triggers of {wording.worker_of(side)}{wording.in_space(side.space)}{urls}:"


def _change(change: Change) -> str:
    title = f"  {_SIGNS[change.action]} {change.action} {quote(change.resource)}"
    if cause := wording.cause(change):
        title += f", {cause}"
    if change.before and change.after:
        upcoming = f"\n      next    {_next_runs(change)}" if change.next else ""
        return f"{title}\n      before  {_schedule(change.before)}\n      after   {_schedule(change.after)}{upcoming}"
    upcoming = f"; next {_next_runs(change, 1)}" if change.next else ""
    return f"{title}: {_schedule(_latest_side(change))}{upcoming}"


def _latest_side(change: Change) -> Side:
    side = change.after or change.before
    assert side
    return side


def _schedule(side: Side) -> str:
    cron = "" if side.cron is None else f" ({quote(side.cron)})"
    rate = "" if side.runs_per_month is None else f", {wording.rate(side)} a month"
    return f"{wording.schedule(side)}{cron}{rate}"


def _next_runs(change: Change, most: int | None = None) -> str:
    zone = change.after.timezone if change.after else None
    return ", ".join([describe_match(match, zone) for match in change.next[:most]])
