"""Warnings that need only one trigger."""

from collections.abc import Iterator
from datetime import datetime

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.cron.fields import DAY, HOUR, MINUTE, MONTH, WEEKDAY, WEEKDAYS
from pulumi_takoform.cron.vixie import Part, Term, take_apart
from pulumi_takoform.cron.words import describe_match, listed
from pulumi_takoform.cron.zones import clock_changes
from pulumi_takoform.plan.rules.context import YEAR, Context, Findings
from pulumi_takoform.plan.steps import Action
from pulumi_takoform.text import quote

_CYCLES = {MINUTE: "hour", HOUR: "day", DAY: "month", MONTH: "year", WEEKDAY: "week"}


def never_fires(context: Context) -> Findings:
    for trigger, inputs, cron in context.scheduled:
        if cron.never_fires:
            yield trigger.urn, f"{quote(str(inputs.cron))} never fires, because that date never comes."


def day_or_weekday(context: Context) -> Findings:
    for trigger, inputs, cron in context.scheduled:
        if cron.by_day and cron.by_weekday:
            days = f"day {cron.days[0]}" if len(cron.days) == 1 else "those days of the month"
            weekdays = listed(WEEKDAYS[weekday] for weekday in cron.weekdays)
            yield (
                trigger.urn,
                f"{quote(str(inputs.cron))} fires on {days} and also on every {weekdays}, not only when both hold. "
                "For both at once, keep one field and let the handler test the other.",
            )


def uneven_step(context: Context) -> Findings:
    for trigger, inputs, _ in context.scheduled:
        if inputs.cron is None or "/" not in inputs.cron:
            continue
        for part in take_apart(inputs.cron):
            if term := next((term for term in part.terms if _is_uneven(part, term)), None):
                yield (
                    trigger.urn,
                    f"The step in {quote(term.text)} does not divide the {part.field.name} field, and starts again "
                    f"each {_CYCLES[part.field]}, so the gaps are uneven: {inputs.schedule_words}.",
                )


def clock_change(context: Context) -> Findings:
    for trigger, _, cron in context.scheduled:
        if (
            cron.zone
            and not cron.all_hours
            and (effects := " ".join(_clock_change_effects(cron, cron.zone, context.now)))
        ):
            yield trigger.urn, effects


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
            yield trigger.urn, " ".join(reasons)
    if Action.DELETE not in context.denied:
        yield from context.hidden_deletes("so its list of changes may be short")


def _is_uneven(part: Part, term: Term) -> bool:
    """Tell whether a step leaves an odd gap as its field starts again. A part of the field, as in 9-17/3, is exempt."""
    field = part.field
    spans_the_field = "-" not in term.text or (term.first - field.low < term.step and term.last >= field.high)
    return spans_the_field and len(field.every) % term.step != 0


def _clock_change_effects(cron: Cron, zone: str, now: datetime) -> Iterator[str]:
    for change in clock_changes(zone, now, now + YEAR):
        if (wall := next(cron.wall_times_in(change), None)) is None:
            continue
        [instant] = cron.instants(wall)
        if change.skips:
            yield (
                f"On {wall:%Y-%m-%d} the clock in {zone} skips {wall:%H:%M}, so it runs once at the jump instead, "
                f"{describe_match(instant, zone)}."
            )
        else:
            yield (
                f"On {wall:%Y-%m-%d} the clock in {zone} repeats {wall:%H:%M}, and it runs the first time only, "
                f"{describe_match(instant)}."
            )
