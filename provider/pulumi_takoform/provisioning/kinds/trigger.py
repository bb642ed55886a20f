"""A WorkerCronTrigger, and what every trigger has: a schedule, the handler gate, and a worker that never changes."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Attachment, Content, Host, Resource, Selection
from pulumi_takoform.cron.api import Comparison, Cron, CronError, Grammar, compare, describe, describe_stored, read
from pulumi_takoform.cron.closed import PATTERN
from pulumi_takoform.form.names import IDENTIFIER_PATTERN, check_worker_name
from pulumi_takoform.form.specs import Identifier
from pulumi_takoform.provisioning import gate
from pulumi_takoform.provisioning.decision import Decision
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import REPLACES, UNKNOWN, Inputs, Values, set_for_you
from pulumi_takoform.text import quote

_SCHEDULE_FIELDS = ("cron", "grammar", "timezone")


class OfferingInput(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    id: Identifier
    revision: str = Field(min_length=1)


class AnyTriggerInputs(Inputs):
    """The inputs that both classes of trigger have."""

    cron: str
    worker: Annotated[str, AfterValidator(check_worker_name)] = Field(
        description="The worker's name on the host.", json_schema_extra=REPLACES | {"pattern": IDENTIFIER_PATTERN}
    )
    worker_uid: str | None = set_for_you("the id of a worker resource.")
    paused: bool | None = Field(None, description="Whether every match is skipped. Left out while it is false.")
    deployment: Identifier | None = Field(None, description="The worker's deployment on a v1 host.")
    offering: OfferingInput | None = Field(
        None, description="On a v2 host that requires one. Only a new id is a change.", json_schema_extra=REPLACES
    )
    schedule: str | None = set_for_you("the cron in words.")
    gate: Literal["verified", "unverified"] | None = set_for_you(
        "whether the worker is known to have a scheduled handler."
    )
    live_cron: str | None = set_for_you("the cron of the trigger that is being adopted.")
    live_schedule: str | None = set_for_you("that cron in words.")

    @property
    def grammar_and_zone(self) -> tuple[Grammar, str | None]:
        """Give the grammar and the zone in which `cron` is read."""
        raise NotImplementedError

    @property
    def meaning(self) -> Cron:
        return read(self.cron, *self.grammar_and_zone)


class _HasGrammar(Inputs):
    """A class of its own, so that the grammar is read before the cron."""

    grammar: Literal["standard"] | None = Field(
        None, description="Left out for the closed grammar.", json_schema_extra=REPLACES
    )


class TriggerInputs(AnyTriggerInputs, _HasGrammar):
    """The inputs of a WorkerCronTrigger, as they stand in a plan and in state."""

    schema_rules: ClassVar[Values] = {
        "if": {"not": {"required": ["grammar"]}},
        "then": {"properties": {"cron": {"pattern": PATTERN}}},
    }

    cron: str = Field(description="When it fires, in UTC.")

    @field_validator("cron")
    @classmethod
    def _in_its_grammar(cls, cron: str, info: ValidationInfo) -> str:
        read(cron, info.data.get("grammar") or "closed")
        return cron

    @property
    def grammar_and_zone(self) -> tuple[Grammar, str | None]:
        return self.grammar or "closed", None


class WorkerCronTriggerKind(ResourceKind[AnyTriggerInputs]):
    noun = "trigger"
    model: type[AnyTriggerInputs] = TriggerInputs

    def holds(self, content: Content | None) -> bool:
        return isinstance(content, Attachment) and content.timezone is None

    def stand_ins(self, given: Values) -> Values:
        return {"cron": "0 0 * * *", "worker": "unknown", "grammar": "standard"}

    def review(self, review: Review[AnyTriggerInputs], hosts: Hosts) -> Values:
        wanted = review.wanted
        # The embedded host's limits are the grammar's, so an edit on an HttpWorker needs no request.
        is_standard = review.knows("grammar") and wanted.grammar_and_zone[0] == "standard"
        if (is_standard or wanted.paused) and (review.step or not wanted.worker_uid):
            hosts.for_review(review).check_schedule(self.content(wanted))
        if review.step and review.knows("offering", "space"):
            host = hosts.for_review(review)
            if problem := host.offering_problem(wanted.space, self.offering(wanted), cached=review.cached):
                raise TakoformError(problem)
        verified = gate.is_verified(review, hosts)
        review.verified = bool(verified)
        return {
            "schedule": describe(wanted.meaning) if review.knows(*_SCHEDULE_FIELDS) else UNKNOWN,
            "gate": UNKNOWN if verified is None else "verified" if verified else "unverified",
            **self._adopted_values(review),
        }

    def content(self, wanted: AnyTriggerInputs) -> Attachment:
        grammar, zone = wanted.grammar_and_zone
        cron = wanted.cron if grammar == "closed" else wanted.meaning.portable
        return Attachment(wanted.worker, cron, wanted.worker_uid, grammar, zone, bool(wanted.paused))

    def content_to_send(self, host: Host, wanted: AnyTriggerInputs, *, cached: bool = False) -> Content:
        # An HttpWorker's host applies the gate in the change's own transaction.
        uid = wanted.worker_uid or gate.passing_worker(host, wanted, writing=True, cached=cached).uid
        return replace(self.content(wanted), worker_uid=uid)

    def is_same(self, live: Content | None, wanted: AnyTriggerInputs) -> bool:
        return (
            isinstance(live, Attachment)
            and (live.worker, live.timezone) == (wanted.worker, wanted.grammar_and_zone[1])
            and live.paused in (None, bool(wanted.paused))
            and compare(live.cron, wanted.meaning) is Comparison.SAME
        )

    def observed(self, content: Content, inputs: Values) -> Values:
        assert isinstance(content, Attachment)
        found: Values = {"worker": content.worker, "timezone": content.timezone}
        if content.paused is not None:
            found["paused"] = content.paused or None
        if content.grammar == "standard" and content.timezone is None:
            found["grammar"] = "standard"
        try:
            typed = read(inputs.get("cron") or "", inputs.get("grammar") or "closed", content.timezone)
        except CronError:
            typed = None
        if typed and compare(content.cron, typed) is Comparison.SAME:
            return found | {"cron": inputs["cron"], "schedule": describe(typed)}
        if typed and content.cron == inputs["cron"]:  # Or no diff would show that its meaning is in doubt.
            found["trouble"] = "hosts read its cron in different ways"
        return found | {"cron": content.cron, "schedule": describe_stored(content.cron, content.timezone)}

    def offering(self, wanted: AnyTriggerInputs) -> Selection | None:
        return Selection(wanted.offering.id, wanted.offering.revision) if wanted.offering else None

    def obstacle(self, existing: Resource, review: Review[AnyTriggerInputs]) -> str | None:
        wanted, live = review.wanted, existing.content
        assert isinstance(live, Attachment)
        if not self.holds(live):
            return "of the other class"
        if review.knows("worker") and live.worker != wanted.worker:
            return f"on another worker, {quote(live.worker)}"
        if review.knows("grammar") and live.grammar not in (None, wanted.grammar_and_zone[0]):
            return f"with grammar={quote(str(live.grammar))}"
        if existing.offering and wanted.offering and existing.offering.id != wanted.offering.id:
            return f"with another offering, {quote(existing.offering.id)}"
        return None

    def replacing_changes(self, old: Values, new: Values) -> list[str]:
        changed = super().replacing_changes(_without_revision(old), _without_revision(new))
        # A worker that was made anew may have kept its name.
        uids = old.get("worker_uid"), new.get("worker_uid")
        if "worker" not in changed and (uids[1] is UNKNOWN or (all(uids) and uids[0] != uids[1])):
            changed.append("worker")
        if ("timezone" in old) != ("timezone" in new):  # The class has changed, under an alias.
            changed.append("timezone")
        return changed

    def _adopted_values(self, review: Review[AnyTriggerInputs]) -> Values:
        """Give what an adoption overwrites. Pulumi shows an adoption as a create, which has no "before" of its own."""
        fields = [field for field in self.model.model_fields if field.startswith("live_")]
        may_adopt = review.wanted.adopt or not review.knows("adopt")
        if review.step and may_adopt and not review.knows("adopt", "name", "space"):
            return dict.fromkeys(fields, UNKNOWN)
        live = review.existing.content if review.existing and review.decision is Decision.TAKE_OVER else None
        if not isinstance(live, Attachment):
            return {}
        if {*_SCHEDULE_FIELDS} & {*review.declaration.secret_inputs}:
            return dict.fromkeys(fields, "[secret]")
        shown = {"cron": live.cron, "schedule": describe_stored(live.cron, live.timezone), "timezone": live.timezone}
        return {field: shown[field.removeprefix("live_")] for field in fields}


def _without_revision(values: Values) -> Values:
    """Reduce an offering to its id, since a new revision of it is no change."""
    offering = values.get("offering")
    return values | {"offering": offering.get("id")} if isinstance(offering, dict) else values


KIND = WorkerCronTriggerKind()
