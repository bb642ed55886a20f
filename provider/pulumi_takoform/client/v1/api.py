"""The requests and replies of Host API v1 and v1beta1.

The two differ only in how the Forms' group is spelt, and in the query that names a resource.
"""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from pulumi_takoform.client.errors import RefusedError, UncertainError
from pulumi_takoform.client.replies import Reply, ReplyModel
from pulumi_takoform.client.transport import Transport, expected_generation, idempotency_key
from pulumi_takoform.client.waiting import OperationWait
from pulumi_takoform.form.specs import Identifier

GROUPS = {"v1": "edge.forms.takoform.com", "v1beta1": "edge.forms.takoform.com/v1beta1"}
S = TypeVar("S")


class Endpoints(ReplyModel):
    api: str


class Discovery(ReplyModel, alias_generator=None):
    api_versions: list[str]
    endpoints: Endpoints


class FormRef(ReplyModel):
    api_version: str
    kind: str
    definition_version: str
    schema_digest: str

    def __str__(self) -> str:
        return f"{self.api_version}/{self.kind}/{self.definition_version}"


class Profile(ReplyModel):
    form_ref: FormRef
    operations: list[str]


class Profiles(ReplyModel):
    profiles: list[Profile]


class Metadata(ReplyModel):
    uid: str
    name: str
    generation: int


class Condition(ReplyModel):
    type: str
    status: str
    reason: str = ""
    host_reason: str = ""


class Status(ReplyModel):
    conditions: list[Condition]


class Record(ReplyModel, Generic[S]):
    metadata: Metadata
    spec: S
    status: Status


class Review(ReplyModel):
    prepare_digest: str


class Prepared(ReplyModel):
    review: Review


class Failure(ReplyModel):
    code: str
    message: str = ""


class Result(ReplyModel):
    resource: Record[Any] | None = None
    deleted: bool = False


class Operation(ReplyModel):
    id: Identifier
    done: bool
    result: Result | None = None
    error: Failure | None = None


class Accepted(ReplyModel):
    operation: Operation


class V1Api:
    def __init__(self, transport: Transport, version: str, discovery: Discovery) -> None:
        self.transport = transport
        self.version = version
        self.group = GROUPS[version]
        self._root = transport.require_same_origin(discovery.endpoints.api)

    def profiles(self) -> list[Profile]:
        return self.transport.request("GET", f"{self._root}/support/forms").parse(Profiles).profiles

    def get(self, form: FormRef, space: str, name: str, model: type[Record[S]]) -> Record[S] | None:
        try:
            reply = self.transport.request("GET", self._url(form, name), query=self._query(form, space))
        except RefusedError as refusal:
            if _is_not_found(refusal):
                return None
            raise
        return reply.parse(model)

    def apply(
        self, form: FormRef, space: str, name: str, spec: Mapping[str, Any], existing: Metadata | None
    ) -> Metadata:
        """Create a resource, or update the one that `existing` describes."""
        body: dict[str, Any] = {
            "apiVersion": self.group,
            "kind": form.kind,
            "form": {"formRef": form.model_dump(by_alias=True)},
            "metadata": {"name": name, "space": space},
            "spec": spec,
        }
        generation = expected_generation(existing.generation) if existing else {}
        prepared = self.transport.request("POST", f"{self._root}/resources/prepare", body=body, headers=generation)
        body["review"] = prepared.parse(Prepared).review.model_dump(by_alias=True)
        if existing:
            body |= {"expectedUid": existing.uid, "expectedGeneration": str(existing.generation)}
        headers = {**(generation or {"If-None-Match": "*"}), **idempotency_key()}
        reply = self.transport.request("PUT", self._url(form, name), body=body, headers=headers, expect=(200, 201, 202))
        record = self._await_result(reply).resource if reply.status == 202 else reply.parse(Record[Any])
        if record is None:
            raise UncertainError(f"{self.transport.endpoint} finished a change, and did not say what it made.")
        return record.metadata

    def delete(self, form: FormRef, space: str, name: str, generation: int) -> None:
        """Delete the resource that has this name. The API takes no uid here, so the caller must compare it first."""
        try:
            reply = self.transport.request(
                "DELETE",
                self._url(form, name),
                query=self._query(form, space),
                headers={**expected_generation(generation), **idempotency_key()},
                expect=(202, 204),
            )
        except RefusedError as refusal:
            if _is_not_found(refusal):
                return
            raise
        if reply.status == 202 and not self._await_result(reply).deleted:
            raise UncertainError(f"{self.transport.endpoint} finished a delete, and did not confirm it.")

    def _await_result(self, reply: Reply) -> Result:
        """Poll an accepted change until it ends. Raises if it failed."""
        polls = OperationWait(self.transport.retry_seconds)
        operation = reply.parse(Accepted).operation
        while not operation.done:
            described = f"Operation {operation.id} on {self.transport.endpoint}"
            polls.wait(self.transport.safe_to_show(described), reply.retry_after)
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
        return query | ({"group": self.group, "kind": form.kind} if self.version == "v1beta1" else {})


def _is_not_found(refusal: RefusedError) -> bool:
    return (refusal.status, refusal.code) == (404, "resource_not_found")  # A wrong digest is 404 with another code.
