"""The warning that a trigger is deleted and made again, as when it gets a new name or parent with no alias."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from pulumi_takoform.plan.rules.context import Context
from pulumi_takoform.plan.rules.found import Alias, Findings, Found
from pulumi_takoform.plan.steps import Action, Plan, Planned, PlannedTrigger, PlannedWorker
from pulumi_takoform.plan.trigger_inputs import TriggerInputs
from pulumi_takoform.plan.worker_inputs import Request
from pulumi_takoform.state.urns import parse_urn, program_name
from pulumi_takoform.text import quote

_NEIGHBOURS = 100
"""A new name is compared with this many old ones on each side of its place in the order, which bounds the time."""


class _Job(NamedTuple):
    """A trigger that is only on one side of the update."""

    trigger: PlannedTrigger
    inputs: TriggerInputs
    worker: PlannedWorker | None
    request: Request | None
    words: frozenset[str]
    """The words and numbers in its name."""


class _Rename(NamedTuple):
    old: _Job
    new: _Job
    is_guessed: bool = False


def renamed(context: Context) -> Findings:
    aliased_workers: dict[PlannedWorker, PlannedWorker] = {}
    for rename in _renames(context.plan):
        old, new, _ = rename
        aliases = [_alias(old.trigger, new.trigger)]
        if old.worker and new.worker and _takes_the_alias(old.worker, new.worker, aliased_workers):
            aliases.append(_alias(old.worker, new.worker))
        yield Found(new.trigger.urn, _explanation(rename), (old.trigger,), aliases=tuple(aliases))


def _renames(plan: Plan) -> list[_Rename]:
    alike: defaultdict[Hashable, tuple[list[_Job], list[_Job]]] = defaultdict(lambda: ([], []))
    for trigger in plan.triggers:
        if trigger.action is Action.DELETE and trigger.before:
            job = _job(trigger, trigger.before, plan.old_worker(trigger), plan.old_request(trigger))
            alike[_schedule_and_target(job)][0].append(job)
    for trigger in plan.triggers if alike else ():
        if trigger.action is Action.CREATE and trigger.after and not trigger.adopted:
            job = _job(trigger, trigger.after, plan.new_worker(trigger), plan.new_request(trigger))
            alike[_schedule_and_target(job)][1].append(job)
    renames = (rename for deleted, created in alike.values() for rename in _pairs(deleted, created))
    return sorted(renames, key=lambda rename: program_name(rename.new.trigger.urn))


def _job(trigger: PlannedTrigger, inputs: TriggerInputs, worker: PlannedWorker | None, request: Request | None) -> _Job:
    words = re.findall(r"\d+|[^\W\d_]+", program_name(trigger.urn).lower())
    return _Job(trigger, inputs, worker, request, frozenset(words))


def _schedule_and_target(job: _Job) -> Hashable:
    """Give what a renamed trigger keeps. Two values that the plan hides count as equal."""
    cron = job.inputs.schedule
    schedule = cron and (cron.minutes, cron.hours, cron.calendar, cron.zone or "UTC")
    return schedule, job.request.target if job.request else job.inputs.worker_address


def _pairs(deleted: list[_Job], created: list[_Job]) -> Iterator[_Rename]:
    """Pair triggers that look alike: first those that keep their name, and then by their workers and their words."""
    left = {job.trigger: job for job in deleted}
    by_name = {program_name(job.trigger.urn): job for job in deleted}
    with_new_names = []
    for new in created:
        old = by_name.pop(program_name(new.trigger.urn), None)
        if old and _may_be_one_request(old, new):
            yield _Rename(left.pop(old.trigger), new)
        else:
            with_new_names.append(new)
    candidates = [*left.values()]
    has_a_choice = len(left) > 1 or len(with_new_names) > 1
    options = (
        (_likeness(old, new), old, new)
        for index, new in enumerate(with_new_names)
        for old in candidates[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]
        if _may_be_one_request(old, new)
    )
    paired = set()
    for _, old, new in sorted(options, key=lambda option: option[0], reverse=True):
        if old.trigger in left and new.trigger not in paired:
            paired.add(new.trigger)
            yield _Rename(left.pop(old.trigger), new, is_guessed=has_a_choice)


def _may_be_one_request(old: _Job, new: _Job) -> bool:
    names = [job.request.query_names for job in (old, new) if job.request]
    return None in names or len({*names}) < 2


def _likeness(old: _Job, new: _Job) -> tuple[bool, bool, float]:
    shared_words = len(old.words & new.words) / (len(old.words | new.words) or 1)
    return old.inputs.name == new.inputs.name, old.worker is new.worker, shared_words


def _takes_the_alias(old: PlannedWorker, new: PlannedWorker, aliased: dict[PlannedWorker, PlannedWorker]) -> bool:
    """Tell whether a worker is renamed too. Pulumi gives an alias to one resource only, so `aliased` has each pair."""
    if not (old.action is Action.DELETE and new.action is Action.CREATE):
        return False
    if old not in aliased and new not in aliased and parse_urn(old.urn).type == parse_urn(new.urn).type:
        aliased |= {old: new, new: old}
    return aliased.get(old) is new


def _alias(old: Planned, new: Planned) -> Alias:
    """Write the alias so that it holds in every stack of the program."""
    was, now = parse_urn(old.urn), parse_urn(new.urn)
    arguments = [f"name={_literal(was.name)}"] if was.name != now.name else []
    if was.type != now.type:
        arguments.append(f"type_={_literal(was.type)}")
    if was.parent_types != now.parent_types:
        parent = f"pulumi.create_urn({_literal(old.stored.parent_name)}, {_literal(was.parent_types)})"
        arguments.append(f"parent={parent if was.parent_types else 'pulumi.ROOT_STACK_RESOURCE'}")
    return Alias(new.urn, old.urn, f"aliases=[pulumi.Alias({', '.join(arguments)})]")


def _literal(text: str) -> str:
    """Write a whole text as a Python string. Every escape that `quote` makes is one of Python's."""
    return quote(text, limit=len(text))


def _explanation(rename: _Rename) -> str:
    old, new, is_guessed = rename
    keeps_its_worker = old.worker is new.worker and not (new.worker and new.worker.action) and new.inputs.worker_address
    is_shown = new.inputs.schedule and (keeps_its_worker or (new.request and new.request.target.is_shown))
    return (
        "This trigger takes the place of a deleted one with the same schedule and request"
        f"{'' if is_shown else ', as far as the plan shows'}. Both may be called in one minute, and the pause and the "
        f"history are lost. {'Several look alike, so check that the alias names the right one. ' * is_guessed}"
        "To keep it as it is, add this to its ResourceOptions:"
    )
