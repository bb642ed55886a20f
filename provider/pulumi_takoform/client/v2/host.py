"""The Host port on Host API v2, with the official Forms or the embedded host's."""

import json
from dataclasses import asdict, replace
from typing import Any, Literal

from pulumi_takoform.client.embedded.provisioning import EmbeddedRoutes
from pulumi_takoform.client.errors import RefusedError, TakoformError
from pulumi_takoform.client.outside import check_outside_schedule, hidden_worker_reason, require_no_swap
from pulumi_takoform.client.port import Address, Attachment, Content, Resource, Selection, WorkerFacts
from pulumi_takoform.client.replies import ReplyModel, parse_part
from pulumi_takoform.client.transport import expected_generation
from pulumi_takoform.client.v2.api import Failure, Offer, Operation, Record, Reference, V2Api
from pulumi_takoform.client.v2.directory import Directory
from pulumi_takoform.client.v2.official import OFFICIAL_TRIGGER_FORM, OFFICIAL_WORKER_FORM, worker_facts
from pulumi_takoform.client.v2.owned import OwnedRecord, StackListing
from pulumi_takoform.client.waiting import Backoff
from pulumi_takoform.cron.api import Grammar, has_calendar_day
from pulumi_takoform.form.ownership import (
    ADOPT_HEADER,
    CATCH_UP_HEADER,
    OWNER_HEADER,
    PAUSED_HEADER,
    REPLACES_HEADER,
    SUCCESSOR_HEADER,
    Owner,
    Ownership,
)
from pulumi_takoform.form.specs import (
    CALENDAR_FORM,
    STANDARD_TRIGGER_FORM,
    TRIGGER_FORM,
    WORKER_SPECS,
    ZONED_FORM,
    AnyWorkerSpec,
    form_of_worker,
)
from pulumi_takoform.text import quote

_GRAMMAR_OF: dict[str, Grammar] = {
    TRIGGER_FORM: "closed",
    STANDARD_TRIGGER_FORM: "standard",
    ZONED_FORM: "standard",
    CALENDAR_FORM: "standard",
}
_IN_USE_SECONDS = 5.0  # Pulumi may delete a worker while the delete of its last trigger is still on its way.


class _TriggerSpec(ReplyModel):
    worker: Reference
    cron: str
    timezone: str | None = None


class _Phase(ReplyModel):
    phase: Literal["pending", "idle", "deleting", "error"]


