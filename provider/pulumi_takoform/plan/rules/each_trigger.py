"""Warnings that need only one trigger."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.cron.fields import DAY, HOUR, MINUTE, MONTH, WEEKDAY, WEEKDAYS
from pulumi_takoform.cron.vixie import Part, Term, take_apart
from pulumi_takoform.cron.words import describe_match, listed
from pulumi_takoform.cron.zones import ClockChange, clock_changes
from pulumi_takoform.plan.rules.context import YEAR, Context, Scheduled
from pulumi_takoform.plan.rules.found import Findings, Found
from pulumi_takoform.plan.steps import Action
from pulumi_takoform.text import quote

_CYCLES = {MINUTE: "hour", HOUR: "day", DAY: "month", MONTH: "year", WEEKDAY: "week"}


class _Flaw(NamedTuple):
    cause: object
    """The part of the schedule that it lies in. An edit of any other part leaves the same flaw."""
    message: str


_FindFlaws = Callable[[Scheduled], Iterator[_Flaw]]


def never_fires(context: Context) -> Findings:
    return _judge_each(context, _impossible_date)


def day_or_weekday(context: Context) -> Findings:
    return _judge_each(context, _two_day_fields)


def uneven_step(context: Context) -> Findings:
    return _judge_each(context, _uneven_steps)


def clock_change(context: Context) -> Findings:
    return _judge_each(context, partial(_times_in_clock_changes, now=context.now))


def stars_for_the_minute(context: Context) -> Findings:
    """Find crons such as `* 3 * * *`, which are slips even in a worker's first trigger, for frequency-jump."""
    return _judge_each(context, _star_for_the_minute)


def unverified(context: Context) -> Findings:
    for trigger in context.plan.triggers:
        if trigger.after is None or trigger.action is None:
            continue
        reasons = [
            f"Its {field} is {how}, so the rules that need it were not applied."
            for field, how in trigger.after.hidden.items()
            if field != "name"
        ]
        if not trigger.after.gate_verified:
            reasons.append("Its worker's scheduled handler is unverified; the gate applies at `up`.")
        if reasons:
            yield Found(trigger.urn, " ".join(reasons))
    if Action.DELETE not in context.denied:
        yield from context.hidden_deletes("so its list of changes may be short")


def _judge_each(context: Context, find: _FindFlaws) -> Findings:
    """Give one finding for each trigger whose schedule has flaws. It is old if the old schedule had them all."""
    for scheduled in context.scheduled:
        if flaws := [*find(scheduled)]:
            deployed = context.deployed.get(scheduled.trigger)
            old_causes = [flaw.cause for flaw in find(deployed)] if deployed else []
            is_old = all(flaw.cause in old_causes for flaw in flaws)
            yield Found(scheduled.trigger.urn, " ".join(flaw.message for flaw in flaws), is_old=is_old)


def _impossible_date(scheduled: Scheduled) -> Iterator[_Flaw]:
    _, inputs, cron = scheduled
    if cron.never_fires:
        yield _Flaw((cron.days, cron.months), f"{quote(str(inputs.cron))} never fires, because that date never comes.")


def _two_day_fields(scheduled: Scheduled) -> Iterator[_Flaw]:
    _, inputs, cron = scheduled
    if cron.by_day and cron.by_weekday:
        days = f"day {cron.days[0]}" if len(cron.days) == 1 else "those days of the month"
        weekdays = listed(WEEKDAYS[weekday] for weekday in cron.weekdays)
        yield _Flaw(
            (cron.days, cron.weekdays),
            f"{quote(str(inputs.cron))} fires on {days} and also on every {weekdays}, not only when both hold. "
            "For both at once, keep one field and let the handler test the other.",
        )


def _uneven_steps(scheduled: Scheduled) -> Iterator[_Flaw]:
    text = str(scheduled.inputs.cron)
    for part in take_apart(text) if "/" in text else ():
        if term := next((term for term in part.terms if _is_uneven(part, term)), None):
            yield _Flaw(
                (part.field, part.values),
                f"The step in {quote(term.text)} does not divide the {part.field.name} field, and starts again "
                f"each {_CYCLES[part.field]}, so the gaps are uneven: {scheduled.inputs.schedule_words}.",
            )


def _is_uneven(part: Part, term: Term) -> bool:
    """Tell whether a step leaves an odd gap as its field starts again. A part of the field, as in 9-17/3, is exempt."""
    field = part.field
    spans_the_field = "-" not in term.text or (term.first - field.low < term.step and term.last >= field.high)
    return spans_the_field and len(field.every) % term.step != 0


def _star_for_the_minute(scheduled: Scheduled) -> Iterator[_Flaw]:
    """A range of hours, as in `* 9-17 * * *`, is taken as meant. One hour, a list of them or a step is not."""
    _, inputs, cron = scheduled
    if cron.all_hours or cron.minutes != MINUTE.every:
        return
    minute, hour, *_ = take_apart(str(inputs.cron))
    if minute.text.startswith("*") and any(term.first == term.last or term.step > 1 for term in hour.terms):
        hours = "that hour" if len(cron.hours) == 1 else "each of those hours"
        yield _Flaw(
            cron.hours,
            f"{quote(str(inputs.cron))} runs 60 times in {hours}, because its minute is *. For one run, give a "
            "minute, such as 0. If you mean all 60, write 0-59.",
        )


def _times_in_clock_changes(scheduled: Scheduled, now: datetime) -> Iterator[_Flaw]:
    cron = scheduled.cron
    if cron.zone and not cron.all_hours:
        for change in clock_changes(cron.zone, now, now + YEAR):
            if walls := [*cron.wall_times_in(change)]:
                yield _Flaw((change, walls), _clock_change_effect(cron, change, walls[0]))


def _clock_change_effect(cron: Cron, change: ClockChange, wall: datetime) -> str:
    [instant] = cron.instants(wall)
    opening = f"On {wall:%Y-%m-%d} the clock in {cron.zone} {'skips' if change.skips else 'repeats'} {wall:%H:%M},"
    if change.skips:
        return f"{opening} so it runs once at the jump instead, {describe_match(instant, cron.zone)}."
    return f"{opening} and it runs the first time only, {describe_match(instant)}."
