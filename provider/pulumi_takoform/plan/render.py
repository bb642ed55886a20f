"""A report as text for a log, or as Markdown for a pull request.

Whatever comes from the plan reaches this module's sentences inside `quote`'s double quotes, which is how the Markdown
form knows what to keep as code.
"""

import re
from collections import Counter
from collections.abc import Iterator

from pulumi_takoform.cron.words import describe_match
from pulumi_takoform.form.names import DEFAULT_SPACE
from pulumi_takoform.plan.changes import Action, name_in
from pulumi_takoform.plan.report import Change, Finding, Report, Side
from pulumi_takoform.text import quote

_SIGNS = {Action.CREATE: "+", Action.UPDATE: "~", Action.REPLACE: "+-", Action.DELETE: "-"}
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_PLAIN = re.compile(r"[\w*][\w */,.-]*(?<! )")
_MARKUP = re.compile(r"[^\w ,'()/;?=%-]|_")


def as_text(report: Report) -> str:
    lines = []
    for change in report.changes:
        lines.append(f"{_SIGNS[change.action]} {change.action} {quote(change.resource)}{_why(change)}")
        lines += [f"    {label:<7} {_words(side, change)}" for label, side in _sides(change)]
        lines += [f"    next    {_next(change)}"] if change.next else []
        lines.append("")
    for finding in report.findings:
        lines += [f"{finding.severity} [{finding.rule}]{_subject(finding)}", f"    {finding.message}", ""]
    return "\n".join([*lines, *(f"Note: {note}" for note in report.notes), _summary(report)])


def as_markdown(report: Report) -> str:
    lines = ["### Cron triggers", "", _summary(report)]
    if report.findings:
        lines.append("")
        lines += [f"- **{f.severity}** `{f.rule}`{_inline(_subject(f))}: {_inline(f.message)}" for f in report.findings]
    if report.changes:
        lines += ["", "| Trigger | Action | Before | After | Next runs |", "|---|---|---|---|---|"]
    for change in report.changes:
        sides = [_words(side, change) if side else "" for side in (change.before, change.after)]
        cells = [quote(change.resource), f"{change.action}{_why(change)}", *sides, _next(change)]
        lines.append(f"| {' | '.join(map(_inline, cells))} |")
    for note in report.notes:
        lines += ["", f"> {note}"]
    return "\n".join(lines)


def _sides(change: Change) -> Iterator[tuple[str, Side]]:
    return ((label, side) for label, side in (("before", change.before), ("after", change.after)) if side)


def _words(side: Side, change: Change) -> str:
    cron = f" ({quote(side.cron)})" if side.cron is not None else ""
    worker = f"worker {quote(side.worker)}" if side.worker else "a worker that is not shown"
    worth_naming = any(either.space != DEFAULT_SPACE for _, either in _sides(change))
    space = f" in space {quote(side.space)}" if side.space and worth_naming else ""
    return f"{side.schedule}{cron}, on {worker}{space}"


def _why(change: Change) -> str:
    if change.action is not Action.REPLACE:
        return ""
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


def _next(change: Change) -> str:
    return ", ".join(map(describe_match, change.next))


def _subject(finding: Finding) -> str:
    return f" {quote(name_in(finding.urn))}" if finding.urn else ""


def _summary(report: Report) -> str:
    actions = Counter(change.action for change in report.changes)
    changes = [f"{actions[action]} to {action}" for action in Action if actions[action]] or ["no changes"]
    unchanged = [f"{report.unchanged} unchanged"] if report.unchanged else []
    severities = Counter(finding.severity for finding in report.findings)
    found = ", ".join(f"{count} {severity}{'s' * (count > 1)}" for severity, count in severities.items())
    return (
        f"{'Passed' if report.ok else 'Failed'}: {found or 'no findings'}. Triggers: {', '.join(changes + unchanged)}."
    )


def _inline(sentence: str) -> str:
    return _QUOTED.sub(lambda quoted: _code(quoted[1]), sentence)


def _code(text: str) -> str:
    """As code, where GitHub makes no link or mention of it, with every character that could be markup encoded."""
    if _PLAIN.fullmatch(text):
        return f"`{text}`"
    return f"<code>{_MARKUP.sub(lambda found: f'&#{ord(found[0])};', text)}</code>"
