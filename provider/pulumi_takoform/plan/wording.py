"""The phrases that the text and the Markdown reports share.

Whatever comes from the plan stands inside `quote`'s double quotes, which is how the Markdown report knows what to show
as code.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from pulumi_takoform.cron.words import listed
from pulumi_takoform.form.addresses import MAX_URL_LENGTH
from pulumi_takoform.form.names import DEFAULT_SPACE
from pulumi_takoform.plan.rates import rate_words
from pulumi_takoform.plan.report import Change, Finding, Report, Side, WorkerChange, WorkerSide, remedy
from pulumi_takoform.plan.rules import RULES
from pulumi_takoform.plan.steps import Action
from pulumi_takoform.plan.worker_inputs import Version
from pulumi_takoform.state.urns import program_name
from pulumi_takoform.text import duration, quote, quote_all

UNSEEN_CHANGE = "The same, but for a secret or a setting that the plan does not show"


def verdict(report: Report) -> str:
    counts = Counter(map(standing, report.findings))
    found = [counted(counts[severity], severity) for severity in ("error", "warning", "note") if counts[severity]]
    accepted = [f"{counts['accepted']} accepted"] if counts["accepted"] else []
    return f"{'Passed' if report.ok else 'Failed'}: {', '.join(found + accepted) or 'no findings'}."


def standing(finding: Finding) -> str:
    return "accepted" if finding.accepted else finding.severity


def reason(finding: Finding) -> str:
    return f"Reason: {quote(finding.reason)}" if finding.reason else ""


def how_to_accept(report: Report, file: str | None) -> str:
    """Say how to accept a finding, if the check fails. `file` is that of --accept."""
    if report.ok:
        return ""
    if final := sorted({finding.rule for finding in report.findings if not RULES[finding.rule].can_be_accepted}):
        return f"A finding of {listed(final, 'or')} cannot be accepted, since `pulumi up` would fail."
    where = quote(file) if file else "a file, and pass that to --accept"
    return f"To accept a finding that is meant, put its id and a reason on a line of their own in {where}."


def ids_by_remedy(group: list[Finding], show: Callable[[str], str] = str) -> Iterable[tuple[str, list[str]]]:
    """Give each remedy in a group of findings with the ids that it is for. Most rules have one, which is empty."""
    ids = defaultdict(list)
    for finding in group:
        ids[remedy(finding.aliases, show)].append(finding.id)
    return ids.items()


def totals(report: Report) -> str:
    unchanged = f", {report.unchanged} unchanged" if report.unchanged else ""
    triggers = f"{_action_counts(report.changes) or 'no changes'}{unchanged}"
    workers = f" Workers: {_action_counts(report.workers)}." if report.workers else ""
    return f"Triggers: {triggers}.{workers}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def subject(group: list[Finding]) -> str:
    """Name or count the resources of a group of findings, after a space. An error of the whole preview has none."""
    if len(group) > 1:
        return f" on {len(group)} resources"
    return f" {quote(program_name(group[0].urn))}" if group[0].urn else ""


def schedule(side: Side) -> str:
    words = f"{side.schedule}, caught up within {quote(side.catch_up)}" if side.catch_up else side.schedule
    return f"Paused: {words}" if side.paused else words


def rate(side: Side) -> str:
    return "?" if side.runs_per_month is None else rate_words(side.runs_per_month)


def worker_name(side: Side) -> str | None:
    """Give the name of a trigger's worker: the one in the program if the plan has it, else the one on the host."""
    return program_name(side.worker_urn) if side.worker_urn else side.worker


def worker_of(side: Side) -> str:
    name = worker_name(side)
    return f"worker {quote(name)}" if name else "a worker that is not shown"


def urls_of(side: Side) -> str:
    return " and ".join(map(_url, side.urls or ()))


def in_space(space: str | None) -> str:
    return f" in space {quote(space)}" if space and space != DEFAULT_SPACE else ""


def worker_urls(side: WorkerSide) -> str:
    """List a worker's URLs, with their weights if there are several."""
    versions = side.versions or [Version(None, None, None)]
    return " and ".join(_weighted_url(version) if len(versions) > 1 else _url(version.url) for version in versions)


def worker_details(worker: WorkerChange, side: WorkerSide) -> list[str]:
    """Give a phrase for each thing that the plan shows of one side of a worker, other than its URLs."""
    moves = worker.before and worker.after and worker.before.space != worker.after.space
    is_renamed = worker.before and worker.after and worker.before.name != worker.after.name
    handlers = dict.fromkeys(quote_all(v.handlers) or "none" for v in side.versions or () if v.handlers is not None)
    details = [
        handlers and not side.is_endpoint and f"handlers {' or '.join(handlers)}",
        side.is_endpoint and side.method and f"method {quote(side.method)}",
        *(_secret_words(side, name) for name in side.secrets),
        side.expect and f"expects {quote(side.expect)}",
        side.timeout_seconds is not None and f"time-out {duration(side.timeout_seconds)}",
        side.accept_statuses and f"accepts {', '.join(map(str, side.accept_statuses))}",
        side.retry_statuses and f"retries {', '.join(map(str, side.retry_statuses))}",
        side.retry_for and f"tried for {quote(side.retry_for)}",
        side.retries and f"at most {counted(side.retries, 'repeat')} of work that may have started",
        side.verify and "verified at `up`",
        side.name and is_renamed and f"named {quote(side.name)}",
        side.space and (moves or side.space != DEFAULT_SPACE) and f"in space {quote(side.space)}",
    ]
    return [words for words in details if words and isinstance(words, str)]


def cause(change: Change) -> str:
    """Say why a trigger is replaced, or that a create adopts. For any other change it is empty."""
    if change.action is not Action.REPLACE:
        return "adopting the live trigger" if change.action is Action.CREATE and change.before else ""
    if not (change.replace_reasons and change.before and change.after):
        return "as --replace asks or to finish an interrupted replacement"
    reasons = (_replace_reason(field, change.before, change.after) for field in change.replace_reasons)
    return f"because {' and '.join(reasons)}"


def _replace_reason(field: str, before: Side, after: Side) -> str:
    if field == "worker":
        old, new = worker_name(before), worker_name(after)
        if new and old == new:
            return "its worker is replaced"
    else:
        old, new = (getattr(side, field) if field in Side.model_fields else None for side in (before, after))
    if isinstance(old, str) and isinstance(new, str) and old != new:
        return f"its {field} changes from {quote(old)} to {quote(new)}"
    return f"its {field if field.isidentifier() else quote(field)} changes"


def _secret_words(side: WorkerSide, name: str) -> str:
    """Say that a secret is set, with what the plan shows of it."""
    shown = {"query": side.query_names, "headers": side.header_names, "auth": side.auth and [side.auth]}.get(name)
    noun = f"a {name}" if name in ("token", "query", "body") else name
    return f"{noun} ({quote_all(shown)})" if shown else noun


def _url(url: str | None) -> str:
    return "a URL that is secret or not known yet" if url is None else quote(url, MAX_URL_LENGTH)


def _weighted_url(version: Version) -> str:
    return _url(version.url) + ("" if version.weight is None else f" (weight {version.weight})")


def _action_counts(changes: Sequence[Change | WorkerChange]) -> str:
    counts = Counter(change.action for change in changes)
    return ", ".join(f"{counts[action]} to {action}" for action in Action if counts[action])
