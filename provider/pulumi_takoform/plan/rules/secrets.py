"""The warning that a job's calls lose a credential, or a part of the request that may hold one."""

from pulumi_takoform.cron.words import listed
from pulumi_takoform.plan.rules.context import Context
from pulumi_takoform.plan.rules.found import Findings, Found
from pulumi_takoform.plan.worker_inputs import Request
from pulumi_takoform.text import quote

_BEARERS = {"token", "auth"}
"""Each gives the header Authorization, so one can take the other's place."""
_ADVICE = "so the service may refuse its calls. If the program reads that from a variable, check that it is set."


def secret_removed(context: Context) -> Findings:
    called = context.called_workers
    may_hide_triggers = None in called or context.plan.unlisted
    for worker in context.plan.workers:
        if not (worker.action and worker.before and worker.after):
            continue
        may_be_called = may_hide_triggers or worker.after.address in called or (called and not worker.after.address)
        if may_be_called and (lost := _lost_secrets(worker.before.request, worker.after.request)):
            yield Found(worker.urn, f"This worker loses {lost}, {_ADVICE}")
    for move in context.moves:
        trigger, old, new, _ = move
        # Another service has credentials of its own, so only a move within one service counts.
        if old and new and old.target.urls & new.target.urls and (lost := _lost_secrets(old, new)):
            yield Found(
                trigger.urn,
                f"In moving to worker {context.worker_name(trigger)}, this trigger loses {lost}, {_ADVICE}",
                move.changing_workers,
            )


def _lost_secrets(old: Request, new: Request) -> str | None:
    """Say in words what `old` sends and `new` does not."""
    lost = []
    for setting in old.secrets:
        if setting == "headers" and old.header_names is not None and new.header_names is not None:
            lost += [f"its header {quote(name)}" for name in old.header_names if name not in new.header_names]
        elif setting not in new.secrets and not (setting in _BEARERS and _BEARERS & {*new.secrets}):
            lost.append(f"its {setting}")
    return listed(lost) if lost else None
