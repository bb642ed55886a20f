"""What the rules are given."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.plan.changes import Plan, Trigger
from pulumi_takoform.plan.inputs import Target, TriggerInputs

REPOINT = "repoint"
YEAR = timedelta(days=366)

Found = Iterator[tuple[str | None, str]]
"""The URN and the message of each finding."""


class Scheduled(NamedTuple):
    """A trigger that will exist, and whose schedule can be seen."""

    trigger: Trigger
    inputs: TriggerInputs
    cron: Cron


@dataclass(frozen=True, eq=False)
class Context:
    plan: Plan
    now: datetime
    denied: Collection[str]

    @cached_property
    def scheduled(self) -> list[Scheduled]:
        return [Scheduled(t, t.after, t.after.schedule) for t in self.plan.triggers if t.after and t.after.schedule]

    @cached_property
    def by_worker(self) -> dict[Target | str, list[Scheduled]]:
        groups = defaultdict(list)
        for scheduled in self.scheduled:
            groups[worker_key(scheduled.trigger, scheduled.inputs)].append(scheduled)
        return groups

    def hidden_deletes(self, consequence: str) -> Found:
        for urn in self.plan.hiding_deletes:
            yield (
                urn,
                "This worker is replaced, and the plan does not show triggers that are deleted with it, "
                f"{consequence}. Add --show-replacement-steps to `pulumi preview --json`.",
            )


def worker_key(trigger: Trigger, inputs: TriggerInputs) -> Target | str:
    """A trigger whose worker is hidden is judged alone."""
    return inputs.target or trigger.urn
