"""How each outcome and state is shown: always by a word or a shape, and never by colour alone."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from pulumi_takoform.host.grouping import LATE, Problem
from pulumi_takoform.host.store.queries.overview import RECENT_RUNS, RecentRuns
from pulumi_takoform.host.store.queries.runs import RunView
from pulumi_takoform.host.store.queries.triggers import TriggerView
from pulumi_takoform.protocol import UNREPORTED, Outcome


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
STRIP_WIDTH = RECENT_RUNS * _MARK_STEP - 3

_FAILING = Look("Failing", "bad", "alert")
_RETRYING = Look("Retrying", "held", "clock")
_LATE = Look("Late", "bad", "clock")
_PAUSED = Look("Paused", "held", "pause")
_STARTED = Look("Started", "idle", "play")
_NO_RESULT = Look("No result", "idle", "clock")


def states(trigger: TriggerView, recent: RecentRuns) -> list[Look]:
    """Return a trigger's badges. Green takes an accepted run of its own, and not of one that had its name."""
    last = trigger.last_run
    true_now = (
        (OUTCOMES[Outcome.RUNNING], any(not run.waits_or_repeats for run in recent.open_runs)),
        (_RETRYING, any(run.waits_or_repeats for run in recent.open_runs)),
        (_FAILING, trigger.failure),
        (_PAUSED, trigger.pause),
    )
    otherwise = OUTCOMES[recent.last_to_end] if recent.last_to_end else _NO_RESULT
    if last and last.outcome == recent.last_to_end:
        otherwise = result(last)
    return [look for look, holds in true_now if holds] or [otherwise]


def result(run: RunView) -> Look:
    """Return how an ended run looks as a result. Work that nobody hears the end of is only known to have started."""
    return _STARTED if run.detail == UNREPORTED else OUTCOMES[run.outcome]


def failure_look(failure: RunView | Problem) -> Look:
    """Return how what has gone wrong looks. A run that has not ended makes its trigger failing only by being late."""
    if isinstance(failure, Problem) and failure.outcome == Outcome.RUNNING:
        return _RETRYING
    return _LATE if failure.outcome in (Outcome.RUNNING, LATE) else OUTCOMES[failure.outcome]


def tally(outcomes: Sequence[str]) -> str:
    """Put outcomes, newest first, into words for those who cannot see a strip or a plot."""
    counts = ", ".join(f"{count} {outcome}" for outcome, count in Counter(outcomes).items())
    return f"Newest run: {outcomes[0]}. In all: {counts}" if outcomes else "No runs"


def marks(outcomes: Sequence[str]) -> dict[str, str]:
    """Draw a strip, with the newest outcome at the right: an SVG path for each tone, and one for the unused places."""
    paths = {"unused": "".join(f"M{place * _MARK_STEP} 20h6v2h-6z" for place in range(RECENT_RUNS - len(outcomes)))}
    for age, outcome in enumerate(outcomes):
        tone = OUTCOMES[outcome].tone
        paths[tone] = paths.get(tone, "") + mark(tone, RECENT_RUNS - 1 - age)
    return {tone: path for tone, path in paths.items() if path}


@cache
def mark(tone: str, place: int = 0) -> str:
    """Return the SVG path of one bar. It is drawn 2 smaller, since its stroke adds that and rounds its corners."""
    height = _MARK_HEIGHTS[tone] - 2
    return f"M{place * _MARK_STEP + 1} 21v-{height}h4v{height}z"
