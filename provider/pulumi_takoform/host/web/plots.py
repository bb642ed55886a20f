"""Where the bars of the two plots go. Across is in percent, and a height is a share of the tallest possible."""

import math
from collections.abc import Sequence
from datetime import datetime
from statistics import median
from typing import NamedTuple

from pulumi_takoform.host.store.queries.runs import RunView
from pulumi_takoform.host.store.queries.timeline import MINUTES, WorkerDay
from pulumi_takoform.host.web.words import on_clock
from pulumi_takoform.protocol import Outcome

PILE_UP = 5
"""This many calls to one worker in one minute."""

_FEWEST_PLACES = 24
_ROUND_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 4, 10, 20, 40, 60, 120, 240, 600, 1200, 2400, 3600)
_SLOT_MINUTES = 15
_LABEL_MINUTES = 120
_AXIS_MINUTES = 180


class RunBar(NamedTuple):
    run: RunView
    middle: float
    height: float


class Durations(NamedTuple):
    bars: list[RunBar]
    width: float
    top: float
    usual: float | None


class CallBar(NamedTuple):
    at: int
    calls: int
    x: float
    height: float
    labelled: bool


def durations(runs: Sequence[RunView]) -> Durations:
    """Place a bar for each run, from runs that are newest first. The newest is at the right."""
    longest = max((run.took or 0 for run in runs), default=0)
    top = next((seconds for seconds in _ROUND_SECONDS if seconds >= longest), math.ceil(longest / 7200) * 7200)
    step = 100 / max(len(runs), _FEWEST_PLACES)
    bars = [RunBar(run, round(100 - (n + 0.5) * step, 2), (run.took or 0) / top) for n, run in enumerate(runs)]
    accepted = [run.took for run in runs if run.outcome == Outcome.ACCEPTED and run.took is not None]
    return Durations(bars, round(step * 0.66, 2), top, median(accepted) if accepted else None)


def call_bars(worker: WorkerDay, most: int) -> list[CallBar]:
    """Place a bar for the busiest minute of each slot. A pile-up gets a label, unless a worse one is too near."""
    calls, lead = worker.by_minute, worker.start // 60 % _SLOT_MINUTES  # Slots start on the clock's quarter hours.
    slots = (range(MINUTES)[max(first, 0) : first + _SLOT_MINUTES] for first in range(-lead, MINUTES, _SLOT_MINUTES))
    busiest = [minute for slot in slots if calls[minute := max(slot, key=calls.__getitem__)]]
    labelled: list[int] = []
    for minute in sorted(busiest, key=calls.__getitem__, reverse=True):
        if calls[minute] >= PILE_UP and all(abs(minute - other) >= _LABEL_MINUTES for other in labelled):
            labelled.append(minute)
    return [
        CallBar(
            at=worker.start + minute * 60,
            calls=calls[minute],
            x=_across(minute - (minute + lead) % _SLOT_MINUTES),
            height=math.log(calls[minute], max(most, PILE_UP)),
            labelled=minute in labelled,
        )
        for minute in busiest
    ]


def hours(start: int) -> list[tuple[float, datetime]]:
    first = -start // 60 % _AXIS_MINUTES
    return [(_across(minute), on_clock(start + minute * 60)) for minute in range(first, MINUTES, _AXIS_MINUTES)]


def _across(minute: int) -> float:
    return round(100 * minute / MINUTES, 2)
