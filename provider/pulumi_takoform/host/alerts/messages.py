"""The words of a message."""

from collections.abc import Callable
from typing import NamedTuple

from pulumi_takoform.host.grouping import gist
from pulumi_takoform.host.store.alerts.failures import CALM_SECONDS, FLAPPING_STREAK, Ending
from pulumi_takoform.host.store.alerts.old_pauses import OldPauses
from pulumi_takoform.host.store.alerts.outbox import Alert, AlertedProblem, Digest, Topic
from pulumi_takoform.host.store.scheduling.matches import minute_of
from pulumi_takoform.text import printable, shorten, timestamp

_ENDINGS: dict[str | None, str] = {
    Ending.RECOVERED: "has recovered",
    Ending.DELETED: "was deleted before any run succeeded",
    Ending.DISMISSED: "is no longer failing, because an operator gave up what it owed",
    Ending.CLEARED: "no longer counts as failing, but has had no success yet",
}
_ENDINGS_OF_MANY: dict[str | None, str] = {
    Ending.RECOVERED: "have recovered",
    Ending.DELETED: "were deleted before any run succeeded",
    Ending.DISMISSED: "are no longer failing, because an operator gave up what they owed",
    Ending.CLEARED: "no longer count as failing, but have had no success yet",
}
_LONGEST_NAME = 100
_LAST_LINE_CHARACTERS = 40  # For the line that counts the triggers which are not listed, without its link.


class Message(NamedTuple):
    title: str
    body: str
    type: str
    """One of apprise's, which gives a message its colour or icon."""
    incident: str | None = None
    """For a service that has incidents: the key of the one that a failure opens, and that any other type closes."""


class _Entry(NamedTuple):
    headline: str
    details: str


