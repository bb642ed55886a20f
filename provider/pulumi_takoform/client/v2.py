"""The Host port on Host API v2, with the official Forms or the embedded host's."""

from dataclasses import asdict, replace
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from pulumi_takoform.client.embedded import EmbeddedRoutes, older_release
from pulumi_takoform.client.errors import RefusedError, TakoformError, UncertainError
from pulumi_takoform.client.port import (
    Attachment,
    Content,
    Resource,
    Selection,
    WorkerFacts,
    check_outside_schedule,
    unseen_worker,
)
from pulumi_takoform.client.transport import Wire, unknown_shape
from pulumi_takoform.client.v2_api import Failure, Offer, Operation, Record, V2Api, is_absent
from pulumi_takoform.client.v2_directory import Directory
from pulumi_takoform.cron.api import Grammar
from pulumi_takoform.form.ownership import ADOPT_HEADER, OWNER_HEADER, AttachedTrigger, Owner, Ownership
from pulumi_takoform.form.specs import (
    STANDARD_TRIGGER_FORM,
    TRIGGER_FORM,
    WORKER_FORM,
    ZONED_FORM,
    Identifier,
    WorkerSpec,
)
from pulumi_takoform.text import quote

OFFICIAL_TRIGGER_FORM = "https://edge.forms.takoform.com/forms/WorkerCronTrigger/0.3.0/"
OFFICIAL_WORKER_FORM = "https://edge.forms.takoform.com/forms/ModuleWorker/0.3.0/"
WORKER_FORM_OF = {TRIGGER_FORM: WORKER_FORM, OFFICIAL_TRIGGER_FORM: OFFICIAL_WORKER_FORM}
_GRAMMAR_OF: dict[str, Grammar] = {TRIGGER_FORM: "closed", STANDARD_TRIGGER_FORM: "standard", ZONED_FORM: "standard"}

M = TypeVar("M", bound=BaseModel)


class _Reference(Wire):
    resource_uid: Identifier


class _Trigger(Wire):
    worker: _Reference
    cron: str
    timezone: str | None = None


class _Phase(Wire):
    phase: Literal["pending", "idle", "deleting", "error"]


class _WorkerObserved(Wire):
    active_deployment_uid: Identifier | None = None


class _Weighted(Wire):
    worker_version: _Reference


class _Deployment(Wire):
    worker: _Reference
    versions: list[_Weighted]


class _Version(Wire):
    handlers: list[str] = []  # noqa: RUF012 (pydantic copies a default)


def _shaped(model: type[M], value: dict[str, Any]) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise unknown_shape(error) from None


