"""The words of a message."""

import re
from typing import NamedTuple

from pulumi_takoform.host.store.alerts.changes import CALM_SECONDS
from pulumi_takoform.host.store.alerts.kinds import FAILURES, AlertKind
from pulumi_takoform.host.store.alerts.outbox import Alert, Digest
from pulumi_takoform.text import printable, timestamp

_STATES = {
    AlertKind.FAILING: "is failing",
    AlertKind.FLAPPING: "is failing again and again",
    AlertKind.RECOVERED: "has recovered",
    AlertKind.DELETED: "was deleted before any run succeeded",
    AlertKind.CLEARED: "no longer counts as failing, but has had no success yet",
}
_TAIL = 40  # Room for the line that counts the triggers which are not listed, without its link.

# Services differ in their markup and in how it is escaped, and some have no escape for a mention or a link. So each
# character that could begin one is replaced by one that looks like it. Some services act on the full-width @, # and
# full stop, so those three have other stand-ins.
_LOOKALIKES = {c: chr(ord(c) + 0xFEE0) for c in "<>&*_`~[]{}\\|$^/:=+%"} | {
    **dict.fromkeys("@\uff20", "\ufe6b"),
    **dict.fromkeys("#\uff03", "\ufe5f"),
    **dict.fromkeys(".\u3002\uff0e\uff61", "\u2024"),
}
_ACTIVE = re.compile(
    r"""[<>&*`~\[\]{}\\|$^/@\uff20\#\uff03]
    | (?<![^\W_])_ | _(?![^\W_])             # Not inside a word.
    | (?<!\d):(?=\S) | :(?=[^\s\d])          # A scheme or an emoji, but not a time of day.
    | [.\u3002\uff0e\uff61](?=[^\W\d]|\d+\.\d)  # A domain or an address, but not a number.
    | =(?==) | \+(?=\+) | %(?=[0-9A-Fa-f]{2})
    """,
    re.VERBOSE,
)


class Message(NamedTuple):
    title: str
    body: str
    type: str
    """One of apprise's, which gives a message its colour or icon."""


TEST = Message("Test from takoform-cron", "Alerts about triggers will arrive here.", "info")


def inert(text: str) -> str:
    """`text` on one line, with nothing that a chat or mail service would take for markup, a mention or a link."""
    return _ACTIVE.sub(lambda found: _LOOKALIKES[found[0]], printable(" ".join(text.split())))


def compose(digest: Digest, origin: str, room: int) -> Message:
    """It lists as many triggers as fit in `room` characters, and at least one."""
    first = digest.listed[0]
    if first.kind in FAILURES:
        type_, state = "failure", "are failing"
    elif digest.recovered == digest.triggers:
        type_, state = "success", "have recovered"
    else:
        type_, state = "info", "no longer count as failing"
    if digest.triggers == 1:
        return Message(_headline(first), _details(first, origin), type_)
    title, entries = f"{digest.triggers:,} triggers {state}", list[str]()
    room -= len(title) + _TAIL + len(origin)
    for alert in digest.listed:
        entry = f"{_headline(alert)}.\n{_details(alert, origin)}"
        room -= len(entry) + 2
        if entries and room < 0:
            break
        entries.append(entry)
    if rest := digest.triggers - len(entries):
        entries.append(f"And {rest:,} more: {origin}/")
    return Message(title, "\n\n".join(entries), type_)


def _headline(alert: Alert) -> str:
    return f"Trigger {inert(alert.name)} in space {inert(alert.space)} {_STATES[AlertKind(alert.kind)]}"


def _details(alert: Alert, origin: str) -> str:
    when, cause = timestamp(int(alert.happened_at)), inert(alert.cause)
    lines = [f"At {when}, {cause}" if alert.kind in FAILURES else f"At {when}. The cause had been {cause}"]
    if alert.recoveries:
        times = "once" if alert.recoveries == 1 else f"{alert.recoveries} times"
        lines.append(f"Before this it had recovered {times}, and failed again.")
    if alert.kind == AlertKind.FLAPPING:
        lines.append(f"The next message comes once no new failure has started for {CALM_SECONDS // 60} minutes.")
    if alert.kind != AlertKind.DELETED:
        lines.append(f"{origin}/triggers/{alert.space}/{alert.name}")
    return "\n".join(lines)
