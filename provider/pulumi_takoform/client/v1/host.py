"""The Host port on Host API v1 and v1beta1."""

import threading
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from pulumi_takoform.client.errors import RefusedError, TakoformError, UncertainError
from pulumi_takoform.client.outside import check_outside_schedule, hidden_worker_reason, require_no_swap
from pulumi_takoform.client.port import Address, Attachment, Content, Resource, Selection, WorkerFacts
from pulumi_takoform.client.replies import ReplyModel
from pulumi_takoform.client.v1.api import FormRef, Metadata, Profile, Record, V1Api
from pulumi_takoform.form.gate import Versions, gate_problem, missing_worker_problem
from pulumi_takoform.form.ownership import Owner, Ownership
from pulumi_takoform.form.specs import Identifier
from pulumi_takoform.text import quote

_TRIGGER = "WorkerCronTrigger"
_TRIGGER_VERSIONS = ("0.1.0", "0.2.0")
S = TypeVar("S")


class _Reference(ReplyModel):
    name: Identifier


class _TriggerSpec(ReplyModel):
    worker: _Reference
    cron: str


class _WeightedVersion(ReplyModel):
    worker_version: _Reference


class _DeploymentSpec(ReplyModel):
    worker: _Reference
    versions: list[_WeightedVersion]


class _VersionSpec(ReplyModel):
    handlers: list[str]


class _FormVersionError(RefusedError):
    """A refusal that another version of the Form may not get."""


def _resource(form: FormRef, space: str, metadata: Metadata, content: Content, trouble: str | None = None) -> Resource:
    return Resource(
        metadata.uid, space, metadata.name, str(form), metadata.generation, content, None, trouble, form.schema_digest
    )


def _is_usable(profile: Profile) -> bool:
    if profile.form_ref.kind != _TRIGGER:
        return True
    whole = {"create", "read", "update", "delete"} <= {*profile.operations}
    return whole and profile.form_ref.definition_version in _TRIGGER_VERSIONS


