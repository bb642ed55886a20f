"""A report as text, for a terminal or a log."""

import textwrap
from collections import defaultdict

from pulumi_takoform.cron.words import describe_match
from pulumi_takoform.plan import wording
from pulumi_takoform.plan.entries import Job, entries_of
from pulumi_takoform.plan.report import Change, Finding, Report, Side, WorkerChange, WorkerSide, remedy
from pulumi_takoform.plan.steps import Action
from pulumi_takoform.text import quote

_SIGNS = {Action.CREATE: "+", Action.UPDATE: "~", Action.REPLACE: "+-", Action.DELETE: "-"}
_MAX_IDS_IN_A_COLUMN = 20
_WIDTH = 120
_INDENT = "    "


def as_text(report: Report, accept_file: str | None) -> str:
    entries = entries_of(report)
    blocks = [
        *map(_finding_lines, entries.findings),
        *(_worker_lines(worker, "worker") for worker in entries.workers),
        *_job_blocks(entries.jobs),
        *map(_finding_lines, entries.notes),
    ]
    lines = [line for block in blocks for line in (*block, "")]
    lines += [f"Note: {note}" for note in report.notes]
    lines += filter(None, [wording.how_to_accept(report, accept_file)])
    return "\n".join([*lines, f"{wording.verdict(report)} {wording.totals(report)}"])


def _finding_lines(group: list[Finding]) -> list[str]:
    first = group[0]
    title = f"{wording.standing(first)} [{first.rule}]{wording.subject(group)}"
    if len(group) == 1:
        details = [remedy(first.aliases), f"id: {first.id}"]
    else:
        details = [line for code, ids in wording.ids_by_remedy(group) for line in _id_lines(code, ids)]
    return [title, *(_INDENT + line for line in (first.explanation, *details, wording.reason(first)) if line)]


def _id_lines(code: str, ids: list[str]) -> list[str]:
    if code and len(ids) == 1:
        return [f"{ids[0]}  {code}"]
    if len(ids) <= _MAX_IDS_IN_A_COLUMN:
        return [code, *ids]
    return [code, *textwrap.wrap(", ".join(ids), _WIDTH - len(_INDENT), break_long_words=False, break_on_hyphens=False)]


def _worker_lines(worker: WorkerChange, noun: str) -> list[str]:
    before, after = (_worker_words(worker, side) if side else "" for side in (worker.before, worker.after))
    if worker.action is Action.UPDATE and before == after:
        after = wording.UNSEEN_CHANGE
    sides = [f"    {label:<7} {words}" for label, words in (("before", before), ("after", after)) if words]
    return [f"{_SIGNS[worker.action]} {worker.action} {noun} {quote(worker.resource)}", *sides]


def _worker_words(worker: WorkerChange, side: WorkerSide) -> str:
    return "; ".join([wording.worker_urls(side), *wording.worker_details(worker, side)])


def _job_blocks(jobs: list[Job]) -> list[list[str]]:
    """Put the triggers under a heading for each worker. One that moves goes under its new worker."""
    by_worker = defaultdict(list)
    for change, _ in jobs:
        if not change.own_endpoint:
            side = _latest_side(change)
            by_worker[side.worker_urn, side.worker, side.space].append(change)
    blocks = sorted([_heading(_latest_side(changes[0])), *map(_change, changes)] for changes in by_worker.values())
    with_endpoints = [_job_with_its_endpoint(job) for job in jobs if job.change.own_endpoint]
    return (
        [["Triggers that each have an endpoint of their own:", *with_endpoints], *blocks] if with_endpoints else blocks
    )


def _heading(side: Side) -> str:
    urls = f", at {wording.urls_of(side)}" if side.urls else ""
    return f"Triggers of {wording.worker_of(side)}{wording.in_space(side.space)}{urls}:"


def _job_with_its_endpoint(job: Job) -> str:
    change, endpoint = job
    if endpoint is None:
        side = _latest_side(change)
        gap = "\n      calls   " if change.before and change.after else "; calls "
        return f"{_change(change)}{gap}{wording.urls_of(side)}{wording.in_space(side.space)}"
    only_side = endpoint.after or endpoint.before
    if only_side and endpoint.action is change.action and not (change.before and change.after):
        return f"{_change(change)}; with endpoint {quote(endpoint.resource)}, {_worker_words(endpoint, only_side)}"
    return "\n    ".join([_change(change), *_worker_lines(endpoint, "its endpoint")])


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
