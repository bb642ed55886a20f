"""The words of a message."""

from collections.abc import Callable
from typing import NamedTuple

from pulumi_takoform.host.store.alerts.changes import CALM_SECONDS, FLAPPING_STREAK, Ending
from pulumi_takoform.host.store.alerts.outbox import Alert, Digest, Topic
from pulumi_takoform.text import timestamp

_ENDINGS: dict[str | None, str] = {
    Ending.RECOVERED: "has recovered",
    Ending.DELETED: "was deleted before any run succeeded",
    Ending.CLEARED: "no longer counts as failing, but has had no success yet",
}
_LAST_LINE_CHARACTERS = 40  # For the line that counts the triggers which are not listed, without its link.


class Message(NamedTuple):
    title: str
    body: str
    type: str
    """One of apprise's, which gives a message its colour or icon."""
    incident: str | None = None
    """For a service that has incidents: the key of the one that a failure opens, and that any other type closes."""


def compose(digest: Digest, origin: str, room: int, escape: Callable[[str], str]) -> Message:
    """Write a message that lists as many triggers as fit in `room` characters, and at least one."""
    listed = [
        (
            f"Trigger {escape(alert.name)} in space {escape(alert.space)} {_state_of_one(digest.topic, alert)}",
            _details(digest.topic, alert._replace(cause=escape(alert.cause)), origin),
        )
        for alert in digest.listed
    ]
    type_, state = _type_and_state_of_all(digest)
    if len(digest.ids) == 1:
        return Message(*listed[0], type_, digest.incident)
    title, entries = f"{len(digest.ids):,} triggers {state}", list[str]()
    room -= len(title) + _LAST_LINE_CHARACTERS + len(origin)
    for headline, details in listed:
        entry = f"{headline}.\n{details}"
        room -= len(entry) + 2
        if entries and room < 0:
            break
        entries.append(entry)
    if rest := len(digest.ids) - len(entries):
        entries.append(f"And {rest:,} more: {origin}/")
    return Message(title, "\n\n".join(entries), type_, digest.incident)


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
        return f"Since {timestamp(int(alert.failed_at))}. It began with {alert.cause}\n{link}"
    if topic is Topic.ENDINGS:
        ended = f"At {timestamp(int(alert.ended_at or 0))}. The cause had been {alert.cause}"
        return ended if alert.ending == Ending.DELETED else f"{ended}\n{link}"
    lines = [f"At {timestamp(int(alert.failed_at))}, {alert.cause}"]
    if alert.recoveries:
        times = "once" if alert.recoveries == 1 else f"{alert.recoveries} times"
        lines.append(f"Before this it had recovered {times}, and failed again.")
    if alert.streak >= FLAPPING_STREAK:
        lines.append(f"Its recovery is told once no new failure has started for {CALM_SECONDS // 60} minutes.")
    return "\n".join([*lines, link])
