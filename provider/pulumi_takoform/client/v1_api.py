"""Host API v1 and v1beta1 on the wire. They differ in how the Forms' group is spelt, and in a resource's query."""

import time
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from pulumi_takoform.client.errors import RefusedError, UncertainError
from pulumi_takoform.client.transport import Reply, Transport, Wire, idempotency_key
from pulumi_takoform.form.specs import Identifier

GROUPS = {"v1": "edge.forms.takoform.com", "v1beta1": "edge.forms.takoform.com/v1beta1"}
S = TypeVar("S")


class Endpoints(Wire):
    api: str


class Discovery(Wire, alias_generator=None):
    api_versions: list[str]
    endpoints: Endpoints


class FormRef(Wire):
    api_version: str
    kind: str
    definition_version: str
    schema_digest: str

    def __str__(self) -> str:
        return f"{self.api_version}/{self.kind}/{self.definition_version}"


class Profile(Wire):
    form_ref: FormRef
    operations: list[str]


class Profiles(Wire):
    profiles: list[Profile]


class Metadata(Wire):
    uid: str
    name: str
    generation: int


class Condition(Wire):
    type: str
    status: str
    reason: str = ""
    host_reason: str = ""


class Status(Wire):
    conditions: list[Condition]


class Record(Wire, Generic[S]):
    metadata: Metadata
    spec: S
    status: Status


class Review(Wire):
    prepare_digest: str


class Prepared(Wire):
    review: Review


class Failure(Wire):
    code: str
    message: str = ""


class Result(Wire):
    resource: Record[Any] | None = None
    deleted: bool = False


class Operation(Wire):
    id: Identifier
    done: bool
    result: Result | None = None
    error: Failure | None = None


class Accepted(Wire):
    operation: Operation


class V1Api:
    def __init__(self, transport: Transport, api: str, discovery: Discovery) -> None:
        self.transport = transport
        self.api = api
        self.group = GROUPS[api]
        self._root = transport.advertised(discovery.endpoints.api)

    def profiles(self) -> list[Profile]:
        return self.transport.request("GET", f"{self._root}/support/forms").parse(Profiles).profiles

    def get(self, form: FormRef, space: str, name: str, shape: type[Record[S]]) -> Record[S] | None:
        try:
            reply = self.transport.request("GET", self._url(form, name), query=self._query(form, space))
        except RefusedError as refusal:
            if _is_absent(refusal):
                return None
            raise
        return reply.parse(shape)

    def apply(self, form: FormRef, space: str, name: str, spec: Mapping[str, Any], over: Metadata | None) -> Metadata:
        """Create a resource, or update the one that `over` describes."""
        body: dict[str, Any] = {
            "apiVersion": self.group,
            "kind": form.kind,
            "form": {"formRef": form.model_dump(by_alias=True)},
            "metadata": {"name": name, "space": space},
            "spec": spec,
        }
        fence = _fence(over.generation) if over else {}
        prepared = self.transport.request("POST", f"{self._root}/resources/prepare", body=body, headers=fence)
        body["review"] = prepared.parse(Prepared).review.model_dump(by_alias=True)
        if over:
            body |= {"expectedUid": over.uid, "expectedGeneration": str(over.generation)}
        headers = {**(fence or {"If-None-Match": "*"}), **idempotency_key()}
        reply = self.transport.request("PUT", self._url(form, name), body=body, headers=headers, expect=(200, 201, 202))
        record = self._result(reply).resource if reply.status == 202 else reply.parse(Record[Any])
        if record is None:
            raise UncertainError(f"{self.transport.endpoint} finished a change, and did not say what it made.")
        return record.metadata

    def delete(self, form: FormRef, space: str, name: str, generation: int) -> None:
        """Deletes whatever has the name. The API takes no uid here, so compare it first."""
        try:
            reply = self.transport.request(
                "DELETE",
                self._url(form, name),
                query=self._query(form, space),
                headers={**_fence(generation), **idempotency_key()},
                expect=(202, 204),
            )
        except RefusedError as refusal:
            if _is_absent(refusal):
                return
            raise
        if reply.status == 202 and not self._result(reply).deleted:
            raise UncertainError(f"{self.transport.endpoint} finished a delete, and did not confirm it.")

    def _result(self, reply: Reply) -> Result:
        since = time.monotonic()
        operation = reply.parse(Accepted).operation
        while not operation.done:
            self.transport.pause(reply, since, f"Operation {operation.id}")
            try:
                reply = self.transport.request("GET", f"{self._root}/operations/{operation.id}")
            except RefusedError as refusal:
                raise UncertainError(f"Operation {operation.id} cannot be followed. {refusal}") from None
            operation = reply.parse(Operation)
        if operation.error:
            raise self.transport.refusal(200, operation.error.code, operation.error.message)
        return operation.result or Result()

    def _url(self, form: FormRef, name: str) -> str:
        return f"{self._root}/resources/{self.group}/{form.kind}/{name}"

    def _query(self, form: FormRef, space: str) -> dict[str, str]:
        query = {"space": space, "definitionVersion": form.definition_version, "schemaDigest": form.schema_digest}
        return query | ({"group": self.group, "kind": form.kind} if self.api == "v1beta1" else {})


def _is_absent(refusal: RefusedError) -> bool:
    return (refusal.status, refusal.code) == (404, "resource_not_found")  # A wrong digest is a 404 too.


def _fence(generation: int) -> dict[str, str]:
    return {"Takoform-Expected-Generation": str(generation)}
