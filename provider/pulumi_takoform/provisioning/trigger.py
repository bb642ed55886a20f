"""A WorkerCronTrigger: the handler gate, offerings, and a worker that never changes."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Attachment, Content, Host, Resource, Selection
from pulumi_takoform.cron.words import describe_text
from pulumi_takoform.form.names import IDENTIFIER_PATTERN, check_worker_name
from pulumi_takoform.form.specs import ClosedCron, Identifier
from pulumi_takoform.provisioning import gate
from pulumi_takoform.provisioning.decision import Decision
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.kind import Kind
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import REPLACES, UNKNOWN, Inputs, Values, is_unknown, set_for_you
from pulumi_takoform.text import quote


class OfferingInput(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    id: Identifier
    revision: str = Field(min_length=1)


class TriggerInputs(Inputs):
    """The inputs of a WorkerCronTrigger, as they stand in a plan and in state."""

    cron: ClosedCron = Field(description="When it fires, in UTC.")
    worker: Annotated[str, AfterValidator(check_worker_name)] = Field(
        description="The worker's name on the host.", json_schema_extra=REPLACES | {"pattern": IDENTIFIER_PATTERN}
    )
    worker_uid: str | None = set_for_you("the id of an HttpWorker.")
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


class Trigger(Kind[TriggerInputs]):
    noun = "trigger"
    content_type = Attachment
    model = TriggerInputs

    def stand_ins(self, given: Values) -> Values:
        return {"cron": "0 0 * * *", "worker": "unknown"}

    def judge(self, review: Review[TriggerInputs], hosts: Hosts) -> Values:
        wanted = review.wanted
        if review.intent and review.knows("offering", "space"):
            host = hosts.for_review(review)
            if problem := host.offering_problem(wanted.space, self.offering(wanted), cached=review.cached):
                raise TakoformError(problem)
        verified = gate.is_verified(review, hosts)
        review.verified = bool(verified)
        return {
            "schedule": describe_text(wanted.cron) if review.knows("cron") else UNKNOWN,
            "gate": UNKNOWN if verified is None else "verified" if verified else "unverified",
            **_live(review),
        }

    def content(self, wanted: TriggerInputs) -> Content:
        return Attachment(wanted.worker, wanted.cron, wanted.worker_uid)

    def content_to_send(self, host: Host, wanted: TriggerInputs) -> Content:
        if wanted.worker_uid:  # An HttpWorker, whose host applies the gate in the change's own transaction.
            return self.content(wanted)
        return Attachment(wanted.worker, wanted.cron, gate.passing_worker(host, wanted, writing=True, cached=False).uid)

    def observed(self, content: Content, inputs: Values) -> Values:
        assert isinstance(content, Attachment)
        return {"worker": content.worker, "cron": content.cron, "schedule": describe_text(content.cron)}

    def offering(self, wanted: TriggerInputs) -> Selection | None:
        return Selection(wanted.offering.id, wanted.offering.revision) if wanted.offering else None

    def obstacle(self, occupant: Resource, review: Review[TriggerInputs]) -> str | None:
        wanted = review.wanted
        assert isinstance(occupant.content, Attachment)
        if review.knows("worker") and occupant.content.worker != wanted.worker:
            return f"on another worker, {quote(occupant.content.worker)}"
        if occupant.offering and wanted.offering and occupant.offering.id != wanted.offering.id:
            return f"with another offering, {quote(occupant.offering.id)}"
        return None

    def differs(self, field: str, old: Values, new: Values) -> bool:
        if field == "offering" and isinstance(old.get(field), dict) and isinstance(new.get(field), dict):
            return super().differs("id", old[field], new[field])
        if field == "worker" and "worker_uid" in new and (is_unknown(new["worker_uid"]) or "worker_uid" in old):
            return super().differs("worker_uid", old, new)  # A worker that is replaced may keep its name.
        return super().differs(field, old, new)


def _live(review: Review[TriggerInputs]) -> Values:
    """What an adoption overwrites. Pulumi shows it as a create, which has no "before" of its own."""
    fields = ("live_cron", "live_schedule")
    may_adopt = review.wanted.adopt or not review.knows("adopt")
    if review.intent and may_adopt and not review.knows("adopt", "name", "space"):
        return dict.fromkeys(fields, UNKNOWN)
    live = review.occupant.content if review.occupant and review.decision is Decision.TAKE_OVER else None
    if not isinstance(live, Attachment):
        return {}
    if "cron" in review.declaration.secret_inputs:
        return dict.fromkeys(fields, "[secret]")
    return dict(zip(fields, (live.cron, describe_text(live.cron)), strict=True))
