"""A report as Markdown, for a pull request or a job's summary: the verdict, the findings, and then one table."""

import re
from collections.abc import Callable
from itertools import chain

from pulumi_takoform.plan import wording
from pulumi_takoform.plan.report import Change, Finding, Report, Side, WorkerChange
from pulumi_takoform.plan.steps import Action
from pulumi_takoform.text import quote

MAX_BYTES = 60_000
"""A comment on GitHub takes 65,536 characters, and a job may add some of its own."""

_TABLE_HEAD = "\n| Name | Change | Schedule | Runs a month | Calls |\n|---|---|---|--:|---|\n"
_ROW_ORDER = [Action.DELETE, Action.REPLACE, Action.UPDATE, Action.CREATE]
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_SAFE_IN_BACKTICKS = re.compile(r"[\w*][\w */,.:-]*(?<! )")
_MARKUP = re.compile(r"[^\w ,'()/;?=%-]|_")


def as_markdown(report: Report) -> str:
    """Write the report, cut to MAX_BYTES. The findings come first, so they are the last to be cut."""
    flagged = {finding.urn for finding in report.findings}
    changes: list[Change | WorkerChange] = [*report.changes, *_workers_with_a_row(report, flagged)]
    changes.sort(key=lambda change: (change.urn not in flagged, _ROW_ORDER.index(change.action), change.resource))
    rows = (_TABLE_HEAD * (index == 0) + _row(change, change.urn in flagged) for index, change in enumerate(changes))
    verdict = f"**{wording.verdict(report)}** {wording.totals(report)}\n"
    lines = ["### Cron triggers\n", verdict, *(f"> {note}\n" for note in report.notes)]
    room = MAX_BYTES - len("\n".join(lines))
    for shown, line in enumerate(chain(map(_finding, report.findings), rows)):
        room -= len(line.encode()) + 1
        if room < 0:
            findings_cut = max(0, len(report.findings) - shown)
            changes_cut = len(report.findings) + len(changes) - shown - findings_cut
            lines.append(
                f"\nLeft out to fit a comment: {wording.counted(findings_cut, 'finding')} and "
                f"{wording.counted(changes_cut, 'change')}. The text and JSON formats have them all."
            )
            break
        lines.append(line)
    return "\n".join(lines).rstrip()


def _workers_with_a_row(report: Report, flagged: set[str | None]) -> list[WorkerChange]:
    """Leave out a worker that only comes or goes with a trigger, since that trigger's row has its URL."""
    named = {side.worker_urn for change in report.changes for side in (change.before, change.after) if side}
    return [w for w in report.workers if (w.before and w.after) or w.urn not in named or w.urn in flagged]


def _finding(finding: Finding) -> str:
    about = _with_code(f"{wording.subject(finding)}: {finding.message}")
    return f"- **{finding.severity}** ({finding.rule}){about}"


def _row(change: Change | WorkerChange, flagged: bool) -> str:
    name = f"&#9888;&nbsp;{quote(change.resource)}" if flagged else quote(change.resource)
    cells = _trigger_cells(change) if isinstance(change, Change) else _worker_cells(change)
    return f"| {' | '.join(map(_with_code, [name, *cells]))} |"


def _trigger_cells(change: Change) -> list[str]:
    def compared(words: Callable[[Side], str], gap: str = "<br>") -> str:
        before, after = (words(side) if side else "" for side in (change.before, change.after))
        return _old_and_new(before, after, gap)

    cause = wording.cause(change)
    action = f"{change.action}<br><sub>{cause}</sub>" if cause else change.action
    before, after = change.before, change.after
    respelt = bool(before and after and before.schedule == after.schedule and before.cron != after.cron)
    schedule = compared(lambda side: _schedule(side, with_cron=respelt or side.runs_per_month is None))
    return [action, schedule, compared(wording.rate, gap="&nbsp;"), compared(_callee)]


def _schedule(side: Side, *, with_cron: bool) -> str:
    """Give the schedule in words. The cron is for when the words alone say too little."""
    words = wording.schedule(side)
    return f"{words} {quote(side.cron)}" if with_cron and side.cron is not None else words


def _callee(side: Side) -> str:
    return f"{wording.urls_of(side) or wording.worker_of(side)}{wording.in_space(side.space)}"


def _worker_cells(worker: WorkerChange) -> list[str]:
    """Show the worker's URLs, and of its other settings only those that change."""
    sides = (worker.before, worker.after)
    old_urls, new_urls = (wording.worker_urls(side) if side else "" for side in sides)
    old, new = (wording.worker_details(worker, side) if side else [] for side in sides)
    lost, gained = ("; ".join(words for words in one if words not in other) for one, other in ((old, new), (new, old)))
    if not (worker.before and worker.after):
        details = ""
    elif lost and gained:
        details = _old_and_new(lost, gained)
    else:
        details = f"<strong>Removed:</strong> {lost}" if lost else gained and f"<strong>Added:</strong> {gained}"
    if worker.action is Action.UPDATE and old_urls == new_urls and not details:
        details = wording.UNSEEN_CHANGE
    return [f"{worker.action} worker", "", "", "<br>".join(filter(None, [_old_and_new(old_urls, new_urls), details]))]


def _old_and_new(old: str, new: str, gap: str = "<br>") -> str:
    """Point from an old value to the new one. A value that stays, or has no counterpart, is shown alone."""
    return f"{old}{gap}&rarr;&nbsp;<strong>{new}</strong>" if old and new and old != new else new or old


def _with_code(sentence: str) -> str:
    """Turn each quoted text in a sentence into code, in which GitHub makes no link or mention."""
    return _QUOTED.sub(lambda quoted: _code(quoted[1]), sentence)


def _code(text: str) -> str:
    if _SAFE_IN_BACKTICKS.fullmatch(text):
        return f"`{text}`"
    return f"<code>{_MARKUP.sub(lambda found: f'&#{ord(found[0])};', text)}</code>"
