"""A report as Markdown, for a pull request or a job's summary: the verdict, the findings, and then one table."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from pulumi_takoform.plan import wording
from pulumi_takoform.plan.entries import Entries, Job, entries_of
from pulumi_takoform.plan.report import Change, Finding, Report, Side, WorkerChange, remedy
from pulumi_takoform.plan.steps import Action
from pulumi_takoform.text import quote

MAX_BYTES = 60_000
"""A comment on GitHub takes 65,536 characters, and a job may add some of its own."""

_TABLE_HEAD = "\n| Name | Change | Schedule | Runs a month | Calls |\n|---|---|---|--:|---|\n"
_IDS_IN_A_PIECE = 100
_ROW_ORDER = [Action.DELETE, Action.REPLACE, Action.UPDATE, Action.CREATE]
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_SAFE_IN_BACKTICKS = re.compile(r"[\w*][\w */,.:-]*(?<! )")
_MARKUP = re.compile(r"[^\w ,'()/;?=%-]|_")


class _Piece(NamedTuple):
    """A part of the report after which it can be cut, and how much it shows."""

    text: str
    findings: int = 0
    changes: int = 0


def as_markdown(report: Report, accept_file: str | None) -> str:
    """Write the report, cut to MAX_BYTES. The findings come first, so they are the last to be cut."""
    entries = entries_of(report)
    flagged = {finding.urn for group in entries.findings for finding in group}
    rows: list[Job | WorkerChange] = [*entries.jobs, *_workers_with_a_row(entries, flagged)]
    rows.sort(key=lambda row: _row_order(row, flagged))
    pieces = chain(
        *map(_finding_pieces, entries.findings),
        (_Piece(_TABLE_HEAD * (index == 0) + _row(row, flagged), changes=1) for index, row in enumerate(rows)),
        [_Piece("\nThe stack had these before the plan, too:\n")] if entries.notes else [],
        *map(_finding_pieces, entries.notes),
    )
    remarks = filter(None, [*report.notes, _with_code(wording.how_to_accept(report, accept_file))])
    verdict = f"**{wording.verdict(report)}** {wording.totals(report)}\n"
    lines = ["### Cron triggers\n", verdict, *(f"> {remark}\n" for remark in remarks)]
    room, findings_cut, changes_cut = MAX_BYTES - len("\n".join(lines)), len(report.findings), len(rows)
    for piece in pieces:
        room -= len(piece.text.encode()) + 1
        if room < 0:
            lines.append(
                f"\nLeft out to fit a comment: {wording.counted(findings_cut, 'finding')} and "
                f"{wording.counted(changes_cut, 'change')}. The text and JSON formats have them all."
            )
            break
        lines.append(piece.text)
        findings_cut, changes_cut = findings_cut - piece.findings, changes_cut - piece.changes
    return "\n".join(lines).rstrip()


def _workers_with_a_row(entries: Entries, flagged: set[str | None]) -> list[WorkerChange]:
    """Leave out a worker that only comes or goes with a trigger, since that trigger's row has its URL."""
    named = {side.worker_urn for change, _ in entries.jobs for side in (change.before, change.after) if side}
    return [w for w in entries.workers if (w.before and w.after) or w.urn not in named or w.urn in flagged]


def _finding_pieces(group: list[Finding]) -> Iterator[_Piece]:
    first = group[0]
    opening = f"- **{wording.standing(first)}** ({first.rule}){_with_code(wording.subject(group))}:"
    explanation, reason = _with_code(first.explanation), _with_code(wording.reason(first))
    if len(group) == 1:
        words = [opening, explanation, remedy(first.aliases, _python), reason, f"<br>id: {_code(first.id)}"]
        yield _Piece(" ".join(filter(None, words)), findings=1)
        return
    yield _Piece(f"{opening} {explanation} {reason}".rstrip())
    for code, ids in wording.ids_by_remedy(group, _python):
        for start in range(0, len(ids), _IDS_IN_A_PIECE):
            some = ids[start : start + _IDS_IN_A_PIECE]
            yield _Piece(f"  - {code and f'{code}<br>'}{', '.join(map(_code, some))}", findings=len(some))


def _row_order(row: Job | WorkerChange, flagged: set[str | None]) -> tuple[bool, int, str]:
    change = row.change if isinstance(row, Job) else row
    return not _is_flagged(row, flagged), _ROW_ORDER.index(change.action), change.resource


def _is_flagged(row: Job | WorkerChange, flagged: set[str | None]) -> bool:
    return any(change and change.urn in flagged for change in (row if isinstance(row, Job) else [row]))


def _row(row: Job | WorkerChange, flagged: set[str | None]) -> str:
    if isinstance(row, Job):
        name, cells = row.change.resource, _trigger_cells(row.change)
        if row.endpoint and row.endpoint.before and row.endpoint.after:
            cells[-1] = _worker_cell(row.endpoint)
    else:
        name, cells = row.resource, [f"{row.action} worker", "", "", _worker_cell(row)]
    mark = "&#9888;&nbsp;" if _is_flagged(row, flagged) else ""
    return f"| {' | '.join(map(_with_code, [mark + quote(name), *cells]))} |"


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


def _worker_cell(worker: WorkerChange) -> str:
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
    return "<br>".join(filter(None, [_old_and_new(old_urls, new_urls), details]))


def _old_and_new(old: str, new: str, gap: str = "<br>") -> str:
    """Point from an old value to the new one. A value that stays, or has no counterpart, is shown alone."""
    return f"{old}{gap}&rarr;&nbsp;<strong>{new}</strong>" if old and new and old != new else new or old


def _with_code(sentence: str) -> str:
    """Turn each quoted text in a sentence into code, in which GitHub makes no link or mention."""
    return _QUOTED.sub(lambda quoted: _code(quoted[1]), sentence)


def _python(code: str) -> str:
    """Show code so that it can also be copied from the raw Markdown. It must not stand in a table."""
    return _code(code) if "`" in code else f"`{code}`"


def _code(text: str) -> str:
    if _SAFE_IN_BACKTICKS.fullmatch(text):
        return f"`{text}`"
    return f"<code>{_MARKUP.sub(lambda found: f'&#{ord(found[0])};', text)}</code>"
