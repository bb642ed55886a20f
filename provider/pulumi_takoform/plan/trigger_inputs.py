"""A trigger's inputs as a plan shows them. A value is None if the plan hides it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pulumi_takoform.cron.api import Cron, CronError, Grammar, describe, describe_stored, read, read_stored
from pulumi_takoform.plan.rates import runs_per_month
from pulumi_takoform.plan.shown import shown_text, why_hidden
from pulumi_takoform.plan.worker_inputs import WorkerAddress


@dataclass(slots=True)
class TriggerInputs:
    cron: str | None
    grammar: Grammar
    timezone: str | None
    schedule: Cron | None
    """What `cron` means, or None if that cannot be told."""
    schedule_words: str
    paused: bool | None
    catch_up: str | None
    """Also None if it has none."""
    worker: str | None
    space: str | None
    name: str | None
    hidden: dict[str, str]
    """For each field that the plan hides, whether it is secret or not known yet, in words."""
    gate_verified: bool
    worker_uid: object
    may_adopt: bool

    @property
    def worker_address(self) -> WorkerAddress | None:
        return (self.space, self.worker) if self.space and self.worker else None

    @property
    def runs_per_month(self) -> float | None:
        if self.paused:
            return 0
        return runs_per_month(self.schedule) if self.schedule else None


def trigger_inputs(inputs: dict[str, Any], *, from_host: bool = False) -> TriggerInputs:
    """Read either class of trigger. With `from_host`, the cron is a host's text, which has no grammar of ours."""
    zoned = inputs.get("timezone") is not None
    fields = ("cron", "worker", "space", "name", "timezone") if zoned else ("cron", "worker", "space", "name")
    shown = {field: shown_text(inputs.get(field)) for field in fields}
    hidden = {field: why_hidden(inputs.get(field)) for field in fields if shown[field] is None}
    paused = inputs.get("paused") or False
    if not isinstance(paused, bool):
        hidden["paused"], paused = why_hidden(paused), None
    cron, timezone = shown["cron"], shown.get("timezone")
    grammar: Grammar = "standard" if zoned or inputs.get("grammar", "closed") != "closed" else "closed"
    if cron is None:
        schedule, words = None, f"A schedule that is {hidden['cron']}"
    elif "timezone" in hidden:
        schedule, words = None, f"A schedule in a time zone that is {hidden['timezone']}"
    else:
        schedule, words = _schedule_and_words(cron, None if from_host else grammar, timezone)
    return TriggerInputs(
        cron,
        grammar,
        timezone,
        schedule,
        words,
        paused,
        shown_text(inputs.get("catch_up")),
        shown["worker"],
        shown["space"],
        shown["name"],
        hidden,
        gate_verified=inputs.get("gate") == "verified",
        worker_uid=inputs.get("worker_uid"),
        may_adopt=inputs["adopt"] is not False,  # A value that is unknown or secret may be True.
    )


def adopted_trigger(inputs: dict[str, Any]) -> TriggerInputs | None:
    """Read the live trigger that these inputs adopt, as the provider found it on the host, if there is one."""
    if inputs.get("live_cron") is None:
        return None
    live = {"cron": inputs["live_cron"], "timezone": inputs.get("live_timezone"), "paused": False}
    live["catch_up"] = None
    return trigger_inputs(inputs | live, from_host=True)


@lru_cache(maxsize=4096)
def _schedule_and_words(cron: str, grammar: Grammar | None, timezone: str | None) -> tuple[Cron | None, str]:
    """Read a cron. One that has no grammar, or is outside it, came from a host by a refresh or an adoption."""
    try:
        schedule = read(cron, grammar, timezone) if grammar else read_stored(cron, timezone)
    except CronError:
        schedule = read_stored(cron, timezone)
    return schedule, describe(schedule) if schedule else describe_stored(cron, timezone)
