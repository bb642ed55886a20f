"""The result of a plan check. Its JSON form is public, and its schema is in schema/."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from pulumi_takoform.cron.api import Grammar
from pulumi_takoform.plan.rules.found import Alias
from pulumi_takoform.plan.steps import Action
from pulumi_takoform.plan.worker_inputs import Version


class Side(BaseModel):
    """A trigger before or after its change. A value is null if it is unknown or secret."""

    cron: str | None
    grammar: Grammar
    timezone: str | None = Field(description="Also null for a WorkerCronTrigger, which is in UTC.")
    schedule: str = Field(description="The cron in words.")
    paused: bool | None = Field(description="Whether its program declares it paused.")
    catch_up: str | None = Field(description="Also null if it has none.")
    runs_per_month: float | None = Field(description="The long-run average, or 0 while it is paused.")
    worker: str | None = Field(description="The worker's name on the host.")
    worker_urn: str | None = Field(description="Also null if the worker is not in the plan.")
    urls: list[str | None] | None = Field(description="The worker's URLs. Null if the worker is not in the plan.")
    space: str | None
    name: str | None = Field(description="The name on the host.")


class Change(BaseModel):
    urn: str
    resource: str = Field(description="The name in the program.")
    action: Action
    before: Side | None = Field(description="For a create, the live trigger that it adopts.")
    after: Side | None
    replace_reasons: list[str] = Field(description="The arguments that force a replacement.")
    next: list[datetime] = Field(description="The next runs after the change.")
    own_endpoint: str | None = Field(description="The URN of its HttpEndpoint, if that has no other trigger.")


class WorkerSide(BaseModel):
    """A worker before or after its change. A value is null if it is unknown or secret."""

    space: str | None
    name: str | None = Field(description="The name on the host.")
    is_endpoint: bool = Field(description="Whether it is an HttpEndpoint. Otherwise it is an HttpWorker.")
    versions: list[Version] | None = Field(description="An HttpEndpoint has one, whose URL lacks the query.")
    method: str | None
    expect: str | None
    timeout_seconds: int | None
    secrets: list[str] = Field(description="The names of its secret arguments that are set.")
    has_token: bool
    has_headers: bool
    header_names: list[str] | None = Field(description="In lower case.")
    has_query: bool
    query_names: list[str] | None
    has_body: bool
    retry_statuses: list[int] | None
    retry_for: str | None
    retries: int | None
    accept_statuses: list[int] | None
    auth: str | None = Field(description="The class of its auth. Also null if it has none.")
    verify: bool | None


class WorkerChange(BaseModel):
    urn: str
    resource: str = Field(description="The name in the program.")
    action: Action
    before: WorkerSide | None
    after: WorkerSide | None


class Finding(BaseModel):
    id: str = Field(description="What a line of the file of --accept starts with. Another change has another id.")
    rule: str
    severity: Literal["error", "warning", "note"] = Field(description="A note is a warning that the stack already had.")
    urn: str | None
    message: str
    explanation: SkipJsonSchema[str] = Field(exclude=True)
    """The message without its aliases."""
    aliases: list[Alias] = Field(description="For the rule renamed: the trigger's, and its worker's if that needs one.")
    accepted: bool
    reason: str | None = Field(description="Why it is accepted, if its line says.")


class Report(BaseModel):
    """What `takoform-cron check --format json` prints."""

    ok: bool = Field(description="Whether the exit code is 0.")
    changes: list[Change] = Field(description="The triggers that change.")
    workers: list[WorkerChange] = Field(description="The workers that change.")
    findings: list[Finding]
    unchanged: int = Field(description="Triggers that are in the plan and do not change.")
    notes: list[str]


def remedy(aliases: Sequence[Alias], show: Callable[[str], str] = str) -> str:
    """Give what to paste for a renamed trigger, and for its worker. `show` marks each part as code."""
    return " and to its worker's: ".join(show(alias.option) for alias in aliases)