class V2Host:
    api = "v2"

    def __init__(self, wire: V2Api, trigger_form: str) -> None:
        self.endpoint = wire.transport.endpoint
        self.embedded = EmbeddedRoutes(wire.transport) if trigger_form == TRIGGER_FORM else None
        self._trigger_forms = [*_GRAMMAR_OF] if self.embedded else [trigger_form]
        self.forms = frozenset({*self._trigger_forms, WORKER_FORM_OF[trigger_form]})
        self._supports = cache(wire.supports)
        self.transport = wire.transport
        self._wire = wire
        self._trigger_form = trigger_form
        self._directory = Directory(wire)
        self._offers: dict[str, list[Offer]] = {}

    def find(self, space: str, name: str, *, cached: bool = False) -> Resource | None:
        record = self._directory.named(space, name, cached=cached)
        return self._resource(record) if record else None

    def read(self, space: str, name: str, uid: str) -> Resource | None:
        record = self._wire.get(uid)
        return self._resource(record) if record else None

    def triggers(self, space: str | None) -> list[tuple[Resource, str | None]]:
        """Every trigger in a space, or in all of them, with the next match that the host observes."""
        pages = self._wire.pages(form=self._trigger_form, **({"space": space} if space else {}))
        return [(self._resource(record), record.observed.get("nextMatchAt")) for page in pages for record in page.items]

    def worker(self, space: str, name: str, deployment: str | None, *, cached: bool = False) -> WorkerFacts | None:
        record = self._directory.named(space, name, cached=cached)
        if record is None:
            return None
        if record.form != WORKER_FORM_OF[self._trigger_form]:
            raise TakoformError(
                f"{quote(name)} is not a worker that can take a trigger: its Form is {quote(record.form)}."
            )
        if record.form == WORKER_FORM:
            return WorkerFacts(record.uid, _shaped(WorkerSpec, record.spec).handlers)
        active = _shaped(_WorkerObserved, record.observed).active_deployment_uid
        if active is None:
            return WorkerFacts(record.uid, [], ready=False)
        serving = _shaped(_Deployment, self._referenced(space, active, cached=cached).spec)
        if serving.worker.resource_uid != record.uid:
            raise UncertainError(f"The active deployment of worker {quote(name)} is another worker's.")
        versions = [
            self._referenced(space, share.worker_version.resource_uid, cached=cached) for share in serving.versions
        ]
        handlers = [(version.name, _shaped(_Version, version.spec).handlers) for version in versions]
        return WorkerFacts(record.uid, handlers, ready=record.observed.get("ready") is True)

    def offering_problem(self, space: str, offering: Selection | None, *, cached: bool = False) -> str | None:
        if not self._wire.needs_offering:
            return f"offering: {self.endpoint} has no offerings. Leave the argument out." if offering else None
        if not (cached and space in self._offers):
            self._offers[space] = self._wire.offerings(self._trigger_form, space)
        if any(offering == Selection(offer.id, offer.revision) for offer in self._offers[space]):
            return None
        wrong = (
            f"does not offer {quote(offering.id)} at revision {quote(offering.revision)}"
            if offering
            else "requires one"
        )
        choices = "; ".join(map(_choice, self._offers[space][:20]))
        advice = f"Read the terms, then pass one of: {choices}." if choices else "It offers none in this space."
        return f"offering: {self.endpoint} {wrong}. {advice}"

    def check_schedule(self, content: Attachment) -> None:
        if not self.embedded:
            check_outside_schedule(self.endpoint, content)
        elif not self._supports(self._form_of(content)):
            raise older_release(self.endpoint, "standard grammar or time zones")

    def absence_doubt(self, space: str, uid: str, form: str, form_digest: str | None, worker: str) -> str | None:
        # The embedded host has no tenants, but it refuses this request from a token that cannot see the space.
        if uid in self._wire.gone or self._wire.named(space, worker) or self.embedded:
            return None
        return unseen_worker(worker)

    def ownership(self, resource: Resource) -> Ownership:
        if self.embedded and (recorded := self.embedded.ownership(resource.uid)):
            return recorded
        listed = self.triggers(resource.space) if isinstance(resource.content, WorkerSpec) else []
        calling = [t for t, _ in listed if isinstance(t.content, Attachment) and t.content.worker_uid == resource.uid]
        return Ownership(triggers=[AttachedTrigger(name=trigger.name, uid=trigger.uid) for trigger in calling])

    def create(
        self, space: str, name: str, content: Content, offering: Selection | None = None, owner: Owner | None = None
    ) -> Resource:
        form = self._form_of(content)
        body = {"form": form, "space": space, "name": name, "spec": _spec(content)}
        operation = self._wire.create(body | ({"offering": asdict(offering)} if offering else {}), self._as(owner))
        try:
            self._succeeded(operation)
        except RefusedError as refusal:
            self._clean_up(operation, name, refusal)
            raise
        return Resource(operation.resource_uid, space, name, form, operation.generation, content, offering)

    def update(
        self, resource: Resource, content: Content, owner: Owner | None = None, *, adopt: bool = False
    ) -> Resource:
        headers = self._as(owner) | ({ADOPT_HEADER: "true"} if adopt and self.embedded else {})
        operation = self._succeeded(self._wire.update(resource.uid, resource.generation, _spec(content), headers))
        return replace(resource, generation=operation.generation, content=content, trouble=None)

    def delete(self, resource: Resource, owner: Owner | None = None) -> None:
        try:
            operation = self._wire.delete(resource.uid, resource.generation, self._as(owner))
        except RefusedError as refusal:
            if is_absent(refusal):
                return
            raise
        self._succeeded(operation)

    def _form_of(self, content: Content) -> str:
        if isinstance(content, WorkerSpec):
            return WORKER_FORM
        if content.timezone:
            return ZONED_FORM
        return STANDARD_TRIGGER_FORM if self.embedded and content.grammar == "standard" else self._trigger_form

    def _as(self, owner: Owner | None) -> dict[str, str]:
        return {OWNER_HEADER: owner.as_header()} if owner and self.embedded else {}

    def _clean_up(self, create: Operation, name: str, refusal: RefusedError) -> None:
        """A resource whose create failed keeps its name, and no state would know of it."""
        try:
            self._succeeded(self._wire.delete(create.resource_uid, create.generation, {}))
        except TakoformError as error:
            effect = "" if create.effect == "none" else ", and may fire"
            raise TakoformError(
                f"{refusal} What is left of {quote(name)} (uid {quote(create.resource_uid)}) could not be deleted, so "
                f"it is still on the host{effect}: {error} Delete it there, or pass adopt=True to take it over."
            ) from None

    def _succeeded(self, operation: Operation) -> Operation:
        if operation.status != "succeeded":
            failure = operation.error or Failure(code="failed", message="it gave no reason")
            raise self.transport.refusal(200, failure.code, f"the {operation.action} failed: {failure.message}")
        return operation

    def _referenced(self, space: str, uid: str, *, cached: bool) -> Record:
        record = self._directory.get(space, uid, cached=cached)
        if record is None:
            raise UncertainError(f"{self.endpoint} refers to {quote(uid)}, and has no such resource.")
        return record

    def _resource(self, record: Record) -> Resource:
        phase = _shaped(_Phase, {"phase": record.phase}).phase
        unready = "its schedule is not ready" if record.observed.get("scheduleReady") is False else None
        trouble = unready if phase == "idle" else f"it is in the phase {quote(phase)}"
        content: Content | None = None
        if record.form in self._trigger_forms:
            spec = _shaped(_Trigger, record.spec)
            uid = spec.worker.resource_uid
            # After a failed update, the spec is only a wish; what fires is what was observed.
            cron = spec.cron if phase == "idle" else str(record.observed.get("cron", spec.cron))
            worker = self._referenced(record.space, uid, cached=True).name
            content = Attachment(worker, cron, uid, _GRAMMAR_OF.get(record.form), spec.timezone)
        elif record.form == WORKER_FORM:
            content = _shaped(WorkerSpec, record.spec)
        return Resource(
            record.uid, record.space, record.name, record.form, record.generation, content, record.offering, trouble
        )


def _choice(offer: Offer) -> str:
    terms = f", terms at {quote(offer.terms_url, 2000)}" if offer.terms_url else ""
    return f"Offering(id={quote(offer.id)}, revision={quote(offer.revision)}) for {quote(offer.label)}{terms}"


def _spec(content: Content) -> dict[str, Any]:
    if isinstance(content, WorkerSpec):
        return content.model_dump(by_alias=True)
    zone = {"timezone": content.timezone} if content.timezone else {}
    return {"worker": {"resourceUid": content.worker_uid}, "cron": content.cron, **zone}
