"""A TimezoneSchedule: a trigger with a zone.

It is made in the Form 0.1.0 unless its cron has a calendar day, which needs 0.2.0. A resource keeps its Form, so the
edit that first needs one is a replacement. 0.2.0 takes every cron, so nothing moves back.
"""

from pydantic import Field, field_validator

from pulumi_takoform.client.port import Attachment, Content, Resource
from pulumi_takoform.cron.api import Grammar, has_calendar_day, read
from pulumi_takoform.form.specs import ZONED_FORM, Zone
from pulumi_takoform.provisioning.kinds.trigger import AnyTriggerInputs, WorkerCronTriggerKind
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import Values, set_for_you


class TimezoneScheduleInputs(AnyTriggerInputs):
    """The inputs of a TimezoneSchedule, as they stand in a plan and in state."""

    cron: str = Field(description="When it fires, by the zone's clock: standard cron, or a calendar day.")
    timezone: Zone = Field(description="A place in the IANA database, such as Europe/London.")
    live_timezone: str | None = set_for_you("the zone of the trigger that is being adopted.")

    @field_validator("cron")
    @classmethod
    def _standard(cls, cron: str) -> str:
        read(cron, timezone="UTC")  # Every zone has the same grammar.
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

    def obstacle(self, existing: Resource, review: Review[AnyTriggerInputs]) -> str | None:
        if _lacks_calendar_days(existing.form, review.wanted.cron):
            return "in the Form 0.1.0, which has no calendar days"
        return super().obstacle(existing, review)

    def replacing_changes(self, old: Values, new: Values) -> list[str]:
        changed = super().replacing_changes(old, new)
        return [*changed, "cron"] if _lacks_calendar_days(old.get("form"), new.get("cron")) else changed


def _lacks_calendar_days(form: object, cron: object) -> bool:
    """Say whether `cron` needs calendar days, and `form` is the one without. An unknown cron is judged at `up`."""
    return form == ZONED_FORM and isinstance(cron, str) and has_calendar_day(cron)


KIND = TimezoneScheduleKind()
