"""Plans that will fail, or that do what the team forbids."""

from pulumi_takoform.plan.changes import Action, Trigger, Worker
from pulumi_takoform.plan.inputs import TriggerInputs
from pulumi_takoform.plan.rules.context import REPOINT, Context, Found
from pulumi_takoform.text import quote


def preview_failed(context: Context) -> Found:
    for error in context.plan.errors:
        message = " ".join(error.message.removeprefix("error: ").split())
        yield (
            error.urn,
            f"The preview failed, so steps may be missing: {quote(message.replace(chr(34), chr(39)), 4000)}",
        )


def denied(context: Context) -> Found:
    for trigger in context.plan.triggers:
        if trigger.action in context.denied:
            yield (
                trigger.urn,
                f"The plan would {trigger.action} this trigger, and --deny {trigger.action} forbids that.",
            )
        if Action.UPDATE in context.denied and (how := _update_by_adoption(trigger)):
            yield trigger.urn, how
    if Action.DELETE in context.denied:
        yield from context.hidden_deletes("so --deny delete cannot be upheld")
    if REPOINT in context.denied:
        yield from _repoints(context)


def handler_dropped(context: Context) -> Found:
    losing = {
        worker.before.target
        for worker in context.plan.workers
        if worker.action is Action.UPDATE and worker.before and worker.after
        if worker.before.has_handler is not False and worker.after.has_handler is False
    }
    for trigger in context.plan.triggers:
        target = trigger.before.target if trigger.before else None
        if target and target in losing and trigger.action in (Action.DELETE, Action.REPLACE):
            yield (
                trigger.urn,
                f"Its worker {quote(target[1])} loses the scheduled handler in the same plan. Pulumi updates before it "
                "deletes, so the host will refuse. Remove the trigger in one update, and the handler in the next.",
            )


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


def _place(inputs: TriggerInputs) -> object:
    """With the worker's uid, because a worker that is replaced takes its triggers with it, and frees their names."""
    return inputs.target, inputs.name, str(inputs.worker_uid)


def _update_by_adoption(trigger: Trigger) -> str | None:
    live, wanted = trigger.live, trigger.after
    if not (live and wanted):
        return None
    if not (live.schedule and wanted.schedule):
        return "The plan cannot show whether this adoption changes a live schedule, so --deny update cannot be upheld."
    if live.schedule.same_as(wanted.schedule):
        return None
    return f"The plan would adopt a trigger and change its schedule ({live.words}), and --deny update forbids that."


def _repoints(context: Context) -> Found:
    called = {trigger.after.target for trigger in context.plan.triggers if trigger.after}
    for worker in context.plan.workers:
        repointed = _is_repointed(worker)
        if repointed is False or worker.after is None:
            continue
        target = worker.after.target
        if target and target in called:
            doubt = None if repointed else "The plan cannot show whether this worker gets another URL"
        elif None in called or (called and not target):
            doubt = "This worker may get another URL, and the plan hides which worker a trigger calls"
        elif context.plan.left_out:
            doubt = "This worker may get another URL, and without --show-sames the plan leaves out its triggers"
        else:
            continue
        certain = "The plan would give this worker, which has triggers, another URL, and --deny repoint forbids that."
        yield worker.urn, f"{doubt}, so --deny repoint cannot be upheld." if doubt else certain


def _is_repointed(worker: Worker) -> bool | None:
    """None if that cannot be told: a URL is hidden, or the worker may be adopted, and its live URL is not in a plan."""
    if worker.after is None:
        return False
    if worker.before is None:
        return None if worker.after.adopt else False
    new = worker.after.urls - worker.before.urls
    if None in worker.before.urls or new == {None}:
        return None
    return bool(new)
