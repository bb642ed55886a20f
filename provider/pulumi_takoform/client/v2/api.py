"""The requests and replies of Host API v2, for any Form."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, Literal, TypeVar

from pydantic import Field

from pulumi_takoform.client.errors import RefusedError, UncertainError
from pulumi_takoform.client.port import Selection
from pulumi_takoform.client.replies import Page, Reply, ReplyModel
from pulumi_takoform.client.transport import Transport, expected_generation, idempotency_key
from pulumi_takoform.client.waiting import OperationWait
from pulumi_takoform.form.specs import Identifier
from pulumi_takoform.text import quote

T = TypeVar("T")
_MAX_PAGE = 1000
_MAX_RESTARTS = 3


class Capabilities(ReplyModel):
    offerings: bool


class Limits(ReplyModel):
    max_page_size: int = Field(gt=0)
    replay_window_seconds: int = Field(gt=0)


class Discovery(ReplyModel):
    api: Literal["forms.takoform.com/v2"]
    base_url: str
    documentation: object = None
    capabilities: Capabilities
    limits: Limits


class Support(ReplyModel):
    form: str
    supported: bool
    operations: list[str]


class Offer(ReplyModel):
    id: str
    revision: str
    label: str = ""
    terms_url: str | None = None


class Reference(ReplyModel):
    """How one resource's spec names another."""

    resource_uid: Identifier


class Record(ReplyModel):
    """A resource of any Form."""

    uid: Identifier
    form: str
    space: Identifier
    name: Identifier
    offering: Selection | None = None
    generation: int
    observed_generation: int | None = None
    phase: str
    spec: dict[str, Any]
    observed: dict[str, Any]
    last_operation: Identifier


class Failure(ReplyModel):
    code: str
    message: str


class Operation(ReplyModel):
    id: Identifier
    resource_uid: Identifier
    action: Literal["create", "update", "delete"]
    generation: int
    status: Literal["queued", "running", "waiting_input", "reconciling", "succeeded", "failed"]
    effect: str = "unknown"
    error: Failure | None = None


def _restarting_on_expiry(walk: Callable[[], Iterator[Page[T]]], key: Callable[[T], str]) -> Iterator[Page[T]]:
    """Yield the pages of `walk`, and start it again if its cursor expires. No item comes twice."""
    seen: set[str] = set()
    pages, restarts = walk(), 0
    while True:
        try:
            page = next(pages, None)
        except RefusedError as refusal:
            if refusal.code != "cursor_expired" or restarts == _MAX_RESTARTS:
                raise
            pages, restarts = walk(), restarts + 1
            continue
        if page is None:
            return
        items = [item for item in page.items if key(item) not in seen]
        seen.update(map(key, items))
        # Outside the `try`: a half-read list is closed as Python exits, when `RefusedError` may be gone.
        yield page.model_copy(update={"items": items})


class V2Api:
    def __init__(self, transport: Transport, discovery: Discovery) -> None:
        self.transport = transport
        self.needs_offering = discovery.capabilities.offerings
        self._root = transport.require_same_origin(discovery.base_url)
        self._page_size = min(discovery.limits.max_page_size, _MAX_PAGE)
        self._replay_seconds = discovery.limits.replay_window_seconds
        self.deleted_uids: set[str] = set()
        """The uids for which the host answered 410. A 404 proves less, because another tenant's token gets it too."""

    def supports(self, form: str) -> bool:
        support = self.transport.request("GET", f"{self._root}/support", query={"form": form}).parse(Support)
        return (
            support.form == form
            and support.supported
            and {"create", "read", "update", "delete"} <= {*support.operations}
        )

    def offerings(self, form: str, space: str) -> list[Offer]:
        walk = partial(self.transport.pages, f"{self._root}/offerings", {"form": form, "space": space}, Page[Offer])
        return [offer for page in _restarting_on_expiry(walk, lambda offer: offer.id) for offer in page.items]

    def pages(self, **filters: str) -> Iterator[Page[Record]]:
        query: dict[str, str | int] = {**filters, "limit": self._page_size}
        walk = partial(self.transport.pages, f"{self._root}/resources", query, Page[Record])
        return _restarting_on_expiry(walk, lambda record: record.uid)

    def named(self, space: str, name: str) -> Record | None:
        listed = (record for page in self.pages(space=space, name=name) for record in page.items)
        return next((record for record in listed if (record.space, record.name) == (space, name)), None)

    def get(self, uid: str) -> Record | None:
        try:
            record = self.transport.request("GET", f"{self._root}/resources/{uid}").parse(Record)
        except RefusedError as refusal:
            if not refusal.is_not_found:
                raise
            if refusal.status == 410:
                self.deleted_uids.add(uid)
            return None
        if record.uid != uid:
            raise UncertainError(f"{self.transport.endpoint} was asked for {quote(uid)}, and sent another resource.")
        return record

    def create(self, body: Mapping[str, Any], headers: Mapping[str, str]) -> Operation:
        return self._change("create", "POST", "/resources", body, headers)

    def update(self, uid: str, generation: int, spec: Mapping[str, Any], headers: Mapping[str, str]) -> Operation:
        return self._change(
            "update", "PUT", f"/resources/{uid}", {"spec": spec}, {**headers, **expected_generation(generation)}
        )

    def delete(self, uid: str, generation: int, headers: Mapping[str, str]) -> Operation:
        return self._change(
            "delete", "DELETE", f"/resources/{uid}", None, {**headers, **expected_generation(generation)}
        )

    def _change(
        self, action: str, method: str, path: str, body: Mapping[str, Any] | None, headers: Mapping[str, str]
    ) -> Operation:
        """Send a change, and return its Operation once that has succeeded or failed."""
        reply = self.transport.request(
            method,
            self._root + path,
            body=body,
            headers={**headers, **idempotency_key()},
            expect=(200, 202),
            replay_seconds=self._replay_seconds,
        )
        accepted = reply.parse(Operation)
        try:
            operation = self._await_end(accepted, reply)
        except UncertainError as error:
            error.accepted_uid = accepted.resource_uid
            raise
        if operation.action != action:
            raise UncertainError(f"{self.transport.endpoint} answered a {action} with a {operation.action} Operation.")
        return operation

    def _await_end(self, first: Operation, accepted: Reply) -> Operation:
        polls, reply, operation = OperationWait(self.transport.retry_seconds), accepted, first
        while operation.status not in ("succeeded", "failed"):
            reason = f": {operation.error.message}" if operation.error else ""
            described = f"Operation {first.id} on {self.transport.endpoint} ({operation.status}{reason})"
            retry_after = accepted.retry_after if reply.retry_after is None else reply.retry_after
            polls.wait(self.transport.safe_to_show(described), retry_after)
            try:
                reply = self.transport.request("GET", f"{self._root}/operations/{first.id}")
            except RefusedError as refusal:  # Its 404 is about the Operation, and says nothing of the resource.
                raise UncertainError(f"Operation {first.id} cannot be followed. {refusal}") from None
            operation = reply.parse(Operation)
        return operation
