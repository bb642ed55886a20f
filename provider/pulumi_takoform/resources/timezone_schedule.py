"""The TimezoneSchedule resource."""

import pulumi

from pulumi_takoform.form.setting_rules import catch_up_seconds
from pulumi_takoform.resources.arguments import TEXT, as_output
from pulumi_takoform.resources.providers import TimezoneScheduleProvider
from pulumi_takoform.resources.registration import Registration, problems_with
from pulumi_takoform.resources.trigger import OfferingInput, TriggerResource, WorkerInput, options_for


class TimezoneSchedule(TriggerResource, module="takoform", name="TimezoneSchedule"):
    """A trigger that goes by a time zone's clock. Only the embedded host has it.

    The other arguments are those of a WorkerCronTrigger.

    :param cron: Standard five-field cron, such as `"0 9 * * MON-FRI"`. A change is made in place.
    :param timezone: A place in the IANA database, such as `"Europe/London"`. A change is made in place.
    :param catch_up: From `"2m"` to `"24h"`. When a host is back, it calls the last missed match, once, if that is
        younger than this. A change is made in place.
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
        catch_up: pulumi.Input[str] | None = None,
        paused: pulumi.Input[bool] = False,
        name: pulumi.Input[str] | None = None,
        space: pulumi.Input[str] | None = None,
        adopt: pulumi.Input[bool] = False,
        deployment: pulumi.Input[str] | None = None,
        offering: OfferingInput | None = None,
    ) -> None:
        trigger = Registration("TimezoneSchedule", resource_name, options_for(worker, opts), name, space, adopt)
        catch_up = as_output(TEXT.take("catch_up", catch_up, trigger.problems))
        trigger.problems += problems_with([(catch_up_seconds, catch_up)])
        props = self._props(trigger, worker, cron, timezone, paused, deployment, offering, catch_up=catch_up)
        super().__init__(self._provider_class(), resource_name, props, trigger.opts)
        self._show_declared_adopt(trigger)
