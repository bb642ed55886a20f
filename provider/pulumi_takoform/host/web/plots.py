"""Where the bars of the two plots go. Across is in percent, and a height is a share of the tallest possible."""

import math
from collections.abc import Sequence
from datetime import datetime
from statistics import median
from typing import NamedTuple

from pulumi_takoform.host.store.queries.runs import RunView
from pulumi_takoform.host.store.queries.timeline import MINUTES, Calls
from pulumi_takoform.host.web.words import on_clock
from pulumi_takoform.protocol import Outcome

PILE_UP = 5
"""This many calls to one service in one minute."""

_FEWEST_PLACES = 24
_ROUND_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 4, 10, 20, 40, 60, 120, 240, 600, 1200, 2400, 3600)
_AXIS_MINUTES = 180
_AXIS_MARGIN_MINUTES = 75  # A label nearer to either end would stick out.
_MOST_MARKED = 8


class RunBar(NamedTuple):
    run: RunView
    middle: float
    height: float


class Durations(NamedTuple):
    bars: list[RunBar]
    width: float
    top: float
    usual: float | None


class CallPlot(NamedTuple):
    paths: dict[str, str]
    """An SVG path for the marked minutes and one for the others. Across is in minutes, and up is out of 100."""
    marked: list[tuple[int, int]]
    """The time and the size of the largest pile-ups or, if there are none, of the busiest minutes."""
    more_marked: int


def durations(runs: Sequence[RunView]) -> Durations:
    """Place a bar for each run, from runs that are newest first. The newest is at the right."""
    longest = max((run.took or 0 for run in runs), default=0)
    top = next((seconds for seconds in _ROUND_SECONDS if seconds >= longest), math.ceil(longest / 7200) * 7200)
    step = 100 / max(len(runs), _FEWEST_PLACES)
    bars = [RunBar(run, round(100 - (n + 0.5) * step, 2), (run.took or 0) / top) for n, run in enumerate(runs)]
    accepted = [run.took for run in runs if run.outcome == Outcome.ACCEPTED and run.took is not None]
    return Durations(bars, round(step * 0.66, 2), top, median(accepted) if accepted else None)


def call_plot(calls: Calls, most: int, pile_up: float = PILE_UP) -> CallPlot:
    """Draw a line for each minute that has a call. Its height goes by the logarithm of the number, up to `most`."""
    piles_up = calls.peak >= pile_up
    least_marked = pile_up if piles_up else max(calls.peak, 2)
    marked_kind = "calls held" if piles_up else "calls busy"
    paths = {"calls": "", marked_kind: ""}
    for minute, count in calls.busy.items():
        height = round(30 + 70 * math.log(count, max(most, PILE_UP)))
        paths[marked_kind if count >= least_marked else "calls"] += f"M{minute}.5 100v-{height}"
    marked = [(calls.start + 60 * minute, count) for minute, count in calls.busy.items() if count >= least_marked]
    largest = sorted(marked, key=lambda found: -found[1])[:_MOST_MARKED]
    return CallPlot(paths, sorted(largest), len(marked) - len(largest))


def hours(start: int) -> list[tuple[float, datetime]]:
    """Place the labels of a day's axis."""
    minutes = range(-start // 60 % _AXIS_MINUTES, MINUTES - _AXIS_MARGIN_MINUTES, _AXIS_MINUTES)
    return [(_across(minute), on_clock(start + minute * 60)) for minute in minutes if minute >= _AXIS_MARGIN_MINUTES]


def _across(minute: int) -> float:
    return round(100 * minute / MINUTES, 2)
