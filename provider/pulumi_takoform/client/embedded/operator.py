"""The embedded host's routes for an operator: triggers, runs, status, pauses and tokens."""

import time
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel

from pulumi_takoform.client.replies import Page
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.form.operator_models import (
    Change,
    ChangeFilter,
    Debts,
    Dismissed,
    DismissRequest,
    FireRequest,
    ListedTrigger,
    NewToken,
    Paused,
    PauseRequest,
    Resumed,
    Run,
    RunFilter,
    Selection,
    Status,
    Token,
    TokenRequest,
    TriggerFilter,
)
from pulumi_takoform.form.routes import OWN_ROOT

T = TypeVar("T")


class OperatorRoutes:
    """The requests of the command line. A list with no `space` covers every space that the token can see."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._root = transport.endpoint + OWN_ROOT

    def triggers(self, wanted: TriggerFilter) -> Iterator[ListedTrigger]:
        return self._items("triggers", Page[ListedTrigger], _given(wanted))

    def runs(self, wanted: RunFilter, before: int | None, page_size: int) -> Iterator[Run]:
        paging = {"limit": min(page_size, 1000)} | ({"cursor": before} if before else {})
        return self._items("runs", Page[Run], _given(wanted) | paging)

    def changes(self, wanted: ChangeFilter) -> Iterator[Change]:
        return self._items("changes", Page[Change], _given(wanted))

    def status(self, space: str | None) -> Status:
        reply = self._transport.request("GET", f"{self._root}/status", query={"space": space} if space else None)
        return reply.parse(Status)

    def fire(self, wanted: FireRequest) -> Run:
        """Call a trigger. The request is never retried, because a second one would start a second run."""
        body = _given(wanted)
        reply = self._transport.request("POST", f"{self._root}/runs", body=body, expect=(202,), replay_seconds=0)
        return reply.parse(Run)

    def run(self, run_id: int) -> Run:
        return self._transport.request("GET", f"{self._root}/runs/{run_id}").parse(Run)

    def debts(self, wanted: Selection) -> Debts:
        return self._transport.request("GET", f"{self._root}/debts", query=_given(wanted)).parse(Debts)

    def wait_for_change(self, run: Run) -> Run:
        """Poll a run until its outcome, its detail or its next try changes, and return it."""
        seconds, latest = 0.05, run
        while (latest.outcome, latest.detail, latest.next_try_at) == (run.outcome, run.detail, run.next_try_at):
            time.sleep(seconds)
            seconds = min(seconds * 1.5, 1)
            latest = self.run(run.id)
        return latest

    def dismiss(self, wanted: DismissRequest) -> Dismissed:
        """The request is never retried, because a second one could give up a later failure that nobody has seen."""
        reply = self._transport.request("POST", f"{self._root}/dismissals", body=_given(wanted), replay_seconds=0)
        return reply.parse(Dismissed)

    def pause(self, wanted: PauseRequest) -> Paused:
        return self._transport.request("POST", f"{self._root}/pauses", body=_given(wanted)).parse(Paused)

    def resume(self, wanted: Selection) -> Resumed:
        return self._transport.request("DELETE", f"{self._root}/pauses", query=_given(wanted)).parse(Resumed)

    def tokens(self) -> list[Token]:
        return list(self._items("tokens", Page[Token], {}))

    def create_token(self, wanted: TokenRequest) -> NewToken:
        reply = self._transport.request("POST", f"{self._root}/tokens", body=_given(wanted), expect=(201,))
        return reply.parse(NewToken)

    def revoke_token(self, name: str) -> Token:
        return self._transport.request("DELETE", f"{self._root}/tokens/{name}").parse(Token)

    def _items(self, route: str, model: type[Page[T]], query: dict[str, Any]) -> Iterator[T]:
        pages = self._transport.pages(f"{self._root}/{route}", query, model)
        return (item for page in pages for item in page.items)


def _given(request: BaseModel) -> dict[str, Any]:
    return request.model_dump(exclude_defaults=True)
