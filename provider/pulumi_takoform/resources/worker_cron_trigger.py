"""The WorkerCronTrigger resource."""

from functools import cached_property

import pulumi

from pulumi_takoform.cron.api import Grammar
from pulumi_takoform.resources.providers import TriggerProvider
from pulumi_takoform.resources.registration import Registration
from pulumi_takoform.resources.trigger import OfferingInput, TriggerResource, WorkerInput, options_for


class WorkerCronTrigger(TriggerResource, module="takoform", name="WorkerCronTrigger"):
    """Has a host invoke a worker's `scheduled` handler on a UTC schedule: `takoform_worker_cron_trigger`.

    :param worker: An HttpWorker, an HttpEndpoint or the name of a worker on the host. A change replaces the trigger.
    :param cron: Minute and hour, then day-of-month, month and day-of-week, which may each be `*`. One number a field,
        in UTC, with 0 for Sunday: `"30 6 * * 1"`. A change is made in place.
    :param grammar: `"standard"` also takes lists, ranges, steps and names: `"*/5 * * * *"`. A change replaces the
        trigger.
    :param paused: Skip every match, from the create on. It needs the embedded host. A change is made in place.
    :param name: The name on the host. By default the logical name and a hash. A change replaces the trigger.
    :param space: By default the configured one. A change replaces the trigger.
    :param adopt: Take over the trigger called `name`, if there is one on the same worker.
    :param deployment: The worker's deployment on a v1 host, so that a preview can verify the handler.
    :param offering: For a v2 host that requires one. A new `id` replaces the trigger.
    """

    _provider_class = TriggerProvider
    _cron_qualifier = "grammar"

    generation: pulumi.Output[int]  # Here, since the SDK makes it an int only by the class's own annotations.

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        worker: WorkerInput,
        cron: pulumi.Input[str],
        grammar: pulumi.Input[Grammar] = "closed",
        paused: pulumi.Input[bool] = False,
        name: pulumi.Input[str] | None = None,
        space: pulumi.Input[str] | None = None,
        adopt: pulumi.Input[bool] = False,
        deployment: pulumi.Input[str] | None = None,
        offering: OfferingInput | None = None,
    ) -> None:
        trigger = Registration("WorkerCronTrigger", resource_name, options_for(worker, opts), name, space, adopt)
        props = self._props(
            trigger, worker, cron, "closed" if grammar is None else grammar, paused, deployment, offering
        )
        super().__init__(self._provider_class(), resource_name, props, trigger.opts)
        self._show_declared_adopt(trigger)
        self._fill_in_defaults()

    @cached_property
    def grammar(self) -> pulumi.Output[str]:
        return self.urn.apply(lambda _: "closed")

    def _fill_in_defaults(self) -> None:
        if "grammar" in vars(self):
            self.grammar = self.grammar.apply(lambda stored: stored or "closed")
