"""The embedded host's own routes: runs, last outcomes, status, pauses and tokens."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel, computed_field

from pulumi_takoform.client.errors import RefusedError, TakoformError
from pulumi_takoform.client.port import Attachment, Host
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.client.v2 import V2Host
from pulumi_takoform.client.v2_api import Page, pages
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.form.specs import TRIGGER_FORM
from pulumi_takoform.protocol import Outcome

T = TypeVar("T")
_NO_ROUTE = "(not_found): There is no such route."


class Run(BaseModel):
    id: int
    trigger: str
    trigger_uid: str
    space: str
    worker: str
    scheduled_for: str
    started_at: str | None
    finished_at: str | None
    outcome: str
    detail: str
    manual: bool
    asked_by: str | None = None
    missed_until: str | None
    url: str | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def duration_seconds(self) -> float | None:
        """None unless both ends of the work are known."""
        if not self.started_at or not self.finished_at or self.outcome in (Outcome.INTERRUPTED, Outcome.SKIPPED):
            return None
        took = datetime.fromisoformat(self.finished_at) - datetime.fromisoformat(self.started_at)
        return max(0.0, took.total_seconds())


class Pause(BaseModel):
    by: str
    reason: str | None
    since: str
    until: str | None


class NamedPause(Pause):
    name: str
    space: str


class Resumed(BaseModel):
    space: str
    triggers: list[str]


class Paused(Resumed):
    paused: Pause


class Token(BaseModel):
    name: str
    role: str
    spaces: list[str] | None
    created_at: str


class NewToken(Token):
    token: str


class Listed(BaseModel):
    name: str
    space: str
    uid: str
    worker: str
    cron: str
    timezone: str = "UTC"
    next_run: str | None
    failing: bool | None = None
    """None from a host that does not say."""
    paused: Pause | None = None
    last_outcome: str | None = None
    last_run: str | None = None
    owner: dict[str, str] | None = None


class SchedulerStatus(BaseModel):
    behind: bool
    heartbeat_at: str | None


class Status(BaseModel):
    ok: bool
    scheduler: SchedulerStatus
    triggers: int
    other_spaces: list[str] = []
    """If there are no triggers here: the spaces that have some."""
    failing_count: int
    failing: list[Run]
    paused_count: int = 0
    paused: list[NamedPause] = []


class RunsClient:
    """A space of None means every space."""

    def __init__(self, transport: Transport, host: Host) -> None:
        if TRIGGER_FORM not in host.forms:
            raise TakoformError(
                f"This command needs the embedded host (`takoform-cron serve`). {host.endpoint} is another Takoform "
                f"host, and Host API {host.api} says nothing of runs."
            )
        self._transport = transport
        self._root = transport.endpoint + OWN_ROOT

    def triggers(self, space: str | None) -> Iterator[Listed]:
        return self._items("triggers", Page[Listed], space=space)

    def runs(
        self,
        space: str | None,
        name: str | None,
        before: int | None,
        page_size: int,
        *,
        worker: str | None = None,
        outcome: str | None = None,
    ) -> Iterator[Run]:
        filters = {"space": space, "name": name, "worker": worker, "outcome": outcome}
        with _needs_newer_host("--worker and --outcome", "(invalid_request): The query parameter"):
            yield from self._items("runs", Page[Run], cursor=before, limit=min(page_size, 1000), **filters)

    def status(self, space: str | None) -> Status:
        return self._transport.request("GET", f"{self._root}/status", query={"space": space} if space else None).parse(
            Status
        )

    def fire(self, space: str, name: str) -> Run:
        """Never retried: a second request would be a second run."""
        body = {"space": space, "name": name}
        return self._transport.request("POST", f"{self._root}/runs", body=body, expect=(202,), replay_seconds=0).parse(
            Run
        )

    def changed(self, run: Run) -> Run:
        """The run, once it has ended or has news."""
        pause, latest = 0.05, run
        while (latest.outcome, latest.detail) == (run.outcome, run.detail):
            time.sleep(pause)
            pause = min(pause * 1.5, 1)
            latest = self._transport.request("GET", f"{self._root}/runs/{run.id}").parse(Run)
        return latest

    def pause(self, target: Mapping[str, str], reason: str | None, seconds: int | None) -> Paused:
        """`target` has a `space`, and a `name` or a `worker`."""
        body = {**target, "reason": reason, "seconds": seconds}
        with _needs_newer_host("Pauses", _NO_ROUTE):
            return self._transport.request("POST", f"{self._root}/pauses", body=body).parse(Paused)

    def resume(self, target: Mapping[str, str]) -> Resumed:
        with _needs_newer_host("Pauses", _NO_ROUTE):
            return self._transport.request("DELETE", f"{self._root}/pauses", query=target).parse(Resumed)

    def tokens(self) -> list[Token]:
        with _needs_newer_host("Named tokens", _NO_ROUTE):
            return list(self._items("tokens", Page[Token]))

    def create_token(self, name: str, role: str, spaces: Sequence[str] | None) -> NewToken:
        body = {"name": name, "role": role, "spaces": spaces}
        with _needs_newer_host("Named tokens", _NO_ROUTE):
            return self._transport.request("POST", f"{self._root}/tokens", body=body, expect=(201,)).parse(NewToken)

    def revoke_token(self, name: str) -> Token:
        with _needs_newer_host("Named tokens", _NO_ROUTE):
            return self._transport.request("DELETE", f"{self._root}/tokens/{name}").parse(Token)

    def _items(self, route: str, page: type[Page[T]], **query: str | int | None) -> Iterator[T]:
        given = {name: value for name, value in query.items() if value is not None}
        return (item for found in pages(self._transport, f"{self._root}/{route}", given, page) for item in found.items)


@contextmanager
def _needs_newer_host(features: str, sign: str) -> Iterator[None]:
    """`sign` is in the refusal of a host that lacks the features."""
    try:
        yield
    except RefusedError as refusal:
        if sign in str(refusal):
            raise TakoformError(
                f"{features} need a newer host: this one is too old. Upgrade pulumi-takoform there."
            ) from None
        raise


def list_triggers(transport: Transport, host: Host, space: str | None) -> list[Listed]:
    """From any v2 host, though only the embedded one knows last outcomes."""
    if TRIGGER_FORM in host.forms:
        return list(RunsClient(transport, host).triggers(space))
    if not isinstance(host, V2Host):
        raise TakoformError(f"{host.endpoint} speaks Host API {host.api}, which cannot list resources. This needs v2.")
    return [
        Listed(name=t.name, space=t.space, uid=t.uid, worker=t.content.worker, cron=t.content.cron, next_run=next_run)
        for t, next_run in host.triggers(space)
        if isinstance(t.content, Attachment)
    ]