def compose(digest: Digest, origin: str, room: int, escape: Callable[[str], str]) -> Message:
    """Write a message of up to `room` characters. Old pauses get half of those, if there are failures too."""
    if not digest.pauses.listed:
        return _of_problems(digest, origin, room, escape)
    title, lines = _of_pauses(digest.pauses, origin, room // 2 if digest.listed else room, escape)
    if not digest.listed:
        return Message(title, lines, "warning")
    paragraph = f"\n\n{title}.\n{lines}"
    message = _of_problems(digest, origin, room - len(paragraph), escape)
    return message._replace(body=message.body + paragraph)


def _of_pauses(pauses: OldPauses, origin: str, room: int, escape: Callable[[str], str]) -> _Entry:
    title = (
        f"{pauses.triggers:,} {'trigger has' if pauses.triggers == 1 else 'triggers have'} been paused for over a day"
    )
    lines, rest = list[str](), pauses.triggers
    room -= len(title) + _LAST_LINE_CHARACTERS + len(origin)
    for pause in pauses.listed:
        others = f" and {pause.triggers - 1:,} more" if pause.triggers > 1 else ""
        why = f": {_one_line(pause.reason, escape)}" if pause.reason else ""
        who = f"{escape(pause.space)}/{_one_line(pause.first_name, escape)}{others}"
        line = f"{who}, by {escape(pause.paused_by)} since {timestamp(int(pause.paused_at))}{why}"
        room -= len(line) + 1
        if lines and room < 0:
            break
        lines.append(line)
        rest -= pause.triggers
    return _Entry(title, "\n".join([*lines, f"And {rest:,} more: {origin}/" if rest > 0 else f"{origin}/"]))


def _of_problems(digest: Digest, origin: str, room: int, escape: Callable[[str], str]) -> Message:
    """List as many problems as fit, and at least one."""
    entries = [
        (_entry_of_one if len(each.problem.members) == 1 else _entry_of_many)(digest.topic, each, origin, escape)
        for each in digest.listed
    ]
    type_, state = _type_and_state_of_all(digest)
    if len(digest.listed[0].ids) == len(digest.ids):
        return Message(*entries[0], type_, digest.incident)
    title, paragraphs, rest = f"{len(digest.ids):,} triggers {state}", list[str](), len(digest.ids)
    room -= len(title) + _LAST_LINE_CHARACTERS + len(origin)
    for (headline, details), each in zip(entries, digest.listed, strict=True):
        paragraph = f"{headline}.\n{details}"
        room -= len(paragraph) + 2
        if paragraphs and room < 0:
            break
        paragraphs.append(paragraph)
        rest -= len(each.ids)
    if rest:
        paragraphs.append(f"And {rest:,} more: {origin}/")
    return Message(title, "\n\n".join(paragraphs), type_, digest.incident)


def _entry_of_one(topic: Topic, alerted: AlertedProblem, origin: str, escape: Callable[[str], str]) -> _Entry:
    [alert] = alerted.listed
    outcome, _, detail = alert.cause.partition(": ")
    return _Entry(
        f"Trigger {_name_of(alert, escape)} in space {escape(alert.space)} {_state_of_one(topic, alert)}",
        _details(topic, alert._replace(cause=escape(f"{outcome}: {gist(detail)}")), origin),
    )


def _entry_of_many(topic: Topic, alerted: AlertedProblem, origin: str, escape: Callable[[str], str]) -> _Entry:
    """Tell of a problem once, however many triggers it has."""
    problem, ids, listed = alerted
    count, is_known = len(problem.members), len(problem.members) > len(ids)
    who = f"{count:,} triggers" + (f" of the service {escape(problem.service)}" if problem.service else "")
    cause = escape(f"{problem.outcome}: {problem.cause}")
    names = ", ".join(f"{escape(alert.space)}/{_name_of(alert, escape)}" for alert in listed)
    names += f" and {len(ids) - len(listed):,} more" if len(ids) > len(listed) else ""
    if topic is Topic.ENDINGS:
        return _Entry(f"{who} {_ENDINGS_OF_MANY[listed[0].ending]}", f"The cause had been {cause}\nThey are {names}.")
    state = "still failing" if topic is Topic.REMINDER else "now failing" if is_known else "failing"
    lines = [
        f"One problem since {timestamp(int(problem.since))}, {cause}",
        f"{origin}/",
        f"New since the last message: {names}." if is_known else f"They are {names}.",
    ]
    if any(alert.streak >= FLAPPING_STREAK for alert in listed):
        lines.append(f"Some fail again and again. Their recovery is told after {CALM_SECONDS // 60} calm minutes.")
    return _Entry(f"{who} are {state}", "\n".join(lines))


def _name_of(alert: Alert, escape: Callable[[str], str]) -> str:
    return _one_line(alert.program_name or alert.name, escape)


def _one_line(text: str, escape: Callable[[str], str]) -> str:
    """Shorten a name or a reason, and keep it on one line: a title is a header in mail and in some services."""
    return escape(printable(shorten(text, _LONGEST_NAME)))


def _type_and_state_of_all(digest: Digest) -> tuple[str, str]:
    if digest.topic is Topic.ENDINGS:
        return ("success", "have recovered") if digest.all_recovered else ("info", "no longer count as failing")
    return "failure", "are failing" if digest.topic is Topic.FAILURES else "are still failing"


def _state_of_one(topic: Topic, alert: Alert) -> str:
    if topic is Topic.ENDINGS:
        return _ENDINGS[alert.ending]
    failing = "is failing" if topic is Topic.FAILURES else "is still failing"
    flapping = alert.streak >= FLAPPING_STREAK and (topic is Topic.FAILURES or alert.ending)
    return f"{failing} again and again" if flapping else failing


def _details(topic: Topic, alert: Alert, origin: str) -> str:
    link = f"{origin}/triggers/{alert.space}/{alert.name}"
    if topic is Topic.REMINDER:
        return f"Since {timestamp(alert.scheduled_for or int(alert.failed_at))}. It began with {alert.cause}\n{link}"
    if topic is Topic.ENDINGS:
        ended = f"At {timestamp(int(alert.ended_at or 0))}. The cause had been {alert.cause}"
        return ended if alert.ending == Ending.DELETED else f"{ended}\n{link}"
    when = f"At {timestamp(int(alert.failed_at))}"
    if alert.scheduled_for and alert.scheduled_for != minute_of(alert.failed_at):
        when += f", for the match at {timestamp(alert.scheduled_for)}"
    lines = [f"{when}, {alert.cause}"]
    if alert.recoveries:
        times = "once" if alert.recoveries == 1 else f"{alert.recoveries} times"
        lines.append(f"Before this it had recovered {times}, and failed again.")
    if alert.streak >= FLAPPING_STREAK:
        lines.append(f"Its recovery is told once no new failure has started for {CALM_SECONDS // 60} minutes.")
    return "\n".join([*lines, link])
