"""How each outcome and state is shown: always by a word or a shape, and never by colour alone."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from pulumi_takoform.host.store.overview import Run, Trigger
from pulumi_takoform.protocol import Outcome


class Look(NamedTuple):
    label: str
    tone: str
    """A class in page.css."""
    icon: str
    """A symbol in base.html."""


OUTCOMES: dict[str, Look] = {
    Outcome.RUNNING: Look("Running", "busy", "play"),
    Outcome.ACCEPTED: Look("Accepted", "good", "check"),
    Outcome.FAULT: Look("Fault", "bad", "cross"),
    Outcome.FAILED: Look("Failed", "bad", "cross"),
    Outcome.MISSED: Look("Missed", "bad", "cross"),
    Outcome.INTERRUPTED: Look("Interrupted", "bad", "cross"),
    Outcome.SKIPPED: Look("Skipped", "idle", "skip"),
}
MARKS = {
    tone: Markup('y="{}" width="6" height="{}" rx="1.5"').format(22 - height, height)
    for tone, height in {"good": 12, "bad": 22, "idle": 6, "busy": 12}.items()
}
"""The attributes of a run's rectangle in a strip."""

_FAILING = Look("Failing", "bad", "alert")
_PAUSED = Look("Paused", "held", "pause")
_NO_RESULT = Look("No result", "idle", "clock")


def states(trigger: Trigger) -> list[Look]:
    """Green takes an accepted run of this very trigger, and not of one that had its name."""
    if wrong := [look for look, holds in ((_FAILING, trigger.failure), (_PAUSED, trigger.pause)) if holds]:
        return wrong
    own = [run.outcome for run in trigger.latest if run.trigger_id == trigger.id]
    return [OUTCOMES[own[0]] if own else _NO_RESULT]


def tally(runs: Sequence[Run]) -> str:
    """For those who cannot see a strip or a plot."""
    counts = ", ".join(f"{count} {outcome}" for outcome, count in Counter(run.outcome for run in runs).items())
    return f"Newest run: {runs[0].outcome}. In all: {counts}" if runs else "No runs"
