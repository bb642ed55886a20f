"""Host API v2 on the wire, for any Form."""

import itertools
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field

from pulumi_takoform.client.errors import RefusedError, UncertainError
from pulumi_takoform.client.port import Selection
from pulumi_takoform.client.transport import Reply, Transport, Wire, idempotency_key
from pulumi_takoform.form.specs import Identifier
from pulumi_takoform.text import quote

T = TypeVar("T")
_MAX_PAGE = 1000
_MAX_RESTARTS = 3


class Capabilities(Wire):
    offerings: bool


class Limits(Wire):
    max_page_size: int = Field(gt=0)
    replay_window_seconds: int = Field(gt=0)


class Discovery(Wire):
    api: Literal["forms.takoform.com/v2"]
    base_url: str
    capabilities: Capabilities
    limits: Limits


class Support(Wire):
    form: str
    supported: bool
    operations: list[str]


class Offer(Wire):
    id: str
    revision: str
    label: str = ""
    terms_url: str | None = None


class Record(Wire):
    uid: Identifier
    form: str
    space: Identifier
    name: Identifier
    offering: Selection | None = None
    generation: int
    phase: str
    spec: dict[str, Any]
    observed: dict[str, Any]
    last_operation: Identifier


class Page(Wire, Generic[T]):
    items: list[T]
    next_cursor: str | None


class Failure(Wire):
    code: str
    message: str


class Operation(Wire):
    id: Identifier
    resource_uid: Identifier
    action: Literal["create", "update", "delete"]
    generation: int
    status: Literal["queued", "running", "waiting_input", "reconciling", "succeeded", "failed"]
    effect: str = "unknown"
    error: Failure | None = None


def pages(transport: Transport, url: str, query: Mapping[str, str | int], page: type[Page[T]]) -> Iterator[Page[T]]:
    """Each page of a list, fetched only when it is asked for."""
    seen: set[str] = set()
    while True:
        found = transport.request("GET", url, query=query).parse(page)
        yield found
        if found.next_cursor is None:
            return
        if found.next_cursor in seen:
            raise UncertainError(f"{transport.endpoint} gave the same cursor twice, so its list has no end.")
        seen.add(found.next_cursor)
        query = {**query, "cursor": found.next_cursor}


def _restarting(walk: Callable[[], Iterator[Page[T]]], key: Callable[[T], str]) -> Iterator[Page[T]]:
    """When a cursor expires, the walk starts again. No item comes twice."""
    seen: set[str] = set()
    for restarts in itertools.count():
        try:
            for page in walk():
                items = [item for item in page.items if key(item) not in seen]
                seen.update(map(key, items))
                yield page.model_copy(update={"items": items})
            return
        except RefusedError as refusal:
            if refusal.code != "cursor_expired" or restarts == _MAX_RESTARTS:
                raise


class V2Api:
    def __init__(self, transport: Transport, discovery: Discovery) -> None:
        self.transport = transport
        self.needs_offering = discovery.capabilities.offerings
        self._root = transport.advertised(discovery.base_url)
        self._page_size = min(discovery.limits.max_page_size, _MAX_PAGE)
        self._replay_seconds = discovery.limits.replay_window_seconds
        self.gone: set[str] = set()
        """The uids that the host remembers deleting. A 404 is also what another tenant's token gets."""

    def supports(self, form: str) -> bool:
        support = self.transport.request("GET", f"{self._root}/support", query={"form": form}).parse(Support)
        return (
            support.form == form
            and support.supported
            and {"create", "read", "update", "delete"} <= {*support.operations}
        )

    def offerings(self, form: str, space: str) -> list[Offer]:
        walk = partial(pages, self.transport, f"{self._root}/offerings", {"form": form, "space": space}, Page[Offer])
        return [offer for page in _restarting(walk, lambda offer: offer.id) for offer in page.items]

    def pages(self, **filters: str) -> Iterator[Page[Record]]:
        query: dict[str, str | int] = {**filters, "limit": self._page_size}
        walk = partial(pages, self.transport, f"{self._root}/resources", query, Page[Record])
        return _restarting(walk, lambda record: record.uid)

    def named(self, space: str, name: str) -> Record | None:
        listed = (record for page in self.pages(space=space, name=name) for record in page.items)
        return next((record for record in listed if (record.space, record.name) == (space, name)), None)

    def get(self, uid: str) -> Record | None:
        try:
            record = self.transport.request("GET", f"{self._root}/resources/{uid}").parse(Record)
        except RefusedError as refusal:
            if not is_absent(refusal):
                raise
            if refusal.status == 410:
                self.gone.add(uid)
            return None
        if record.uid != uid:
            raise UncertainError(f"{self.transport.endpoint} was asked for {quote(uid)}, and sent another resource.")
        return record

    def create(self, body: Mapping[str, Any], headers: Mapping[str, str]) -> Operation:
        return self._change("create", "POST", "/resources", body, headers)

    def update(self, uid: str, generation: int, spec: Mapping[str, Any], headers: Mapping[str, str]) -> Operation:
        return self._change("update", "PUT", f"/resources/{uid}", {"spec": spec}, {**headers, **_fence(generation)})

    def delete(self, uid: str, generation: int, headers: Mapping[str, str]) -> Operation:
        return self._change("delete", "DELETE", f"/resources/{uid}", None, {**headers, **_fence(generation)})

    def _change(
        self, action: str, method: str, path: str, body: Mapping[str, Any] | None, headers: Mapping[str, str]
    ) -> Operation:
        """The Operation once it has finished, which may mean failed."""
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
            operation = self._finished(accepted, reply)
        except UncertainError as error:
            error.accepted_uid = accepted.resource_uid
            raise
        if operation.action != action:
            raise UncertainError(f"{self.transport.endpoint} answered a {action} with a {operation.action} Operation.")
        return operation

    def _finished(self, first: Operation, accepted: Reply) -> Operation:
        since, reply, operation = time.monotonic(), accepted, first
        while operation.status not in ("succeeded", "failed"):
            paced = accepted if reply.retry_after is None else reply
            reason = f": {operation.error.message}" if operation.error else ""
            self.transport.pause(paced, since, f"Operation {first.id} ({operation.status}{reason})")
            try:
                reply = self.transport.request("GET", f"{self._root}/operations/{first.id}")
            except RefusedError as refusal:  # Its 404 is about the Operation, and says nothing of the resource.
                raise UncertainError(f"Operation {first.id} cannot be followed. {refusal}") from None
            operation = reply.parse(Operation)
        return operation


def is_absent(refusal: RefusedError) -> bool:
    return (refusal.status, refusal.code) in ((404, "not_found"), (410, "gone"))


def _fence(generation: int) -> dict[str, str]:
    return {"Takoform-Expected-Generation": str(generation)}
