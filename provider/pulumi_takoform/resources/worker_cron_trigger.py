"""The WorkerCronTrigger resource."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import pulumi
from pulumi import dynamic

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.cron.grammar import parse
from pulumi_takoform.cron.words import describe_text
from pulumi_takoform.resources.arguments import TEXT, Shape, is_deferred, rereadable, then
from pulumi_takoform.resources.http_worker import HttpWorker, worker_named_by
from pulumi_takoform.resources.providers import TriggerProvider
from pulumi_takoform.resources.registration import (
    Registration,
    connection_props,
    options,
    problems_with,
    space_or_default,
)

_OUTPUTS = ("cron", "worker", "name", "adopt", "deployment", "offering", "uid", "generation", "schedule")


@dataclass(frozen=True)
class Offering:
    """The terms on which a v2 host runs a trigger, as that host lists them."""

    id: pulumi.Input[str]
    revision: pulumi.Input[str]


_WORKER = Shape((HttpWorker, str), "an HttpWorker or a worker's name")
_OFFERING = Shape((Offering, Mapping), "an Offering")


class WorkerCronTrigger(dynamic.Resource, module="takoform", name="WorkerCronTrigger"):
    """Has a host invoke a worker's `scheduled` handler on a UTC schedule: `takoform_worker_cron_trigger`.

    :param worker: An HttpWorker, or the name of a worker on the host. A change replaces the trigger.
    :param cron: Minute and hour, then day-of-month, month and day-of-week, which may each be `*`. One number a field,
        in UTC, with 0 for Sunday: `"30 6 * * 1"`. A change is made in place.
    :param name: The name on the host. By default the logical name and a hash. A change replaces the trigger.
    :param space: By default the configured one. A change replaces the trigger.
    :param adopt: Take over the trigger called `name`, if there is one on the same worker.
    :param deployment: The worker's deployment on a v1 host, so that a preview can verify the handler.
    :param offering: For a v2 host that requires one. A new `id` replaces the trigger.
    """

    cron: pulumi.Output[str]
    worker: pulumi.Output[str]
    """The worker's name on the host."""
    name: pulumi.Output[str]
    space: pulumi.Output[str]
    uid: pulumi.Output[str]
    generation: pulumi.Output[int]

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        worker: pulumi.Input[HttpWorker] | pulumi.Input[str],
        cron: pulumi.Input[str],
        name: pulumi.Input[str] | None = None,
        space: pulumi.Input[str] | None = None,
        adopt: pulumi.Input[bool] = False,
        deployment: pulumi.Input[str] | None = None,
        offering: pulumi.Input[Offering] | pulumi.Input[Mapping[str, pulumi.Input[str]]] | None = None,
    ) -> None:
        trigger = Registration(
            "WorkerCronTrigger", resource_name, options(opts, {"worker": ["worker_uid"]}), name, space, adopt
        )
        problems = trigger.problems
        cron = rereadable(TEXT.take("cron", cron, problems))
        worker = rereadable(_WORKER.take("worker", worker, problems))
        problems += _schedule_problems(cron)
        if declared := worker if isinstance(worker, HttpWorker) else worker_named_by(worker):
            declared._attached.add(trigger, {"cron": cron}, _schedule_problems)
        offering = _OFFERING.take("offering", offering, problems)
        optional = {
            # Not `uid`: a preview forgets that output whenever the worker is updated, and would show a replacement.
            "worker_uid": _of_http_worker(worker, "id"),
            # `check` sets this anyway. Deriving it here makes it a secret when the cron is one.
            "schedule": then(cron, _words) if is_deferred(cron) else None,
            "deployment": rereadable(TEXT.take("deployment", deployment, problems)),
            "offering": then(offering, lambda given: dict(vars(given)) if isinstance(given, Offering) else given),
        }
        inputs = {
            "cron": cron,
            "worker": then(worker, lambda given: given.name if isinstance(given, HttpWorker) else given),
        }
        inputs |= {key: value for key, value in optional.items() if value is not None}
        facts = {f"worker_{output}": _of_http_worker(worker, output) for output in ("handlers", "space")}
        # An HttpWorker declares its own secrets.
        arguments = {"cron": cron, "worker": worker, "deployment": optional["deployment"]}
        super().__init__(TriggerProvider(), resource_name, trigger.props(inputs, facts, arguments), trigger.opts)
        if trigger.adopt is not False:  # Changing it is no update, so the one in state may be old.
            self.adopt = pulumi.Output.from_input(trigger.adopt)

    # An output that was not sent to the engine is made when it is first read. One that was sent takes its place.

    @cached_property
    def schedule(self) -> pulumi.Output[str]:
        """The cron in words."""
        return self.cron.apply(describe_text)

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
            props = dict.fromkeys(_OUTPUTS) | connection_props() | {"space": space_or_default(space)}
        except TakoformError as error:
            raise pulumi.RunError(str(error)) from None
        trigger = cls.__new__(cls)
        reading = pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(id=id))
        dynamic.Resource.__init__(trigger, TriggerProvider(), resource_name, props, reading)
        return trigger


def _schedule_problems(cron: object) -> list[str]:
    return problems_with([(parse, cron)])


def _words(cron: object) -> str | None:
    return describe_text(cron) if isinstance(cron, str) else None


def _of_http_worker(worker: object, output: str) -> Any:
    return then(worker, lambda given: getattr(given, output) if isinstance(given, HttpWorker) else None)
