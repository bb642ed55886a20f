"""What WorkerCronTrigger and TimezoneSchedule share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import pulumi
from pulumi import dynamic

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.cron.api import Grammar, check_zone, describe_typed, read
from pulumi_takoform.resources.arguments import FLAG, TEXT, Shape, apply_or_call, as_output, is_deferred
from pulumi_takoform.resources.options import trigger_options
from pulumi_takoform.resources.providers import Provider
from pulumi_takoform.resources.registration import Registration, problems_with, stack_settings
from pulumi_takoform.resources.worker import WorkerResource

_OUTPUTS = ("cron", "worker", "name", "adopt", "deployment", "offering", "uid", "generation", "schedule")


@dataclass(frozen=True)
class Offering:
    """The terms on which a v2 host runs a trigger, as that host lists them."""

    id: pulumi.Input[str]
    revision: pulumi.Input[str]


WorkerInput = pulumi.Input[WorkerResource] | pulumi.Input[str]
OfferingInput = pulumi.Input[Offering] | pulumi.Input[Mapping[str, pulumi.Input[str]]]

_WORKER = Shape((WorkerResource, str), "an HttpWorker, an HttpEndpoint or a worker's name")
_OFFERING = Shape((Offering, Mapping), "an Offering")


class TriggerResource(dynamic.Resource):
    """The base of both classes of trigger."""

    _provider_class: ClassVar[type[Provider]]
    _cron_qualifier: ClassVar[str]
    """The argument that says how `cron` is read."""

    cron: pulumi.Output[str]
    worker: pulumi.Output[str]
    """The worker's name on the host."""
    name: pulumi.Output[str]
    space: pulumi.Output[str]
    uid: pulumi.Output[str]

    def _props(
        self,
        trigger: Registration,
        worker: Any,
        cron: Any,
        qualifier: Any,
        paused: Any,
        deployment: Any,
        offering: Any,
        **own: Any,
    ) -> dict[str, Any]:
        """Return what the trigger registers. `own` has the optional inputs that only its class has.

        The constructor itself registers it, since Pulumi keeps every frame of that call in each resource's state.
        """
        problems = trigger.problems
        worker = as_output(_WORKER.take("worker", worker, problems))
        when = {
            name: as_output(TEXT.take(name, value, problems))
            for name, value in (("cron", cron), (self._cron_qualifier, qualifier))
        }
        problems += _schedule_problems(**when)
        offering = _OFFERING.take("offering", offering, problems)
        optional = {
            # The default stays out of state.
            self._cron_qualifier: apply_or_call(
                when[self._cron_qualifier], lambda given: None if given == "closed" else given
            ),
            # `check` sets this anyway. Deriving it here makes it a secret when the cron is one.
            "schedule": _words(when) if any(map(is_deferred, when.values())) else None,
            **own,
            "paused": apply_or_call(FLAG.take("paused", paused, problems), lambda given: given or None),
            "deployment": as_output(TEXT.take("deployment", deployment, problems)),
            "offering": apply_or_call(
                offering, lambda given: dict(vars(given)) if isinstance(given, Offering) else given
            ),
        }
        worker_name = apply_or_call(worker, lambda given: given.name if isinstance(given, WorkerResource) else given)
        inputs = {"cron": when["cron"], "worker": worker_name}
        inputs |= {key: value for key, value in optional.items() if value is not None}
        facts = {
            # Not `uid`: a preview forgets that output whenever the worker is updated, and would show a replacement.
            "worker_uid": _of_worker_resource(worker, "id"),
            "worker_handlers": _of_worker_resource(worker, "handlers"),
            "worker_space": _of_worker_resource(worker, "space"),
            "former_names": trigger.former_names() or None,
            "ignores_worker": "worker" in (trigger.opts.ignore_changes or ()) or None,
        }
        # A worker resource declares its own secrets.
        may_be_secret = when | {"worker": worker} | {name: optional[name] for name in ("deployment", "offering")} | own
        return trigger.props(self._provider_class(), inputs, facts, may_be_secret)

    def _show_declared_adopt(self, trigger: Registration) -> None:
        if trigger.adopt is not False:  # Changing it is no update, so the one in state may be old.
            self.adopt = pulumi.Output.from_input(trigger.adopt)

    # An output that was not sent to the engine is made when it is first read. One that was sent takes its place.

    @cached_property
    def schedule(self) -> pulumi.Output[str]:
        """The cron in words."""
        return _words({name: getattr(self, name) for name in ("cron", self._cron_qualifier)})

    @cached_property
    def adopt(self) -> pulumi.Output[bool]:
        return self.urn.apply(lambda _: False)

    @cached_property
    def deployment(self) -> pulumi.Output[str | None]:
        return self.urn.apply(lambda _: None)

    @cached_property
    def offering(self) -> pulumi.Output[dict[str, str] | None]:
        return self.urn.apply(lambda _: None)

    @classmethod
    def get(
        cls,
        resource_name: str,
        id: pulumi.Input[str],
        opts: pulumi.ResourceOptions | None = None,
        *,
        space: pulumi.Input[str] | None = None,
    ) -> Self:
        """Read a trigger without owning it. `id` is its name, `SPACE/NAME` or, on a v2 host, its uid."""
        try:
            props = dict.fromkeys((*_OUTPUTS, cls._cron_qualifier)) | stack_settings() | {"space": space}
        except TakoformError as error:
            raise pulumi.RunError(str(error)) from None
        trigger = cls.__new__(cls)
        reading = pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(id=id))
        dynamic.Resource.__init__(trigger, cls._provider_class(), resource_name, props, reading)
        trigger._fill_in_defaults()
        return trigger

    def _fill_in_defaults(self) -> None:
        """Give their default to the outputs that state leaves out while they have it."""


def options_for(worker: object, opts: pulumi.ResourceOptions | None) -> pulumi.ResourceOptions:
    return trigger_options(opts, on_worker_resource=isinstance(worker, WorkerResource))


def _schedule_problems(cron: object, grammar: object = "standard", timezone: object = None) -> list[str]:
    """List the problems in what is known. The standard grammar, which is the wider, stands in for an unknown one."""
    if isinstance(grammar, str) and grammar not in ("closed", "standard"):
        return ['grammar must be "closed" or "standard".']
    kind: Grammar = "closed" if grammar == "closed" else "standard"
    any_zone = None if timezone is None else "UTC"  # Every zone has the same grammar.
    return problems_with([(lambda text: read(text, kind, any_zone), cron), (check_zone, timezone)])


def _words(when: Mapping[str, Any]) -> pulumi.Output[str]:
    def words(known: dict[str, Any]) -> str:
        cron, zone = known["cron"], known.get("timezone")
        readable = isinstance(cron, str) and isinstance(zone, str | None)
        return (
            describe_typed(cron, "standard" if known.get("grammar") == "standard" else "closed", zone)
            if readable
            else ""
        )

    return pulumi.Output.all(**when).apply(words)


def _of_worker_resource(worker: object, output: str) -> Any:
    return apply_or_call(worker, lambda given: getattr(given, output) if isinstance(given, WorkerResource) else None)
