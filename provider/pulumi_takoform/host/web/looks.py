"""How each outcome and state is shown: always by a word or a shape, and never by colour alone."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from pulumi_takoform.host.store.overview import STRIP, Trigger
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
_MARK_HEIGHTS = {"good": 12, "bad": 22, "idle": 6, "busy": 12}
_MARK_STEP = 9
STRIP_WIDTH = STRIP * _MARK_STEP - 3

_FAILING = Look("Failing", "bad", "alert")
_PAUSED = Look("Paused", "held", "pause")
_NO_RESULT = Look("No result", "idle", "clock")


def states(trigger: Trigger) -> list[Look]:
    """Green takes an accepted run of this very trigger, and not of one that had its name."""
    if wrong := [look for look, holds in ((_FAILING, trigger.failure), (_PAUSED, trigger.pause)) if holds]:
        return wrong
    return [OUTCOMES[trigger.latest[0]] if trigger.has_run else _NO_RESULT]


def tally(outcomes: Sequence[str]) -> str:
    """For those who cannot see a strip or a plot. The newest comes first."""
    counts = ", ".join(f"{count} {outcome}" for outcome, count in Counter(outcomes).items())
    return f"Newest run: {outcomes[0]}. In all: {counts}" if outcomes else "No runs"


def marks(outcomes: Sequence[str]) -> dict[str, str]:
    """A strip, with the first outcome at the right: an SVG path for each tone, and one for the unused places."""
    paths = {"unused": "".join(f"M{place * _MARK_STEP} 20h6v2h-6z" for place in range(STRIP - len(outcomes)))}
    for age, outcome in enumerate(outcomes):
        tone = OUTCOMES[outcome].tone
        paths[tone] = paths.get(tone, "") + mark(tone, STRIP - 1 - age)
    return {tone: path for tone, path in paths.items() if path}


@cache
def mark(tone: str, place: int = 0) -> str:
    """Its stroke is 2 wide, and rounds its corners."""
    height = _MARK_HEIGHTS[tone] - 2
    return f"M{place * _MARK_STEP + 1} 21v-{height}h4v{height}z"
