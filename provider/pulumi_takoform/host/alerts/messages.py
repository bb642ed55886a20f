"""The words of a message."""

from collections.abc import Callable
from typing import NamedTuple

from pulumi_takoform.host.store.alerts.changes import CALM_SECONDS
from pulumi_takoform.host.store.alerts.kinds import FAILURES, AlertKind
from pulumi_takoform.host.store.alerts.outbox import Alert, Digest
from pulumi_takoform.text import timestamp

_STATES = {
    AlertKind.FAILING: "is failing",
    AlertKind.FLAPPING: "is failing again and again",
    AlertKind.RECOVERED: "has recovered",
    AlertKind.DELETED: "was deleted before any run succeeded",
    AlertKind.CLEARED: "no longer counts as failing, but has had no success yet",
}
_TAIL = 40  # Room for the line that counts the triggers which are not listed, without its link.


class Message(NamedTuple):
    title: str
    body: str
    type: str
    """One of apprise's, which gives a message its colour or icon."""


TEST = Message("Test from takoform-cron", "Alerts about triggers will arrive here.", "info")


def compose(digest: Digest, origin: str, room: int, escape: Callable[[str], str]) -> Message:
    """It lists as many triggers as fit in `room` characters, and at least one."""
    first = digest.listed[0]
    if first.kind in FAILURES:
        type_, state = "failure", "are failing"
    elif digest.recovered == digest.triggers:
        type_, state = "success", "have recovered"
    else:
        type_, state = "info", "no longer count as failing"
    if digest.triggers == 1:
        return Message(_headline(first, escape), _details(first, origin, escape), type_)
    title, entries = f"{digest.triggers:,} triggers {state}", list[str]()
    room -= len(title) + _TAIL + len(origin)
    for alert in digest.listed:
        entry = f"{_headline(alert, escape)}.\n{_details(alert, origin, escape)}"
        room -= len(entry) + 2
        if entries and room < 0:
            break
        entries.append(entry)
    if rest := digest.triggers - len(entries):
        entries.append(f"And {rest:,} more: {origin}/")
    return Message(title, "\n\n".join(entries), type_)


def _headline(alert: Alert, escape: Callable[[str], str]) -> str:
    return f"Trigger {escape(alert.name)} in space {escape(alert.space)} {_STATES[AlertKind(alert.kind)]}"


def _details(alert: Alert, origin: str, escape: Callable[[str], str]) -> str:
    when, cause = timestamp(int(alert.happened_at)), escape(alert.cause)
    lines = [f"At {when}, {cause}" if alert.kind in FAILURES else f"At {when}. The cause had been {cause}"]
    if alert.recoveries:
        times = "once" if alert.recoveries == 1 else f"{alert.recoveries} times"
        lines.append(f"Before this it had recovered {times}, and failed again.")
    if alert.kind == AlertKind.FLAPPING:
        lines.append(f"The next message comes once no new failure has started for {CALM_SECONDS // 60} minutes.")
    if alert.kind != AlertKind.DELETED:
        lines.append(f"{origin}/triggers/{alert.space}/{alert.name}")
    return "\n".join(lines)
