"""A TimezoneSchedule: a trigger with a zone.

It is made in the Form 0.1.0 unless its cron has a calendar day, which needs 0.2.0. A resource keeps its Form, so the
edit that first needs one is a replacement. 0.2.0 takes every cron, so nothing moves back.
"""

from dataclasses import replace

from pydantic import Field, field_validator

from pulumi_takoform.client.port import Attachment, Content, Resource
from pulumi_takoform.cron.api import Grammar, has_calendar_day, read
from pulumi_takoform.form.setting_rules import catch_up_seconds
from pulumi_takoform.form.specs import ZONED_FORM, Zone
from pulumi_takoform.provisioning.kinds.trigger import AnyTriggerInputs, WorkerCronTriggerKind
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import Values, set_for_you


class TimezoneScheduleInputs(AnyTriggerInputs):
    """The inputs of a TimezoneSchedule, as they stand in a plan and in state."""

    cron: str = Field(description="When it fires, by the zone's clock: standard cron, or a calendar day.")
    timezone: Zone = Field(description="A place in the IANA database, such as Europe/London.")
    catch_up: str | None = Field(
        None, description="How old the last missed match may be, such as 12h, for it to be called when a host is back."
    )
    live_timezone: str | None = set_for_you("the zone of the trigger that is being adopted.")

    @field_validator("cron")
    @classmethod
    def _standard(cls, cron: str) -> str:
        read(cron, timezone="UTC")  # Every zone has the same grammar.
        return cron

    @field_validator("catch_up")
    @classmethod
    def _in_range(cls, length: str | None) -> str | None:
        _seconds(length)
        return length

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

    def content(self, wanted: AnyTriggerInputs) -> Attachment:
        assert isinstance(wanted, TimezoneScheduleInputs)
        return replace(super().content(wanted), catch_up=_seconds(wanted.catch_up))

    def is_same(self, live: Content | None, wanted: AnyTriggerInputs) -> bool:
        catches_up_alike = isinstance(live, Attachment) and live.catch_up in (None, self.content(wanted).catch_up)
        return catches_up_alike and super().is_same(live, wanted)

    def observed(self, content: Content, inputs: Values) -> Values:
        assert isinstance(content, Attachment)
        found, typed = super().observed(content, inputs), inputs.get("catch_up")
        if content.catch_up is not None:
            found["catch_up"] = typed if _seconds(typed) == content.catch_up else _as_typed(content.catch_up)
        return found

    def obstacle(self, existing: Resource, review: Review[AnyTriggerInputs]) -> str | None:
        if _lacks_calendar_days(existing.form, review.wanted.cron):
            return "in the Form 0.1.0, which has no calendar days"
        return super().obstacle(existing, review)

    def replacing_changes(self, old: Values, new: Values) -> list[str]:
        changed = super().replacing_changes(old, new)
        return [*changed, "cron"] if _lacks_calendar_days(old.get("form"), new.get("cron")) else changed


def _seconds(catch_up: str | None) -> int:
    return 0 if catch_up is None else catch_up_seconds(catch_up)


def _as_typed(seconds: int) -> str | None:
    """Write a `catch_up` as a program would."""
    size, unit = next(pair for pair in ((3600, "h"), (60, "m"), (1, "s")) if seconds % pair[0] == 0)
    return f"{seconds // size}{unit}" if seconds else None


def _lacks_calendar_days(form: object, cron: object) -> bool:
    """Say whether `cron` needs calendar days, and `form` is the one without. An unknown cron is judged at `up`."""
    return form == ZONED_FORM and isinstance(cron, str) and has_calendar_day(cron)


KIND = TimezoneScheduleKind()
