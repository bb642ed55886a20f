"""What the team forbids with --deny. A denial also fails if the plan cannot show that it holds."""

from typing import NamedTuple

from pulumi_takoform.plan.rules.context import Context
from pulumi_takoform.plan.rules.found import Findings, Found
from pulumi_takoform.plan.steps import Action, PlannedTrigger, PlannedWorker
from pulumi_takoform.plan.worker_inputs import Request, Target
from pulumi_takoform.text import quote_all

_REPOINT = "repoint"
DENIABLE = [*Action, _REPOINT]


class _Repoint(NamedTuple):
    what: str
    """What the calls get, such as "another URL"."""
    is_certain: bool
    """False if the plan hides a value, and so leaves it open."""


_MAY_GET_ANOTHER_URL = _Repoint("another URL", is_certain=False)


def denied(context: Context) -> Findings:
    for trigger in context.plan.triggers:
        if trigger.action and trigger.action in context.denied:
            yield Found(
                trigger.urn,
                f"The plan would {trigger.action} this trigger, and --deny {trigger.action} forbids that.",
                aspect=trigger.action,
            )
        if Action.UPDATE in context.denied and (message := _update_by_adoption(trigger)):
            yield Found(trigger.urn, message, aspect=Action.UPDATE)
    if Action.DELETE in context.denied:
        yield from context.hidden_deletes("so --deny delete cannot be upheld")
    if _REPOINT in context.denied:
        yield from _repointed_workers(context)
        yield from _repointed_triggers(context)


def _update_by_adoption(trigger: PlannedTrigger) -> str | None:
    live, wanted = trigger.adopted, trigger.after
    if not (live and wanted):
        return None
    if not (live.schedule and wanted.schedule):
        return "The plan cannot show whether this adoption changes a live schedule, so --deny update cannot be upheld."
    if live.schedule.same_as(wanted.schedule):
        return None
    return (
        f"The plan would adopt a trigger and change its schedule ({live.schedule_words}), and --deny update forbids "
        "that."
    )


def _repointed_workers(context: Context) -> Findings:
    called = context.called_workers
    for worker in context.plan.workers:
        if worker.after is None or not (repoint := _repoint_of_worker(worker)):
            continue
        address, other = worker.after.address, repoint.what
        if address and address in called:
            doubt = None if repoint.is_certain else f"The plan cannot show whether this worker gets {other}"
        elif None in called or (called and not address):
            doubt = f"This worker may get {other}, and the plan hides which worker a trigger calls"
        elif context.plan.unlisted:
            doubt = f"This worker may get {other}, and without --show-sames the plan leaves out its triggers"
        else:
            continue
        certain = f"The plan would give this worker, which has triggers, {other}, and --deny repoint forbids that."
        yield Found(worker.urn, f"{doubt}, so --deny repoint cannot be upheld." if doubt else certain, aspect=_REPOINT)


def _repointed_triggers(context: Context) -> Findings:
    advice = " Add --show-sames to `pulumi preview --json`." if context.plan.unlisted else ""
    for trigger, old, new, workers in context.moves:
        if not (repoint := _repoint(old, new) if old and new else _MAY_GET_ANOTHER_URL):
            continue
        if repoint.is_certain:
            message = (
                f"The plan would move this trigger to worker {context.worker_name(trigger)}, which has "
                f"{repoint.what}, and --deny repoint forbids that."
            )
        else:
            message = (
                f"This trigger may move to a worker that has {repoint.what}. The plan does not show enough of both "
                f"workers, so --deny repoint cannot be upheld.{advice}"
            )
        yield Found(trigger.urn, message, workers, aspect=_REPOINT)


def _repoint_of_worker(worker: PlannedWorker) -> _Repoint | None:
    if worker.action is None or worker.after is None:
        return None
    if worker.before is None:
        return _MAY_GET_ANOTHER_URL if worker.after.may_adopt else None
    return _repoint(worker.before.request, worker.after.request)


def _repoint(old: Request, new: Request) -> _Repoint | None:
    """Say how `new` may start another job than `old`. What is certain comes before what the plan leaves open."""
    differences = filter(None, (_new_url(old.target, new.target), _new_method(old, new), _new_query_names(old, new)))
    return max(differences, key=lambda repoint: repoint.is_certain, default=None)


def _new_url(old: Target, new: Target) -> _Repoint | None:
    gained = new.urls - old.urls
    if not old.shows_urls or gained == {None}:
        return _MAY_GET_ANOTHER_URL
    return _Repoint("another URL", is_certain=True) if gained else None


def _new_method(old: Request, new: Request) -> _Repoint | None:
    methods = {old.target.method, new.target.method}
    return _Repoint("another method", None not in methods) if len(methods) > 1 or None in methods else None


def _new_query_names(old: Request, new: Request) -> _Repoint | None:
    """A plan from before release 0.4.0 has no names, so it is judged by its URLs alone."""
    if new.query_names is None or new.query_names == old.query_names:
        return None
    if old.query_names is None:
        return _Repoint("other names in its query", is_certain=False) if "query" in new.secrets else None
    were, are = (quote_all(names) or "none" for names in (old.query_names, new.query_names))
    return _Repoint(f"other names in its query ({are} in place of {were})", is_certain=True)