class V1Host:
    """See `port.Host` for what each public method does."""

    embedded = None

    def __init__(self, api: V1Api, profiles: list[Profile]) -> None:
        self.endpoint = api.transport.endpoint
        self.api = api.version
        self._api = api
        self._served_forms = [p.form_ref for p in profiles if p.form_ref.api_version == api.group and _is_usable(p)]
        self._trigger_forms = {str(form): form for form in self._served_forms if form.kind == _TRIGGER}
        self.forms = frozenset(self._trigger_forms)
        self._workers: dict[tuple[str, str, str | None], WorkerFacts | None] = {}
        self._lock = threading.Lock()

    def find(self, space: str, name: str, *, cached: bool = False) -> Resource | None:
        found = self._get(_TRIGGER, space, name, Record[_TriggerSpec])
        if found is None:
            return None
        form, record = found
        content = Attachment(record.spec.worker.name, record.spec.cron)
        unready = next((c for c in record.status.conditions if (c.type, c.status) == ("Ready", "False")), None)
        trouble = f"it is not ready: {quote(f'{unready.reason} {unready.host_reason}'.strip())}" if unready else None
        return _resource(form, space, record.metadata, content, trouble)

    def read(self, space: str, name: str, uid: str, *, cached: bool = False) -> Resource | None:
        found = self.find(space, name)
        return found if found and found.uid == uid else None

    def worker(self, space: str, name: str, deployment: str | None, *, cached: bool = False) -> WorkerFacts | None:
        key = (space, name, deployment)
        with self._lock:
            if not (cached and key in self._workers):
                self._workers[key] = self._read_worker(*key)
            return self._workers[key]

    def offering_problem(self, space: str, offering: Selection | None, *, cached: bool = False) -> str | None:
        return f"offering: Host API {self.api} has no offerings. Leave the argument out." if offering else None

    def check_schedule(self, content: Attachment) -> None:
        check_outside_schedule(self.endpoint, content)

    def absence_doubt(self, space: str, uid: str, form: str, form_digest: str | None, worker: str) -> str | None:
        if form_digest not in (None, self._trigger_forms[form].schema_digest):
            return f"the digest of {quote(form)} has changed, and a trigger shows only under the one that made it"
        return None if self._get("ModuleWorker", space, worker, Record[Any]) else hidden_worker_reason(worker)

    def ownership(self, resource: Resource) -> Ownership:
        return Ownership()

    def trigger_owners(self, project: str, stack: str) -> dict[Address, Owner]:
        return {}

    def create(
        self,
        space: str,
        name: str,
        content: Content,
        offering: Selection | None = None,
        owner: Owner | None = None,
        replaces: Resource | None = None,
    ) -> Resource:
        """Create a trigger under the newest version of the Form that the host accepts for its worker.

        Each version of the Form needs its own version of the worker's runtime. A host does not say which one a worker
        has, but it refuses the wrong one before it changes anything.
        """
        require_no_swap(self.endpoint, replaces)
        *newer, oldest = sorted(self._trigger_forms.values(), key=str, reverse=True)
        for form in newer:
            with suppress(_FormVersionError):
                return _resource(form, space, self._apply(form, space, name, content, None), content)
        return _resource(oldest, space, self._apply(oldest, space, name, content, None), content)

    def update(
        self, resource: Resource, content: Content, owner: Owner | None = None, *, adopt: bool = False
    ) -> Resource:
        existing = Metadata(uid=resource.uid, name=resource.name, generation=resource.generation)
        changed = self._apply(self._trigger_forms[resource.form], resource.space, resource.name, content, existing)
        return replace(resource, generation=changed.generation, content=content, trouble=None)

    def delete(self, resource: Resource, owner: Owner | None = None, *, awaits_successor: bool = False) -> None:
        if self.read(resource.space, resource.name, resource.uid):
            self._api.delete(self._trigger_forms[resource.form], resource.space, resource.name, resource.generation)

    def _apply(self, form: FormRef, space: str, name: str, content: Content, existing: Metadata | None) -> Metadata:
        assert isinstance(content, Attachment), "this API serves no HttpWorker"
        worker = {"apiVersion": self._api.group, "kind": "ModuleWorker", "name": content.worker}
        try:
            return self._api.apply(form, space, name, {"worker": worker, "cron": content.cron}, existing)
        except RefusedError as refusal:  # Only the PUT applies the gate, and some hosts only repeat the code.
            if refusal.code == "unsupported_capability":
                gate = gate_problem(content.worker, [("", ())])
                raise _FormVersionError(f"{gate} {refusal}", refusal.status, refusal.code) from None
            if refusal.code == "invalid_argument":
                raise _FormVersionError(str(refusal), refusal.status, refusal.code) from None
            if refusal.code == "resource_not_found" and existing is None:
                raise TakoformError(missing_worker_problem(content.worker, space)) from None
            raise

    def _read_worker(self, space: str, name: str, deployment: str | None) -> WorkerFacts | None:
        found = self._get("ModuleWorker", space, name, Record[Any])
        if found is None:
            return None
        # A worker with no `fetch` handler is never Ready, and can take a trigger. Only this reason means undeployed.
        if any((c.type, c.status, c.reason) == ("Ready", "False", "Provisioning") for c in found[1].status.conditions):
            return WorkerFacts(None, [])
        return WorkerFacts(None, self._versions(space, name, deployment) if deployment else None)

    def _versions(self, space: str, worker: str, deployment: str) -> Versions:
        found = self._get("WorkerDeployment", space, deployment, Record[_DeploymentSpec])
        if found is None:
            raise TakoformError(f"deployment {quote(deployment)} does not exist in space {quote(space)}.")
        spec = found[1].spec
        if spec.worker.name != worker:
            raise TakoformError(
                f"deployment {quote(deployment)} belongs to worker {quote(spec.worker.name)}, not to {quote(worker)}."
            )
        versions = []
        for name in (share.worker_version.name for share in spec.versions):
            version = self._get("WorkerVersion", space, name, Record[_VersionSpec])
            if version is None:
                raise UncertainError(f"deployment {quote(deployment)} names a version that is gone: {quote(name)}.")
            versions.append((name, version[1].spec.handlers))
        return versions

    def _get(self, kind: str, space: str, name: str, model: type[Record[S]]) -> tuple[FormRef, Record[S]] | None:
        """Read a resource under each version of its Form in turn, because it shows only under the one that made it."""
        for form in self._served_forms:
            if form.kind == kind and (record := self._api.get(form, space, name, model)):
                return form, record
        return None
