"""A TimezoneSchedule: a trigger with a zone."""

from pydantic import Field, field_validator

from pulumi_takoform.client.port import Attachment, Content
from pulumi_takoform.cron.api import Grammar, read
from pulumi_takoform.form.specs import Zone
from pulumi_takoform.provisioning.kinds.trigger import AnyTriggerInputs, WorkerCronTriggerKind
from pulumi_takoform.provisioning.stored import Values, set_for_you


class TimezoneScheduleInputs(AnyTriggerInputs):
    """The inputs of a TimezoneSchedule, as they stand in a plan and in state."""

    cron: str = Field(description="When it fires, in the standard grammar, by the zone's clock.")
    timezone: Zone = Field(description="A place in the IANA database, such as Europe/London.")
    live_timezone: str | None = set_for_you("the zone of the trigger that is being adopted.")

    @field_validator("cron")
    @classmethod
    def _standard(cls, cron: str) -> str:
        read(cron, "standard")
        return cron

    @property
    def grammar_and_zone(self) -> tuple[Grammar, str | None]:
        return "standard", self.timezone


class TimezoneScheduleKind(WorkerCronTriggerKind):
    noun = "TimezoneSchedule"
    model = TimezoneScheduleInputs

    def holds(self, content: Content | None) -> bool:
        return isinstance(content, Attachment) and content.timezone is not None

    def stand_ins(self, given: Values) -> Values:
        return super().stand_ins(given) | {"timezone": "Europe/London"}


KIND = TimezoneScheduleKind()
