"""Errors: the preview has failed, or the update will."""

from pulumi_takoform.plan.rules.context import Context
from pulumi_takoform.plan.rules.found import Findings, Found
from pulumi_takoform.plan.steps import Action
from pulumi_takoform.plan.trigger_inputs import TriggerInputs
from pulumi_takoform.state.urns import program_name
from pulumi_takoform.text import quote

_LONGEST_ERROR = 4000
_ECHO = "error: Resource monitor has terminated, shutting down"
"""It only follows from another error."""


def preview_failed(context: Context) -> Findings:
    causes = [error for error in context.plan.errors if error.message.rstrip() != _ECHO]
    for error in causes or context.plan.errors:
        one_line = " ".join(error.message.removeprefix("error: ").replace('"', "'").split())
        yield Found(error.urn, f"The preview failed, so steps may be missing: {quote(one_line, _LONGEST_ERROR)}")


def handler_dropped(context: Context) -> Findings:
    for trigger in context.plan.triggers:
        worker = context.plan.old_worker(trigger) if trigger.action in (Action.DELETE, Action.REPLACE) else None
        if not (worker and worker.action is Action.UPDATE and worker.before and worker.after):
            continue
        if worker.before.has_handler is not False and worker.after.has_handler is False:
            yield Found(
                trigger.urn,
                f"Its worker {quote(program_name(worker.urn))} loses the scheduled handler in the same plan. Pulumi "
                "updates before it deletes, so the host will refuse. Remove the trigger in one update, and the handler "
                "in the next.",
            )


def name_taken(context: Context) -> Findings:
    """Find new triggers with the name of a deleted one. To the provider's preview, that looks like `--replace`."""
    triggers = context.plan.triggers
    deleted = {_name_on_worker(t.before): t for t in triggers if t.action is Action.DELETE and t.before}
    for trigger in triggers:
        new = trigger.after
        if trigger.action is not Action.CREATE or not (new and new.name and new.worker_address) or new.may_adopt:
            continue
        if old := deleted.get(_name_on_worker(new)):
            yield Found(
                trigger.urn,
                f"Its name {quote(new.name)} is held by {quote(program_name(old.urn))}. Pulumi creates before it "
                "deletes, so the update will fail. To rename a resource, give it an alias.",
            )


def _name_on_worker(inputs: TriggerInputs) -> object:
    """Identify a name together with its worker. Where the worker differs, the provider's own preview decides."""
    return inputs.worker_address, inputs.name, str(inputs.worker_uid)
