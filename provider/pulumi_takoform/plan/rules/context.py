"""What the rules are given: the plan, and the views of it that several rules share."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.plan.rules.found import Findings, Found
from pulumi_takoform.plan.steps import Action, Plan, PlannedTrigger, PlannedWorker
from pulumi_takoform.plan.trigger_inputs import TriggerInputs
from pulumi_takoform.plan.worker_inputs import Request, WorkerAddress
from pulumi_takoform.state.urns import program_name
from pulumi_takoform.text import quote

YEAR = timedelta(days=366)

WorkerKey = WorkerAddress | str
"""A worker's address, or the URN of a trigger whose worker the plan hides. Such a trigger is judged alone."""


class Scheduled(NamedTuple):
    """A trigger on one side of the update, with a schedule that the plan shows."""

    trigger: PlannedTrigger
    inputs: TriggerInputs
    cron: Cron


@dataclass(slots=True)
class WorkerTimes:
    """The schedules on which one worker is called, before the update and after it."""

    before: dict[Cron, Scheduled] = field(default_factory=dict)
    after: dict[Cron, Scheduled] = field(default_factory=dict)

    @property
    def changing(self) -> tuple[PlannedTrigger, ...]:
        triggers = {scheduled.trigger for side in (self.before, self.after) for scheduled in side.values()}
        return tuple(trigger for trigger in triggers if trigger.action)


class Move(NamedTuple):
    """A trigger that may go to another worker. A request is None if the plan does not show that worker."""

    trigger: PlannedTrigger
    old: Request | None
    new: Request | None
    changing_workers: tuple[PlannedWorker, ...]


@dataclass(frozen=True, eq=False)
class Context:
    plan: Plan
    now: datetime
    denied: Collection[str]

    @cached_property
    def scheduled(self) -> list[Scheduled]:
        """The triggers that exist after the update, if the plan shows their schedules."""
        triggers = self.plan.triggers
        return [Scheduled(t, t.after, t.after.schedule) for t in triggers if t.after and t.after.schedule]

    @cached_property
    def scheduled_by_worker(self) -> dict[WorkerKey, list[Scheduled]]:
        return by_worker(self.scheduled)

    @cached_property
    def deployed(self) -> dict[PlannedTrigger, Scheduled]:
        """The triggers that the stack has before the update, if the plan shows their schedules."""
        triggers = (trigger for trigger in self.plan.triggers if trigger.action is not Action.CREATE)
        return {t: Scheduled(t, t.before, t.before.schedule) for t in triggers if t.before and t.before.schedule}

    @cached_property
    def called_workers(self) -> set[WorkerAddress | None]:
        """The workers that have a trigger after the update. None stands for any that the plan hides."""
        return {trigger.after.worker_address for trigger in self.plan.triggers if trigger.after}

    @cached_property
    def moves(self) -> list[Move]:
        """The triggers that go to another worker. One that follows its worker to a new name does not move."""
        moves = []
        for trigger in self.plan.triggers:
            if trigger.action is not Action.REPLACE or not (trigger.before and trigger.after):
                continue
            old, new = self.plan.old_worker(trigger), self.plan.new_worker(trigger)
            if not (old is new if old and new else _keeps_its_address(trigger, trigger.before, trigger.after)):
                changing = tuple(worker for worker in (old, new) if worker and worker.action)
                moves.append(Move(trigger, self.plan.old_request(trigger), self.plan.new_request(trigger), changing))
        return moves

    @cached_property
    def worker_times(self) -> list[WorkerTimes]:
        """The times of each worker that has a trigger both before the update and after it.

        A trigger counts only if the plan shows both its old schedule and its new one, and not while it is paused.
        """
        times: defaultdict[WorkerKey, WorkerTimes] = defaultdict(WorkerTimes)
        for trigger in self.plan.triggers:
            before, after = trigger.before, trigger.after
            if (before and not before.schedule) or (after and not after.schedule):
                continue
            if before and before.schedule and not before.paused:
                old_times = times[self._key_of_old_times(trigger, before)].before
                if after or before.schedule not in old_times:  # A finding is of more use on a trigger that stays.
                    old_times[before.schedule] = Scheduled(trigger, before, before.schedule)
            if after and after.schedule and not after.paused:
                times[_worker_key(trigger, after)].after[after.schedule] = Scheduled(trigger, after, after.schedule)
        return [worker for worker in times.values() if worker.before and worker.after]

    def worker_name(self, trigger: PlannedTrigger) -> str:
        """Quote the name of a trigger's new worker: the one in the program if the plan has it, else the host's."""
        worker = self.plan.new_worker(trigger)
        return quote(program_name(worker.urn) if worker else str(trigger.after and trigger.after.worker))

    def hidden_deletes(self, consequence: str) -> Findings:
        for urn in self.plan.workers_hiding_deletes:
            yield Found(
                urn,
                "This worker is replaced, and the plan does not show triggers that are deleted with it, "
                f"{consequence}. Add --show-replacement-steps to `pulumi preview --json`.",
            )

    def _key_of_old_times(self, trigger: PlannedTrigger, before: TriggerInputs) -> WorkerKey:
        """Choose the worker against whose new times a trigger's old ones are compared.

        That is its old worker, under any new name. But if that is left with no trigger, the job has moved. Then it is
        the new worker, unless that had a job of its own at another URL.
        """
        old, key = self.plan.old_worker(trigger), _worker_key(trigger, before)
        if old and old.after and old.after.address:
            key = old.after.address
        if trigger.after is None or key in self.scheduled_by_worker:
            return key
        old_request, new_request = self.plan.old_request(trigger), self.plan.new_request(trigger)
        same_urls = old_request and new_request and old_request.target.has_urls_of(new_request.target)
        new_key = _worker_key(trigger, trigger.after)
        return new_key if same_urls or new_key not in self._workers_called_before else key

    @cached_property
    def _workers_called_before(self) -> set[WorkerAddress | None]:
        return {trigger.before.worker_address for trigger in self.plan.triggers if trigger.before}


def by_worker(triggers: Iterable[Scheduled]) -> dict[WorkerKey, list[Scheduled]]:
    groups = defaultdict(list)
    for scheduled in triggers:
        groups[_worker_key(scheduled.trigger, scheduled.inputs)].append(scheduled)
    return dict(groups)


def _worker_key(trigger: PlannedTrigger, inputs: TriggerInputs) -> WorkerKey:
    return inputs.worker_address or trigger.urn


def _keeps_its_address(trigger: PlannedTrigger, before: TriggerInputs, after: TriggerInputs) -> bool:
    if before.worker_address and after.worker_address:
        return before.worker_address == after.worker_address
    return not {"worker", "space"} & {*trigger.replace_reasons}
