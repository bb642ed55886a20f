"""The rules of a plan check. Each yields the URN and the message of what it finds."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from pulumi_takoform.cron.fields import DAYS_IN_MONTH, MONTHS, WEEKDAYS
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.words import describe_match
from pulumi_takoform.plan.changes import Action, Declared, Plan, Trigger
from pulumi_takoform.text import quote

Severity = Literal["error", "warning"]
Found = Iterator[tuple[str | None, str]]


@dataclass(frozen=True)
class Context:
    plan: Plan
    now: datetime
    denied: Collection[Action]

    def schedules(self) -> Iterator[tuple[Trigger, Cron]]:
        """Each trigger that will exist, if its cron can be seen."""
        for trigger in self.plan.triggers:
            if trigger.after and (cron := trigger.after.schedule):
                yield trigger, cron

    def edits(self) -> Iterator[tuple[Trigger, Cron, Cron]]:
        for trigger, new in self.schedules():
            if trigger.before and (old := trigger.before.schedule) and old != new:
                yield trigger, old, new
        yield from self._swaps()

    def _swaps(self) -> Iterator[tuple[Trigger, Cron, Cron]]:
        """A worker cannot tell its triggers apart, so to delete some and create as many is to edit them, in order."""
        deleted: defaultdict[object, set[Cron]] = defaultdict(set)
        created: defaultdict[object, dict[Cron, Trigger]] = defaultdict(dict)
        for trigger in self.plan.triggers:
            before, after = trigger.before, trigger.after
            if trigger.action is Action.DELETE and before and before.target and (cron := before.schedule):
                deleted[before.target].add(cron)
            elif trigger.action is Action.CREATE and after and after.target and (cron := after.schedule):
                created[after.target][cron] = trigger
        for target, made in created.items():
            olds, news = deleted[target] - made.keys(), made.keys() - deleted[target]
            if len(olds) == len(news):
                for old, new in zip(sorted(olds, key=_in_time), sorted(news, key=_in_time), strict=True):
                    yield made[new], old, new


@dataclass(frozen=True)
class Rule:
    name: str
    severity: Severity
    find: Callable[[Context], Found]


RULES: dict[str, Rule] = {}


def _rule(severity: Severity) -> Callable[[Callable[[Context], Found]], None]:
    def register(find: Callable[[Context], Found]) -> None:
        name = find.__name__.replace("_", "-")
        RULES[name] = Rule(name, severity, find)

    return register


@_rule("error")
def preview_failed(context: Context) -> Found:
    for error in context.plan.preview.errors:
        message = " ".join(error.message.removeprefix("error: ").split())
        yield (
            error.urn,
            f"The preview failed, so steps may be missing: {quote(message.replace(chr(34), chr(39)), 4000)}",
        )


@_rule("error")
def denied(context: Context) -> Found:
    for trigger in context.plan.triggers:
        if trigger.action in context.denied:
            yield (
                trigger.urn,
                f"The plan would {trigger.action} this trigger, and --deny {trigger.action} forbids that.",
            )
    if Action.DELETE in context.denied:
        yield from _hidden_deletes(context, "so --deny delete cannot be upheld")


@_rule("error")
def handler_dropped(context: Context) -> Found:
    for trigger in context.plan.triggers:
        target = trigger.before.target if trigger.before else None
        if (
            target
            and target in context.plan.workers_losing_handler
            and trigger.action in (Action.DELETE, Action.REPLACE)
        ):
            yield (
                trigger.urn,
                f"Its worker {quote(target[1])} loses the scheduled handler in the same plan. Pulumi updates before it "
                "deletes, so the host will refuse. Remove the trigger in one update, and the handler in the next.",
            )


@_rule("error")
def name_taken(context: Context) -> Found:
    """The provider lets this through a preview, where it looks the same as `--replace`."""
    leaving = {_place(t.before): t for t in context.plan.triggers if t.action is Action.DELETE and t.before}
    for trigger in context.plan.triggers:
        new = trigger.after
        if trigger.action is not Action.CREATE or not (new and new.name and new.target) or new.adopt:
            continue
        if old := leaving.get(_place(new)):
            yield (
                trigger.urn,
                f"Its name {quote(new.name)} is held by {quote(old.resource_name)}. Pulumi creates before it deletes, "
                "so the update will fail. To rename a resource, give it an alias.",
            )


@_rule("warning")
def never_fires(context: Context) -> Found:
    for trigger, cron in context.schedules():
        if cron.never_fires:
            yield trigger.urn, f"{quote(str(cron))} never fires, because that date never comes."


@_rule("warning")
def day_or_weekday(context: Context) -> Found:
    for trigger, cron in context.schedules():
        if cron.by_day and cron.by_weekday:
            yield (
                trigger.urn,
                f"{quote(str(cron))} fires on day {cron.days[0]} and also on every {WEEKDAYS[cron.weekdays[0]]}, "
                "not only when both hold. For both at once, keep one field and let the handler test the other.",
            )


@_rule("warning")
def skips_months(context: Context) -> Found:
    for trigger, cron in context.schedules():
        if (
            not cron.by_day
            or cron.days[0] < 29
            or cron.day_never_comes
            or (len(cron.months) == 1 and (cron.months[0], cron.days[0]) != (2, 29))
        ):
            continue
        short = [MONTHS[month - 1] for month, length in DAYS_IN_MONTH.items() if length < cron.days[0]]
        months = ", ".join(short) or "February, except in a leap year"
        yield trigger.urn, f"Day {cron.days[0]} does not come in {months}. Days 1 to 28 come in every month."


@_rule("warning")
def duplicate(context: Context) -> Found:
    covered: defaultdict[object, int] = defaultdict(int)
    # Only a trigger that adds days is kept as a witness, so that each search is bounded however many there are.
    witnesses: defaultdict[object, list[tuple[Trigger, int]]] = defaultdict(list)
    for trigger, cron in sorted(context.schedules(), key=lambda pair: pair[0].action is not None):
        if trigger.after is None or trigger.after.target is None:
            continue
        slot, days = (trigger.after.target, cron.hours[0], cron.minutes[0]), cron.calendar
        if days & covered[slot]:
            other = next(other for other, theirs in witnesses[slot] if days & theirs)
            yield (
                trigger.urn,
                f"This and {quote(other.resource_name)} both call worker {quote(trigger.after.target[1])} at "
                f"{cron.hours[0]:02}:{cron.minutes[0]:02} UTC on some days. A service may take the two calls for one.",
            )
        if days & ~covered[slot]:
            covered[slot] |= days
            witnesses[slot].append((trigger, days))


@_rule("warning")
def run_skipped(context: Context) -> Found:
    for trigger, old, new in context.edits():
        period = _Period.of(old, new, context.now)
        lost = period.run_to_come(old)
        # A move to another cadence that leaves today out altogether is what was asked for.
        meant = _cadence(old) != _cadence(new) and not period.run_so_far(new)
        if lost and not period.run_so_far(old) and not period.run_to_come(new) and not new.never_fires and not meant:
            yield (
                trigger.urn,
                f"If applied now, it has no run {period.name}: the old schedule's, {describe_match(lost)}, is dropped, "
                "and the new one has none left. Apply it after that run, or use `takoform-cron fire`.",
            )


@_rule("warning")
def run_repeated(context: Context) -> Found:
    for trigger, old, new in context.edits():
        period = _Period.of(old, new, context.now)
        if (first := period.run_so_far(old)) and (second := period.run_to_come(new)):
            yield (
                trigger.urn,
                f"If applied now, it runs twice {period.name}: {describe_match(first)} on the old schedule, and "
                f"{describe_match(second)} on the new one. To avoid this, apply it after the second of those times.",
            )


@_rule("warning")
def unverified(context: Context) -> Found:
    for trigger in context.plan.triggers:
        if trigger.after is None or trigger.action is None:
            continue
        reasons = [
            f"Its {field} is {how}, so the rules that need it were not applied."
            for field, how in trigger.after.hidden.items()
            if field != "name"
        ]
        if not trigger.after.verified:
            reasons.append("Its worker's scheduled handler is unverified; the gate applies at `up`.")
        if reasons:
            yield trigger.urn, " ".join(reasons)
    if Action.DELETE not in context.denied:
        yield from _hidden_deletes(context, "so its list of changes may be short")


def _hidden_deletes(context: Context, consequence: str) -> Found:
    for urn in context.plan.hiding_deletes:
        yield (
            urn,
            f"This worker is replaced, and the plan does not show triggers that are deleted with it, {consequence}. "
            "Add --show-replacement-steps to `pulumi preview --json`.",
        )


def _place(declared: Declared) -> object:
    """With the worker's uid, because a worker that is replaced takes its triggers with it, and frees their names."""
    return declared.target, declared.name, str(declared.worker_uid)


