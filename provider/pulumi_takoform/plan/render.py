"""A report as text for a log, or as Markdown for a pull request.

Whatever comes from the plan reaches this module's sentences inside `quote`'s double quotes, which is how the Markdown
form knows what to keep as code.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pulumi_takoform.cron.words import describe_match
from pulumi_takoform.form.names import DEFAULT_SPACE
from pulumi_takoform.plan.changes import Action, name_in
from pulumi_takoform.plan.inputs import Version
from pulumi_takoform.plan.report import Change, Finding, Report, Side, WorkerChange, WorkerSide
from pulumi_takoform.text import quote, quote_all

MARKDOWN_BYTES = 60_000
"""A comment on GitHub takes 65,536 characters, and a job may add some of its own."""

_SIGNS = {Action.CREATE: "+", Action.UPDATE: "~", Action.REPLACE: "+-", Action.DELETE: "-"}
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_PLAIN = re.compile(r"[\w*][\w */,.-]*(?<! )")
_MARKUP = re.compile(r"[^\w ,'()/;?=%-]|_")
_LONGEST_URL = 2048


def as_text(report: Report) -> str:
    lines = []
    for finding in report.findings:
        lines += [f"{finding.severity} [{finding.rule}]{_subject(finding)}", f"    {finding.message}", ""]
    for worker in report.workers:
        lines.append(f"{_SIGNS[worker.action]} {worker.action} worker {quote(worker.resource)}")
        sides = zip(("before", "after"), _worker_sides(worker), strict=True)
        lines += [*(f"    {label:<7} {words}" for label, words in sides if words), ""]
    for heading, changes in _by_worker(report):
        lines += [f"{heading}:", *map(_change_as_text, changes), ""]
    return "\n".join([*lines, *(f"Note: {note}" for note in report.notes), _summary(report)])


def as_markdown(report: Report) -> str:
    """Cut to MARKDOWN_BYTES. Findings come first, so they are the last to go."""
    shown = ["### Cron triggers\n", f"{_summary(report)}\n", *(f"> {note}\n" for note in report.notes)]
    room = MARKDOWN_BYTES - len("\n".join(shown))
    for index, item in enumerate(_markdown_items(report)):
        room -= len(item.encode()) + 1
        if room < 0:
            findings = max(0, len(report.findings) - index)
            changes = len(report.findings) + len(report.workers) + len(report.changes) - index - findings
            shown.append(
                f"\nLeft out to fit a comment: {_counted(findings, 'finding')} and {_counted(changes, 'change')}. "
                "The text and JSON formats have them all."
            )
            break
        shown.append(item)
    return "\n".join(shown).rstrip()


def _markdown_items(report: Report) -> Iterator[str]:
    """One for each finding and each change. The first of a table brings its head."""
    for finding in report.findings:
        yield f"- **{finding.severity}** `{finding.rule}`{_inline(_subject(finding))}: {_inline(finding.message)}"
    head = "\n| Worker | Action | Before | After |\n|---|---|---|---|\n"
    for worker in report.workers:
        yield head + _row(quote(worker.resource), worker.action, *_worker_sides(worker))
        head = ""
    for heading, changes in _by_worker(report):
        head = f"\n{_inline(heading)}:\n\n| Trigger | Action | Before | After | Next runs |\n|---|---|---|---|---|\n"
        for change in changes:
            sides = (_words(side) if side else "" for side in (change.before, change.after))
            yield head + _row(quote(change.resource), f"{change.action}{_why(change)}", *sides, _next(change))
            head = ""


def _row(*cells: str) -> str:
    return f"| {' | '.join(map(_inline, cells))} |"


def _by_worker(report: Report) -> list[tuple[str, list[Change]]]:
    """A heading for each worker, and the changes of its triggers. One that moves goes under its new worker."""
    groups = defaultdict(list)
    for change in report.changes:
        side = change.after or change.before
        assert side
        groups[side.worker or "", side.space or DEFAULT_SPACE].append(change)
    return [
        (f"Triggers of {f'worker {quote(worker)}' if worker else 'a worker that is not shown'}{_in(space)}", changes)
        for (worker, space), changes in sorted(groups.items())
    ]


def _in(space: str | None) -> str:
    return f" in space {quote(space)}" if space and space != DEFAULT_SPACE else ""


def _change_as_text(change: Change) -> str:
    title = f"  {_SIGNS[change.action]} {change.action} {quote(change.resource)}{_why(change)}"
    if change.before and change.after:
        upcoming = f"\n      next    {_next(change)}" if change.next else ""
        return f"{title}\n      before  {_words(change.before)}\n      after   {_words(change.after)}{upcoming}"
    side = change.after or change.before
    assert side
    return f"{title}: {_words(side)}" + (f"; next {_next(change, 1)}" if change.next else "")


def _words(side: Side) -> str:
    return side.schedule if side.cron is None else f"{side.schedule} ({quote(side.cron)})"


def _worker_sides(worker: WorkerChange) -> list[str]:
    before, after = (_worker_words(side) if side else "" for side in (worker.before, worker.after))
    unseen = worker.action is Action.UPDATE and before == after
    return [before, "The same, but for a secret or a setting that the plan does not show" if unseen else after]


def _worker_words(side: WorkerSide) -> str:
    versions = side.versions or [Version(None, None, None)]
    calls = "; ".join(_version_words(version, weighted=len(versions) > 1) for version in versions)
    timeout = "" if side.timeout_seconds is None else f"; time-out {side.timeout_seconds} s"
    extras = {
        "a token": side.has_token,
        "headers": side.has_headers,
        f"retries {', '.join(map(str, side.retry_statuses or ()))}": side.retry_statuses,
        "verified at `up`": side.verify,
    }
    settings = "".join(f"; {words}" for words, given in extras.items() if given)
    return f"{calls}{timeout}{settings}" + (f"; named {quote(side.name)}" if side.name else "") + _in(side.space)


def _version_words(version: Version, *, weighted: bool) -> str:
    url = "a URL that is secret or not known yet" if version.url is None else quote(version.url, _LONGEST_URL)
    handlers = "" if version.handlers is None else f" for {quote_all(version.handlers) or 'no handler'}"
    return url + handlers + (f", weight {version.weight}" if weighted and version.weight is not None else "")


def _why(change: Change) -> str:
    if change.action is not Action.REPLACE:
        return ", adopting the live trigger" if change.action is Action.CREATE and change.before else ""
    if not change.replace_reasons:
        return ", as --replace asks or to finish an interrupted replacement"
    reasons = []
    for field in change.replace_reasons:
        old, new = (
            getattr(side, field) if side and field in Side.model_fields else None
            for side in (change.before, change.after)
        )
        if old and new and old != new:
            reasons.append(f"its {field} changes from {quote(old)} to {quote(new)}")
        elif field == "worker" and new:
            reasons.append("its worker is replaced")
        else:
            reasons.append(f"its {field if field.isidentifier() else quote(field)} changes")
    return f", because {' and '.join(reasons)}"


def _next(change: Change, most: int | None = None) -> str:
    zone = change.after.timezone if change.after else None
    return ", ".join([describe_match(match, zone) for match in change.next[:most]])


def _subject(finding: Finding) -> str:
    return f" {quote(name_in(finding.urn))}" if finding.urn else ""


def _summary(report: Report) -> str:
    severities = Counter(finding.severity for finding in report.findings)
    found = ", ".join(_counted(count, severity) for severity, count in severities.items())
    triggers = (_actions(report.changes) or "no changes") + (f", {report.unchanged} unchanged" * bool(report.unchanged))
    workers = f" Workers: {_actions(report.workers)}." if report.workers else ""
    return f"{'Passed' if report.ok else 'Failed'}: {found or 'no findings'}. Triggers: {triggers}.{workers}"


def _actions(changes: Sequence[Change | WorkerChange]) -> str:
    counts = Counter(change.action for change in changes)
    return ", ".join(f"{counts[action]} to {action}" for action in Action if counts[action])


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _inline(sentence: str) -> str:
    return _QUOTED.sub(lambda quoted: _code(quoted[1]), sentence)


def _code(text: str) -> str:
    """As code, where GitHub makes no link or mention of it, with every character that could be markup encoded."""
    if _PLAIN.fullmatch(text):
        return f"`{text}`"
    return f"<code>{_MARKUP.sub(lambda found: f'&#{ord(found[0])};', text)}</code>"
