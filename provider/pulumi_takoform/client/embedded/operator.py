"""The embedded host's routes for an operator: triggers, runs, status, pauses and tokens."""

import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, computed_field

from pulumi_takoform.client.replies import Page
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.protocol import UNTIMED

T = TypeVar("T")


class _Document(BaseModel):
    model_config = ConfigDict(defer_build=True)  # A command reads one or two of these, and need not wait for the rest.


class Run(_Document):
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
    asked_by: str | None
    missed_until: str | None
    url: str | None
    tries: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def duration_seconds(self) -> float | None:
        """How long the work took, or None unless both its start and its end are known."""
        if not self.started_at or not self.finished_at or self.outcome in UNTIMED:
            return None
        took = datetime.fromisoformat(self.finished_at) - datetime.fromisoformat(self.started_at)
        return max(0.0, took.total_seconds())


class Change(_Document):
    id: int
    at: str
    by: str
    action: str
    space: str
    kind: str
    name: str
    fields: dict[str, dict[str, str | None]]
    """For each field that changed, its value under "from" and under "to"."""


class Pause(_Document):
    by: str
    reason: str | None
    since: str
    until: str | None


class NamedPause(Pause):
    name: str
    space: str


class Resumed(_Document):
    space: str
    triggers: list[str]
    paused_in_program: list[str]
    """The triggers that stay paused, since their program says so."""


class Paused(_Document):
    space: str
    triggers: list[str]
    paused: Pause


class Token(_Document):
    name: str
    role: str
    spaces: list[str] | None
    created_at: str


class NewToken(Token):
    token: str


class ListedTrigger(_Document):
    """A row of `takoform-cron list`. The defaults are for an outside host, which tells less."""

    name: str
    space: str
    uid: str
    worker: str
    cron: str
    timezone: str = "UTC"
    next_run: str | None
    failing: bool | None = None
    paused: Pause | None = None
    last_outcome: str | None = None
    last_run: str | None = None
    owner: dict[str, str] | None = None


class SchedulerStatus(_Document):
    behind: bool
    heartbeat_at: str | None


class Status(_Document):
    ok: bool
    scheduler: SchedulerStatus
    triggers: int
    other_spaces: list[str]
    """The spaces that have triggers, if the one that was asked about has none."""
    failing_count: int
    failing: list[Run]
    paused_count: int
    paused: list[NamedPause]


class OperatorRoutes:
    """The requests of the command line. A `space` of None means every space that the token can see."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._root = transport.endpoint + OWN_ROOT

    def triggers(self, space: str | None) -> Iterator[ListedTrigger]:
        return self._items("triggers", Page[ListedTrigger], space=space)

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
        return self._items("runs", Page[Run], cursor=before, limit=min(page_size, 1000), **filters)

    def changes(self, space: str | None, name: str | None) -> Iterator[Change]:
        return self._items("changes", Page[Change], space=space, name=name)

    def status(self, space: str | None) -> Status:
        reply = self._transport.request("GET", f"{self._root}/status", query={"space": space} if space else None)
        return reply.parse(Status)

    def fire(self, space: str, name: str) -> Run:
        """Start a manual run. The request is never retried, because a second one would start a second run."""
        body = {"space": space, "name": name}
        reply = self._transport.request("POST", f"{self._root}/runs", body=body, expect=(202,), replay_seconds=0)
        return reply.parse(Run)

    def wait_for_change(self, run: Run) -> Run:
        """Poll a run until its outcome or its detail changes, and return it."""
        seconds, latest = 0.05, run
        while (latest.outcome, latest.detail) == (run.outcome, run.detail):
            time.sleep(seconds)
            seconds = min(seconds * 1.5, 1)
            latest = self._transport.request("GET", f"{self._root}/runs/{run.id}").parse(Run)
        return latest

    def pause(self, target: Mapping[str, str | bool], reason: str | None, seconds: int | None) -> Paused:
        """Pause the triggers that `target` selects. It has a `space`, and a `name`, a `worker` or `all`."""
        body = {**target, "reason": reason, "seconds": seconds}
        return self._transport.request("POST", f"{self._root}/pauses", body=body).parse(Paused)

    def resume(self, target: Mapping[str, str | bool]) -> Resumed:
        query = {key: "true" if value is True else value for key, value in target.items()}
        return self._transport.request("DELETE", f"{self._root}/pauses", query=query).parse(Resumed)

    def tokens(self) -> list[Token]:
        return list(self._items("tokens", Page[Token]))

    def create_token(self, name: str, role: str, spaces: Sequence[str] | None) -> NewToken:
        body = {"name": name, "role": role, "spaces": spaces}
        return self._transport.request("POST", f"{self._root}/tokens", body=body, expect=(201,)).parse(NewToken)

    def revoke_token(self, name: str) -> Token:
        return self._transport.request("DELETE", f"{self._root}/tokens/{name}").parse(Token)

    def _items(self, route: str, model: type[Page[T]], **query: str | int | None) -> Iterator[T]:
        given = {name: value for name, value in query.items() if value is not None}
        pages = self._transport.pages(f"{self._root}/{route}", given, model)
        return (item for page in pages for item in page.items)
