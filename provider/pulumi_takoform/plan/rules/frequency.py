"""Warnings that a job would run far more often, or far less.

An HttpWorker cannot tell its triggers apart, so they count together. An HttpEndpoint can, so each counts alone too.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache, reduce
from math import fsum
from operator import or_
from typing import NamedTuple

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.cron.timeline import timeline
from pulumi_takoform.plan.rates import rate_words
from pulumi_takoform.plan.rules.context import Context, Scheduled
from pulumi_takoform.plan.rules.each_trigger import stars_for_the_minute
from pulumi_takoform.plan.rules.found import Findings, Found
from pulumi_takoform.plan.steps import PlannedTrigger
from pulumi_takoform.plan.trigger_inputs import TriggerInputs

_LARGE_FACTOR = 5 - 1e-9
"""Five, less enough that a float's rounding cannot hide a change of exactly five times."""
_LEAP_YEAR = (datetime(2028, 1, 1, tzinfo=UTC), datetime(2029, 1, 1, tzinfo=UTC))
"""The year whose matches show a split or a merge. It is fixed, so that the answer is the same on any day."""


class _RateChange(NamedTuple):
    """A large change in runs a month."""

    subject: str
    trigger: PlannedTrigger
    """For a worker, the trigger that adds the most to the change."""
    before: float
    after: float
    involves: tuple[PlannedTrigger, ...] = ()

    def found(self, how: str) -> Found:
        rates = f"from {rate_words(self.before)} to {rate_words(self.after)} runs a month"
        return Found(self.trigger.urn, f"{self.subject} would {how}: {rates}.", self.involves)


class _Edit(NamedTuple):
    """A trigger's two sides, in the order in which to look for growth: a drop is a jump read backwards."""

    trigger: PlannedTrigger
    start: TriggerInputs | None
    end: TriggerInputs | None


def frequency_jump(context: Context) -> Findings:
    stars = [*stars_for_the_minute(context)]
    jumps = [
        change.found(f"run {rate_words(change.after / change.before)} times as often")
        for change in _large_rate_changes(context)
        if change.after > change.before
    ]
    return _first_on_each_trigger(sorted([*stars, *jumps], key=lambda found: found.is_old))


def frequency_drop(context: Context) -> Findings:
    drops = [
        change.found(f"run 1/{rate_words(change.before / change.after)} as often" if change.after else "stop running")
        for change in _large_rate_changes(context)
        if change.after < change.before
    ]
    return _first_on_each_trigger([*_new_pauses(context), *drops])


def _first_on_each_trigger(findings: Iterable[Found]) -> Findings:
    """Keep one finding a trigger. It involves all that the others did, so its id covers them."""
    first: dict[str | None, Found] = {}
    for found in findings:
        kept = first.get(found.urn)
        first[found.urn] = kept._replace(involves=kept.involves or found.involves) if kept else found
    return iter(first.values())


def _new_pauses(context: Context) -> Findings:
    """Find the triggers that are declared paused, and were not. A new one that starts paused stops nothing."""
    for trigger in context.plan.triggers:
        if trigger.before and trigger.after and trigger.after.paused and not trigger.before.paused:
            rate = trigger.before.runs_per_month
            lost = f": from {rate_words(rate)} to 0 runs a month" if rate else ""
            yield Found(trigger.urn, f"This trigger would be paused, and stop running{lost}.")


@lru_cache(maxsize=1)
def _large_rate_changes(context: Context) -> list[_RateChange]:
    return [*_changes_of_workers(context), *_changes_of_endpoint_triggers(context)]


def _changes_of_workers(context: Context) -> Iterator[_RateChange]:
    """Compare each worker's rates. One that never ran is like one that gets its first trigger, and is left out."""
    for times in context.worker_times:
        before, after = (fsum(_rate(s.inputs) for s in side.values()) for side in (times.before, times.after))
        if before and after >= before * _LARGE_FACTOR:
            yield _RateChange("Its worker", _largest_gain(times.after, times.before), before, after, times.changing)
        elif before and before >= after * _LARGE_FACTOR:
            yield _RateChange("Its worker", _largest_gain(times.before, times.after), before, after, times.changing)


def _largest_gain(more: dict[Cron, Scheduled], fewer: dict[Cron, Scheduled]) -> PlannedTrigger:
    """Find the changing trigger whose runs in `more` most exceed its runs in `fewer`."""
    had = {scheduled.trigger: _rate(scheduled.inputs) for scheduled in fewer.values()}
    most = max(more.values(), key=lambda s: (s.trigger.action is not None, _rate(s.inputs) - had.get(s.trigger, 0)))
    return most.trigger


def _changes_of_endpoint_triggers(context: Context) -> Iterator[_RateChange]:
    by_endpoint = defaultdict(list)
    for trigger in context.plan.triggers:
        worker = context.plan.new_worker(trigger) if trigger.after else context.plan.old_worker(trigger)
        if trigger.action and worker and worker.after and worker.after.is_endpoint:
            by_endpoint[worker].append(trigger)
    for triggers in by_endpoint.values():
        jumps = _growing([_Edit(trigger, trigger.before, trigger.after) for trigger in triggers])
        drops = _growing([_Edit(trigger, trigger.after, trigger.before) for trigger in triggers])
        for trigger in (*jumps, *drops):
            if before := _rate(trigger.before):
                yield _RateChange("This trigger", trigger, before, _rate(trigger.after))


def _growing(edits: list[_Edit]) -> list[PlannedTrigger]:
    """Find which of an endpoint's triggers grow by the large factor, other than by a merge.

    A trigger is merged into others if it gains no match, and they have all that it loses.
    """
    growing = [edit for edit in edits if _grows(edit)]
    if not growing:
        return []
    kept = reduce(or_, (_matches(edit.end) for edit in edits))
    merged = 0
    for edit in edits:
        if _rate(edit.end) < _rate(edit.start):
            start, end = _matches(edit.start), _matches(edit.end)
            if not (end & ~start or start & ~kept):
                merged |= start & ~end
    return [edit.trigger for edit in growing if not _is_explained_by(merged, edit)]


def _grows(edit: _Edit) -> bool:
    runs_on_both_sides = _running_schedule(edit.start) and _running_schedule(edit.end)
    return bool(runs_on_both_sides) and 0 < _rate(edit.end) >= _rate(edit.start) * _LARGE_FACTOR


def _is_explained_by(merged: int, edit: _Edit) -> bool:
    """Tell whether a trigger's growth is small once the matches that it takes over count as its own."""
    end = merged and _matches(edit.end)
    return bool(end & merged) and end.bit_count() < (_matches(edit.start) | end & merged).bit_count() * _LARGE_FACTOR


def _running_schedule(inputs: TriggerInputs | None) -> Cron | None:
    return inputs.schedule if inputs and not inputs.paused else None


def _matches(inputs: TriggerInputs | None) -> int:
    cron = _running_schedule(inputs)
    return timeline(cron, *_LEAP_YEAR) if cron else 0


def _rate(inputs: TriggerInputs | None) -> float:
    return (inputs and inputs.runs_per_month) or 0
