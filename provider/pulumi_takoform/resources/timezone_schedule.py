"""The TimezoneSchedule resource."""

import pulumi

from pulumi_takoform.resources.providers import TimezoneScheduleProvider
from pulumi_takoform.resources.registration import Registration
from pulumi_takoform.resources.trigger import OfferingInput, TriggerResource, WorkerInput, options_for


class TimezoneSchedule(TriggerResource, module="takoform", name="TimezoneSchedule"):
    """A trigger that goes by a time zone's clock. Only the embedded host has it.

    The other arguments are those of a WorkerCronTrigger.

    :param cron: Standard five-field cron, such as `"0 9 * * MON-FRI"`. A change is made in place.
    :param timezone: A place in the IANA database, such as `"Europe/London"`. A change is made in place.
    """

    _provider_class = TimezoneScheduleProvider
    _cron_qualifier = "timezone"

    timezone: pulumi.Output[str]
    generation: pulumi.Output[int]  # Here, since the SDK makes it an int only by the class's own annotations.

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        worker: WorkerInput,
        cron: pulumi.Input[str],
        timezone: pulumi.Input[str],
        paused: pulumi.Input[bool] = False,
        name: pulumi.Input[str] | None = None,
        space: pulumi.Input[str] | None = None,
        adopt: pulumi.Input[bool] = False,
        deployment: pulumi.Input[str] | None = None,
        offering: OfferingInput | None = None,
    ) -> None:
        trigger = Registration("TimezoneSchedule", resource_name, options_for(worker, opts), name, space, adopt)
        self._register(trigger, worker, cron, timezone, paused, deployment, offering)
