"""What the team forbids with --deny. A denial also fails if the plan cannot show that it holds."""

from pulumi_takoform.plan.inputs import Request
from pulumi_takoform.plan.rules.context import Context, Findings
from pulumi_takoform.plan.steps import Action, PlannedTrigger, PlannedWorker

_REPOINT = "repoint"
DENIABLE = [*Action, _REPOINT]


def denied(context: Context) -> Findings:
    for trigger in context.plan.triggers:
        if trigger.action in context.denied:
            yield (
                trigger.urn,
                f"The plan would {trigger.action} this trigger, and --deny {trigger.action} forbids that.",
            )
        if Action.UPDATE in context.denied and (message := _update_by_adoption(trigger)):
            yield trigger.urn, message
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
        repointed = _is_repointed(worker)
        if repointed is False or worker.after is None:
            continue
        address = worker.after.address
        other = _what_differs(worker.before.request if worker.before else None, worker.after.request)
        if address and address in called:
            doubt = None if repointed else f"The plan cannot show whether this worker gets {other}"
        elif None in called or (called and not address):
            doubt = f"This worker may get {other}, and the plan hides which worker a trigger calls"
        elif context.plan.unlisted:
            doubt = f"This worker may get {other}, and without --show-sames the plan leaves out its triggers"
        else:
            continue
        certain = f"The plan would give this worker, which has triggers, {other}, and --deny repoint forbids that."
        yield worker.urn, f"{doubt}, so --deny repoint cannot be upheld." if doubt else certain


def _repointed_triggers(context: Context) -> Findings:
    advice = " Add --show-sames to `pulumi preview --json`." if context.plan.unlisted else ""
    for trigger, old, new in context.moves:
        repointed = _gains_a_route(old, new) if old and new else None
        if repointed:
            yield (
                trigger.urn,
                f"The plan would move this trigger to worker {context.worker_name(trigger)}, which has "
                f"{_what_differs(old, new)}, and --deny repoint forbids that.",
            )
        elif repointed is None:
            yield (
                trigger.urn,
                "This trigger may move to another worker, and the plan does not show the URLs of both, so "
                f"--deny repoint cannot be upheld.{advice}",
            )


def _is_repointed(worker: PlannedWorker) -> bool | None:
    """Tell whether a worker gets a new route. None if the plan cannot show that, as when it may adopt a live worker."""
    if worker.action is None or worker.after is None:
        return False
    if worker.before is None:
        return None if worker.after.may_adopt else False
    return _gains_a_route(worker.before.request, worker.after.request)


def _gains_a_route(old: Request, new: Request) -> bool | None:
    """Tell whether `new` has another method, or a URL that `old` has not. None if a hidden one leaves that open."""
    gained = new.urls - old.urls
    if not old.shows_urls or gained == {None}:
        return None
    if gained:
        return True
    return old.method != new.method if old.method and new.method else None


def _what_differs(old: Request | None, new: Request | None) -> str:
    same_urls = old and new and old.shows_urls and new.urls <= old.urls
    return "another method" if same_urls else "another URL"
