"""A run as the API and the page show it, and a trigger's history."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, FromClause, select

from pulumi_takoform.form.endpoint import RunIdentity
from pulumi_takoform.form.operator_models import Run, RunFilter
from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.errors import not_found
from pulumi_takoform.host.store.db.excerpts import excerpt
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import (
    resources,
    run_in_key,
    runs,
    triggers,
    triggers_with_workers,
    within,
    workers,
)
from pulumi_takoform.host.store.db.transaction import AnySelect, Transaction
from pulumi_takoform.host.store.scheduling import names
from pulumi_takoform.protocol import UNTIMED, Outcome
from pulumi_takoform.text import timestamp

_NAMED = {"name": runs.c.trigger_name, "worker": runs.c.worker_name}


class RunView(NamedTuple):
    id: int
    trigger_name: str
    trigger_uid: str
    space: str
    worker_name: str
    scheduled_for: int
    started_at: float | None
    finished_at: float | None
    outcome: str
    manual: bool
    asked_by: str | None
    missed_until: int | None
    url: str | None
    tries: int
    retry_at: float | None
    state: str
    closes_at: float | None
    sent_at: float | None
    makes_good: int | None
    settled_at: float | None
    to_endpoint: bool
    run_in_key: int | None
    status: int | None
    request_id: str | None
    program_name: str | None
    detail: str

    @classmethod
    def columns(cls, table: FromClause, longest_detail: int | None = None) -> list[ColumnElement[Any]]:
        """The columns to make one from. With `longest_detail`, it has an excerpt of the detail."""
        detail = table.c.detail if longest_detail is None else excerpt(table.c.detail, longest_detail)
        program_name = select(resources.c.program_name).where(resources.c.id == table.c.trigger_id).scalar_subquery()
        computed = {"detail": detail, "program_name": program_name, "run_in_key": run_in_key(table)}
        return [(computed[name] if name in computed else table.c[name]).label(None) for name in cls._fields]

    @property
    def took(self) -> float | None:
        """From the first try to the end. None if the end of the work is unknown, or none was done."""
        if self.started_at is None or self.finished_at is None or self.outcome in UNTIMED:
            return None
        return self.finished_at - self.started_at

    @property
    def match(self) -> int | None:
        """As MATCH in the schema."""
        return None if self.manual and not self.makes_good else self.missed_until or self.scheduled_for

    @property
    def waits_or_repeats(self) -> bool:
        """Whether it waits for a try, or is at one after its first."""
        return self.state == State.WAITING or (self.state in (State.QUEUED, State.SENT) and self.tries > 0)

    @property
    def idempotency_key(self) -> str | None:
        """The key that its calls had. None if it made none, or they went to an HttpWorker."""
        if not self.to_endpoint or self.started_at is None:
            return None
        return RunIdentity(self.run_in_key, self.trigger_uid, "", self.scheduled_for).key

    @property
    def document(self) -> Run:
        return Run(
            id=self.id,
            trigger=self.trigger_name,
            program_name=self.program_name,
            trigger_uid=self.trigger_uid,
            space=self.space,
            worker=self.worker_name,
            scheduled_for=timestamp(self.scheduled_for),
            started_at=optional_timestamp(self.started_at),
            finished_at=optional_timestamp(self.finished_at),
            duration_seconds=None if self.took is None else round(max(0.0, self.took), 3),
            outcome=self.outcome,
            detail=self.detail,
            manual=self.manual,
            asked_by=self.asked_by,
            missed_until=optional_timestamp(self.missed_until),
            url=self.url,
            tries=max(self.tries, int(self.started_at is not None)),
            next_try_at=optional_timestamp(self.retry_at),
            makes_good=self.makes_good,
            settled=self.settled_at is not None and self.outcome != Outcome.ACCEPTED,
            status=self.status,
            request_id=self.request_id,
            idempotency_key=self.idempotency_key,
        )


def optional_timestamp(moment: float | None) -> str | None:
    return None if moment is None else timestamp(moment)


def newest(
    tx: Transaction, which: Sequence[ColumnElement[bool]], limit: int, longest_detail: int | None = None
) -> list[RunView]:
    """Return the newest of the runs that meet all the conditions, newest first."""
    return [RunView._make(row) for row in tx.execute(_newest_first(longest_detail).where(*which).limit(limit))]


@cache
def _newest_first(longest_detail: int | None) -> AnySelect:
    return select(*RunView.columns(runs, longest_detail)).order_by(runs.c.id.desc())


def get(tx: Transaction, visible: Spaces, run_id: int) -> RunView:
    if found := newest(tx, [runs.c.id == run_id, within(runs.c.space, visible)], 1):
        return found[0]
    raise not_found("There is no such run.")


def of_trigger(
    tx: Transaction, space: str, name: str, outcomes: Collection[str], limit: int, before: int | None = None
) -> list[RunView]:
    """Return the newest runs under a trigger's name that have one of these outcomes, and an id below `before`."""
    which = [runs.c.space == space, runs.c.trigger_name == name, runs.c.outcome.in_(outcomes)]
    return newest(tx, [*which, runs.c.id < before] if before else which, limit)


def history(tx: Transaction, visible: Spaces, wanted: RunFilter, before: int | None, limit: int) -> list[RunView]:
    """Return a page of runs, newest first. A name's history goes on through a replacement, and outlives a delete."""
    named = {
        key: names.resolve(tx, visible, wanted.space, typed, is_worker=key == "worker")
        for key, typed in (("name", wanted.name), ("worker", wanted.worker))
        if typed
    }
    which = [within(runs.c.space, visible), *(_NAMED[key] == name for key, name in named.items())]
    if wanted.space:
        which.append(runs.c.space == wanted.space)
    if wanted.outcome:
        which.append(runs.c.outcome == wanted.outcome)
    if wanted.service:
        services = names.resolve_service(tx, visible, wanted.space, wanted.service)
        which.append(runs.c.worker_id.in_(select(workers.c.id).where(workers.c.service.in_(services))))
    found = newest(tx, [*which, runs.c.id < before] if before else which, limit)
    if not found and not before:
        _refuse_unknown_names(tx, visible, wanted.space, named)
    return found


def _refuse_unknown_names(tx: Transaction, visible: Spaces, space: str | None, named: Mapping[str, str]) -> None:
    """Refuse a name that nothing has or had. A mistyped one must not read as a history with nothing wrong in it."""
    for key, table, kind in (("name", triggers, "trigger"), ("worker", workers, "worker with a trigger")):
        if key not in named:
            continue
        live = select(table.c.id).select_from(triggers_with_workers)
        live = live.where(table.c.name == named[key], within(table.c.space, visible))
        past = select(runs.c.id).where(_NAMED[key] == named[key], within(runs.c.space, visible))
        if space:
            live, past = live.where(table.c.space == space), past.where(runs.c.space == space)
        if all(tx.scalar(query.limit(1)) is None for query in (live, past)):
            advice = names.suggest(tx, visible, named[key]) if key == "name" else names.SEE_LIST
            raise not_found(f"No {kind} has that name, and no run does. {advice}")