def _in_time(cron: Cron) -> tuple[int, ...]:
    return (
        cron.months[0] if len(cron.months) == 1 else 0,
        cron.days[0] if cron.by_day else 0,
        -1 if not cron.by_weekday else (cron.weekdays[0] - 1) % 7,
        cron.hours[0],
        cron.minutes[0],
    )


def _cadence(cron: Cron) -> str:
    if not cron.by_day:
        return "day" if not cron.by_weekday else "week"
    if cron.by_weekday:
        return "day"
    return "month" if len(cron.months) > 1 else "year"


@dataclass(frozen=True)
class _Period:
    """The day, week (from Monday), month or year in which both schedules mean to run once; else the day."""

    name: str
    start: datetime
    end: datetime
    now: datetime

    @classmethod
    def of(cls, old: Cron, new: Cron, now: datetime) -> "_Period":
        today = now.replace(hour=0, minute=0, second=0, microsecond=0)
        match _cadence(old) if _cadence(old) == _cadence(new) else "day":
            case "week":
                monday = today - timedelta(days=today.weekday())
                return cls("this week", monday, monday + timedelta(days=7), now)
            case "month":
                first = today.replace(day=1)
                return cls("this month", first, (first + timedelta(days=31)).replace(day=1), now)
            case "year":
                first = today.replace(month=1, day=1)
                return cls("this year", first, first.replace(year=first.year + 1), now)
        return cls("today", today, today + timedelta(days=1), now)

    def run_so_far(self, cron: Cron) -> datetime | None:
        match = cron.next_match(self.start - timedelta(seconds=1))
        return match if match and match <= self.now else None

    def run_to_come(self, cron: Cron) -> datetime | None:
        match = cron.next_match(self.now)
        return match if match and match < self.end else None