class V2Host:
    """See `port.Host` for what each public method does."""

    api = "v2"

    def __init__(self, api: V2Api, embedded: EmbeddedRoutes | None) -> None:
        self.endpoint = api.transport.endpoint
        self.transport = api.transport
        self.embedded = embedded
        self._trigger_form = TRIGGER_FORM if embedded else OFFICIAL_TRIGGER_FORM
        self._worker_forms = {*WORKER_SPECS} if embedded else {OFFICIAL_WORKER_FORM}
        self._trigger_forms = {*_GRAMMAR_OF} if embedded else {OFFICIAL_TRIGGER_FORM}
        self.forms = frozenset(self._trigger_forms | self._worker_forms)
        self._api = api
        self._directory = Directory(api)
        self._own_stack = StackListing(embedded) if embedded else None
        self._offers: dict[str, list[Offer]] = {}

    def find(self, space: str, name: str, *, cached: bool = False) -> Resource | None:
        record = self._directory.named(space, name, cached=cached)
        return self.resource_of(record) if record else None

    def read(self, space: str, name: str, uid: str, *, cached: bool = False) -> Resource | None:
        if cached and self._own_stack and (listed := self._own_stack.get(uid)):
            return self.resource_of(listed, listed)
        if (record := self._api.get(uid)) is None:
            return None
        recorded = self.embedded.ownership(uid) if self.embedded and record.form in self._trigger_forms else None
        return replace(self.resource_of(record, recorded), ownership=recorded)

    def outside_triggers(self, space: str | None) -> list[tuple[Resource, str | None]]:
        """List an outside host's triggers in one space or in all, each with the time of its next match."""
        pages = self._api.pages(form=OFFICIAL_TRIGGER_FORM, **({"space": space} if space else {}))
        return [
            (self.resource_of(record), record.observed.get("nextMatchAt")) for page in pages for record in page.items
        ]

    def worker(self, space: str, name: str, deployment: str | None, *, cached: bool = False) -> WorkerFacts | None:
        record = self._directory.named(space, name, cached=cached)
        if record is None:
            return None
        if record.form not in self._worker_forms:
            raise TakoformError(
                f"{quote(name)} is not a worker that can take a trigger: its Form is {quote(record.form)}."
            )
        if self.embedded:
            return WorkerFacts(record.uid, _worker_spec(record).handlers)
        return worker_facts(self._directory, record, cached=cached)

    def offering_problem(self, space: str, offering: Selection | None, *, cached: bool = False) -> str | None:
        if not self._api.needs_offering:
            return f"offering: {self.endpoint} has no offerings. Leave the argument out." if offering else None
        if not (cached and space in self._offers):
            self._offers[space] = self._api.offerings(self._trigger_form, space)
        if any(offering == Selection(offer.id, offer.revision) for offer in self._offers[space]):
            return None
        wrong = (
            f"does not offer {quote(offering.id)} at revision {quote(offering.revision)}"
            if offering
            else "requires one"
        )
        choices = "; ".join(map(_describe_offer, self._offers[space][:20]))
        advice = f"Read the terms, then pass one of: {choices}." if choices else "It offers none in this space."
        return f"offering: {self.endpoint} {wrong}. {advice}"

    def check_schedule(self, content: Attachment) -> None:
        if not self.embedded:
            check_outside_schedule(self.endpoint, content)

    def absence_doubt(self, space: str, uid: str, form: str, form_digest: str | None, worker: str) -> str | None:
        # The embedded host has no tenants. It is asked too, because it refuses a token that cannot see the space.
        if uid in self._api.deleted_uids or self._api.named(space, worker) or self.embedded:
            return None
        return hidden_worker_reason(worker)

    def ownership(self, resource: Resource) -> Ownership:
        recorded = self.embedded.ownership(resource.uid) if self.embedded else None
        return recorded or Ownership()

    def trigger_owners(self, project: str, stack: str) -> dict[Address, Owner]:
        records = self._own_stack.of_stack(project, stack) if self._own_stack else ()
        return {(record.space, record.name): record.owner for record in records if record.form in self._trigger_forms}

    def create(
        self,
        space: str,
        name: str,
        content: Content,
        offering: Selection | None = None,
        owner: Owner | None = None,
        replaces: Resource | None = None,
    ) -> Resource:
        if not self.embedded:
            require_no_swap(self.endpoint, replaces)
        form = self._form_of(content)
        body: dict[str, Any] = {"form": form, "space": space, "name": name, "spec": _spec_of(content)}
        headers = self._owner_header(owner) | self._declared_headers(content)
        if offering:
            body["offering"] = asdict(offering)
        if replaces:
            headers |= {REPLACES_HEADER: replaces.uid, **expected_generation(replaces.generation)}
        operation = self._api.create(body, headers)
        try:
            self._require_success(operation)
        except RefusedError as refusal:
            self._delete_failed_create(operation, name, refusal)
            raise
        return Resource(operation.resource_uid, space, name, form, operation.generation, content, offering)

    def update(
        self, resource: Resource, content: Content, owner: Owner | None = None, *, adopt: bool = False
    ) -> Resource:
        headers = self._owner_header(owner) | self._declared_headers(content)
        if adopt and self.embedded:
            headers[ADOPT_HEADER] = "true"
        operation = self._api.update(resource.uid, resource.generation, _spec_of(content), headers)
        self._require_success(operation)
        return replace(resource, generation=operation.generation, content=content, trouble=None)

    def delete(self, resource: Resource, owner: Owner | None = None, *, awaits_successor: bool = False) -> None:
        headers = self._owner_header(owner) | ({SUCCESSOR_HEADER: "true"} if awaits_successor and self.embedded else {})
        backoff, limit = Backoff(), min(_IN_USE_SECONDS, self.transport.retry_seconds)
        while True:
            try:
                self._require_success(self._api.delete(resource.uid, resource.generation, headers))
                return
            except RefusedError as refusal:
                if refusal.is_not_found:
                    return
                if refusal.code != "dependency_conflict" or not backoff.wait(limit):
                    raise

    def resource_of(self, record: Record, declared: Ownership | OwnedRecord | None = None) -> Resource:
        """Convert a resource as the API shows it to one as the port does. `declared` has what the API omits."""
        phase = parse_part(_Phase, {"phase": record.phase}).phase
        unready = "its schedule is not ready" if record.observed.get("scheduleReady") is False else None
        trouble = unready if phase == "idle" else f"it is in the phase {quote(phase)}"
        content: Content | None = None
        if record.form in self._trigger_forms:
            spec = parse_part(_TriggerSpec, record.spec)
            # After a failed update, the spec has the cron that was asked for, and `observed` has the one that fires.
            cron = spec.cron if phase == "idle" else str(record.observed.get("cron", spec.cron))
            worker = self._directory.require(record.space, spec.worker.resource_uid, cached=True)
            content = Attachment(worker.name, cron, worker.uid, _GRAMMAR_OF.get(record.form), spec.timezone)
            if declared:
                catch_up = (declared.catch_up or 0) if spec.timezone else None
                content = replace(content, paused=declared.paused, catch_up=catch_up)
        elif record.form in WORKER_SPECS:
            content = _worker_spec(record)
        return Resource(
            record.uid, record.space, record.name, record.form, record.generation, content, record.offering, trouble
        )

    def _form_of(self, content: Content) -> str:
        if isinstance(content, AnyWorkerSpec):
            return form_of_worker(content)
        if content.timezone:
            return CALENDAR_FORM if has_calendar_day(content.cron) else ZONED_FORM
        return STANDARD_TRIGGER_FORM if self.embedded and content.grammar == "standard" else self._trigger_form

    def _owner_header(self, owner: Owner | None) -> dict[str, str]:
        return {OWNER_HEADER: owner.as_header()} if owner and self.embedded else {}

    def _declared_headers(self, content: Content) -> dict[str, str]:
        """Give the headers for what a program declares of a trigger, beyond its Form."""
        if not (self.embedded and isinstance(content, Attachment)):
            return {}
        declared = {PAUSED_HEADER: content.paused, CATCH_UP_HEADER: content.catch_up}
        return {header: json.dumps(value) for header, value in declared.items() if value is not None}

    def _delete_failed_create(self, create: Operation, name: str, refusal: RefusedError) -> None:
        """Delete what a failed create left. It would keep its name on the host, and be in no stack's state."""
        try:
            self._require_success(self._api.delete(create.resource_uid, create.generation, {}))
        except TakoformError as error:
            effect = "" if create.effect == "none" else ", and may fire"
            raise TakoformError(
                f"{refusal} What is left of {quote(name)} (uid {quote(create.resource_uid)}) could not be deleted, so "
                f"it is still on the host{effect}: {error} Delete it there, or pass adopt=True to take it over."
            ) from None

    def _require_success(self, operation: Operation) -> None:
        if operation.status != "succeeded":
            failure = operation.error or Failure(code="failed", message="it gave no reason")
            raise self.transport.refusal(200, failure.code, f"the {operation.action} failed: {failure.message}")


def _describe_offer(offer: Offer) -> str:
    terms = f", terms at {quote(offer.terms_url, 2000)}" if offer.terms_url else ""
    return f"Offering(id={quote(offer.id)}, revision={quote(offer.revision)}) for {quote(offer.label)}{terms}"


def _worker_spec(record: Record) -> AnyWorkerSpec:
    return parse_part(WORKER_SPECS[record.form], record.spec)


def _spec_of(content: Content) -> dict[str, Any]:
    if isinstance(content, AnyWorkerSpec):
        return content.model_dump(by_alias=True)
    zone = {"timezone": content.timezone} if content.timezone else {}
    return {"worker": {"resourceUid": content.worker_uid}, "cron": content.cron, **zone}
