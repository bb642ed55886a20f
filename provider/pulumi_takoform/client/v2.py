"""The Host port on Host API v2, with the official Forms or the embedded host's."""

from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from pulumi_takoform.client.errors import RefusedError, TakoformError, UncertainError
from pulumi_takoform.client.port import Attachment, Content, Resource, Selection, WorkerFacts
from pulumi_takoform.client.transport import Wire, unknown_shape
from pulumi_takoform.client.v2_api import Failure, Operation, Record, V2Api, is_absent
from pulumi_takoform.client.v2_directory import Directory
from pulumi_takoform.form.specs import TRIGGER_FORM, WORKER_FORM, Identifier, WorkerSpec
from pulumi_takoform.text import quote

OFFICIAL_TRIGGER_FORM = "https://edge.forms.takoform.com/forms/WorkerCronTrigger/0.3.0/"
OFFICIAL_WORKER_FORM = "https://edge.forms.takoform.com/forms/ModuleWorker/0.3.0/"
WORKER_FORM_OF = {TRIGGER_FORM: WORKER_FORM, OFFICIAL_TRIGGER_FORM: OFFICIAL_WORKER_FORM}

M = TypeVar("M", bound=BaseModel)


class _Reference(Wire):
    resource_uid: Identifier


class _Trigger(Wire):
    worker: _Reference
    cron: str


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
        self.forms = frozenset({trigger_form, WORKER_FORM_OF[trigger_form]})
        self.transport = wire.transport
        self._wire = wire
        self._trigger_form = trigger_form
        self._directory = Directory(wire)
        self._offerings: dict[str, list[Selection]] = {}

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
        if not (cached and space in self._offerings):
            self._offerings[space] = self._wire.offerings(self._trigger_form, space)
        if offering in self._offerings[space]:
            return None
        choices = [f"Offering(id={quote(o.id)}, revision={quote(o.revision)})" for o in self._offerings[space][:20]]
        wrong = (
            f"does not offer {quote(offering.id)} at revision {quote(offering.revision)}"
            if offering
            else "requires one"
        )
        advice = (
            f"Read the terms, then pass one of: {', '.join(choices)}." if choices else "It offers none in this space."
        )
        return f"offering: {self.endpoint} {wrong}. {advice}"

    def create(self, space: str, name: str, content: Content, offering: Selection | None = None) -> Resource:
        form = self._trigger_form if isinstance(content, Attachment) else WORKER_FORM
        body = {"form": form, "space": space, "name": name, "spec": _spec(content)}
        operation = self._wire.create(body | ({"offering": asdict(offering)} if offering else {}))
        if operation.status == "failed":
            # The failed resource keeps its name, and no state would know of it.
            with suppress(TakoformError):
                self._succeeded(self._wire.delete(operation.resource_uid, operation.generation))
        self._succeeded(operation)
        return Resource(operation.resource_uid, space, name, form, operation.generation, content, offering)

    def update(self, resource: Resource, content: Content) -> Resource:
        operation = self._succeeded(self._wire.update(resource.uid, resource.generation, _spec(content)))
        return replace(resource, generation=operation.generation, content=content, settled=True)

    def delete(self, resource: Resource) -> None:
        try:
            operation = self._wire.delete(resource.uid, resource.generation)
        except RefusedError as refusal:
            if is_absent(refusal):
                return
            raise
        self._succeeded(operation)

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
        settled = _shaped(_Phase, {"phase": record.phase}).phase == "idle"
        content: Content | None = None
        if record.form in WORKER_FORM_OF:
            spec = _shaped(_Trigger, record.spec)
            uid = spec.worker.resource_uid
            # After a failed update, the spec is only a wish; what fires is what was observed.
            cron = spec.cron if settled else str(record.observed.get("cron", spec.cron))
            content = Attachment(self._referenced(record.space, uid, cached=True).name, cron, uid)
        elif record.form == WORKER_FORM:
            content = _shaped(WorkerSpec, record.spec)
        return Resource(
            record.uid, record.space, record.name, record.form, record.generation, content, record.offering, settled
        )


def _spec(content: Content) -> dict[str, Any]:
    if isinstance(content, WorkerSpec):
        return content.model_dump(by_alias=True)
    return {"worker": {"resourceUid": content.worker_uid}, "cron": content.cron}
